// Integer arithmetic.
#include "asm/ptx/lower/lower.h"

static struct type take_integer_type(struct lowering *lowering) {
  return take_type(lowering, INTEGERS, 16 | 32 | 64);
}

// The carry flag is set when a subtraction does not borrow, as on NVIDIA's hardware.
static struct wide add_with_flag(struct lowering *lowering, struct wide a, struct wide b,
                                 unsigned bits, struct operand carry, bool sets_flag) {
  struct builder *builder = &lowering->builder;
  if (bits < 32) refuse_form(lowering);
  struct instruction *add = EMIT(builder, ISA_OP_IADDC, PLAIN, a.low, b.low, carry);
  struct wide sum = wide_of(add->results[0]);
  if (bits == 64) {
    add = EMIT(builder, ISA_OP_IADDC, PLAIN, a.high, b.high, add->results[1]);
    sum.high = add->results[0];
  }
  if (sets_flag) assign_variables(builder, &lowering->instance->carry, &add->results[1], 1);
  return sum;
}

// The sum that ends add, sub and mad, and their forms with a carry.
static struct wide finish_sum(struct lowering *lowering, struct wide a, struct wide b,
                              struct type type, bool subtract) {
  struct builder *builder = &lowering->builder;
  struct text opcode = lowering->statement->opcode;
  bool reads_flag = opcode.start[opcode.length - 1] == 'c';
  bool sets_flag = take_suffix(lowering, "cc");
  if (reads_flag || sets_flag) {
    if (subtract) b = wide_bitwise(builder, ISA_OP_XOR, b, wide_number(UINT64_MAX));
    return add_with_flag(lowering, a, b, type.bits,
                         reads_flag ? lowering->instance->carry : truth(subtract), sets_flag);
  }
  bool may_saturate = !has_suffix(lowering, "lo") && !has_suffix(lowering, "wide");
  struct wide sum = (subtract ? wide_subtract : wide_add)(builder, a, b, type.bits);
  if (type.kind == TYPE_SIGNED && type.bits == 32 && may_saturate && take_suffix(lowering, "sat"))
    sum.low = saturate_sum(builder, a.low, subtract ? invert(builder, b.low) : b.low, sum.low);
  return sum;
}

static void lower_add(struct lowering *lowering) {
  if (opcode_is(lowering, "add") && lower_integer_pair(lowering)) return;
  struct type type = take_integer_type(lowering);
  struct wide a = source_at(lowering, 1, type);
  struct wide b = source_at(lowering, 2, type);
  bool subtract = text_starts_with(lowering->statement->opcode, "sub");
  set_result(lowering, type, finish_sum(lowering, a, b, type, subtract));
}

static struct wide high_product_64(struct builder *builder, struct wide a, struct wide b,
                                   bool is_signed) {
  struct wide lowest = wide_product(builder, a.low, b.low, false);
  struct wide first =
      wide_add(builder, wide_product(builder, a.low, b.high, false), wide_of(lowest.high), 64);
  struct wide second =
      wide_add(builder, wide_product(builder, a.high, b.low, false), wide_of(first.low), 64);
  struct wide high =
      wide_add(builder, wide_product(builder, a.high, b.high, false), wide_of(first.high), 64);
  high = wide_add(builder, high, wide_of(second.high), 64);
  // Read as unsigned, a negative factor is 2^64 too large, which adds the other to the upper half.
  const struct wide factors[] = {a, b};
  for (int i = 0; is_signed && i < 2; i++) {
    struct operand sign = sign_of(builder, factors[i].high);
    high = wide_subtract(builder, high,
                         wide_bitwise(builder, ISA_OP_AND, factors[!i], (struct wide){sign, sign}),
                         64);
  }
  return high;
}

// Changes `type` to that of the product.
static struct wide take_product(struct lowering *lowering, struct type *type) {
  enum { LOW, HIGH, WHOLE };
  struct builder *builder = &lowering->builder;
  unsigned part = require_choice(lowering, type->bits == 64 ? "lo hi" : "lo hi wide");
  bool is_signed = type->kind == TYPE_SIGNED;
  struct wide a = (part == LOW ? source_at : extended_at)(lowering, 1, *type);
  struct wide b = (part == LOW ? source_at : extended_at)(lowering, 2, *type);
  unsigned bits = type->bits;
  if (part == WHOLE) type->bits *= 2;
  if (bits == 64)
    return part == LOW ? wide_multiply(builder, a, b) : high_product_64(builder, a, b, is_signed);
  if (type->bits == 64) {
    a = extend_to_wide(builder, a.low, is_signed);
    return wide_multiply(builder, a, extend_to_wide(builder, b.low, is_signed));
  }
  struct wide product = wide_product(builder, a.low, b.low, is_signed);
  if (part != HIGH) return wide_of(product.low);
  return wide_of(bits == 32 ? product.high
                            : shift_right(builder, product.low, immediate(16), false));
}

static struct wide take_product_24(struct lowering *lowering, struct type type) {
  struct builder *builder = &lowering->builder;
  bool is_signed = type.kind == TYPE_SIGNED;
  struct operand a = extract_field(builder, word_at(lowering, 1), 0, 24, is_signed);
  struct operand b = extract_field(builder, word_at(lowering, 2), 0, 24, is_signed);
  struct wide product = wide_product(builder, a, b, is_signed);
  if (!require_choice(lowering, "lo hi")) return wide_of(product.low);
  return wide_of(COMPUTE(builder, ISA_OP_SHF_R, PLAIN, product.low, product.high, immediate(16)));
}

