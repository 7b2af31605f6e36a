// What `heddle run` was asked to do with one kernel.
#pragma once
#include "harness/cli/data/buffer.h"
#include "harness/heddle.h"

// --out NAME=FILE, or --expect NAME=FILE.
struct result_option {
  const char *text;
  bool is_expectation;
};

struct kernel_request {
  const char *path, *kernel;
  heddle_dim3 grid, block;
  uint64_t shared_bytes;
  struct tolerance tolerance;
  enum decimal_mark decimal;
  bool quiet;
  const char **arguments;
  size_t argument_count;
  struct result_option *results;
  size_t result_count;
};

// Returns the exit status.
int run_kernel(const struct kernel_request *request);
