// Puts 32-bit integer division in line, as NVIDIA's assembler does. The half that nothing reads
// then dies, and a divisor's reciprocal can be shared, or leave a loop. The method is that of
// __divide_u32 in asm/routines/integer.s, which remains for code that must be small.
#include "asm/ptx/passes/passes.h"

enum { MAX_DIVISIONS = 32 }; // in a function

struct division {
  struct operand quotient, rest;
};

static struct operand add_high_product(struct builder *builder, struct operand a, struct operand b,
                                       struct operand addend) {
  return COMPUTE(builder, ISA_OP_IMAD_HI, WITH(.signedness = ISA_SIGNEDNESS_U32), a, b, addend);
}

static struct operand negative(struct builder *builder, struct operand a) {
  return binary(builder, ISA_OP_ISUB, immediate(0), a);
}

// 2^32 / divisor, erring low.
static struct operand reciprocal(struct builder *builder, struct operand divisor) {
  struct operand real = COMPUTE(
      builder, ISA_OP_CVT,
      WITH(.to = ISA_NUMBER_TYPE_F32, .from = ISA_NUMBER_TYPE_U32, .round = ISA_ROUND_RP), divisor);
  real = COMPUTE(builder, ISA_OP_APPROX, WITH(.approx = ISA_APPROXIMATION_RCP), real);
  real = with_number(builder, ISA_OP_IADD, real, (32 << 23) - 2); // less two last places
  struct operand guess = COMPUTE(
      builder, ISA_OP_CVT,
      WITH(.to = ISA_NUMBER_TYPE_U32, .from = ISA_NUMBER_TYPE_F32, .round = ISA_ROUND_RZ), real);
  struct operand error = binary(builder, ISA_OP_IMUL, guess, negative(builder, divisor));
  return add_high_product(builder, guess, error, guess);
}

// The first estimate of the quotient is at most 2 short.
static struct division divide_unsigned(struct builder *builder, struct operand dividend,
                                       struct operand divisor) {
  struct operand quotient =
      add_high_product(builder, reciprocal(builder, divisor), dividend, immediate(0));
  struct operand taken = binary(builder, ISA_OP_IMUL, quotient, negative(builder, divisor));
  struct operand rest = binary(builder, ISA_OP_IADD, taken, dividend);
  for (int i = 0; i < 2; i++) {
    struct operand is_short = compare_words(builder, ISA_COMPARE_GE, rest, divisor, false);
    rest = choose(builder, is_short, binary(builder, ISA_OP_ISUB, rest, divisor), rest);
    quotient = choose(builder, is_short, with_number(builder, ISA_OP_IADD, quotient, 1), quotient);
  }
  return (struct division){quotient, rest};
}

static struct operand magnitude(struct builder *builder, struct operand a) {
  return COMPUTE(builder, ISA_OP_IMAX, WITH(.signedness = ISA_SIGNEDNESS_S32), a,
                 negative(builder, a));
}

static struct operand with_sign_of(struct builder *builder, struct operand a, struct operand sign) {
  struct operand is_negative = compare_words(builder, ISA_COMPARE_LT, sign, immediate(0), true);
  return choose(builder, is_negative, negative(builder, a), a);
}

static struct division divide_signed(struct builder *builder, struct operand dividend,
                                     struct operand divisor) {
  struct operand size = magnitude(builder, dividend);
  struct division result = divide_unsigned(builder, size, magnitude(builder, divisor));
  result.quotient =
      with_sign_of(builder, result.quotient, binary(builder, ISA_OP_XOR, dividend, divisor));
  result.rest = with_sign_of(builder, result.rest, dividend);
  return result;
}

static bool calls(const struct instruction *instruction, enum routine_operation operation) {
  return instruction->callee &&
         instruction->callee->routine == routine_choose(operation, ISA_ROUND_RN, false, true);
}

static void expand(struct function *function, struct instruction *call, bool is_signed) {
  struct builder builder = ir_before(function, call);
  struct division result =
      (is_signed ? divide_signed : divide_unsigned)(&builder, call->sources[0], call->sources[1]);
  struct operand by_zero = is_zero(&builder, call->sources[1]);
  struct operand all_ones = immediate(UINT32_MAX);
  replace_value(function, call->results[0], choose(&builder, by_zero, all_ones, result.quotient));
  replace_value(function, call->results[1], choose(&builder, by_zero, all_ones, result.rest));
  ir_remove(call);
}

void inline_divisions(struct function *function) {
  if (machine_is_narrow(function->translation)) return;
  uint32_t count = 0;
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block) {
      bool is_signed = calls(instruction, ROUTINE_DIVIDE_S32);
      if ((is_signed || calls(instruction, ROUTINE_DIVIDE_U32)) && count++ < MAX_DIVISIONS)
        expand(function, instruction, is_signed);
    }
  if (count) simplify(function);
}
