// CUDA's vector types, such as float4, and dim3. For C and C++.
#pragma once
#include "host_defines.h"

// Vectors of two and of four are aligned to their size, up to 16 bytes, so one access moves them.
#define __HEDDLE_VECTOR_ALIGN(type, count)                                                         \
  __align__(sizeof(type) * count < 16 ? sizeof(type) * count : 16)

// clang-format off
#define __HEDDLE_VECTOR_TYPES(name, type) \
  typedef struct name##1 { type x; } name##1; \
  typedef struct __HEDDLE_VECTOR_ALIGN(type, 2) name##2 { type x, y; } name##2; \
  typedef struct name##3 { type x, y, z; } name##3; \
  typedef struct __HEDDLE_VECTOR_ALIGN(type, 4) name##4 { type x, y, z, w; } name##4;
// clang-format on

#define __HEDDLE_EACH_VECTOR(X)                                                                    \
  X(char, signed char)                                                                             \
  X(uchar, unsigned char)                                                                          \
  X(short, short)                                                                                  \
  X(ushort, unsigned short)                                                                        \
  X(int, int)                                                                                      \
  X(uint, unsigned)                                                                                \
  X(long, long)                                                                                    \
  X(ulong, unsigned long)                                                                          \
  X(longlong, long long)                                                                           \
  X(ulonglong, unsigned long long)                                                                 \
  X(float, float)                                                                                  \
  X(double, double)

__HEDDLE_EACH_VECTOR(__HEDDLE_VECTOR_TYPES)

// CUDA 13 spells out the alignment of 32-byte vectors.
// clang-format off
#define __HEDDLE_WIDE_VECTOR_TYPES(name, type) \
  typedef struct __align__(16) name##4_16a { type x, y, z, w; } name##4_16a; \
  typedef struct __align__(32) name##4_32a { type x, y, z, w; } name##4_32a;
// clang-format on

#define __HEDDLE_EACH_WIDE_VECTOR(X)                                                               \
  X(long, long)                                                                                    \
  X(ulong, unsigned long)                                                                          \
  X(longlong, long long)                                                                           \
  X(ulonglong, unsigned long long)                                                                 \
  X(double, double)

__HEDDLE_EACH_WIDE_VECTOR(__HEDDLE_WIDE_VECTOR_TYPES)

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
#if __cplusplus >= 201103L
#define __HEDDLE_CONSTEXPR constexpr
#else
#define __HEDDLE_CONSTEXPR
#endif
  __host__ __device__ __HEDDLE_CONSTEXPR dim3(unsigned width = 1, unsigned height = 1,
                                              unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  __host__ __device__ __HEDDLE_CONSTEXPR dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  __host__ __device__ operator uint3() const {
    uint3 size = {x, y, z};
    return size;
  }
#endif
} dim3;
