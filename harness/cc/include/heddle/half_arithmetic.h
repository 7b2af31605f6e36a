// Arithmetic on half and half2, comparisons, and their operators. For the host and the device.
#pragma once
#include "half_types.h"

namespace __heddle {
__HEDDLE_ANYWHERE half saturated(double x) { return __double2half(x > 1 ? 1 : x > 0 ? x : 0); }
__HEDDLE_ANYWHERE half truth(bool holds) { return __ushort_as_half(holds ? 0x3c00 : 0); }
} // namespace __heddle

// On the host, a double holds the sum or product of two halves exactly.
#ifdef __CUDA_ARCH__
#define __HEDDLE_HALF_OPERATION(name, suffix, instruction, operation, rounded)                     \
  __HEDDLE_ANYWHERE half __h##name##suffix(half a, half b) {                                       \
    asm(instruction ".f16 %0, %1, %2;" : "=h"(a.__x) : "h"(a.__x), "h"(b.__x));                    \
    return a;                                                                                      \
  }                                                                                                \
  __HEDDLE_ANYWHERE half2 __h##name##2##suffix(half2 a, half2 b) {                                 \
    unsigned d;                                                                                    \
    asm(instruction ".f16x2 %0, %1, %2;"                                                           \
        : "=r"(d)                                                                                  \
        : "r"(__heddle::bit_cast<unsigned>(a)), "r"(__heddle::bit_cast<unsigned>(b)));             \
    return __heddle::bit_cast<half2>(d);                                                           \
  }
