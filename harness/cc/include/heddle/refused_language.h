// Parts of the CUDA language that Heddle lacks. Using one is an error that says what to do instead.
#pragma once
#include "refused_calls.h"

#define __HEDDLE_REFUSE_FUNCTION(name, why)                                                        \
  template <class Texel = void, class... Arguments>                                                \
  __host__ __device__ Texel name(Arguments...) __HEDDLE_REFUSED(why);

#define __HEDDLE_MIPMAPS "mipmaps: make a texture object for each level"
#define __HEDDLE_NO_MIPMAP(shape)                                                                  \
  __HEDDLE_REFUSE_FUNCTION(tex##shape##Lod, __HEDDLE_MIPMAPS)                                      \
  __HEDDLE_REFUSE_FUNCTION(tex##shape##Grad, __HEDDLE_MIPMAPS)
__HEDDLE_NO_MIPMAP(1D)
__HEDDLE_NO_MIPMAP(2D)
__HEDDLE_NO_MIPMAP(3D)
__HEDDLE_NO_MIPMAP(Cubemap)
