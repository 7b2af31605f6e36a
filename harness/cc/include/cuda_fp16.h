// Half precision: the types half and half2, their conversions, arithmetic and math.
#pragma once
#include "cuda_runtime.h"

typedef struct __align__(2) {
  unsigned short x;
} __half_raw;
typedef struct __align__(4) {
  unsigned short x, y;
} __half2_raw;

#ifdef __cplusplus
#include "heddle/half_arithmetic.h"
#include "heddle/half_types.h"
#ifdef __CUDA__
#include "heddle/half_device.h"
#endif
#endif
