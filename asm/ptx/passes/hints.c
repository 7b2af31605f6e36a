// Finds the allocator's hints, from phis, from pairs and vectors, and from calls.
#include "asm/ptx/passes/hints.h"

#include "asm/ptx/passes/passes.h"

static void join_phis(struct function *function, struct hint *hints) {
  FOR_BLOCKS (block, function)
    FOR_PHIS (phi, block)
      FOR_SOURCES (source, phi) {
        if (!is_value(*source)) continue;
        struct hint *own = hint_for(hints, phi->results[0].number);
        struct hint *other = hint_for(hints, source->number);
        if (own != other) other->leader = own;
      }
}

static void note_tuples(const struct instruction *instruction, struct hint *hints) {
  struct group groups[MAX_GROUPS];
  for (uint32_t i = 0, count = ir_groups(instruction, groups); i < count; i++) {
    const struct group *group = &groups[i];
    if (group->is_result || group->count < 2 || !is_value(group->words[0])) continue;
    for (uint32_t position = 0; position < group->count; position++) {
      struct hint *hint = hint_for(hints, group->words[position].number);
      if (hint->tuple_size >= group->count) continue;
      hint->tuple_size = group->count;
      hint->position = position;
      for (uint32_t j = 0; j < group->count; j++) hint->tuple[j] = group->words[j].number;
    }
  }
}

// Raises the floors of the values that outlive the call, and drops the dead ones from the list.
static void note_call(const struct function *function, const struct instruction *call,
                      value_list *seen, const struct instruction **last_use, struct hint *hints) {
  for (uint32_t i = seen->count; i-- > 0;) {
    uint32_t value = seen->at[i];
    if (!last_use[value]) {
      seen->at[i] = seen->at[--seen->count];
      continue;
    }
    struct hint *hint = hint_for(hints, value);
    hint->floor =
        larger(hint->floor, function->values.at[value].is_predicate ? call->callee->predicates
                                                                    : call->callee->registers);
  }
}

struct hint *find_hints(struct function *function) {
  struct workspace *scratch = function->scratch;
  struct hint *hints = NEW(scratch, struct hint, function->values.count);
  const struct instruction **last_use =
      NEW(scratch, const struct instruction *, function->values.count);
  for (uint32_t i = 0; i < function->values.count; i++) hints[i].preferred = NO_PREFERENCE;
  join_phis(function, hints);
  value_list seen = {0};
  FOR_BLOCKS (block, function) {
    ir_find_last_uses(block, last_use);
    seen.count = 0;
    for (uint32_t i = 0; i < block->live_in.count; i++) PUSH(scratch, seen, block->live_in.at[i]);
    FOR_INSTRUCTIONS (instruction, block) {
      note_tuples(instruction, hints);
      bool has_fixed_sources = instruction->op == IR_CALL || instruction->op == IR_RETURN;
      for (uint32_t i = 0; i < instruction->source_count; i++) {
        struct operand source = instruction->sources[i];
        if (!is_value(source) || last_use[source.number] != instruction) continue;
        last_use[source.number] = NULL;
        if (has_fixed_sources) hint_for(hints, source.number)->preferred = (int)i;
      }
      if (instruction->op == IR_CALL) note_call(function, instruction, &seen, last_use, hints);
      FOR_RESULTS (result, instruction)
        if (is_value(*result)) PUSH(scratch, seen, result->number);
    }
  }
  return hints;
}
