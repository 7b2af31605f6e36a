// Sequences of instructions for what the machine cannot do in one.
#include "asm/ptx/arithmetic.h"

struct operand extract_field(struct builder *builder, struct operand word, unsigned first,
                             unsigned bits, bool is_signed) {
  if (bits >= 32) return word;
  if (is_signed)
    return shift_right(builder, with_number(builder, ISA_OP_SHL, word, 32 - first - bits),
                       immediate(32 - bits), true);
  if (first) word = shift_right(builder, word, immediate(first), false);
  return with_number(builder, ISA_OP_AND, word, (1U << bits) - 1);
}

struct operand insert_field(struct builder *builder, struct operand word, unsigned first,
                            unsigned bits, struct operand field) {
  if (bits >= 32) return field;
  uint32_t selector = 0x3210;
  for (unsigned byte = 0; byte < bits / 8; byte++) {
    unsigned nibble = first / 2 + 4 * byte;
    selector = (selector & ~(0xfU << nibble)) | (4 + byte) << nibble;
  }
  return COMPUTE(builder, ISA_OP_PRMT, PLAIN, word, field, immediate(selector));
}

uint32_t window_of(enum isa_space space) {
  switch (space) {
  case ISA_SPACE_SHARED: return ISA_SHARED_WINDOW;
  case ISA_SPACE_LOCAL: return ISA_LOCAL_WINDOW;
  case ISA_SPACE_CONSTANT: return ISA_CONSTANT_WINDOW;
  default: return 0;
  }
}

struct wide extend_to_wide(struct builder *builder, struct operand word, bool is_signed) {
  return is_signed ? (struct wide){word, sign_of(builder, word)} : wide_of(word);
}

struct wide wide_bitwise(struct builder *builder, unsigned op, struct wide a, struct wide b) {
  struct operand low = binary(builder, op, a.low, b.low);
  return (struct wide){low, binary(builder, op, a.high, b.high)};
}

struct wide wide_choose(struct builder *builder, struct operand condition, struct wide if_true,
                        struct wide if_false) {
  struct operand low = choose(builder, condition, if_true.low, if_false.low);
  return (struct wide){low, choose(builder, condition, if_true.high, if_false.high)};
}

static struct wide on_pairs(struct builder *builder, unsigned op, struct wide a, struct wide b) {
  return wide_results(EMIT(builder, op, PLAIN, a.low, a.high, b.low, b.high));
}

struct wide wide_add(struct builder *builder, struct wide a, struct wide b, unsigned bits) {
  if (bits < 64) return wide_of(binary(builder, ISA_OP_IADD, a.low, b.low));
  return on_pairs(builder, IR_WIDE_ADD, a, b);
}

struct wide wide_subtract(struct builder *builder, struct wide a, struct wide b, unsigned bits) {
  if (bits < 64) return wide_of(binary(builder, ISA_OP_ISUB, a.low, b.low));
  return on_pairs(builder, IR_WIDE_SUBTRACT, a, b);
}

struct wide wide_multiply(struct builder *builder, struct wide a, struct wide b) {
  return on_pairs(builder, IR_WIDE_MULTIPLY, a, b);
}

struct operand saturate_sum(struct builder *builder, struct operand a, struct operand b,
                            struct operand sum) {
  struct operand a_differs = binary(builder, ISA_OP_XOR, a, sum);
  struct operand both_differ =
      binary(builder, ISA_OP_AND, a_differs, binary(builder, ISA_OP_XOR, b, sum));
  struct operand overflowed =
      compare_words(builder, ISA_COMPARE_LT, both_differ, immediate(0), true);
  return choose(builder, overflowed,
                with_number(builder, ISA_OP_XOR, sign_of(builder, a), INT32_MAX), sum);
}

struct wide wide_product(struct builder *builder, struct operand a, struct operand b,
                         bool is_signed) {
  struct operand low = binary(builder, ISA_OP_IMUL, a, b);
  struct operand high = COMPUTE(builder, ISA_OP_IMAD_HI,
                                WITH(.signedness = signedness_of(is_signed)), a, b, immediate(0));
  return (struct wide){low, high};
}

