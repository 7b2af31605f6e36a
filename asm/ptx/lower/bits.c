// Logic, shifts and bit fields.
#include "asm/ptx/lower/lower.h"

#define ALL_ONES wide_number(UINT64_MAX)

static void lower_logic(struct lowering *lowering) {
  struct type type = take_type(lowering, BITS | PREDICATES, 1 | 16 | 32 | 64);
  bool is_predicate = type.kind == TYPE_PREDICATE;
  enum isa_combine how = opcode_is(lowering, "and")  ? ISA_COMBINE_AND
                         : opcode_is(lowering, "or") ? ISA_COMBINE_OR
                                                     : ISA_COMBINE_XOR;
  struct wide a = source_at(lowering, 1, type);
  struct wide b = is_predicate ? wide_of(truth(true)) : ALL_ONES;
  if (!opcode_is(lowering, "not")) b = source_at(lowering, 2, type);
  set_result(lowering, type,
             is_predicate ? wide_of(join_predicates(&lowering->builder, how, a.low, b.low))
                          : wide_bitwise(&lowering->builder, ISA_OP_AND + how, a, b));
}

static void lower_cnot(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  struct type type = take_type(lowering, BITS, 16 | 32 | 64);
  struct operand zero = wide_compare(builder, ISA_COMPARE_EQ, extended_at(lowering, 1, type),
                                     wide_number(0), type, false);
  set_result(lowering, type, wide_of(choose(builder, zero, immediate(1), immediate(0))));
}

// The function of `count` inputs with this truth table, split on its first input.
static struct operand build_function(struct builder *builder, const struct operand *inputs,
                                     unsigned count, uint32_t table) {
  if (!count) return immediate(table ? UINT32_MAX : 0);
  unsigned rows = 1U << (count - 1);
  uint32_t all = (1U << rows) - 1;
  uint32_t when_clear = table & all;
  uint32_t when_set = table >> rows & all;
  struct operand clear = build_function(builder, inputs + 1, count - 1, when_clear);
  if (when_set == when_clear) return clear;
  if (when_set == all) return binary(builder, ISA_OP_OR, inputs[0], clear);
  if (!when_set) return binary(builder, ISA_OP_AND, invert(builder, inputs[0]), clear);
  struct operand change = build_function(builder, inputs + 1, count - 1, when_set ^ when_clear);
  return binary(builder, ISA_OP_XOR, clear, binary(builder, ISA_OP_AND, inputs[0], change));
}

static void lower_lop3(struct lowering *lowering) {
  take_type(lowering, BITS, 32);
  struct operand inputs[4];
  for (uint32_t i = 0; i < 4; i++) inputs[i] = word_at(lowering, i + 1);
  if (!is_immediate(inputs[3])) refuse_statement(lowering, "the truth table must be a number");
  struct builder *builder = &lowering->builder;
  struct operand result = build_function(builder, inputs, 3, inputs[3].number);
  int how = take_choice(lowering, "and or");
  if (how < 0)
    set_word_result(lowering, result);
  else
    set_result_pair(lowering, U32, result,
                    join_predicates(builder, (enum isa_combine)how,
                                    negated(is_zero(builder, result)), predicate_at(lowering, 5)));
}

static void lower_shift_left(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  struct type type = take_type(lowering, BITS, 16 | 32 | 64);
  struct operand amount = word_at(lowering, 2);
  struct wide a = source_at(lowering, 1, type);
  set_result(lowering, type, wide_shift_left(builder, a, amount, type.bits));
}

static void lower_shift_right(struct lowering *lowering) {
  struct type type = take_type(lowering, BITS | INTEGERS, 16 | 32 | 64);
  struct wide a = extended_at(lowering, 1, type);
  set_result(lowering, type, wide_shift_right(&lowering->builder, a, word_at(lowering, 2), type));
}

static void lower_funnel_shift(struct lowering *lowering) {
  unsigned op = require_choice(lowering, "l r") ? ISA_OP_SHF_R : ISA_OP_SHF_L;
  struct modifiers modifiers = {.wrap = (uint8_t)require_choice(lowering, "clamp wrap")};
  take_type(lowering, BITS, 32);
  struct operand sources[3];
  for (uint32_t i = 0; i < 3; i++) sources[i] = word_at(lowering, i + 1);
  set_word_result(lowering, ir_insert(&lowering->builder, op, modifiers, sources, 3)->results[0]);
}

static struct wide low_bits(struct builder *builder, struct operand count, unsigned bits) {
  return wide_bitwise(builder, ISA_OP_XOR, wide_shift_left(builder, ALL_ONES, count, bits),
                      ALL_ONES);
}

