// Bit counting, byte shuffling and the other integer intrinsics; min and max.
#pragma once
#include "../vector_types.h"

// Defines a function that is one PTX instruction. `result` and `operand` are constraint letters.
#define __HEDDLE_PTX1(Result, name, Operand, instruction, result, operand)                         \
  __HEDDLE_DEVICE Result name(Operand a) {                                                         \
    Result d;                                                                                      \
    asm(instruction " %0, %1;" : "=" result(d) : operand(a));                                      \
    return d;                                                                                      \
  }
#define __HEDDLE_PTX2(Value, name, instruction, letter)                                            \
  __HEDDLE_DEVICE Value name(Value a, Value b) {                                                   \
    Value d;                                                                                       \
    asm(instruction " %0, %1, %2;" : "=" letter(d) : letter(a), letter(b));                        \
    return d;                                                                                      \
  }
#define __HEDDLE_PTX3(Value, name, instruction, letter)                                            \
  __HEDDLE_DEVICE Value name(Value a, Value b, Value c) {                                          \
    Value d;                                                                                       \
    asm(instruction " %0, %1, %2, %3;" : "=" letter(d) : letter(a), letter(b), letter(c));         \
    return d;                                                                                      \
  }

namespace __heddle {
template <class To, class From> __host__ __device__ __HEDDLE_INLINE To bit_cast(const From &from) {
  return __builtin_bit_cast(To, from);
}
} // namespace __heddle

__HEDDLE_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
__HEDDLE_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__HEDDLE_DEVICE int __clz(int x) { return __builtin_clzg((unsigned)x, 32); }
__HEDDLE_DEVICE int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
__HEDDLE_DEVICE int __ffs(int x) { return 32 - __clz((unsigned)x & -(unsigned)x); }
__HEDDLE_DEVICE int __ffsll(long long x) {
  return 64 - __clzll((unsigned long long)x & -(unsigned long long)x);
}
__HEDDLE_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__HEDDLE_DEVICE unsigned long long __brevll(unsigned long long x) {
  return __builtin_bitreverse64(x);
}

__HEDDLE_ANYWHERE unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
__HEDDLE_ANYWHERE unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
__HEDDLE_ANYWHERE unsigned long long __nv_bswap64(unsigned long long x) {
  return __builtin_bswap64(x);
}

// The place of the offset-th set bit, counting up or down from `base`; all ones if there is none.
__HEDDLE_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return base < 32 && mask >> base & 1 ? base : ~0u;
  int step = offset > 0 ? 1 : -1;
  for (unsigned place = base; place < 32; place += step)
    if (mask >> place & 1 && (offset -= step) == 0) return place;
  return ~0u;
}

__HEDDLE_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  return __nvvm_prmt(low, high, selector & 0x7777);
}
__HEDDLE_PTX3(unsigned, __funnelshift_l, "shf.l.wrap.b32", "r")
__HEDDLE_PTX3(unsigned, __funnelshift_lc, "shf.l.clamp.b32", "r")
__HEDDLE_PTX3(unsigned, __funnelshift_r, "shf.r.wrap.b32", "r")
__HEDDLE_PTX3(unsigned, __funnelshift_rc, "shf.r.clamp.b32", "r")

__HEDDLE_PTX2(int, __mul24, "mul24.lo.s32", "r")
__HEDDLE_PTX2(unsigned, __umul24, "mul24.lo.u32", "r")
__HEDDLE_PTX2(int, __mulhi, "mul.hi.s32", "r")
__HEDDLE_PTX2(unsigned, __umulhi, "mul.hi.u32", "r")
__HEDDLE_PTX2(long long, __mul64hi, "mul.hi.s64", "l")
__HEDDLE_PTX2(unsigned long long, __umul64hi, "mul.hi.u64", "l")

__HEDDLE_DEVICE unsigned __sad(int x, int y, unsigned sum) { return __nvvm_sad_i(x, y, sum); }
__HEDDLE_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned sum) {
  return __nvvm_sad_ui(x, y, sum);
}

// Averages that cannot overflow, rounded down and up.
__HEDDLE_DEVICE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
__HEDDLE_DEVICE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
__HEDDLE_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
__HEDDLE_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }

#define __HEDDLE_DOT_PRODUCT(name, instruction, Word, Left, Right)                                 \
  __HEDDLE_PTX3(Word, name, instruction, "r")                                                      \
  __HEDDLE_DEVICE Word name(Left a, Right b, Word sum) {                                           \
    return name(__heddle::bit_cast<Word>(a), __heddle::bit_cast<Word>(b), sum);                    \
  }
__HEDDLE_DOT_PRODUCT(__dp4a, "dp4a.s32.s32", int, char4, char4)
__HEDDLE_DOT_PRODUCT(__dp4a, "dp4a.u32.u32", unsigned, uchar4, uchar4)
__HEDDLE_DOT_PRODUCT(__dp2a_lo, "dp2a.lo.s32.s32", int, short2, char4)
__HEDDLE_DOT_PRODUCT(__dp2a_lo, "dp2a.lo.u32.u32", unsigned, ushort2, uchar4)
__HEDDLE_DOT_PRODUCT(__dp2a_hi, "dp2a.hi.s32.s32", int, short2, char4)
__HEDDLE_DOT_PRODUCT(__dp2a_hi, "dp2a.hi.u32.u32", unsigned, ushort2, uchar4)

// min and max work on the host too. Mixed signs compare as unsigned.
#define __HEDDLE_MIN_MAX(least, most, Result, Left, Right)                                         \
  __HEDDLE_ANYWHERE Result least(Left a, Right b) {                                                \
    return __builtin_elementwise_min((Result)a, (Result)b);                                        \
  }                                                                                                \
  __HEDDLE_ANYWHERE Result most(Left a, Right b) {                                                 \
    return __builtin_elementwise_max((Result)a, (Result)b);                                        \
  }
#define __HEDDLE_MIN_MAX_PAIRS(Narrow, Wide)                                                       \
  __HEDDLE_MIN_MAX(min, max, Narrow, Narrow, Narrow)                                               \
  __HEDDLE_MIN_MAX(min, max, Wide, Wide, Wide)                                                     \
  __HEDDLE_MIN_MAX(min, max, Wide, Narrow, Wide)                                                   \
  __HEDDLE_MIN_MAX(min, max, Wide, Wide, Narrow)
__HEDDLE_MIN_MAX_PAIRS(int, unsigned)
__HEDDLE_MIN_MAX_PAIRS(long, unsigned long)
__HEDDLE_MIN_MAX_PAIRS(long long, unsigned long long)
__HEDDLE_MIN_MAX_PAIRS(float, double)
__HEDDLE_MIN_MAX(umin, umax, unsigned, unsigned, unsigned)
__HEDDLE_MIN_MAX(llmin, llmax, long long, long long, long long)
__HEDDLE_MIN_MAX(ullmin, ullmax, unsigned long long, unsigned long long, unsigned long long)
