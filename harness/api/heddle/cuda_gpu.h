// How libcudart lends its GPU to libheddle's calls.
#pragma once
#include "harness/heddle.h"

struct cuda_gpu {
  heddle_gpu *gpu;
  heddle_printer *printer;      // which holds kernels' output back
  void (*release_output)(void); // the host has waited
  void (*expect_work)(void);
  void (*reset)(void); // CUDA's handles must end too
};

// Under the lock. Its `gpu` is NULL until libcudart has opened one, and once that is closed.
extern struct cuda_gpu cuda_gpu;
