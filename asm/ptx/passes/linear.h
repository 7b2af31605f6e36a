// Linear combinations of words, modulo 2^32, or of pairs, modulo 2^64. The passes that regroup
// addresses think in these.
#pragma once
#include "asm/ptx/arithmetic.h"

enum { MAX_TERMS = 6 };

// In a combination of words, the numbers have their signs extended and the terms have no `high`.
struct linear {
  uint64_t constant;
  uint32_t count; // above MAX_TERMS if it has outgrown them, and then it means nothing
  bool is_wide;
  struct term {
    struct wide value;
    uint64_t factor;
  } terms[MAX_TERMS];
};
#define MINUS_ONE UINT64_MAX

static inline bool linear_is_valid(const struct linear *sum) { return sum->count <= MAX_TERMS; }
static inline bool linear_is_zero(const struct linear *sum) {
  return !sum->count && !sum->constant;
}

struct linear linear_of(struct operand operand);
struct linear linear_of_pair(struct wide pair);
// These look through added numbers and factors, to a number plus a multiple of one term.
struct linear linear_expand(const struct function *function, struct operand operand);
struct linear linear_expand_pair(const struct function *function, struct wide pair);

struct linear linear_add(struct linear a, struct linear b, uint64_t factor); // a + factor * b
struct linear linear_scale(struct linear a, uint64_t factor);
bool linear_is_multiple(struct linear a, struct linear b, uint64_t factor); // a == factor * b
bool linear_is_aligned(const struct function *function, const struct linear *sum,
                       uint32_t alignment);
int64_t linear_leading_factor(const struct linear *sum);

struct operand linear_compute(struct builder *builder, struct linear sum);
struct wide linear_compute_pair(struct builder *builder, struct linear sum);