struct wide wide_shift_left(struct builder *builder, struct wide a, struct operand amount,
                            unsigned bits) {
  if (bits == 64 && is_immediate(amount) && amount.number < 32) // it may scale an index
    return wide_multiply(builder, a, wide_number(1U << amount.number));
  struct operand low = binary(builder, ISA_OP_SHL, a.low, amount);
  if (bits < 64) return wide_of(low);
  struct operand near = COMPUTE(builder, ISA_OP_SHF_L, PLAIN, a.low, a.high, amount);
  struct operand far =
      binary(builder, ISA_OP_SHL, a.low, with_number(builder, ISA_OP_ISUB, amount, 32));
  struct operand is_near = compare_words(builder, ISA_COMPARE_LT, amount, immediate(32), false);
  return (struct wide){low, choose(builder, is_near, near, far)};
}

struct wide wide_shift_right(struct builder *builder, struct wide a, struct operand amount,
                             struct type type) {
  bool is_signed = type.kind == TYPE_SIGNED;
  if (type.bits < 64) return wide_of(shift_right(builder, a.low, amount, is_signed));
  struct operand near = COMPUTE(builder, ISA_OP_SHF_R, PLAIN, a.low, a.high, amount);
  struct operand far =
      shift_right(builder, a.high, with_number(builder, ISA_OP_ISUB, amount, 32), is_signed);
  struct operand is_near = compare_words(builder, ISA_COMPARE_LT, amount, immediate(32), false);
  struct operand low = choose(builder, is_near, near, far);
  return (struct wide){low, shift_right(builder, a.high, amount, is_signed)};
}

struct wide wide_extreme(struct builder *builder, struct wide a, struct wide b, struct type type,
                         bool greatest) {
  if (type.bits < 64)
    return wide_of(COMPUTE(builder, greatest ? ISA_OP_IMAX : ISA_OP_IMIN,
                           WITH(.signedness = signedness_of(type.kind == TYPE_SIGNED)), a.low,
                           b.low));
  enum isa_compare relation = greatest ? ISA_COMPARE_GT : ISA_COMPARE_LT;
  return wide_choose(builder, wide_compare(builder, relation, a, b, type, false), a, b);
}

struct operand half_to_single(struct builder *builder, struct operand half) {
  return COMPUTE(builder, ISA_OP_CVT, WITH(.to = ISA_NUMBER_TYPE_F32, .from = ISA_NUMBER_TYPE_F16),
                 half);
}

struct operand single_to_half(struct builder *builder, struct operand single) {
  return COMPUTE(builder, ISA_OP_CVT, WITH(.to = ISA_NUMBER_TYPE_F16, .from = ISA_NUMBER_TYPE_F32),
                 single);
}

struct operand wide_compare(struct builder *builder, enum isa_compare relation, struct wide a,
                            struct wide b, struct type type, bool ftz) {
  struct modifiers modifiers = {.compare = (uint8_t)relation};
  if (type.kind == TYPE_FLOAT && type.bits == 64)
    return COMPUTE(builder, ISA_OP_DSETP, modifiers, a.low, a.high, b.low, b.high, truth(true));
  if (type.kind == TYPE_FLOAT) {
    if (type.bits == 16) {
      a.low = half_to_single(builder, a.low);
      b.low = half_to_single(builder, b.low);
    }
    modifiers.ftz = ftz;
    return COMPUTE(builder, ISA_OP_FSETP, modifiers, a.low, b.low, truth(true));
  }
  bool is_signed = type.kind == TYPE_SIGNED;
  if (type.bits < 64) return compare_words(builder, relation, a.low, b.low, is_signed);
  struct operand low = compare_words(builder, relation, a.low, b.low, false);
  modifiers.signedness = signedness_of(is_signed);
  modifiers.combine = ISA_COMBINE_CHAIN;
  return COMPUTE(builder, ISA_OP_ISETP, modifiers, a.high, b.high, low);
}
