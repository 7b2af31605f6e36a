// Fetches from texture objects.
#pragma once
#include "../cuda_runtime_api.h"
#include "../vector_types.h"

namespace __heddle {
// Every fetch gives four 32-bit channels, of the kind that the texel's own channels widen to.
template <class Texel> struct texel;
#define __HEDDLE_TEXEL(Texel, Channel, Wide, ...)                                                  \
  template <> struct texel<Texel> {                                                                \
    typedef Wide##4 Channels;                                                                      \
    typedef Channel Narrow;                                                                        \
    __HEDDLE_DEVICE Texel from(Channels all) { return __VA_ARGS__; }                               \
  };
#define __HEDDLE_TEXELS(name, Channel, Wide)                                                       \
  __HEDDLE_TEXEL(Channel, Channel, Wide, (Narrow)all.x)                                            \
  __HEDDLE_TEXEL(name##1, Channel, Wide, {(Narrow)all.x})                                          \
  __HEDDLE_TEXEL(name##2, Channel, Wide, {(Narrow)all.x, (Narrow)all.y})                           \
  __HEDDLE_TEXEL(name##4, Channel, Wide,                                                           \
                 {(Narrow)all.x, (Narrow)all.y, (Narrow)all.z, (Narrow)all.w})
__HEDDLE_TEXEL(char, char, int, (Narrow)all.x)
__HEDDLE_TEXELS(char, signed char, int)
__HEDDLE_TEXELS(uchar, unsigned char, uint)
__HEDDLE_TEXELS(short, short, int)
__HEDDLE_TEXELS(ushort, unsigned short, uint)
__HEDDLE_TEXELS(int, int, int)
__HEDDLE_TEXELS(uint, unsigned, uint)
__HEDDLE_TEXELS(float, float, float)
} // namespace __heddle

#define __HEDDLE_SPREAD(...) __VA_ARGS__
#define __HEDDLE_FETCH(name, Channels, letter, instruction, parameters, ...)                       \
  __HEDDLE_DEVICE void __heddle_##name(Channels *all, cudaTextureObject_t texture,                 \
                                       __HEDDLE_SPREAD parameters) {                               \
    asm(instruction                                                                                \
        : "=" letter(all->x), "=" letter(all->y), "=" letter(all->z), "=" letter(all->w)           \
        : "l"(texture), __VA_ARGS__);                                                              \
  }

#define __HEDDLE_FETCHES(name, opcode, coordinates, parameters, ...)                               \
  __HEDDLE_FETCH(name, int4, "r", opcode ".v4.s32" coordinates, parameters, __VA_ARGS__)           \
  __HEDDLE_FETCH(name, uint4, "r", opcode ".v4.u32" coordinates, parameters, __VA_ARGS__)          \
  __HEDDLE_FETCH(name, float4, "f", opcode ".v4.f32" coordinates, parameters, __VA_ARGS__)

// Each function has a form that returns the texel, and one that stores it.
#define __HEDDLE_TEXTURE(name, shape, coordinates, parameters, arguments, ...)                     \
  __HEDDLE_FETCHES(name, "tex." shape, coordinates, parameters, __VA_ARGS__)                       \
  template <class Texel>                                                                           \
  __HEDDLE_DEVICE Texel name(cudaTextureObject_t texture, __HEDDLE_SPREAD parameters) {            \
    typename __heddle::texel<Texel>::Channels all;                                                 \
    __heddle_##name(&all, texture, __HEDDLE_SPREAD arguments);                                     \
    return __heddle::texel<Texel>::from(all);                                                      \
  }                                                                                                \
  template <class Texel>                                                                           \
  __HEDDLE_DEVICE void name(Texel *result, cudaTextureObject_t texture,                            \
                            __HEDDLE_SPREAD parameters) {                                          \
    *result = name<Texel>(texture, __HEDDLE_SPREAD arguments);                                     \
  }
#define __HEDDLE_AT(type, list) "." type " {%0, %1, %2, %3}, [%4, {" list "}];"

__HEDDLE_TEXTURE(tex1Dfetch, "1d", __HEDDLE_AT("s32", "%5"), (int x), (x), "r"(x))
__HEDDLE_TEXTURE(tex1D, "1d", __HEDDLE_AT("f32", "%5"), (float x), (x), "f"(x))
__HEDDLE_TEXTURE(tex2D, "2d", __HEDDLE_AT("f32", "%5, %6"), (float x, float y), (x, y), "f"(x),
                 "f"(y))
__HEDDLE_TEXTURE(tex3D, "3d", __HEDDLE_AT("f32", "%5, %6, %7, %7"), (float x, float y, float z),
                 (x, y, z), "f"(x), "f"(y), "f"(z))
__HEDDLE_TEXTURE(tex1DLayered, "a1d", __HEDDLE_AT("f32", "%5, %6"), (float x, int layer),
                 (x, layer), "r"(layer), "f"(x))
__HEDDLE_TEXTURE(tex2DLayered, "a2d", __HEDDLE_AT("f32", "%5, %6, %7, %7"),
                 (float x, float y, int layer), (x, y, layer), "r"(layer), "f"(x), "f"(y))
__HEDDLE_TEXTURE(texCubemap, "cube", __HEDDLE_AT("f32", "%5, %6, %7, %7"),
                 (float x, float y, float z), (x, y, z), "f"(x), "f"(y), "f"(z))
__HEDDLE_TEXTURE(texCubemapLayered, "acube", __HEDDLE_AT("f32", "%5, %6, %7, %8"),
                 (float x, float y, float z, int layer), (x, y, z, layer), "r"(layer), "f"(x),
                 "f"(y), "f"(z))

// A gather gives one channel of each of the four texels around a point.
#define __HEDDLE_GATHER(channel)                                                                   \
  __HEDDLE_FETCHES(gather_##channel, "tld4." #channel ".2d", __HEDDLE_AT("f32", "%5, %6"),         \
                   (float x, float y), "f"(x), "f"(y))
__HEDDLE_GATHER(r)
__HEDDLE_GATHER(g)
__HEDDLE_GATHER(b)
__HEDDLE_GATHER(a)

template <class Four>
__HEDDLE_DEVICE Four tex2Dgather(cudaTextureObject_t texture, float x, float y, int channel = 0) {
  typename __heddle::texel<Four>::Channels all;
  switch (channel) {
  case 1: __heddle_gather_g(&all, texture, x, y); break;
  case 2: __heddle_gather_b(&all, texture, x, y); break;
  case 3: __heddle_gather_a(&all, texture, x, y); break;
  default: __heddle_gather_r(&all, texture, x, y);
  }
  return __heddle::texel<Four>::from(all);
}
template <class Four>
__HEDDLE_DEVICE void tex2Dgather(Four *result, cudaTextureObject_t texture, float x, float y,
                                 int channel = 0) {
  *result = tex2Dgather<Four>(texture, x, y, channel);
}
