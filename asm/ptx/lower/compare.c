// Comparisons and selections.
#include "asm/ptx/lower/lower.h"

enum { F16_ONE = 0x3c00, F32_ONE = 0x3f800000 };

static enum isa_compare take_relation(struct lowering *lowering, struct type type) {
  if (type.kind >= TYPE_FLOAT)
    return ISA_COMPARE_LT +
           require_choice(lowering, "lt eq le gt ne ge num nan ltu equ leu gtu neu geu");
  int unsigned_name = type.kind == TYPE_SIGNED ? -1 : take_choice(lowering, "lo eq ls hi ne hs");
  return ISA_COMPARE_LT + (unsigned_name >= 0 ? (unsigned)unsigned_name
                                              : require_choice(lowering, "lt eq le gt ne ge"));
}

// Gives the outcome and its opposite, or one for each half of a pair. Any third operand joins both.
static void take_comparison(struct lowering *lowering, struct type type,
                            struct operand outcomes[2]) {
  struct builder *builder = &lowering->builder;
  enum isa_compare relation = take_relation(lowering, type);
  bool ftz = type.kind >= TYPE_FLOAT && type.bits < 64 && take_suffix(lowering, "ftz");
  if (type.kind == TYPE_SIGNED && (relation == ISA_COMPARE_EQ || relation == ISA_COMPARE_NE))
    type.kind = TYPE_UNSIGNED; // which is cheaper to extend
  struct wide a = extended_at(lowering, 1, type);
  struct wide b = extended_at(lowering, 2, type);
  if (ftz && (type.bits == 16 || type.kind == TYPE_HALF_PAIR)) {
    a.low = flush_halves(builder, a.low);
    b.low = flush_halves(builder, b.low);
  }
  if (type.kind == TYPE_HALF_PAIR) {
    for (unsigned i = 0; i < 2; i++) {
      struct wide x = wide_of(shift_right(builder, a.low, immediate(16 * i), false));
      struct wide y = wide_of(shift_right(builder, b.low, immediate(16 * i), false));
      outcomes[i] = wide_compare(builder, relation, x, y, (struct type){TYPE_FLOAT, 16}, false);
    }
  } else {
    outcomes[0] = wide_compare(builder, relation, a, b, type, ftz);
    outcomes[1] = negated(outcomes[0]);
  }
  int how = take_choice(lowering, "and or xor");
  for (int i = 0; how >= 0 && i < 2; i++)
    outcomes[i] =
        join_predicates(builder, (enum isa_combine)how, outcomes[i], predicate_at(lowering, 3));
}

static void lower_setp(struct lowering *lowering) {
  struct operand outcomes[2];
  take_comparison(lowering, take_type(lowering, DATA, 16 | 32 | 64), outcomes);
  set_result_pair(lowering, PREDICATE, outcomes[0], outcomes[1]);
}

static void lower_set(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  struct type to = take_type(lowering, INTEGERS | FLOATS | HALF_PAIRS, 16 | 32);
  struct type from = take_type(lowering, DATA, 16 | 32 | 64);
  struct operand outcomes[2];
  take_comparison(lowering, from, outcomes);
  uint32_t one = to.kind < TYPE_FLOAT                     ? UINT32_MAX
                 : to.kind == TYPE_FLOAT && to.bits == 32 ? F32_ONE
                                                          : F16_ONE;
  struct operand result = choose(builder, outcomes[0], immediate(one), immediate(0));
  if (from.kind == TYPE_HALF_PAIR)
    result = insert_field(builder, result, 16, 16,
                          choose(builder, outcomes[1], immediate(one), immediate(0)));
  set_result(lowering, to, wide_of(result));
}

static void lower_select(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  struct type type = take_type(lowering, DATA, 16 | 32 | 64);
  struct operand condition;
  if (opcode_is(lowering, "selp")) {
    condition = predicate_at(lowering, 3);
  } else {
    struct type tested = take_type(lowering, FLOATS | 1 << TYPE_SIGNED, 32);
    condition =
        wide_compare(builder, ISA_COMPARE_GE, source_at(lowering, 3, tested), wide_number(0),
                     tested, tested.kind == TYPE_FLOAT && take_suffix(lowering, "ftz"));
  }
  struct wide a = source_at(lowering, 1, type);
  set_result(lowering, type, wide_choose(builder, condition, a, source_at(lowering, 2, type)));
}

// Each class of floats is a range of the magnitude's bits.
static void lower_testp(struct lowering *lowering) {
  enum { FINITE, INFINITE, NUMBER, NOT_A_NUMBER, NORMAL, SUBNORMAL };
  struct builder *builder = &lowering->builder;
  unsigned class = require_choice(lowering, "finite infinite number notanumber normal subnormal");
  struct type type = take_type(lowering, FLOATS, 32 | 64);
  uint64_t sign = 1ULL << (type.bits - 1);
  uint64_t least_normal = 1ULL << (type.bits == 64 ? 52 : 23);
  uint64_t infinity = sign - least_normal;
  const uint64_t ranges[][2] = {[FINITE] = {0, infinity},
                                [INFINITE] = {infinity, infinity + 1},
                                [NUMBER] = {0, infinity + 1},
                                [NOT_A_NUMBER] = {infinity + 1, sign},
                                [NORMAL] = {least_normal, infinity},
                                [SUBNORMAL] = {1, least_normal}};
  struct wide magnitude =
      wide_bitwise(builder, ISA_OP_AND, source_at(lowering, 1, type), wide_number(sign - 1));
  type.kind = TYPE_UNSIGNED;
  struct operand inside =
      wide_compare(builder, ISA_COMPARE_LT,
                   wide_subtract(builder, magnitude, wide_number(ranges[class][0]), type.bits),
                   wide_number(ranges[class][1] - ranges[class][0]), type, false);
  if (class == NORMAL) // PTX counts zero as normal
    inside = join_predicates(
        builder, ISA_COMBINE_OR, inside,
        wide_compare(builder, ISA_COMPARE_EQ, magnitude, wide_number(0), type, false));
  set_result(lowering, PREDICATE, wide_of(inside));
}

const struct rule compare_rules[] = {{"setp", lower_setp},   {"set", lower_set},
                                     {"selp", lower_select}, {"slct", lower_select},
                                     {"testp", lower_testp}, {0}};
