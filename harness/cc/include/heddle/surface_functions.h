// Reads and writes through surface objects. They move plain bytes, and x counts bytes too.
#pragma once
#include "texture_functions.h"

namespace __heddle {
// What an access of this many bytes holds in registers.
template <unsigned bytes> struct surface_words {
  static_assert(bytes <= 16 && (bytes & (bytes - 1)) == 0,
                "a surface is read and written 1, 2, 4, 8 or 16 bytes at a time");
  unsigned at[4];
};
} // namespace __heddle

// Every statement has the same operands: four words, the surface, and x, y and z or the layer.
#define __HEDDLE_SULD(form, place, data)                                                           \
  asm volatile("suld.b." form " {" data "}, [%4, {" place "}];"                                    \
               : "=r"(words.at[0]), "=r"(words.at[1]), "=r"(words.at[2]), "=r"(words.at[3])        \
               : "l"(surface), "r"(x), "r"(y), "r"(z))
#define __HEDDLE_SUST(form, place, data)                                                           \
  asm volatile("sust.b." form " [%4, {" place "}], {" data "};" ::"r"(words.at[0]),                \
               "r"(words.at[1]), "r"(words.at[2]), "r"(words.at[3]), "l"(surface), "r"(x), "r"(y), \
               "r"(z))
#define __HEDDLE_IN_MODE(ACCESS, form, place, data)                                                \
  switch (mode) {                                                                                  \
  case cudaBoundaryModeZero: ACCESS(form ".zero", place, data); break;                             \
  case cudaBoundaryModeClamp: ACCESS(form ".clamp", place, data); break;                           \
  default: ACCESS(form ".trap", place, data);                                                      \
  }
#define __HEDDLE_OF_SIZE(ACCESS, shape, place)                                                     \
  switch (sizeof(Texel)) {                                                                         \
  case 1: __HEDDLE_IN_MODE(ACCESS, shape ".b8", place, "%0") break;                                \
  case 2: __HEDDLE_IN_MODE(ACCESS, shape ".b16", place, "%0") break;                               \
  case 4: __HEDDLE_IN_MODE(ACCESS, shape ".b32", place, "%0") break;                               \
  case 8: __HEDDLE_IN_MODE(ACCESS, shape ".v2.b32", place, "%0, %1") break;                        \
  default: __HEDDLE_IN_MODE(ACCESS, shape ".v4.b32", place, "%0, %1, %2, %3")                      \
  }

// `absent` declares the coordinates that are no parameters. A read returns the texel, or stores it.
#define __HEDDLE_SURFACE(name, shape, place, parameters, arguments, absent)                        \
  template <class Texel>                                                                           \
  __HEDDLE_DEVICE void name##read(Texel *result, cudaSurfaceObject_t surface,                      \
                                  __HEDDLE_SPREAD parameters,                                      \
                                  cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {           \
    __HEDDLE_SPREAD absent;                                                                        \
    __heddle::surface_words<sizeof(Texel)> words;                                                  \
    __HEDDLE_OF_SIZE(__HEDDLE_SULD, shape, place)                                                  \
    __builtin_memcpy((void *)result, words.at, sizeof(Texel));                                     \
  }                                                                                                \
  template <class Texel>                                                                           \
  __HEDDLE_DEVICE Texel name##read(cudaSurfaceObject_t surface, __HEDDLE_SPREAD parameters,        \
                                   cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {          \
    Texel texel;                                                                                   \
    name##read(&texel, surface, __HEDDLE_SPREAD arguments, mode);                                  \
    return texel;                                                                                  \
  }                                                                                                \
  template <class Texel>                                                                           \
  __HEDDLE_DEVICE void name##write(Texel texel, cudaSurfaceObject_t surface,                       \
                                   __HEDDLE_SPREAD parameters,                                     \
                                   cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {          \
    __HEDDLE_SPREAD absent;                                                                        \
    __heddle::surface_words<sizeof(Texel)> words = {};                                             \
    __builtin_memcpy(words.at, (const void *)&texel, sizeof(Texel));                               \
    __HEDDLE_OF_SIZE(__HEDDLE_SUST, shape, place)                                                  \
  }

__HEDDLE_SURFACE(surf1D, "1d", "%5", (int x), (x), (int y = 0, z = 0))
__HEDDLE_SURFACE(surf2D, "2d", "%5, %6", (int x, int y), (x, y), (int z = 0))
__HEDDLE_SURFACE(surf3D, "3d", "%5, %6, %7, %7", (int x, int y, int z), (x, y, z), ())
__HEDDLE_SURFACE(surf1DLayered, "a1d", "%7, %5", (int x, int z), (x, z), (int y = 0))
// The faces of cubes are layers.
#define __HEDDLE_PLANES(name)                                                                      \
  __HEDDLE_SURFACE(name, "a2d", "%7, %5, %6, %6", (int x, int y, int z), (x, y, z), ())
__HEDDLE_PLANES(surf2DLayered)
__HEDDLE_PLANES(surfCubemap)
__HEDDLE_PLANES(surfCubemapLayered)
