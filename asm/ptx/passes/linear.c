// Adds and compares linear combinations, and emits the instructions that compute one.
#include "asm/ptx/passes/linear.h"

#include "asm/ptx/passes/passes.h"

enum { EXPANSION_DEPTH = 3 };

static uint64_t wrapped(const struct linear *sum, uint64_t number) {
  return sum->is_wide ? number : (uint64_t)(int32_t)number;
}

struct linear linear_of(struct operand operand) {
  if (is_immediate(operand) || !operand.kind)
    return (struct linear){.constant = (uint64_t)(int32_t)operand.number};
  return (struct linear){.count = 1, .terms = {{{operand, UNDEFINED}, 1}}};
}

struct linear linear_of_pair(struct wide pair) {
  if (!pair.low.kind) pair.low = immediate(0);
  if (!pair.high.kind) pair.high = immediate(0);
  if (is_wide_immediate(pair)) return (struct linear){.constant = wide_bits(pair), .is_wide = true};
  return (struct linear){.count = 1, .is_wide = true, .terms = {{pair, 1}}};
}

static struct linear expand(const struct function *function, struct operand operand, int depth) {
  const struct instruction *definition =
      is_value(operand) ? ir_value(function, operand)->definition : NULL;
  if (!definition || !depth || (definition->op != ISA_OP_IADD && definition->op != ISA_OP_SHL) ||
      !is_immediate(definition->sources[1]))
    return linear_of(operand);
  struct linear inner = expand(function, definition->sources[0], depth - 1);
  uint32_t number = definition->sources[1].number;
  return definition->op == ISA_OP_IADD ? linear_add(inner, linear_of(immediate(number)), 1)
                                       : linear_scale(inner, number < 32 ? 1U << number : 0);
}

static struct linear expand_pair(const struct function *function, struct wide pair, int depth) {
  const struct instruction *definition = ir_wide_definition(function, pair);
  if (!definition || !depth || definition->op == IR_WIDE_SUBTRACT ||
      !is_wide_immediate(wide_at(definition->sources + 2)))
    return linear_of_pair(pair);
  struct linear inner = expand_pair(function, wide_at(definition->sources), depth - 1);
  struct wide number = wide_at(definition->sources + 2);
  return definition->op == IR_WIDE_ADD ? linear_add(inner, linear_of_pair(number), 1)
                                       : linear_scale(inner, wide_bits(number));
}

struct linear linear_expand(const struct function *function, struct operand operand) {
  return expand(function, operand, EXPANSION_DEPTH);
}

struct linear linear_expand_pair(const struct function *function, struct wide pair) {
  return expand_pair(function, pair, EXPANSION_DEPTH);
}

struct linear linear_add(struct linear a, struct linear b, uint64_t factor) {
  if (!linear_is_valid(&b)) return b;
  a.is_wide |= b.is_wide;
  a.constant = wrapped(&a, a.constant + factor * b.constant);
  for (uint32_t i = 0; i < b.count && linear_is_valid(&a); i++) {
    uint32_t at = 0;
    while (at < a.count && !same_wide(a.terms[at].value, b.terms[i].value)) at++;
    if (at == MAX_TERMS) return (struct linear){.count = MAX_TERMS + 1};
    if (at == a.count) a.terms[a.count++] = (struct term){b.terms[i].value, 0};
    a.terms[at].factor = wrapped(&a, a.terms[at].factor + factor * b.terms[i].factor);
    if (!a.terms[at].factor) a.terms[at] = a.terms[--a.count];
  }
  return a;
}

struct linear linear_scale(struct linear a, uint64_t factor) {
  return linear_add((struct linear){0}, a, factor);
}

bool linear_is_multiple(struct linear a, struct linear b, uint64_t factor) {
  struct linear difference = linear_add(a, b, -factor);
  return linear_is_zero(&difference);
}

bool linear_is_aligned(const struct function *function, const struct linear *sum,
                       uint32_t alignment) {
  for (uint32_t i = 0; i < sum->count; i++) {
    uint64_t given = sum->terms[i].factor & -sum->terms[i].factor;
    if (given < alignment &&
        !ir_is_aligned(function, sum->terms[i].value.low, alignment / (uint32_t)given))
      return false;
  }
  return sum->constant % alignment == 0;
}

int64_t linear_leading_factor(const struct linear *sum) {
  return (int64_t)(sum->count ? sum->terms[0].factor : sum->constant);
}

static struct wide add(struct builder *builder, struct wide a, struct wide b, unsigned bits) {
  if (same_wide(a, wide_number(0))) return b;
  return same_wide(b, wide_number(0)) ? a : wide_add(builder, a, b, bits);
}

static struct wide product_of(struct builder *builder, struct term term, unsigned bits) {
  if (bits == 64) return wide_multiply(builder, term.value, wide_number(term.factor));
  return wide_of(with_number(builder, ISA_OP_IMUL, term.value.low, (uint32_t)term.factor));
}

// Terms that need no product go first, so that each later one can be a single lea or imad.
static struct wide compute(struct builder *builder, const struct linear *sum, unsigned bits) {
  struct wide total = wide_number(0);
  for (uint32_t i = 0; i < sum->count; i++)
    if (sum->terms[i].factor == 1) total = add(builder, total, sum->terms[i].value, bits);
  for (uint32_t i = 0; i < sum->count; i++) {
    struct term term = sum->terms[i];
    if (term.factor == MINUS_ONE)
      total = wide_subtract(builder, total, term.value, bits);
    else if (term.factor != 1)
      total = add(builder, total, product_of(builder, term, bits), bits);
  }
  return add(builder, total, wide_number(sum->constant), bits);
}

struct operand linear_compute(struct builder *builder, struct linear sum) {
  return compute(builder, &sum, 32).low;
}

struct wide linear_compute_pair(struct builder *builder, struct linear sum) {
  return compute(builder, &sum, 64);
}
