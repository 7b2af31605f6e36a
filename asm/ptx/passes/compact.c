// Most of what lowering made is dead by now. This copies the rest, in order, numbers its values
// from zero, and gives back the old memory, so that later passes stay in the host's cache on a
// large kernel.
#include "asm/ptx/passes/passes.h"

static void copy_instruction(struct builder *builder, const struct instruction *old,
                             const struct value *old_values, uint32_t *new_numbers) {
  struct instruction *copy =
      ir_insert_blank(builder, old->op, old->result_count, old->source_count);
  copy->modifiers = old->modifiers;
  copy->offset = old->offset;
  copy->callee = old->callee;
  copy->location = old->location;
  memcpy(copy->sources, old->sources, old->source_count * sizeof *old->sources);
  for (uint32_t i = 0; i < old->result_count; i++) {
    if (!is_value(old->results[i])) continue;
    const struct value *value = &old_values[old->results[i].number];
    struct operand fresh = ir_define(builder->function, copy, i, value->is_predicate);
    ir_value(builder->function, fresh)->uses = value->uses;
    new_numbers[old->results[i].number] = fresh.number;
  }
}

// The copy's edges still lead to old blocks.
static void copy_block(struct function *function, const struct block *old,
                       const struct value *old_values, uint32_t *new_numbers) {
  struct builder builder = {function, .block = ir_new_block(function)};
  struct block *copy = builder.block;
  copy->stays_rolled = old->stays_rolled;
  copy->successor_count = old->successor_count;
  for (uint32_t i = 0; i < old->successor_count; i++) {
    copy->successors[i] = old->successors[i];
    copy->edge_index[i] = old->edge_index[i];
  }
  for (uint32_t i = 0; i < old->predecessors.count; i++)
    PUSH(function->graph, copy->predecessors, NULL);
  FOR_INSTRUCTIONS (instruction, old)
    copy_instruction(&builder, instruction, old_values, new_numbers);
}

void compact(struct function *function) {
  const struct function old = *function;
  uint32_t *new_numbers = NEW(function->scratch, uint32_t, old.values.count);
  function->workspace = workspace_new_part(&function->translation->workspace);
  function->graph = workspace_new_part(&function->translation->workspace);
  memset(&function->blocks, 0, sizeof function->blocks);
  memset(&function->values, 0, sizeof function->values);
  FOR_BLOCKS (block, &old) copy_block(function, block, old.values.at, new_numbers);
  FOR_BLOCKS (block, function) {
    for (uint32_t i = 0; i < block->successor_count; i++) {
      block->successors[i] = function->blocks.at[block->successors[i]->index];
      block->successors[i]->predecessors.at[block->edge_index[i]] = block;
    }
    FOR_INSTRUCTIONS (instruction, block)
      FOR_SOURCES (source, instruction)
        if (is_value(*source)) source->number = new_numbers[source->number];
  }
  workspace_empty(old.workspace);
  workspace_empty(old.graph);
  ir_analyse_flow(function);
}
