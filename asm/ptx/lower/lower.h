// Lowering: each PTX statement becomes plain Heddle instructions on words. It makes no attempt at
// good code, which is the later passes' job. PTX's registers become variables. One of 8 or 16 bits
// holds anything in its upper bits, so an operation that minds them extends its operands first.
#pragma once
#include "asm/ptx/ir.h"

// A PTX value of up to 64 bits. A predicate, or a value of up to 32 bits, is all in `low`.
struct wide {
  struct operand low, high;
};

// What a symbol of a body stands for, in one copy of that body.
struct binding {
  struct operand *words; // the variables of a register or a parameter
  struct block *block;   // of a label
  uint32_t frame_distance;
};

// One copy of a function's body: the function itself, or a call of it that is inlined.
struct instance {
  const struct symbol *symbol;
  LIST(struct binding) bindings; // by the symbol's index
  struct block *entry, *exit;
  struct operand carry; // the variable that holds PTX's carry flag
  struct instance *caller;
  unsigned depth;
  struct location call_site;
};

struct shared_variable {
  const struct symbol *symbol;
  uint32_t offset;
};

struct lowering {
  struct builder builder;
  struct translation *translation;
  struct body **bodies; // by the function's index, once read
  LIST(struct shared_variable) shared_variables;
  uint32_t dynamic_alignment;  // 0 until dynamic shared memory is named
  uint32_t inlined_statements; // in the function being built
  struct instance *instance;

  // A statement is refused unless its rule takes every suffix and argument.
  const struct statement *statement;
  uint32_t taken_suffixes, taken_arguments;
};

struct rule {
  const char *opcode; // NULL ends a table
  void (*lower)(struct lowering *lowering);
};
extern const struct rule integer_rules[], bit_rules[], float_rules[], compare_rules[],
    convert_rules[], memory_rules[], atomic_rules[], warp_rules[], control_rules[], tensor_rules[],
    texture_rules[], native_rules[];

// lower.c
struct body *body_of(struct lowering *lowering, const struct symbol *function);
// Lowers a copy of the body where the builder stands, and leaves the builder after it.
void lower_instance(struct lowering *lowering, const struct symbol *function,
                    const struct operand *arguments, struct operand *results);
struct function *require_function(struct lowering *lowering, const struct symbol *symbol);
void start_block(struct lowering *lowering, struct block *block);
void continue_unreachable(struct lowering *lowering); // after a terminator

// control.c
struct block *block_of_label(struct lowering *lowering, const struct symbol *label);

// calls.c
void lower_call(struct lowering *lowering);
uint32_t signature_words(const symbol_list *list);
void lower_function(struct lowering *lowering, struct function *function);
void call_library(struct lowering *lowering, const char *name, const struct operand *arguments,
                  struct operand *results);

// suffixes.c
enum {
  INTEGERS = 1 << TYPE_UNSIGNED | 1 << TYPE_SIGNED,
  BITS = 1 << TYPE_BITS,
  FLOATS = 1 << TYPE_FLOAT,
  HALF_PAIRS = 1 << TYPE_HALF_PAIR,
  PREDICATES = 1 << TYPE_PREDICATE,
  DATA = INTEGERS | BITS | FLOATS | HALF_PAIRS,
};
#define U32 ((struct type){TYPE_UNSIGNED, 32})
#define U64 ((struct type){TYPE_UNSIGNED, 64})
#define F32 ((struct type){TYPE_FLOAT, 32})
#define PREDICATE ((struct type){TYPE_PREDICATE, 1})

bool opcode_is(const struct lowering *lowering, const char *opcode);
bool has_float_type(const struct statement *statement);
bool take_suffix(struct lowering *lowering, const char *suffix);
// Takes the first suffix that is among the words, and gives its place among them, or -1.
int take_choice(struct lowering *lowering, const char *words);
unsigned require_choice(struct lowering *lowering, const char *words);
void take_cache_hints(struct lowering *lowering);
// The next type. `kinds` is a set of the above, and `sizes` a sum of sizes in bits.
struct type take_type(struct lowering *lowering, unsigned kinds, unsigned sizes);
_Noreturn void refuse_form(const struct lowering *lowering);
__attribute__((format(printf, 2, 3))) _Noreturn void
refuse_statement(const struct lowering *lowering, const char *format, ...);

