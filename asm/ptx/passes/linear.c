// Adds and compares linear combinations, and emits the instructions that compute one.
#include "asm/ptx/passes/linear.h"

struct linear linear_of(struct operand operand) {
  if (is_immediate(operand) || !operand.kind) return (struct linear){.constant = operand.number};
  return (struct linear){.count = 1, .terms = {{operand, 1}}};
}

struct linear linear_add(struct linear a, struct linear b, uint32_t factor) {
  if (!linear_is_valid(&b)) return b;
  a.constant += factor * b.constant;
  for (uint32_t i = 0; i < b.count && linear_is_valid(&a); i++) {
    uint32_t at = 0;
    while (at < a.count && !same_operand(a.terms[at].operand, b.terms[i].operand)) at++;
    if (at == MAX_TERMS) return (struct linear){.count = MAX_TERMS + 1};
    if (at == a.count) a.terms[a.count++] = (struct term){b.terms[i].operand, 0};
    a.terms[at].factor += factor * b.terms[i].factor;
    if (!a.terms[at].factor) a.terms[at] = a.terms[--a.count];
  }
  return a;
}

struct linear linear_scale(struct linear a, uint32_t factor) {
  return linear_add((struct linear){0}, a, factor);
}

bool linear_is_multiple(struct linear a, struct linear b, uint32_t factor) {
  struct linear difference = linear_add(a, b, -factor);
  return linear_is_zero(&difference);
}

int32_t linear_leading_factor(const struct linear *sum) {
  return (int32_t)(sum->count ? sum->terms[0].factor : sum->constant);
}

static struct operand add(struct builder *builder, struct operand a, struct operand b) {
  if (is_number(a, 0) || is_number(b, 0)) return is_number(a, 0) ? b : a;
  return COMPUTE(builder, ISA_OP_IADD, PLAIN, a, b);
}

// Terms that need no product go first, so that each later one can be a single lea or imad.
struct operand linear_compute(struct builder *builder, struct linear sum) {
  struct operand total = immediate(0);
  for (uint32_t i = 0; i < sum.count; i++)
    if (sum.terms[i].factor == 1) total = add(builder, total, sum.terms[i].operand);
  for (uint32_t i = 0; i < sum.count; i++) {
    struct term term = sum.terms[i];
    if (term.factor == UINT32_MAX)
      total = COMPUTE(builder, ISA_OP_ISUB, PLAIN, total, term.operand);
    else if (term.factor != 1)
      total = add(builder, total,
                  COMPUTE(builder, ISA_OP_IMUL, PLAIN, term.operand, immediate(term.factor)));
  }
  return add(builder, total, immediate(sum.constant));
}
