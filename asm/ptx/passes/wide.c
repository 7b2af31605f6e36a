// Recognises 64-bit values. A pair may be made of any two words, so both must agree.
#include "asm/ptx/passes/passes.h"

const struct instruction *ir_wide_definition(const struct function *function, struct wide pair) {
  const struct instruction *definition =
      is_value(pair.low) ? ir_value(function, pair.low)->definition : NULL;
  return definition && (ir_is_wide_arithmetic(definition) || definition->op == IR_GENERIC) &&
                 same_wide(wide_at(definition->results), pair)
             ? definition
             : NULL;
}

static bool is_sign_of(const struct function *function, struct wide pair) {
  if (is_wide_immediate(pair)) return pair.high.number == (pair.low.number < SIGN_BIT ? 0 : ~0U);
  const struct instruction *shift = ir_defined_by(function, pair.high, ISA_OP_SHR);
  return shift && shift->modifiers.signedness == ISA_SIGNEDNESS_S32 &&
         same_operand(shift->sources[0], pair.low) && is_number(shift->sources[1], 31);
}

bool ir_is_extended(const struct function *function, struct wide pair, bool is_signed) {
  bool has_zeros = is_number(pair.high, 0);
  bool has_sign = is_sign_of(function, pair);
  if (is_signed ? has_sign : has_zeros) return true;
  return (has_sign || has_zeros) && ir_possible_bits(function, pair.low) < SIGN_BIT;
}

bool ir_is_extended_word(const struct function *function, struct wide pair) {
  return is_number(pair.high, 0) || is_sign_of(function, pair);
}

unsigned ir_narrow_op(unsigned op) {
  switch (op) {
  case IR_WIDE_ADD: return ISA_OP_IADD;
  case IR_WIDE_SUBTRACT: return ISA_OP_ISUB;
  case IR_WIDE_MULTIPLY: return ISA_OP_IMUL;
  default: return op;
  }
}