// operands.c
static inline uint32_t words_of(const struct symbol *symbol) { return (symbol->size + 3) / 4; }
const struct argument *take_argument(struct lowering *lowering, uint32_t index);
bool has_argument(const struct lowering *lowering, uint32_t index);
// The items of a list that must have `count`; a lone operand is a list of one.
const struct argument *take_list(struct lowering *lowering, uint32_t index, uint32_t count);
struct operand *variables_of(struct lowering *lowering, const struct symbol *symbol);
void assign_variables(struct builder *builder, const struct operand *variables,
                      const struct operand *sources, uint32_t count);
struct wide read_argument(struct lowering *lowering, const struct argument *argument,
                          struct type type);
void write_argument(struct lowering *lowering, const struct argument *argument, struct type type,
                    struct wide value);
struct wide source_at(struct lowering *lowering, uint32_t index, struct type type);
struct wide extended_at(struct lowering *lowering, uint32_t index, struct type type);
struct operand word_at(struct lowering *lowering, uint32_t index);
struct operand predicate_at(struct lowering *lowering, uint32_t index);
void set_result(struct lowering *lowering, struct type type, struct wide value);
void set_word_result(struct lowering *lowering, struct operand word);
void set_result_pair(struct lowering *lowering, struct type type, struct operand first,
                     struct operand predicate); // d|p

// addresses.c
struct address {
  enum isa_space space;
  struct operand base;
  int32_t offset;
};
uint32_t window_of(enum isa_space space);
enum isa_space take_space(struct lowering *lowering);
enum isa_space parameter_space(const struct lowering *lowering);
struct wide address_of_symbol(struct lowering *lowering, const struct symbol *symbol);
struct address read_address(struct lowering *lowering, const struct argument *argument,
                            enum isa_space space);
struct instruction *emit_load(struct builder *builder, struct address address,
                              struct modifiers modifiers);
void emit_store(struct builder *builder, struct address address, struct modifiers modifiers,
                const struct operand *words);

// memory.c
struct ordering {
  bool acquires, releases, is_strong, crosses_sms;
};
struct ordering take_ordering(struct lowering *lowering, enum isa_space space);
void emit_fence(struct builder *builder, bool crosses_sms);

// integer.c
struct operand saturate_sum(struct builder *builder, struct operand a, struct operand b,
                            struct operand sum);

// special_registers.c
struct wide read_special_register(struct lowering *lowering, const struct argument *argument);

// arithmetic.c, and single instructions

static inline struct wide wide_of(struct operand low) { return (struct wide){low, immediate(0)}; }
static inline struct wide wide_number(uint64_t bits) {
  return (struct wide){immediate((uint32_t)bits), immediate((uint32_t)(bits >> 32))};
}
static inline struct wide wide_results(const struct instruction *instruction) {
  return (struct wide){instruction->results[0],
                       instruction->result_count > 1 ? instruction->results[1] : immediate(0)};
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
static inline struct operand lane_number(struct builder *builder) {
  return ir_insert(builder, ISA_OP_S2R, WITH(.special = ISA_SPECIAL_LANEID), NULL, 0)->results[0];
}

struct operand extract_field(struct builder *builder, struct operand word, unsigned first,
                             unsigned bits, bool is_signed);
struct operand insert_field(struct builder *builder, struct operand word, unsigned first,
                            unsigned bits, struct operand field); // whole bytes
struct wide extend_to_wide(struct builder *builder, struct operand word, bool is_signed);
struct wide mark_offset(struct builder *builder, struct wide value);
struct wide mark_pointer(struct builder *builder, struct wide value, enum isa_space space);

// Those with `bits` ignore the upper halves unless it is 64.
struct wide wide_bitwise(struct builder *builder, unsigned op, struct wide a, struct wide b);
struct wide wide_choose(struct builder *builder, struct operand condition, struct wide if_true,
                        struct wide if_false);
struct wide wide_add(struct builder *builder, struct wide a, struct wide b, unsigned bits);
struct wide wide_subtract(struct builder *builder, struct wide a, struct wide b, unsigned bits);
struct wide wide_product(struct builder *builder, struct operand a, struct operand b,
                         bool is_signed);
struct wide wide_shift_left(struct builder *builder, struct wide a, struct operand amount,
                            unsigned bits);
struct wide wide_shift_right(struct builder *builder, struct wide a, struct operand amount,
                             struct type type);
// Integers must be extended already. It compares floats of any size too.
struct operand wide_compare(struct builder *builder, enum isa_compare relation, struct wide a,
                            struct wide b, struct type type, bool ftz);
struct operand half_to_single(struct builder *builder, struct operand half);
struct operand single_to_half(struct builder *builder, struct operand single);
