// Short ways to emit instructions, and arithmetic on fields and on 64-bit values. Lowering's rules
// are built from these, and so are the passes that add code.
#pragma once
#include "asm/ptx/ir.h"

// A PTX value of up to 64 bits. A predicate, or a value of up to 32 bits, is all in `low`.
struct wide {
  struct operand low, high;
};

#define U32 ((struct type){TYPE_UNSIGNED, 32})
#define U64 ((struct type){TYPE_UNSIGNED, 64})
#define F32 ((struct type){TYPE_FLOAT, 32})
#define PREDICATE ((struct type){TYPE_PREDICATE, 1})

static inline struct wide wide_of(struct operand low) { return (struct wide){low, immediate(0)}; }
static inline struct wide wide_number(uint64_t bits) {
  return (struct wide){immediate((uint32_t)bits), immediate((uint32_t)(bits >> 32))};
}
static inline struct wide wide_results(const struct instruction *instruction) {
  return (struct wide){instruction->results[0],
                       instruction->result_count > 1 ? instruction->results[1] : immediate(0)};
}
static inline struct wide wide_at(const struct operand *words) {
  return (struct wide){words[0], words[1]};
}
static inline struct wide bank_pair(uint32_t offset) {
  return (struct wide){bank_word(offset), bank_word(offset + 4)};
}
static inline bool is_wide_immediate(struct wide a) {
  return is_immediate(a.low) && is_immediate(a.high);
}
static inline uint64_t wide_bits(struct wide number) {
  return (uint64_t)number.high.number << 32 | number.low.number;
}
static inline bool same_wide(struct wide a, struct wide b) {
  return same_operand(a.low, b.low) && same_operand(a.high, b.high);
}
static inline uint8_t signedness_of(bool is_signed) {
  return is_signed ? ISA_SIGNEDNESS_S32 : ISA_SIGNEDNESS_U32;
}
static inline struct operand binary(struct builder *builder, unsigned op, struct operand a,
                                    struct operand b) {
  return COMPUTE(builder, op, PLAIN, a, b);
}
static inline struct operand with_number(struct builder *builder, unsigned op, struct operand a,
                                         uint32_t b) {
  return binary(builder, op, a, immediate(b));
}
static inline struct operand invert(struct builder *builder, struct operand a) {
  return with_number(builder, ISA_OP_XOR, a, UINT32_MAX);
}
static inline struct operand shift_right(struct builder *builder, struct operand a,
                                         struct operand amount, bool is_signed) {
  return COMPUTE(builder, ISA_OP_SHR, WITH(.signedness = signedness_of(is_signed)), a, amount);
}
static inline struct operand sign_of(struct builder *builder, struct operand a) {
  return shift_right(builder, a, immediate(31), true);
}
static inline struct operand choose(struct builder *builder, struct operand condition,
                                    struct operand if_true, struct operand if_false) {
  return COMPUTE(builder, ISA_OP_SEL, PLAIN, if_true, if_false, condition);
}
static inline struct operand compare_words(struct builder *builder, enum isa_compare relation,
                                           struct operand a, struct operand b, bool is_signed) {
  return COMPUTE(builder, ISA_OP_ISETP,
                 WITH(.compare = (uint8_t)relation, .signedness = signedness_of(is_signed)), a, b,
                 truth(true));
}
static inline struct operand is_zero(struct builder *builder, struct operand a) {
  return compare_words(builder, ISA_COMPARE_EQ, a, immediate(0), false);
}
static inline struct operand join_predicates(struct builder *builder, enum isa_combine how,
                                             struct operand a, struct operand b) {
  return COMPUTE(builder, ISA_OP_PLOP, WITH(.combine = (uint8_t)how), a, b);
}
static inline struct operand read_hardware(struct builder *builder, enum isa_special special) {
  return ir_insert(builder, ISA_OP_S2R, WITH(.special = (uint8_t)special), NULL, 0)->results[0];
}
static inline struct operand lane_number(struct builder *builder) {
  return read_hardware(builder, ISA_SPECIAL_LANEID);
}

struct operand extract_field(struct builder *builder, struct operand word, unsigned first,
                             unsigned bits, bool is_signed);
struct operand insert_field(struct builder *builder, struct operand word, unsigned first,
                            unsigned bits, struct operand field); // whole bytes
struct wide extend_to_wide(struct builder *builder, struct operand word, bool is_signed);
struct operand saturate_sum(struct builder *builder, struct operand a, struct operand b,
                            struct operand sum); // of signed words

uint32_t window_of(enum isa_space space); // what its offsets add to become generic addresses

// Those with `bits` ignore the upper halves unless it is 64.
struct wide wide_bitwise(struct builder *builder, unsigned op, struct wide a, struct wide b);
struct wide wide_choose(struct builder *builder, struct operand condition, struct wide if_true,
                        struct wide if_false);
struct wide wide_add(struct builder *builder, struct wide a, struct wide b, unsigned bits);
struct wide wide_subtract(struct builder *builder, struct wide a, struct wide b, unsigned bits);
struct wide wide_multiply(struct builder *builder, struct wide a, struct wide b); // modulo 2^64
struct wide wide_product(struct builder *builder, struct operand a, struct operand b,
                         bool is_signed);
struct wide wide_shift_left(struct builder *builder, struct wide a, struct operand amount,
                            unsigned bits);
struct wide wide_shift_right(struct builder *builder, struct wide a, struct operand amount,
                             struct type type);
// For these two, integers must be extended already. The comparison takes floats of any size too.
struct wide wide_extreme(struct builder *builder, struct wide a, struct wide b, struct type type,
                         bool greatest);
struct operand wide_compare(struct builder *builder, enum isa_compare relation, struct wide a,
                            struct wide b, struct type type, bool ftz);
struct operand half_to_single(struct builder *builder, struct operand half);
struct operand single_to_half(struct builder *builder, struct operand single);