static struct operand bit_count_at(struct lowering *lowering, uint32_t index, bool wraps,
                                   uint32_t limit) {
  return COMPUTE(&lowering->builder, wraps ? ISA_OP_AND : ISA_OP_IMIN,
                 wraps ? PLAIN : WITH(.signedness = ISA_SIGNEDNESS_U32), word_at(lowering, index),
                 immediate(limit - wraps));
}

// A field's position or length. PTX's manual takes its low byte, but for 64 bits an H100 takes all.
static struct operand extent_at(struct lowering *lowering, uint32_t index, struct type type) {
  return bit_count_at(lowering, index, type.bits < 64, 256);
}

// Lifts the field's last bit to the top, and brings the field down with its sign.
static struct wide signed_field(struct builder *builder, struct wide a, struct operand position,
                                struct operand length, struct type type) {
  struct operand end = binary(builder, ISA_OP_IADD, position, length);
  struct operand above = binary(builder, ISA_OP_ISUB, immediate(type.bits),
                                with_number(builder, ISA_OP_IMIN, end, type.bits));
  struct wide lifted = wide_shift_left(builder, a, above, type.bits);
  struct wide field =
      wide_shift_right(builder, lifted, binary(builder, ISA_OP_IADD, above, position), type);
  return wide_choose(builder, is_zero(builder, length), wide_number(0), field);
}

static struct wide field_of(struct builder *builder, struct wide a, struct operand position,
                            struct operand length, struct type type) {
  if (type.kind == TYPE_SIGNED) return signed_field(builder, a, position, length, type);
  struct wide shifted = wide_shift_right(builder, a, position, type);
  return wide_bitwise(builder, ISA_OP_AND, shifted, low_bits(builder, length, type.bits));
}

static void lower_extract(struct lowering *lowering) {
  struct type type = take_type(lowering, INTEGERS, 32 | 64);
  struct wide a = source_at(lowering, 1, type);
  struct operand position = extent_at(lowering, 2, type);
  set_result(lowering, type,
             field_of(&lowering->builder, a, position, extent_at(lowering, 3, type), type));
}

// Compilers pack a uchar4 or a short2 this way.
static bool insert_whole_bytes(struct lowering *lowering, struct type type) {
  const struct argument *first = take_argument(lowering, 3);
  const struct argument *bits = take_argument(lowering, 4);
  if (type.bits != 32 || first->kind != ARGUMENT_NUMBER || bits->kind != ARGUMENT_NUMBER)
    return false;
  uint32_t position = word_at(lowering, 3).number;
  uint32_t length = word_at(lowering, 4).number;
  if (position % 8 || length % 8 || position >= 32 || length > 32 - position) return false;
  set_word_result(lowering, insert_field(&lowering->builder, word_at(lowering, 2), position, length,
                                         word_at(lowering, 1)));
  return true;
}

static void lower_insert(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  struct type type = take_type(lowering, BITS, 32 | 64);
  if (insert_whole_bytes(lowering, type)) return;
  struct wide base = source_at(lowering, 2, type);
  struct operand position = extent_at(lowering, 3, type);
  struct wide field = wide_shift_left(builder, source_at(lowering, 1, type), position, type.bits);
  struct wide mask = wide_shift_left(
      builder, low_bits(builder, extent_at(lowering, 4, type), type.bits), position, type.bits);
  struct wide change =
      wide_bitwise(builder, ISA_OP_AND, wide_bitwise(builder, ISA_OP_XOR, base, field), mask);
  set_result(lowering, type, wide_bitwise(builder, ISA_OP_XOR, base, change));
}

static void lower_mask(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  bool wraps = require_choice(lowering, "clamp wrap");
  take_type(lowering, BITS, 32);
  struct operand ones = low_bits(builder, bit_count_at(lowering, 2, wraps, 32), 32).low;
  set_word_result(lowering,
                  binary(builder, ISA_OP_SHL, ones, bit_count_at(lowering, 1, wraps, 32)));
}

static void lower_extend(struct lowering *lowering) {
  bool wraps = require_choice(lowering, "clamp wrap");
  struct type type = take_type(lowering, INTEGERS, 32);
  struct wide a = source_at(lowering, 1, type);
  set_result(
      lowering, type,
      field_of(&lowering->builder, a, immediate(0), bit_count_at(lowering, 2, wraps, 32), type));
}

