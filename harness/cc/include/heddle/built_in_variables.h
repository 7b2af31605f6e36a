// threadIdx, blockIdx, blockDim, gridDim and warpSize.
#pragma once
#include "../vector_types.h"

#define __HEDDLE_AXIS(special, axis)                                                               \
  __declspec(property(get = __read_##axis)) unsigned axis;                                         \
  __HEDDLE_DEVICE unsigned __read_##axis() { return __nvvm_read_ptx_sreg_##special##_##axis(); }

// An empty object, whose members x, y and z read special registers.
#define __HEDDLE_BUILT_IN(name, special)                                                           \
  struct __heddle_##name {                                                                         \
    __HEDDLE_AXIS(special, x)                                                                      \
    __HEDDLE_AXIS(special, y)                                                                      \
    __HEDDLE_AXIS(special, z)                                                                      \
    __device__ __HEDDLE_INLINE operator uint3() const { return {x, y, z}; }                        \
    __device__ __HEDDLE_INLINE operator dim3() const { return {x, y, z}; }                         \
  };                                                                                               \
  static constexpr __heddle_##name name = {};

__HEDDLE_BUILT_IN(threadIdx, tid)
__HEDDLE_BUILT_IN(blockIdx, ctaid)
__HEDDLE_BUILT_IN(blockDim, ntid)
__HEDDLE_BUILT_IN(gridDim, nctaid)

#ifndef __HEDDLE_OWN_WARP_SIZE__
static constexpr int warpSize = 32;
#endif

// nvcc runs no constructor for a __shared__ variable, so `heddle cc` puts one that has any in this.
#define __HEDDLE_UNCONSTRUCTED(name)                                                               \
  union name##_union {                                                                             \
    name##_type value;                                                                             \
    __device__ name##_union() {}                                                                   \
    __device__ ~name##_union() {}                                                                  \
  };                                                                                               \
  static __shared__ name##_union name
