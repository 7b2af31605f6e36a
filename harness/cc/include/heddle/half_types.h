// half and half2, and conversions to and from them. The device has instructions; the host computes.
#pragma once
#include <math.h>

#include "../cuda_fp16.h"

#define __HEDDLE_MEMBER __host__ __device__ __HEDDLE_INLINE

namespace __heddle {
enum rounding { round_rn, round_rz, round_rd, round_ru };

inline double host_round(double x, rounding mode) {
  return mode == round_rn   ? nearbyint(x)
         : mode == round_rz ? trunc(x)
         : mode == round_rd ? floor(x)
                            : ceil(x);
}

// Rounds to a whole number of last places. Those count on from one exponent into the next.
inline unsigned short host_to_half(double x, rounding mode) {
  const int sign = signbit(x) ? 0x8000 : 0, infinity = 0x7c00;
  if (isnan(x)) return 0x7fff;
  if (isinf(x)) return (unsigned short)(sign | infinity);
  if (fabs(x) > 65535) x = copysign(65535, x);
  int exponent = fabs(x) < 1.0 / 16384 ? -14 : ilogb(x);
  return (unsigned short)(sign | (((exponent + 14) << 10) +
                                  (int)fabs(host_round(ldexp(x, 10 - exponent), mode))));
}

inline float host_from_half(unsigned short bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  float size = exponent == 31 ? (fraction ? NAN : INFINITY)
               : exponent     ? ldexpf((float)(1024 + fraction), exponent - 25)
                              : ldexpf((float)fraction, -24);
  return bits >> 15 ? -size : size;
}

template <rounding Mode> __HEDDLE_MEMBER unsigned short float_to_half(float x) {
#ifdef __CUDA_ARCH__
  unsigned short bits;
  if (Mode == round_rn) asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  if (Mode == round_rz) asm("cvt.rz.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  if (Mode == round_rd) asm("cvt.rm.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  if (Mode == round_ru) asm("cvt.rp.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
#else
  return host_to_half(x, Mode);
#endif
}

__HEDDLE_ANYWHERE unsigned short double_to_half(double x) {
#ifdef __CUDA_ARCH__
  unsigned short bits;
  asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(x));
  return bits;
#else
  return host_to_half(x, round_rn);
#endif
}

__HEDDLE_ANYWHERE float half_to_float(unsigned short bits) {
#ifdef __CUDA_ARCH__
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
  return x;
#else
  return host_from_half(bits);
#endif
}

// Saturates. A NaN gives 0, or the sign bit alone in 64 bits.
template <class Integer, rounding Mode>
__HEDDLE_MEMBER Integer half_to_integer(unsigned short bits) {
  const bool is_signed = (Integer)-1 < (Integer)1;
  const unsigned long long sign_bit = 1ull << (8 * sizeof(Integer) - 1);
  const Integer lowest = (Integer)(is_signed ? sign_bit : 0), highest = (Integer)~lowest;
  float x = half_to_float(bits);
  x = Mode == round_rn   ? rintf(x)
      : Mode == round_rz ? truncf(x)
      : Mode == round_rd ? floorf(x)
                         : ceilf(x);
  if (x != x) return (Integer)(sizeof(Integer) == 8 ? sign_bit : 0);
  return x <= (float)lowest ? lowest : x >= (float)highest ? highest : (Integer)x;
}
} // namespace __heddle

// An integer too large for a float to hold exactly is far beyond the largest half.
#define __HEDDLE_HALF_INTEGER(Integer)                                                             \
  __HEDDLE_MEMBER __half(Integer x)                                                                \
      : __x(__heddle::float_to_half<__heddle::round_rn>((float)x)) {}                              \
  __HEDDLE_MEMBER operator Integer() const {                                                       \
    return __heddle::half_to_integer<Integer, __heddle::round_rz>(__x);                            \
  }

struct __align__(2) __half {
  unsigned short __x;

  __half() = default;
  __HEDDLE_MEMBER constexpr __half(const __half_raw &raw) : __x(raw.x) {}
  __HEDDLE_MEMBER operator __half_raw() const { return {__x}; }

  // As templates, these leave the type trivial to copy.
  template <class = void> __HEDDLE_MEMBER __half(const volatile __half &a) : __x(a.__x) {}
  template <class = void> __HEDDLE_MEMBER __half &operator=(const volatile __half &a) {
    return *this = __half(a);
  }
  template <class = void> __HEDDLE_MEMBER volatile __half &operator=(__half a) volatile {
    __x = a.__x;
    return *this;
  }

#ifndef __CUDA_NO_HALF_CONVERSIONS__
  __HEDDLE_MEMBER __half(float x) : __x(__heddle::float_to_half<__heddle::round_rn>(x)) {}
  __HEDDLE_MEMBER __half(double x) : __x(__heddle::double_to_half(x)) {}
  __HEDDLE_MEMBER operator float() const { return __heddle::half_to_float(__x); }
  __HEDDLE_MEMBER operator bool() const { return __x & 0x7fff; }
  __HEDDLE_HALF_INTEGER(char)
  __HEDDLE_HALF_INTEGER(signed char)
  __HEDDLE_HALF_INTEGER(unsigned char)
  __HEDDLE_HALF_INTEGER(short)
  __HEDDLE_HALF_INTEGER(unsigned short)
  __HEDDLE_HALF_INTEGER(int)
  __HEDDLE_HALF_INTEGER(unsigned)
  __HEDDLE_HALF_INTEGER(long)
  __HEDDLE_HALF_INTEGER(unsigned long)
  __HEDDLE_HALF_INTEGER(long long)
  __HEDDLE_HALF_INTEGER(unsigned long long)
#endif
};

struct __align__(4) __half2 {
  __half x, y;

