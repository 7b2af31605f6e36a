// Intrinsics that treat a word as two halves or four bytes, such as __vadd4.
#pragma once
#include "integer_intrinsics.h"

namespace __heddle {
// Applies `operation` to each pair of fields, and packs the results, or else sums them.
template <int Fields, bool Signed, bool Sum, class Operation>
__device__ __HEDDLE_INLINE unsigned each_field(unsigned left, unsigned right, Operation operation) {
  const int bits = 32 / Fields, mask = (1 << bits) - 1, lowest = Signed ? -(1 << (bits - 1)) : 0;
  unsigned result = 0;
#pragma unroll
  for (int shift = 0; shift < 32; shift += bits) {
    int a = (int)(((left >> shift) - lowest) & mask) + lowest;
    int b = (int)(((right >> shift) - lowest) & mask) + lowest;
    unsigned field = operation(a, b, lowest, lowest + mask) & mask;
    result += Sum ? field : field << shift;
  }
  return result;
}
} // namespace __heddle

// `value` is an expression of the fields a and b, and of their range, `low` to `high`.
#define __HEDDLE_SIMD_OF(name, fields, is_signed, sum, value, right, ...)                          \
  template <class = void> __HEDDLE_DEVICE unsigned __v##name##fields(__VA_ARGS__) {                \
    return __heddle::each_field<fields, is_signed, sum>(                                           \
        x, right, [](int a, int b, int low, int high) -> int { return value; });                   \
  }
#define __HEDDLE_SIMD1(name, value)                                                                \
  __HEDDLE_SIMD_OF(name, 2, true, false, value, 0, unsigned x)                                     \
  __HEDDLE_SIMD_OF(name, 4, true, false, value, 0, unsigned x)
#define __HEDDLE_SIMD2(name, is_signed, sum, value)                                                \
  __HEDDLE_SIMD_OF(name, 2, is_signed, sum, value, y, unsigned x, unsigned y)                      \
  __HEDDLE_SIMD_OF(name, 4, is_signed, sum, value, y, unsigned x, unsigned y)
#define __HEDDLE_SIMD_BOTH_SIGNS(name, sum, value)                                                 \
  __HEDDLE_SIMD2(name##s, true, sum, value) __HEDDLE_SIMD2(name##u, false, sum, value)
#define __HEDDLE_SIMD_ORDER(name, relation)                                                        \
  __HEDDLE_SIMD_BOTH_SIGNS(cmp##name, false, -(a relation b))                                      \
  __HEDDLE_SIMD_BOTH_SIGNS(set##name, false, a relation b)

__HEDDLE_SIMD1(abs, a < 0 ? -a : a)
__HEDDLE_SIMD1(absss, min(a < 0 ? -a : a, high))
__HEDDLE_SIMD1(neg, -a)
__HEDDLE_SIMD1(negss, min(-a, high))
__HEDDLE_SIMD2(add, false, false, a + b)
__HEDDLE_SIMD2(addss, true, false, max(low, min(a + b, high)))
__HEDDLE_SIMD2(addus, false, false, min(a + b, high))
__HEDDLE_SIMD2(sub, false, false, a - b)
__HEDDLE_SIMD2(subss, true, false, max(low, min(a - b, high)))
__HEDDLE_SIMD2(subus, false, false, max(a - b, low))
__HEDDLE_SIMD2(haddu, false, false, (a + b) >> 1)
__HEDDLE_SIMD2(cmpeq, false, false, -(a == b))
__HEDDLE_SIMD2(cmpne, false, false, -(a != b))
__HEDDLE_SIMD2(seteq, false, false, a == b)
__HEDDLE_SIMD2(setne, false, false, a != b)
__HEDDLE_SIMD_BOTH_SIGNS(avg, false, (a + b + (a + b >= 0)) >> 1)
__HEDDLE_SIMD_BOTH_SIGNS(min, false, min(a, b))
__HEDDLE_SIMD_BOTH_SIGNS(max, false, max(a, b))
__HEDDLE_SIMD_BOTH_SIGNS(absdiff, false, max(a, b) - min(a, b))
__HEDDLE_SIMD_BOTH_SIGNS(sad, true, max(a, b) - min(a, b))
__HEDDLE_SIMD_ORDER(lt, <)
__HEDDLE_SIMD_ORDER(le, <=)
__HEDDLE_SIMD_ORDER(gt, >)
__HEDDLE_SIMD_ORDER(ge, >=)
