// Operands that are hard for arithmetic, from a fixed seed.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct format {
  unsigned exponent_bits, fraction_bits;
};

uint64_t draw_below(uint64_t limit);

// Of any length, and often close to a power of two.
uint64_t draw_integer(unsigned bits);

// Zeros, subnormals, infinities, NaNs, the ends of the range, and fractions with long runs.
uint64_t draw_float(struct format format);

// The same fractions, within a factor of 2^20 of one: what the quick paths serve.
uint64_t draw_ordinary(struct format format);

// Factors whose product is often a tie, a sticky bit from one, subnormal, or about to overflow.
void draw_factors(struct format format, uint64_t *a, uint64_t *b);

// What cancels `term`, or the product of a and b; or makes a tie with it, or only just touches it.
uint64_t draw_addend(struct format format, uint64_t term);
uint64_t draw_fused_addend(struct format format, uint64_t a, uint64_t b);

// Near the ends of the ranges of the narrower floats and of the integers, and often a tie there.
uint64_t draw_convertible(struct format format);

// Finds the dividend, between 1 and 2, whose quotient by 1.`fraction` misses the midpoint of two
// floats by `miss` of the least amounts possible. Returns false where there is none.
bool hard_dividend(struct format format, uint64_t fraction, int miss, bool below_one,
                   uint64_t *dividend);

// The same for a square root: one of at most HARD_RADICANDS operands for each `miss`.
enum { HARD_RADICANDS = 4 };
bool hard_radicand(struct format format, int miss, unsigned which, uint64_t *radicand);