static void lower_population(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  struct type type = take_type(lowering, BITS, 32 | 64);
  struct wide a = source_at(lowering, 1, type);
  struct operand count = COMPUTE(builder, ISA_OP_POPC, PLAIN, a.low);
  if (type.bits == 64)
    count = binary(builder, ISA_OP_IADD, count, COMPUTE(builder, ISA_OP_POPC, PLAIN, a.high));
  set_word_result(lowering, count);
}

static struct operand count_leading_zeros(struct builder *builder, struct wide a, unsigned bits) {
  struct operand count = COMPUTE(builder, ISA_OP_CLZ, PLAIN, a.low);
  if (bits < 64) return count;
  count = with_number(builder, ISA_OP_IADD, count, 32);
  struct operand in_high = COMPUTE(builder, ISA_OP_CLZ, PLAIN, a.high);
  return choose(builder, is_zero(builder, a.high), count, in_high);
}

static void lower_leading_zeros(struct lowering *lowering) {
  struct type type = take_type(lowering, BITS, 32 | 64);
  set_word_result(lowering,
                  count_leading_zeros(&lowering->builder, source_at(lowering, 1, type), type.bits));
}

static void lower_find_highest(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  struct type type = take_type(lowering, INTEGERS, 32 | 64);
  struct wide a = source_at(lowering, 1, type);
  if (type.kind == TYPE_SIGNED) {
    struct operand sign = sign_of(builder, type.bits == 64 ? a.high : a.low);
    a = wide_bitwise(builder, ISA_OP_XOR, a, (struct wide){sign, sign});
  }
  struct operand zeros = count_leading_zeros(builder, a, type.bits);
  if (!take_suffix(lowering, "shiftamt")) {
    set_word_result(lowering, binary(builder, ISA_OP_ISUB, immediate(type.bits - 1), zeros));
    return;
  }
  struct operand found = compare_words(builder, ISA_COMPARE_NE, zeros, immediate(type.bits), false);
  set_word_result(lowering, choose(builder, found, zeros, immediate(UINT32_MAX)));
}

static void lower_find_nth(struct lowering *lowering) {
  take_type(lowering, BITS, 32);
  struct operand arguments[3];
  for (uint32_t i = 0; i < 3; i++) arguments[i] = word_at(lowering, i + 1);
  struct operand position;
  call_library(lowering, "find_nth_set_bit", arguments, &position);
  set_word_result(lowering, position);
}

static void lower_reverse(struct lowering *lowering) {
  struct type type = take_type(lowering, BITS, 32 | 64);
  struct wide a = source_at(lowering, 1, type);
  struct wide result = wide_of(COMPUTE(&lowering->builder, ISA_OP_BREV, PLAIN, a.low));
  if (type.bits == 64)
    result = (struct wide){COMPUTE(&lowering->builder, ISA_OP_BREV, PLAIN, a.high), result.low};
  set_result(lowering, type, result);
}

static void lower_permute(struct lowering *lowering) {
  // A mode has a selector for each value of c's low two bits.
  static const uint64_t modes[] = {0x6543543243213210, 0x0123701267015670, 0x3333222211110000,
                                   0x3333322232113210, 0x3210221011100000, 0x3232101032321010};
  struct builder *builder = &lowering->builder;
  take_type(lowering, BITS, 32);
  struct operand sources[3];
  for (uint32_t i = 0; i < 3; i++) sources[i] = word_at(lowering, i + 1);
  int mode = take_choice(lowering, "f4e b4e rc8 ecl ecr rc16");
  if (mode >= 0) {
    struct operand shift =
        with_number(builder, ISA_OP_SHL, with_number(builder, ISA_OP_AND, sources[2], 3), 4);
    sources[2] = wide_shift_right(builder, wide_number(modes[mode]), shift, U64).low;
  }
  set_word_result(lowering, ir_insert(builder, ISA_OP_PRMT, PLAIN, sources, 3)->results[0]);
}

const struct rule bit_rules[] = {
    {"mov", lower_move},          {"and", lower_logic},          {"or", lower_logic},
    {"xor", lower_logic},         {"not", lower_logic},          {"cnot", lower_cnot},
    {"lop3", lower_lop3},         {"shl", lower_shift_left},     {"shr", lower_shift_right},
    {"shf", lower_funnel_shift},  {"bfe", lower_extract},        {"bfi", lower_insert},
    {"bmsk", lower_mask},         {"szext", lower_extend},       {"popc", lower_population},
    {"clz", lower_leading_zeros}, {"bfind", lower_find_highest}, {"fns", lower_find_nth},
    {"brev", lower_reverse},      {"prmt", lower_permute},       {0}};