static void lower_multiply(struct lowering *lowering) {
  bool is_24_bit = opcode_is(lowering, "mul24") || opcode_is(lowering, "mad24");
  struct type type = take_type(lowering, INTEGERS, is_24_bit ? 32 : 16 | 32 | 64);
  struct wide result = is_24_bit ? take_product_24(lowering, type) : take_product(lowering, &type);
  if (text_starts_with(lowering->statement->opcode, "mad"))
    result = finish_sum(lowering, result, source_at(lowering, 3, type), type, false);
  set_result(lowering, type, result);
}

// A routine gives both results, so a div and a rem of the same operands share one call.
static void lower_divide(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  struct type type = take_integer_type(lowering);
  struct wide a = extended_at(lowering, 1, type);
  struct wide b = extended_at(lowering, 2, type);
  unsigned is_signed = type.kind == TYPE_SIGNED;
  size_t which = opcode_is(lowering, "rem");
  if (type.bits < 64) {
    const struct instruction *call =
        ir_call_routine(builder, ROUTINE_DIVIDE_U32 + is_signed, PLAIN, 2, OPERANDS(a.low, b.low));
    set_result(lowering, type, wide_of(call->results[which]));
    return;
  }
  const struct instruction *call = ir_call_routine(builder, ROUTINE_DIVIDE_U64 + is_signed, PLAIN,
                                                   4, OPERANDS(a.low, a.high, b.low, b.high));
  set_result(lowering, type, (struct wide){call->results[2 * which], call->results[2 * which + 1]});
}

static void lower_extreme(struct lowering *lowering) {
  if (lower_integer_pair(lowering)) return;
  struct type type = take_integer_type(lowering);
  struct wide a = extended_at(lowering, 1, type);
  struct wide b = extended_at(lowering, 2, type);
  struct wide result = wide_extreme(&lowering->builder, a, b, type, opcode_is(lowering, "max"));
  if (type.kind == TYPE_SIGNED && type.bits == 32 && take_suffix(lowering, "relu"))
    result.low = with_number(&lowering->builder, ISA_OP_IMAX, result.low, 0);
  set_result(lowering, type, result);
}

static void lower_sad(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  struct type type = take_integer_type(lowering);
  struct wide a = extended_at(lowering, 1, type);
  struct wide b = extended_at(lowering, 2, type);
  struct wide greater = wide_extreme(builder, a, b, type, true);
  struct wide distance =
      wide_subtract(builder, greater, wide_extreme(builder, a, b, type, false), type.bits);
  set_result(lowering, type, wide_add(builder, distance, source_at(lowering, 3, type), type.bits));
}

static void lower_negate(struct lowering *lowering) {
  struct type type = take_integer_type(lowering);
  set_result(
      lowering, type,
      wide_subtract(&lowering->builder, wide_number(0), source_at(lowering, 1, type), type.bits));
}

static void lower_magnitude(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  struct type type = take_type(lowering, 1 << TYPE_SIGNED, 16 | 32 | 64);
  struct wide a = extended_at(lowering, 1, type);
  struct wide opposite = wide_subtract(builder, wide_number(0), a, type.bits);
  set_result(lowering, type, wide_extreme(builder, a, opposite, type, true));
}

static void lower_dot_product(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  bool a_signed = take_type(lowering, INTEGERS, 32).kind == TYPE_SIGNED;
  bool b_signed = take_type(lowering, INTEGERS, 32).kind == TYPE_SIGNED;
  struct operand a = word_at(lowering, 1);
  struct operand b = word_at(lowering, 2);
  struct operand sum = word_at(lowering, 3);
  if (opcode_is(lowering, "dp4a")) {
    sum = COMPUTE(builder, ISA_OP_DP4A, WITH(.bytes = (uint8_t)(!a_signed + 2 * !b_signed)), a, b,
                  sum);
  } else {
    unsigned first_bit = 16 * require_choice(lowering, "lo hi");
    for (unsigned i = 0; i < 2; i++) {
      struct operand half = extract_field(builder, a, 16 * i, 16, a_signed);
      struct operand byte = extract_field(builder, b, first_bit + 8 * i, 8, b_signed);
      sum = binary(builder, ISA_OP_IADD, binary(builder, ISA_OP_IMUL, half, byte), sum);
    }
  }
  set_word_result(lowering, sum);
}

const struct rule integer_rules[] = {{"add", lower_add},
                                     {"sub", lower_add},
                                     {"addc", lower_add},
                                     {"subc", lower_add},
                                     {"mul", lower_multiply},
                                     {"mad", lower_multiply},
                                     {"madc", lower_multiply},
                                     {"mul24", lower_multiply},
                                     {"mad24", lower_multiply},
                                     {"div", lower_divide},
                                     {"rem", lower_divide},
                                     {"min", lower_extreme},
                                     {"max", lower_extreme},
                                     {"sad", lower_sad},
                                     {"neg", lower_negate},
                                     {"abs", lower_magnitude},
                                     {"dp4a", lower_dot_product},
                                     {"dp2a", lower_dot_product},
                                     {0}};