#else
#define __HEDDLE_HALF_OPERATION(name, suffix, instruction, operation, rounded)                     \
  __HEDDLE_ANYWHERE half __h##name##suffix(half a, half b) {                                       \
    return rounded((double)__half2float(a) operation __half2float(b));                             \
  }                                                                                                \
  __HEDDLE_EACH_HALF2(__h##name##2##suffix, __h##name##suffix)
#endif
#define __HEDDLE_EACH_HALF2(name, single)                                                          \
  __HEDDLE_ANYWHERE half2 name(half2 a, half2 b) { return {single(a.x, b.x), single(a.y, b.y)}; }
#define __HEDDLE_HALF_OPERATIONS(name, operation)                                                  \
  __HEDDLE_HALF_OPERATION(name, , #name, operation, __double2half)                                 \
  __HEDDLE_HALF_OPERATION(name, _rn, #name ".rn", operation, __double2half)                        \
  __HEDDLE_HALF_OPERATION(name, _sat, #name ".sat", operation, __heddle::saturated)
__HEDDLE_HALF_OPERATIONS(add, +)
__HEDDLE_HALF_OPERATIONS(sub, -)
__HEDDLE_HALF_OPERATIONS(mul, *)

// A float has enough digits that rounding its quotient again is harmless.
__HEDDLE_ANYWHERE half __hdiv(half a, half b) {
  return __float2half(__half2float(a) / __half2float(b));
}
__HEDDLE_EACH_HALF2(__h2div, __hdiv)

__HEDDLE_ANYWHERE half __hneg(half a) { return __ushort_as_half(a.__x ^ 0x8000); }
__HEDDLE_ANYWHERE half __habs(half a) { return __ushort_as_half(a.__x & 0x7fff); }
__HEDDLE_ANYWHERE half2 __hneg2(half2 a) { return {__hneg(a.x), __hneg(a.y)}; }
__HEDDLE_ANYWHERE half2 __habs2(half2 a) { return {__habs(a.x), __habs(a.y)}; }
__HEDDLE_ANYWHERE bool __hisnan(half a) { return __habs(a).__x > 0x7c00; }
__HEDDLE_ANYWHERE int __hisinf(half a) { return (a.__x == 0x7c00) - (a.__x == 0xfc00); }
__HEDDLE_ANYWHERE half2 __hisnan2(half2 a) {
  return {__heddle::truth(__hisnan(a.x)), __heddle::truth(__hisnan(a.y))};
}

#define __HEDDLE_HALF_EXTREME(name)                                                                \
  __HEDDLE_ANYWHERE half __h##name(half a, half b) {                                               \
    return __float2half(f##name##f(__half2float(a), __half2float(b)));                             \
  }                                                                                                \
  __HEDDLE_ANYWHERE half __h##name##_nan(half a, half b) {                                         \
    return __hisnan(a) || __hisnan(b) ? CUDART_NAN_FP16 : __h##name(a, b);                         \
  }                                                                                                \
  __HEDDLE_EACH_HALF2(__h##name##2, __h##name)                                                     \
  __HEDDLE_EACH_HALF2(__h##name##2_nan, __h##name##_nan)
__HEDDLE_HALF_EXTREME(min)
__HEDDLE_HALF_EXTREME(max)

#define __HEDDLE_HALF_TEST(name, holds)                                                            \
  __HEDDLE_ANYWHERE bool __h##name(half a, half b) {                                               \
    float x = __half2float(a), y = __half2float(b);                                                \
    return holds;                                                                                  \
  }                                                                                                \
  __HEDDLE_ANYWHERE bool __hb##name##2(half2 a, half2 b) {                                         \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                             \
  }                                                                                                \
  __HEDDLE_ANYWHERE half2 __h##name##2(half2 a, half2 b) {                                         \
    return {__heddle::truth(__h##name(a.x, b.x)), __heddle::truth(__h##name(a.y, b.y))};           \
  }                                                                                                \
  __HEDDLE_ANYWHERE unsigned __h##name##2_mask(half2 a, half2 b) {                                 \
    return (__h##name(a.x, b.x) ? 0xffffu : 0) | (__h##name(a.y, b.y) ? 0xffff0000u : 0);          \
  }
// The second of each pair also holds where an operand is a NaN.
#define __HEDDLE_HALF_TESTS(name, holds)                                                           \
  __HEDDLE_HALF_TEST(name, holds) __HEDDLE_HALF_TEST(name##u, (holds) || x != x || y != y)
__HEDDLE_HALF_TESTS(eq, x == y)
__HEDDLE_HALF_TESTS(ne, (x < y) || (x > y))
__HEDDLE_HALF_TESTS(lt, x < y)
__HEDDLE_HALF_TESTS(le, x <= y)
__HEDDLE_HALF_TESTS(gt, x > y)
__HEDDLE_HALF_TESTS(ge, x >= y)

#define __HEDDLE_HALF_OPERATOR(Half, symbol, function)                                             \
  __HEDDLE_ANYWHERE Half operator symbol(const Half &a, const Half &b) { return function(a, b); }  \
  __HEDDLE_ANYWHERE Half &operator symbol##=(Half & a, const Half & b) {                           \
    return a = function(a, b);                                                                     \
  }
#define __HEDDLE_HALF_STEP(Half, symbol, step)                                                     \
  __HEDDLE_ANYWHERE Half &operator symbol(Half & a) { return a step; }                             \
  __HEDDLE_ANYWHERE Half operator symbol(Half &a, int) {                                           \
    Half before = a;                                                                               \
    a step;                                                                                        \
    return before;                                                                                 \
  }
#define __HEDDLE_HALF_RELATION(Half, symbol, function)                                             \
  __HEDDLE_ANYWHERE bool operator symbol(const Half &a, const Half &b) { return function(a, b); }
#define __HEDDLE_HALF_OPERATORS(Half, two, both, divide, one)                                      \
  __HEDDLE_HALF_OPERATOR(Half, +, __hadd##two)                                                     \
  __HEDDLE_HALF_OPERATOR(Half, -, __hsub##two)                                                     \
  __HEDDLE_HALF_OPERATOR(Half, *, __hmul##two)                                                     \
  __HEDDLE_HALF_OPERATOR(Half, /, divide)                                                          \
  __HEDDLE_HALF_STEP(Half, ++, += one)                                                             \
  __HEDDLE_HALF_STEP(Half, --, -= one)                                                             \
  __HEDDLE_HALF_RELATION(Half, ==, both##eq##two)                                                  \
  __HEDDLE_HALF_RELATION(Half, !=, both##neu##two)                                                 \
  __HEDDLE_HALF_RELATION(Half, <, both##lt##two)                                                   \
  __HEDDLE_HALF_RELATION(Half, <=, both##le##two)                                                  \
  __HEDDLE_HALF_RELATION(Half, >, both##gt##two)                                                   \
  __HEDDLE_HALF_RELATION(Half, >=, both##ge##two)                                                  \
  __HEDDLE_ANYWHERE Half operator+(const Half &a) { return a; }                                    \
  __HEDDLE_ANYWHERE Half operator-(const Half &a) { return __hneg##two(a); }

#ifndef __CUDA_NO_HALF_OPERATORS__
__HEDDLE_HALF_OPERATORS(half, , __h, __hdiv, CUDART_ONE_FP16)
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
__HEDDLE_HALF_OPERATORS(half2, 2, __hb, __h2div, __half2half2(CUDART_ONE_FP16))
#endif
