// The integer unit's instructions.
#include "harness/model/units.h"

static uint32_t combine(enum isa_combine how, uint32_t truth, uint32_t equal, uint32_t ps) {
  switch (how) {
  case ISA_COMBINE_AND: return truth & ps;
  case ISA_COMBINE_OR: return truth | ps;
  case ISA_COMBINE_XOR: return truth ^ ps;
  default: return (equal & ps) | (~equal & truth);
  }
}

uint32_t compare_and_combine(const struct isa_instruction *in, struct relations are, uint32_t ps) {
  uint32_t truth = 0;
  if (in->compare & ISA_COMPARE_LT) truth |= are.less;
  if (in->compare & ISA_COMPARE_EQ) truth |= are.equal;
  if (in->compare & ISA_COMPARE_GT) truth |= are.greater;
  if (in->compare & ISA_COMPARE_NAN) truth |= ~(are.less | are.equal | are.greater);
  return combine(in->combine, truth, are.equal, ps);
}

static bool vote(enum isa_vote question, uint32_t ayes, uint32_t executing) {
  switch (question) {
  case ISA_VOTE_ANY: return ayes != 0;
  case ISA_VOTE_ALL: return ayes == executing;
  default: return ayes == 0 || ayes == executing;
  }
}

ALWAYS_INLINE uint64_t product(uint32_t a, uint32_t b, bool is_signed) {
  return is_signed ? (uint64_t)((int64_t)(int32_t)a * (int32_t)b) : (uint64_t)a * b;
}

ALWAYS_INLINE uint32_t funnel_shift(uint32_t b, bool wrap) {
  return wrap ? b % 32 : at_most(b, 32);
}

ALWAYS_INLINE uint64_t join(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }

ALSO_FOR("avx2")
static uint32_t compute(const struct isa_instruction *in, const struct operands *operands,
                        uint32_t *restrict d) {
  const uint32_t *a = operands->a, *b = operands->b, *c = operands->c;
  const uint32_t ps = operands->ps, executing = operands->executing;
  const uint32_t not_a = ones_if(in->neg_a), not_b = ones_if(in->neg_b);
  const bool is_signed = in->signedness == ISA_SIGNEDNESS_S32;
  // Flipping the top bit gives signed numbers the order of unsigned ones.
  const uint32_t bias = is_signed ? 1U << 31 : 0;

  switch (in->op) {
  case ISA_OP_MOV:
  case ISA_OP_S2R: EACH_THREAD(t) d[t] = b[t]; break;
  case ISA_OP_SEL: EACH_THREAD(t) d[t] = b[t] ^ ((a[t] ^ b[t]) & ones_if(has_thread(ps, t))); break;
  case ISA_OP_IADD: EACH_THREAD(t) d[t] = (a[t] ^ not_a) - not_a + b[t]; break;
  case ISA_OP_ISUB: EACH_THREAD(t) d[t] = a[t] - b[t]; break;
  case ISA_OP_LEA: EACH_THREAD(t) d[t] = (a[t] << in->shift) + b[t]; break;
  case ISA_OP_IMUL: EACH_THREAD(t) d[t] = a[t] * b[t]; break;
  case ISA_OP_IMAD: EACH_THREAD(t) d[t] = a[t] * b[t] + c[t]; break;
  case ISA_OP_IMAD_HI:
    EACH_THREAD(t) d[t] = (uint32_t)(product(a[t], b[t], is_signed) >> 32) + c[t];
    break;
  case ISA_OP_IMAD_WIDE:
    EACH_THREAD(t) set_pair(d, t, product(a[t], b[t], is_signed) + get_pair(c, t));
    break;
  case ISA_OP_IMIN: EACH_THREAD(t) d[t] = (a[t] ^ bias) < (b[t] ^ bias) ? a[t] : b[t]; break;
  case ISA_OP_IMAX: EACH_THREAD(t) d[t] = (a[t] ^ bias) > (b[t] ^ bias) ? a[t] : b[t]; break;
  case ISA_OP_AND: EACH_THREAD(t) d[t] = (a[t] ^ not_a) & (b[t] ^ not_b); break;
  case ISA_OP_OR: EACH_THREAD(t) d[t] = (a[t] ^ not_a) | (b[t] ^ not_b); break;
  case ISA_OP_XOR: EACH_THREAD(t) d[t] = (a[t] ^ not_a) ^ (b[t] ^ not_b); break;
  case ISA_OP_SHL: EACH_THREAD(t) d[t] = (a[t] << b[t] % 32) & ones_if(b[t] < 32); break;
  case ISA_OP_SHR:
    if (is_signed) {
      EACH_THREAD(t) d[t] = (uint32_t)((int32_t)a[t] >> at_most(b[t], 31));
    } else {
      EACH_THREAD(t) d[t] = (a[t] >> b[t] % 32) & ones_if(b[t] < 32);
    }
    break;
  case ISA_OP_SHF_L:
    EACH_THREAD(t) d[t] = (uint32_t)(join(c[t], a[t]) << funnel_shift(b[t], in->wrap) >> 32);
    break;
  case ISA_OP_SHF_R:
    EACH_THREAD(t) d[t] = (uint32_t)(join(c[t], a[t]) >> funnel_shift(b[t], in->wrap));
    break;
  case ISA_OP_IADDC: {
    uint32_t carries = 0;
    EACH_THREAD(t) {
      uint64_t sum = (uint64_t)(a[t] ^ not_a) + (b[t] ^ not_b) + has_thread(ps, t);
      d[t] = (uint32_t)sum;
      carries |= thread_if(sum >> 32, t);
    }
    return carries;
  }
  case ISA_OP_ISETP: {
    uint32_t less = 0, equal = 0;
    EACH_THREAD(t) less |= thread_if((a[t] ^ bias) < (b[t] ^ bias), t);
    EACH_THREAD(t) equal |= thread_if(a[t] == b[t], t);
    return compare_and_combine(in, (struct relations){less, equal, ~(less | equal)}, ps);
  }
  case ISA_OP_PLOP: return combine(in->combine, operands->pa, ALL_THREADS, ps);
  case ISA_OP_BALLOT: EACH_THREAD(t) d[t] = ps & executing; break;
  case ISA_OP_VOTE: return ones_if(vote(in->vote, ps & executing, executing));
  default: break;
  }
  return 0;
}

uint32_t compute_integer(const struct isa_instruction *in, const struct operands *operands,
                         uint32_t *restrict d) {
  return compute(in, operands, d);
}