  __half2() = default;
  __HEDDLE_MEMBER constexpr __half2(const __half &low, const __half &high) : x(low), y(high) {}
  __HEDDLE_MEMBER __half2(const __half2_raw &raw) : x(__half_raw{raw.x}), y(__half_raw{raw.y}) {}
  __HEDDLE_MEMBER operator __half2_raw() const { return {x.__x, y.__x}; }
};

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;

__HEDDLE_ANYWHERE half __ushort_as_half(unsigned short bits) { return __half_raw{bits}; }
__HEDDLE_ANYWHERE half __short_as_half(short bits) { return __half_raw{(unsigned short)bits}; }
__HEDDLE_ANYWHERE unsigned short __half_as_ushort(half a) { return a.__x; }
__HEDDLE_ANYWHERE short __half_as_short(half a) { return (short)a.__x; }

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)

#define __HEDDLE_HALF_CONVERSIONS(name, Integer, mode)                                             \
  __HEDDLE_ANYWHERE half __##name##2half_##mode(Integer x) {                                       \
    return __float2half_##mode((float)x);                                                          \
  }                                                                                                \
  __HEDDLE_ANYWHERE Integer __half2##name##_##mode(half a) {                                       \
    return __heddle::half_to_integer<Integer, __heddle::round_##mode>(a.__x);                      \
  }
#define __HEDDLE_HALF_ROUNDED(mode)                                                                \
  __HEDDLE_ANYWHERE half __float2half_##mode(float x) {                                            \
    return __ushort_as_half(__heddle::float_to_half<__heddle::round_##mode>(x));                   \
  }                                                                                                \
  __HEDDLE_HALF_CONVERSIONS(short, short, mode)                                                    \
  __HEDDLE_HALF_CONVERSIONS(ushort, unsigned short, mode)                                          \
  __HEDDLE_HALF_CONVERSIONS(int, int, mode)                                                        \
  __HEDDLE_HALF_CONVERSIONS(uint, unsigned, mode)                                                  \
  __HEDDLE_HALF_CONVERSIONS(ll, long long, mode)                                                   \
  __HEDDLE_HALF_CONVERSIONS(ull, unsigned long long, mode)
__HEDDLE_HALF_ROUNDED(rn)
__HEDDLE_HALF_ROUNDED(rz)
__HEDDLE_HALF_ROUNDED(rd)
__HEDDLE_HALF_ROUNDED(ru)

__HEDDLE_ANYWHERE half __float2half(float x) { return __float2half_rn(x); }
__HEDDLE_ANYWHERE half __double2half(double x) {
  return __ushort_as_half(__heddle::double_to_half(x));
}
__HEDDLE_ANYWHERE float __half2float(half a) { return __heddle::half_to_float(a.__x); }
__HEDDLE_ANYWHERE signed char __half2char_rz(half a) {
  return __heddle::half_to_integer<signed char, __heddle::round_rz>(a.__x);
}
__HEDDLE_ANYWHERE unsigned char __half2uchar_rz(half a) {
  return __heddle::half_to_integer<unsigned char, __heddle::round_rz>(a.__x);
}

__HEDDLE_ANYWHERE half2 make_half2(half low, half high) { return {low, high}; }
__HEDDLE_ANYWHERE half2 __halves2half2(half low, half high) { return {low, high}; }
__HEDDLE_ANYWHERE half2 __half2half2(half a) { return {a, a}; }
__HEDDLE_ANYWHERE half2 __float2half2_rn(float x) { return __half2half2(__float2half(x)); }
__HEDDLE_ANYWHERE half2 __floats2half2_rn(float low, float high) {
  return {__float2half(low), __float2half(high)};
}
__HEDDLE_ANYWHERE half2 __float22half2_rn(float2 pair) { return __floats2half2_rn(pair.x, pair.y); }
__HEDDLE_ANYWHERE float2 __half22float2(half2 a) { return {__half2float(a.x), __half2float(a.y)}; }
__HEDDLE_ANYWHERE float __low2float(half2 a) { return __half2float(a.x); }
__HEDDLE_ANYWHERE float __high2float(half2 a) { return __half2float(a.y); }
__HEDDLE_ANYWHERE half __low2half(half2 a) { return a.x; }
__HEDDLE_ANYWHERE half __high2half(half2 a) { return a.y; }
__HEDDLE_ANYWHERE half2 __low2half2(half2 a) { return {a.x, a.x}; }
__HEDDLE_ANYWHERE half2 __high2half2(half2 a) { return {a.y, a.y}; }
__HEDDLE_ANYWHERE half2 __lows2half2(half2 a, half2 b) { return {a.x, b.x}; }
__HEDDLE_ANYWHERE half2 __highs2half2(half2 a, half2 b) { return {a.y, b.y}; }
__HEDDLE_ANYWHERE half2 __lowhigh2highlow(half2 a) { return {a.y, a.x}; }
