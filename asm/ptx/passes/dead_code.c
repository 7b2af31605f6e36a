// Removes instructions whose results nothing needs, even those that only feed each other.
#include "asm/ptx/passes/passes.h"

typedef LIST(struct instruction *) instruction_list;

static bool is_removable(const struct instruction *instruction) {
  enum effect effect = ir_effect(instruction);
  return effect == EFFECT_NONE || effect == EFFECT_READ;
}

static void mark_from(struct function *function, struct instruction *root,
                      instruction_list *pending) {
  root->marked = true;
  PUSH(function->scratch, *pending, root);
  while (pending->count) {
    const struct instruction *instruction = pending->at[--pending->count];
    FOR_SOURCES (source, instruction) {
      *source = ir_resolve(function, *source);
      if (!is_value(*source)) continue;
      struct value *value = ir_value(function, *source);
      value->uses++;
      if (!value->definition->marked) PUSH(function->scratch, *pending, value->definition);
      value->definition->marked = true;
    }
  }
}

// The hardware writes all of a pair or a vector, so its words are dropped only together.
static void drop_unread_results(const struct function *function, struct instruction *instruction) {
  bool is_machine = instruction->op < ISA_OP_COUNT || instruction->op == IR_NATIVE;
  bool keeps_words = false;
  FOR_RESULTS (result, instruction)
    keeps_words |= is_machine && is_value(*result) && ir_value(function, *result)->uses &&
                   !ir_value(function, *result)->is_predicate;
  FOR_RESULTS (result, instruction) {
    if (!is_value(*result)) continue;
    const struct value *value = ir_value(function, *result);
    if (!value->uses && (value->is_predicate || !keeps_words)) *result = UNDEFINED;
  }
}

void ir_remove_dead_code(struct function *function) {
  for (uint32_t i = 0; i < function->values.count; i++) function->values.at[i].uses = 0;
  instruction_list pending = {0};
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block)
      if (!instruction->marked && !is_removable(instruction))
        mark_from(function, instruction, &pending);
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block) {
      if (instruction->marked)
        drop_unread_results(function, instruction);
      else
        ir_remove(instruction);
      instruction->marked = false;
    }
}
