// Turns the 64-bit arithmetic that is left into the machine's. imad.wide adds a product of words to
// a pair in one instruction, so it also serves to add an extended word, or to step a pointer.
#include "asm/ptx/passes/passes.h"

struct factors {
  struct wide a, b;
};

static bool are_extended(const struct function *function, struct factors factors, bool is_signed) {
  return ir_is_extended(function, factors.a, is_signed) &&
         ir_is_extended(function, factors.b, is_signed);
}

static bool are_words(const struct function *function, struct factors factors) {
  return are_extended(function, factors, false) || are_extended(function, factors, true);
}

static struct operand add_product(struct builder *builder, struct operand sum, struct operand a,
                                  struct operand b) {
  return binary(builder, ISA_OP_IADD, binary(builder, ISA_OP_IMUL, a, b), sum);
}

// The next pass drops the products of upper words that are zero.
static struct wide multiply_add(struct builder *builder, struct factors factors,
                                struct wide addend) {
  bool is_signed = are_extended(builder->function, factors, true);
  struct wide sum =
      wide_results(EMIT(builder, ISA_OP_IMAD_WIDE, WITH(.signedness = signedness_of(is_signed)),
                        factors.a.low, factors.b.low, addend.low, addend.high));
  if (are_words(builder->function, factors)) return sum;
  sum.high = add_product(builder, sum.high, factors.a.high, factors.b.low);
  sum.high = add_product(builder, sum.high, factors.a.low, factors.b.high);
  return sum;
}

static struct wide add_with_carry(struct builder *builder, struct wide a, struct wide b,
                                  bool carry) {
  const struct instruction *low = EMIT(builder, ISA_OP_IADDC, PLAIN, a.low, b.low, truth(carry));
  return (struct wide){low->results[0],
                       COMPUTE(builder, ISA_OP_IADDC, PLAIN, a.high, b.high, low->results[1])};
}

static struct factors factors_of(const struct instruction *product) {
  return (struct factors){wide_at(product->sources), wide_at(product->sources + 2)};
}

// Whether to multiply again within the sum costs no more than to add the product.
static bool is_worth_joining(const struct function *function, const struct instruction *product,
                             const struct instruction *sum) {
  struct factors factors = factors_of(product);
  if (are_words(function, factors)) return true;
  if (ir_loop_depth(product->block) < ir_loop_depth(sum->block)) return false;
  return is_number(factors.a.high, 0) || is_number(factors.b.high, 0) ||
         used_once(function, product->results[1]);
}

// Times one, a word is a product too. That pays if the other side lies in a pair already; for a
// number, only in a loop, since the one needs a register.
static bool is_worth_multiplying(const struct function *function, struct factors factors,
                                 struct wide addend, const struct instruction *sum) {
  return are_words(function, factors) && !is_immediate(addend.high) &&
         !ir_is_extended(function, addend, true) &&
         (!is_immediate(factors.a.low) || sum->block->loop);
}

static struct wide split_sum(struct builder *builder, const struct instruction *sum) {
  const struct function *function = builder->function;
  struct wide sides[] = {wide_at(sum->sources), wide_at(sum->sources + 2)};
  for (int side = 1; side >= 0; side--) {
    const struct instruction *product = ir_wide_definition(function, sides[side]);
    if (product && product->op == IR_WIDE_MULTIPLY && is_worth_joining(function, product, sum))
      return multiply_add(builder, factors_of(product), sides[!side]);
  }
  for (int side = 1; side >= 0; side--) {
    struct factors factors = {sides[side], wide_number(1)};
    if (is_worth_multiplying(function, factors, sides[!side], sum))
      return multiply_add(builder, factors, sides[!side]);
  }
  return add_with_carry(builder, sides[0], sides[1], false);
}

// Shifts need no pair of registers, and later passes know what bits they give.
static struct wide split_product(struct builder *builder, struct factors factors) {
  bool is_shift = is_wide_immediate(factors.b) && !factors.b.high.number &&
                  is_power_of_two(factors.b.low.number);
  if (!is_shift || (!is_immediate(factors.a.high) && are_words(builder->function, factors)))
    return multiply_add(builder, factors, wide_number(0));
  struct operand amount = immediate((uint32_t)__builtin_ctz(factors.b.low.number));
  struct operand low = binary(builder, ISA_OP_SHL, factors.a.low, amount);
  return (struct wide){
      low, COMPUTE(builder, ISA_OP_SHF_L, PLAIN, factors.a.low, factors.a.high, amount)};
}

static struct wide split(struct builder *builder, const struct instruction *instruction) {
  if (instruction->op == IR_WIDE_ADD) return split_sum(builder, instruction);
  if (instruction->op == IR_WIDE_MULTIPLY) return split_product(builder, factors_of(instruction));
  struct wide inverse =
      wide_bitwise(builder, ISA_OP_XOR, wide_at(instruction->sources + 2), wide_number(UINT64_MAX));
  return add_with_carry(builder, wide_at(instruction->sources), inverse, true);
}

// The old instructions stay until the end, so that a sum can still see the product before it.
void split_wide_arithmetic(struct function *function) {
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block) {
      if (!ir_is_wide_arithmetic(instruction)) continue;
      struct builder builder = ir_before(function, instruction);
      replace_results(function, instruction, split(&builder, instruction));
    }
  ir_remove_dead_code(function);
}
