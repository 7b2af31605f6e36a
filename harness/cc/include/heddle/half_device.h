// What only the device does with halves: fused multiply-adds, math, shuffles and atomics.
#pragma once
#include "half_arithmetic.h"

#define __HEDDLE_HALF_FMA(suffix, instruction)                                                     \
  __HEDDLE_DEVICE half __hfma##suffix(half a, half b, half c) {                                    \
    asm(instruction ".f16 %0, %1, %2, %3;" : "=h"(a.__x) : "h"(a.__x), "h"(b.__x), "h"(c.__x));    \
    return a;                                                                                      \
  }                                                                                                \
  __HEDDLE_PTX3(unsigned, __heddle_fma##suffix, instruction ".f16x2", "r")                         \
  __HEDDLE_DEVICE half2 __hfma2##suffix(half2 a, half2 b, half2 c) {                               \
    using __heddle::bit_cast;                                                                      \
    return bit_cast<half2>(__heddle_fma##suffix(bit_cast<unsigned>(a), bit_cast<unsigned>(b),      \
                                                bit_cast<unsigned>(c)));                           \
  }
__HEDDLE_HALF_FMA(, "fma.rn")
__HEDDLE_HALF_FMA(_sat, "fma.rn.sat")

__HEDDLE_DEVICE half __hfma_relu(half a, half b, half c) {
  return __hmax_nan(__hfma(a, b, c), CUDART_ZERO_FP16);
}
__HEDDLE_DEVICE half2 __hfma2_relu(half2 a, half2 b, half2 c) {
  return __hmax2_nan(__hfma2(a, b, c), __half2half2(CUDART_ZERO_FP16));
}

// A multiply-add of complex numbers, whose real parts are the low halves.
__HEDDLE_DEVICE half2 __hcmadd(half2 a, half2 b, half2 c) {
  return __hfma2({__hneg(a.y), a.y}, __lowhigh2highlow(b), __hfma2(__low2half2(a), b, c));
}

__HEDDLE_DEVICE half htanh_approx(half a) {
  asm("tanh.approx.f16 %0, %1;" : "=h"(a.__x) : "h"(a.__x));
  return a;
}
__HEDDLE_DEVICE half2 h2tanh_approx(half2 a) { return {htanh_approx(a.x), htanh_approx(a.y)}; }

// Each is computed in single precision.
#define __HEDDLE_HALF_MATH(name, function)                                                         \
  __HEDDLE_DEVICE half h##name(half a) { return __float2half(function(__half2float(a))); }         \
  __HEDDLE_DEVICE half2 h2##name(half2 a) { return {h##name(a.x), h##name(a.y)}; }
__HEDDLE_HALF_MATH(ceil, ceilf)
__HEDDLE_HALF_MATH(cos, cosf)
__HEDDLE_HALF_MATH(exp, expf)
__HEDDLE_HALF_MATH(exp10, __exp10f)
__HEDDLE_HALF_MATH(exp2, exp2f)
__HEDDLE_HALF_MATH(floor, floorf)
__HEDDLE_HALF_MATH(log, logf)
__HEDDLE_HALF_MATH(log10, log10f)
__HEDDLE_HALF_MATH(log2, log2f)
__HEDDLE_HALF_MATH(rcp, __frcp_rn)
__HEDDLE_HALF_MATH(rint, rintf)
__HEDDLE_HALF_MATH(rsqrt, rsqrtf)
__HEDDLE_HALF_MATH(sin, sinf)
__HEDDLE_HALF_MATH(sqrt, sqrtf)
__HEDDLE_HALF_MATH(tanh, tanhf)
__HEDDLE_HALF_MATH(trunc, truncf)

#define __HEDDLE_HALF_SHUFFLE(name, Lane)                                                          \
  __HEDDLE_DEVICE half name(unsigned mask, half a, Lane lane, int width = 32) {                    \
    return __ushort_as_half(name(mask, (unsigned)a.__x, lane, width));                             \
  }                                                                                                \
  __HEDDLE_DEVICE half2 name(unsigned mask, half2 a, Lane lane, int width = 32) {                  \
    return __heddle::bit_cast<half2>(name(mask, __heddle::bit_cast<unsigned>(a), lane, width));    \
  }
__HEDDLE_HALF_SHUFFLE(__shfl_sync, int)
__HEDDLE_HALF_SHUFFLE(__shfl_up_sync, unsigned)
__HEDDLE_HALF_SHUFFLE(__shfl_down_sync, unsigned)
__HEDDLE_HALF_SHUFFLE(__shfl_xor_sync, int)

#define __HEDDLE_HALF_ATOMIC(Half, Bits, add)                                                      \
  __HEDDLE_DEVICE Half atomicAdd(Half *address, Half value) {                                      \
    using __heddle::bit_cast;                                                                      \
    for (Bits seen = *(volatile Bits *)address;;) {                                                \
      Bits found =                                                                                 \
          atomicCAS((Bits *)address, seen, bit_cast<Bits>(add(bit_cast<Half>(seen), value)));      \
      if (found == seen) return bit_cast<Half>(found);                                             \
      seen = found;                                                                                \
    }                                                                                              \
  }
__HEDDLE_HALF_ATOMIC(half, unsigned short, __hadd)
__HEDDLE_HALF_ATOMIC(half2, unsigned, __hadd2)
