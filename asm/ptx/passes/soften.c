// On a machine with no double unit, turns FP64 arithmetic into calls of routines, and FP64
// comparisons into integer ones.
#include "asm/ptx/arithmetic.h"
#include "asm/ptx/passes/passes.h"

#define F64_INFINITY 0x7ff0000000000000ULL

static struct operand compare_as_integers(struct builder *builder,
                                          const struct instruction *compare) {
  struct operand unordered = truth(false);
  struct wide keys[2]; // signed integers in the numbers' order, with both zeros alike
  for (size_t i = 0; i < 2; i++) {
    struct operand high = compare->sources[2 * i + 1];
    struct wide magnitude = {compare->sources[2 * i],
                             with_number(builder, ISA_OP_AND, high, ~SIGN_BIT)};
    unordered = join_predicates(
        builder, ISA_COMBINE_OR, unordered,
        wide_compare(builder, ISA_COMPARE_GT, magnitude, wide_number(F64_INFINITY), U64, false));
    struct operand negative = compare_words(builder, ISA_COMPARE_LT, high, immediate(0), true);
    keys[i] = wide_choose(builder, negative, wide_subtract(builder, wide_number(0), magnitude, 64),
                          magnitude);
  }
  unsigned relation = compare->modifiers.compare;
  struct operand holds = wide_compare(builder, relation & ISA_COMPARE_NUM, keys[0], keys[1],
                                      (struct type){TYPE_SIGNED, 64}, false);
  return relation & ISA_COMPARE_NAN
             ? join_predicates(builder, ISA_COMBINE_OR, holds, unordered)
             : join_predicates(builder, ISA_COMBINE_AND, holds, negated(unordered));
}

void soften_doubles(struct function *function) {
  if (machine_has(function->translation, ISA_UNIT_DOUBLE)) return;
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block) {
      if (instruction->op < ISA_OP_DADD || instruction->op > ISA_OP_DSETP) continue;
      struct builder builder = ir_before(function, instruction);
      if (instruction->op == ISA_OP_DSETP) {
        replace_value(function, instruction->results[0],
                      compare_as_integers(&builder, instruction));
        continue;
      }
      if (instruction->modifiers.sign_change) { // a conversion takes the same modifiers
        instruction->op = ISA_OP_CVT;
        instruction->modifiers.to = instruction->modifiers.from = ISA_NUMBER_TYPE_F64;
        instruction->source_count = 2;
        continue;
      }
      const struct instruction *call = ir_call_routine(
          &builder, ROUTINE_ADD_F64 + instruction->op - ISA_OP_DADD, instruction->modifiers, 2,
          instruction->sources, instruction->source_count);
      for (int i = 0; i < 2; i++)
        replace_value(function, instruction->results[i], call->results[i]);
    }
  ir_remove_dead_code(function);
}
