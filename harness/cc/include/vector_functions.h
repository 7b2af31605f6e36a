// The make_ function of each vector type. For C and C++.
#pragma once
#include "vector_types.h"

#define __HEDDLE_MAKE(vector, parameters, ...)                                                     \
  __HEDDLE_ANYWHERE vector make_##vector parameters {                                              \
    vector made = {__VA_ARGS__};                                                                   \
    return made;                                                                                   \
  }

#define __HEDDLE_MAKE_VECTORS(name, type)                                                          \
  __HEDDLE_MAKE(name##1, (type x), x)                                                              \
  __HEDDLE_MAKE(name##2, (type x, type y), x, y)                                                   \
  __HEDDLE_MAKE(name##3, (type x, type y, type z), x, y, z)                                        \
  __HEDDLE_MAKE(name##4, (type x, type y, type z, type w), x, y, z, w)

#define __HEDDLE_MAKE_WIDE_VECTORS(name, type)                                                     \
  __HEDDLE_MAKE(name##4_16a, (type x, type y, type z, type w), x, y, z, w)                         \
  __HEDDLE_MAKE(name##4_32a, (type x, type y, type z, type w), x, y, z, w)

__HEDDLE_EACH_VECTOR(__HEDDLE_MAKE_VECTORS)
__HEDDLE_EACH_WIDE_VECTOR(__HEDDLE_MAKE_WIDE_VECTORS)
