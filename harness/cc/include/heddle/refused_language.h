// Parts of the CUDA language that Heddle lacks. Using one is an error that says what to do instead.
#pragma once
#include "refused_calls.h"

#define __HEDDLE_REFUSE_FUNCTION(name, why)                                                        \
  template <class Texel = void, class... Arguments>                                                \
  __host__ __device__ Texel name(Arguments...) __HEDDLE_REFUSED(why);

// A program may hold these, as it may a surface's handle, but a thread that reaches one stops.
#define __HEDDLE_STOPPING_FUNCTION(name)                                                           \
  template <class Texel = void, class... Arguments> __HEDDLE_DEVICE Texel name(Arguments...) {     \
    __assertfail("Heddle does not support surfaces: use memory from cudaMallocPitch",              \
                 __FILE_NAME__, __LINE__, #name, 1);                                               \
  }
#define __HEDDLE_NO_SURFACE(shape)                                                                 \
  __HEDDLE_STOPPING_FUNCTION(surf##shape##read) __HEDDLE_STOPPING_FUNCTION(surf##shape##write)
__HEDDLE_NO_SURFACE(1D)
__HEDDLE_NO_SURFACE(2D)
__HEDDLE_NO_SURFACE(3D)
__HEDDLE_NO_SURFACE(1DLayered)
__HEDDLE_NO_SURFACE(2DLayered)
__HEDDLE_NO_SURFACE(Cubemap)
__HEDDLE_NO_SURFACE(CubemapLayered)

#define __HEDDLE_MIPMAPS "mipmaps: make a texture object for each level"
#define __HEDDLE_NO_MIPMAP(shape)                                                                  \
  __HEDDLE_REFUSE_FUNCTION(tex##shape##Lod, __HEDDLE_MIPMAPS)                                      \
  __HEDDLE_REFUSE_FUNCTION(tex##shape##Grad, __HEDDLE_MIPMAPS)
__HEDDLE_NO_MIPMAP(1D)
__HEDDLE_NO_MIPMAP(2D)
__HEDDLE_NO_MIPMAP(3D)
__HEDDLE_REFUSE_FUNCTION(texCubemap, "cube maps: use a layered texture")
__HEDDLE_REFUSE_FUNCTION(texCubemapLayered, "cube maps: use a layered texture")
__HEDDLE_REFUSE_FUNCTION(tex2Dgather, "gathers: fetch the four texels with tex2D")
