// Makes each IR_NARROW real: a pointer with a foreign upper half becomes address 0, in the guard.
// For a parameter whose upper half has no other use, the runtime does that once, at the launch.
#include "asm/ptx/arithmetic.h"
#include "asm/ptx/passes/passes.h"

enum { PARAMETER_WORDS = (ISA_BANK_LITERALS - ISA_BANK_PARAMETERS) / 4 };

// Which word of the parameters the operand is, or PARAMETER_WORDS.
static uint32_t parameter_word(struct operand operand) {
  if (operand.kind != OPERAND_CONSTANT) return PARAMETER_WORDS;
  return smaller((operand.number - ISA_BANK_PARAMETERS) / 4, PARAMETER_WORDS);
}

static bool narrows_parameter(const struct instruction *instruction) {
  if (instruction->op != IR_NARROW) return false;
  uint32_t low = parameter_word(instruction->sources[0]);
  return low < PARAMETER_WORDS && low % 2 == 0 &&
         parameter_word(instruction->sources[1]) == low + 1;
}

static void leave_to_runtime(struct translation *translation, uint32_t offset) {
  for (uint32_t i = 0; i < translation->narrowed.count; i++)
    if (translation->narrowed.at[i].offset == offset) return;
  PUSH(&translation->workspace, translation->narrowed, (struct narrowed_pointer){offset});
}

void guard_pointers(struct function *function) {
  bool is_read[PARAMETER_WORDS + 1] = {0};
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block)
      if (!narrows_parameter(instruction))
        FOR_SOURCES (source, instruction) is_read[parameter_word(*source)] = true;

  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (narrow, block) {
      if (narrow->op != IR_NARROW) continue;
      struct operand address = narrow->sources[0];
      if (narrows_parameter(narrow) && !is_read[parameter_word(narrow->sources[1])]) {
        leave_to_runtime(function->translation, 4 * parameter_word(address));
      } else {
        struct builder builder = ir_before(function, narrow);
        struct operand ours = compare_words(&builder, ISA_COMPARE_EQ, narrow->sources[1],
                                            bank_word(ISA_BANK_POINTER_HIGH), false);
        address = choose(&builder, ours, address, immediate(0));
      }
      replace_value(function, narrow->results[0], address);
    }
  ir_remove_dead_code(function);
}
