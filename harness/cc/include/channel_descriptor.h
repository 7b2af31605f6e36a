// cudaCreateChannelDesc<Texel>(), which describes a texel type to the runtime.
#pragma once
#include "cuda_runtime_api.h"
#include "vector_types.h"

#ifdef __cplusplus
template <class Texel> inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  return cudaCreateChannelDesc(0, 0, 0, 0, cudaChannelFormatKindNone);
}

#define __HEDDLE_CHANNELS(Texel, count, kind)                                                      \
  template <> inline cudaChannelFormatDesc cudaCreateChannelDesc<Texel>() {                        \
    const int bits = 8 * (int)sizeof(Texel) / count, upper = count == 4 ? bits : 0;                \
    return cudaCreateChannelDesc(bits, count > 1 ? bits : 0, upper, upper,                         \
                                 cudaChannelFormatKind##kind);                                     \
  }
#define __HEDDLE_CHANNEL_FAMILY(name, Channel, kind)                                               \
  __HEDDLE_CHANNELS(Channel, 1, kind)                                                              \
  __HEDDLE_CHANNELS(name##1, 1, kind)                                                              \
  __HEDDLE_CHANNELS(name##2, 2, kind)                                                              \
  __HEDDLE_CHANNELS(name##4, 4, kind)

__HEDDLE_CHANNELS(char, 1, Signed)
__HEDDLE_CHANNEL_FAMILY(char, signed char, Signed)
__HEDDLE_CHANNEL_FAMILY(uchar, unsigned char, Unsigned)
__HEDDLE_CHANNEL_FAMILY(short, short, Signed)
__HEDDLE_CHANNEL_FAMILY(ushort, unsigned short, Unsigned)
__HEDDLE_CHANNEL_FAMILY(int, int, Signed)
__HEDDLE_CHANNEL_FAMILY(uint, unsigned, Unsigned)
__HEDDLE_CHANNEL_FAMILY(float, float, Float)

inline cudaChannelFormatDesc cudaCreateChannelDescHalf() {
  return cudaCreateChannelDesc(16, 0, 0, 0, cudaChannelFormatKindFloat);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() {
  return cudaCreateChannelDesc(16, 16, 0, 0, cudaChannelFormatKindFloat);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() {
  return cudaCreateChannelDesc(16, 16, 16, 16, cudaChannelFormatKindFloat);
}
#endif
