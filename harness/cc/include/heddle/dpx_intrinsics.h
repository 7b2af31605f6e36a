// The minima and maxima for dynamic programming, such as __vimax3_s32. They work on the host too.
#pragma once
#include "integer_intrinsics.h"

// `relu` raises a negative result to 0. A sum wraps around.
#define __HEDDLE_DPX_WORD(pick, suffix, Word)                                                      \
  __HEDDLE_ANYWHERE Word __vi##pick##3_##suffix(Word a, Word b, Word c) {                          \
    return pick(pick(a, b), c);                                                                    \
  }                                                                                                \
  __HEDDLE_ANYWHERE Word __viadd##pick##_##suffix(Word a, Word b, Word c) {                        \
    return pick((Word)((unsigned)a + (unsigned)b), c);                                             \
  }                                                                                                \
  __HEDDLE_ANYWHERE Word __vib##pick##_##suffix(Word a, Word b, bool *is_first) {                  \
    *is_first = pick(a, b) == a;                                                                   \
    return pick(a, b);                                                                             \
  }

// The same for each half of a word.
#define __HEDDLE_DPX_HALVES(pick, suffix, Half)                                                    \
  namespace __heddle {                                                                             \
  __HEDDLE_ANYWHERE unsigned pick##_##suffix(unsigned a, unsigned b) {                             \
    return (unsigned)pick((Half)(a >> 16), (Half)(b >> 16)) << 16 |                                \
           (unsigned short)pick((Half)a, (Half)b);                                                 \
  }                                                                                                \
  }                                                                                                \
  __HEDDLE_ANYWHERE unsigned __vi##pick##3_##suffix(unsigned a, unsigned b, unsigned c) {          \
    return __heddle::pick##_##suffix(__heddle::pick##_##suffix(a, b), c);                          \
  }                                                                                                \
  __HEDDLE_ANYWHERE unsigned __viadd##pick##_##suffix(unsigned a, unsigned b, unsigned c) {        \
    return __heddle::pick##_##suffix(((a >> 16) + (b >> 16)) << 16 | (unsigned short)(a + b), c);  \
  }                                                                                                \
  __HEDDLE_ANYWHERE unsigned __vib##pick##_##suffix(unsigned a, unsigned b, bool *high_is_first,   \
                                                    bool *low_is_first) {                          \
    unsigned picked = __heddle::pick##_##suffix(a, b);                                             \
    *high_is_first = picked >> 16 == a >> 16;                                                      \
    *low_is_first = (Half)picked == (Half)a;                                                       \
    return picked;                                                                                 \
  }

#define __HEDDLE_DPX_RELU(pick, suffix, Word, most)                                                \
  __HEDDLE_ANYWHERE Word __vi##pick##_##suffix##_relu(Word a, Word b) {                            \
    return most(__vi##pick##3_##suffix(a, b, b), 0);                                               \
  }                                                                                                \
  __HEDDLE_ANYWHERE Word __vi##pick##3_##suffix##_relu(Word a, Word b, Word c) {                   \
    return most(__vi##pick##3_##suffix(a, b, c), 0);                                               \
  }                                                                                                \
  __HEDDLE_ANYWHERE Word __viadd##pick##_##suffix##_relu(Word a, Word b, Word c) {                 \
    return most(__viadd##pick##_##suffix(a, b, c), 0);                                             \
  }

#define __HEDDLE_DPX(pick)                                                                         \
  __HEDDLE_DPX_WORD(pick, s32, int)                                                                \
  __HEDDLE_DPX_WORD(pick, u32, unsigned)                                                           \
  __HEDDLE_DPX_HALVES(pick, s16x2, short)                                                          \
  __HEDDLE_DPX_HALVES(pick, u16x2, unsigned short)                                                 \
  __HEDDLE_DPX_RELU(pick, s32, int, max)                                                           \
  __HEDDLE_DPX_RELU(pick, s16x2, unsigned, __heddle::max_s16x2)

__HEDDLE_DPX(max)
__HEDDLE_DPX(min)
