// Removes instructions whose results nothing needs, even those that only feed each other.
//
// The low word of a sum or a product depends on low words alone. So where nothing reads the upper
// word, as in a shared address, 64-bit arithmetic narrows to 32 bits, and what fed that word dies.
#include "asm/ptx/passes/passes.h"

typedef LIST(struct operand *) source_list;

static bool is_removable(const struct instruction *instruction) {
  enum effect effect = ir_effect(instruction);
  return effect == EFFECT_NONE || effect == EFFECT_READ;
}

static void mark(struct function *function, struct instruction *instruction, source_list *pending) {
  instruction->marked = true;
  uint32_t stride = ir_is_wide_arithmetic(instruction) ? 2 : 1;
  for (uint32_t i = 0; i < instruction->source_count; i += stride)
    if (is_value(instruction->sources[i]))
      PUSH(function->scratch, *pending, &instruction->sources[i]);
}

static void mark_from(struct function *function, struct instruction *root, source_list *pending) {
  mark(function, root, pending);
  while (pending->count) {
    struct operand *source = pending->at[--pending->count];
    *source = ir_resolve(function, *source);
    if (!is_value(*source)) continue;
    struct value *value = ir_value(function, *source);
    if (value->uses++) continue;
    struct instruction *definition = value->definition;
    if (!definition->marked) mark(function, definition, pending);
    if (ir_is_wide_arithmetic(definition) && same_operand(*source, definition->results[1])) {
      PUSH(function->scratch, *pending, &definition->sources[1]);
      PUSH(function->scratch, *pending, &definition->sources[3]);
    }
  }
}

static void narrow(struct function *function, struct instruction *wide) {
  if (ir_value(function, wide->results[1])->uses) return;
  ir_rewrite(function, wide, ir_narrow_op(wide->op), PLAIN,
             OPERANDS(wide->sources[0], wide->sources[2]));
  wide->result_count = 1;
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
  source_list pending = {0};
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block)
      if (!instruction->marked && !is_removable(instruction))
        mark_from(function, instruction, &pending);
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block) {
      if (!instruction->marked)
        ir_remove(instruction);
      else if (ir_is_wide_arithmetic(instruction))
        narrow(function, instruction);
      else
        drop_unread_results(function, instruction);
      instruction->marked = false;
    }
}
