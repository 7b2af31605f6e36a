// Sets of up to 32 things, as the bits of a word.
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE uint32_t lowest_bit(uint32_t mask) { return (uint32_t)__builtin_ctz(mask); }

ALWAYS_INLINE uint32_t count_bits(uint32_t mask) { return (uint32_t)__builtin_popcount(mask); }

// From the lowest bit of the mask up.
#define EACH_BIT(t, mask)                                                                          \
  for (uint32_t t##_left = (mask), (t) = 0; t##_left && ((t) = lowest_bit(t##_left), true);        \
       t##_left &= t##_left - 1)
