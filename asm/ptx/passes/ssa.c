// Builds static single assignment form, by the method of Cytron and others: a variable gets phis at
// the dominance frontiers of its assignments, and then each use takes the value that reaches it.
// Since only copies assign variables, this propagates every copy and constant on the way.
//
// N variables that reach one join by N edges would take N * N sources of phis. Once a function has
// had many times its own size of those, each further variable that needs many lives in the frame.
#include "asm/ptx/lower/lower.h"
#include "asm/ptx/passes/passes.h"

// Allowances of phis' sources: a function's, and then a variable's.
enum { SOURCES_AN_INSTRUCTION = 4, SPARE_SOURCES = 1 << 16, SOURCES_AN_ASSIGNMENT = 8 };

// The assignments on the path down the dominator tree, as a stack.
struct assignment {
  const struct block *block;
  struct operand value;
  struct assignment *below;
};

struct variable_facts {
  block_list assigners;
  bool needs_phis;
  uint32_t frame_distance; // of its word, if it lives in the frame
  struct assignment *top;
};

struct ssa {
  struct function *function;
  struct variable_facts *facts; // by value
  int64_t allowance;
};

static bool is_variable(const struct function *function, struct operand operand) {
  return is_value(operand) && !ir_value(function, operand)->definition;
}

static bool assigned_in(const struct variable_facts *facts, const struct block *block) {
  return facts->assigners.count && facts->assigners.at[facts->assigners.count - 1] == block;
}

// Most variables are assigned once, above all their uses, or are read only where they are assigned.
static void survey_variables(struct ssa *ssa) {
  struct function *function = ssa->function;
  bool *crosses_blocks = NEW(function->scratch, bool, function->values.count);
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block) {
      ssa->allowance += SOURCES_AN_INSTRUCTION;
      FOR_SOURCES (source, instruction) {
        if (!is_variable(function, *source)) continue;
        struct variable_facts *facts = &ssa->facts[source->number];
        if (assigned_in(facts, block)) continue;
        crosses_blocks[source->number] = true;
        facts->needs_phis |=
            facts->assigners.count != 1 || !ir_dominates(facts->assigners.at[0], block);
      }
      if (instruction->op != IR_COPY) continue;
      FOR_RESULTS (result, instruction) {
        struct variable_facts *facts = &ssa->facts[result->number];
        if (!assigned_in(facts, block)) PUSH(function->scratch, facts->assigners, block);
        facts->needs_phis |= crosses_blocks[result->number];
      }
    }
}

static block_list *find_frontiers(struct function *function) {
  block_list *frontiers = NEW(function->scratch, block_list, function->blocks.count);
  FOR_BLOCKS (join, function)
    for (uint32_t i = 0; i < join->predecessors.count; i++)
      for (struct block *walk = join->predecessors.at[i]; walk != join->dominator;
           walk = walk->dominator) {
        block_list *frontier = &frontiers[walk->index];
        if (frontier->count && frontier->at[frontier->count - 1] == join) break;
        PUSH(function->scratch, *frontier, join);
      }
  return frontiers;
}

// Until renaming ends, a phi keeps its variable in `offset`.
static void add_phi(struct function *function, struct block *block, uint32_t variable) {
  struct builder builder = ir_before(function, block->first);
  struct instruction *phi = ir_insert_blank(&builder, IR_PHI, 1, block->predecessors.count);
  ir_define(function, phi, 0, function->values.at[variable].is_predicate);
  phi->offset = (int32_t)variable;
}

// Adds the joins that need a phi to the variable's assigners, or gives false if they are too many.
static bool find_joins(struct ssa *ssa, uint32_t variable, const block_list *frontiers,
                       uint32_t *seen_for) {
  block_list *blocks = &ssa->facts[variable].assigners;
  int64_t own_allowance = (int64_t)SOURCES_AN_ASSIGNMENT * blocks->count;
  for (uint32_t next = 0; next < blocks->count; next++) {
    const block_list *frontier = &frontiers[blocks->at[next]->index];
    for (uint32_t i = 0; i < frontier->count; i++) {
      struct block *join = frontier->at[i];
      if (seen_for[join->index] == variable + 1 || join->first->op == ISA_OP_EXIT) continue;
      seen_for[join->index] = variable + 1;
      own_allowance -= join->predecessors.count;
      if (own_allowance < 0 && (ssa->allowance -= join->predecessors.count) < 0) return false;
      PUSH(ssa->function->scratch, *blocks, join);
    }
  }
  return true;
}

static void place_phis(struct ssa *ssa) {
  struct function *function = ssa->function;
  const block_list *frontiers = find_frontiers(function);
  uint32_t *seen_for = NEW(function->scratch, uint32_t, function->blocks.count); // plus one
  for (uint32_t variable = 0, count = function->values.count; variable < count; variable++) {
    struct variable_facts *facts = &ssa->facts[variable];
    uint32_t first_join = facts->assigners.count;
    if (!facts->needs_phis) continue;
    if (!find_joins(ssa, variable, frontiers, seen_for))
      facts->frame_distance = ir_reserve_frame(function, 4, 4);
    for (uint32_t i = first_join; !facts->frame_distance && i < facts->assigners.count; i++)
      add_phi(function, facts->assigners.at[i], variable);
  }
}

static struct address home_of(struct builder *builder, const struct variable_facts *facts) {
  struct operand base = ir_frame_base(builder->function);
  return (struct address){
      ISA_SPACE_LOCAL, wide_of(with_number(builder, ISA_OP_IADD, base, -facts->frame_distance)), 0};
}

static struct operand load_variable(struct ssa *ssa, struct instruction *user,
                                    struct operand variable) {
  if (user->previous && user->previous->modifiers.implied) // it must stay beside its collective
    user = user->previous;
  struct builder builder = ir_before(ssa->function, user);
  struct operand word =
      emit_load(&builder, home_of(&builder, &ssa->facts[variable.number]), PLAIN)->results[0];
  return ir_value(ssa->function, variable)->is_predicate ? negated(is_zero(&builder, word)) : word;
}

static void store_variable(struct ssa *ssa, struct instruction *copy, struct operand variable,
                           struct operand value) {
  struct builder builder = ir_before(ssa->function, copy);
  if (ir_value(ssa->function, variable)->is_predicate) value = predicate_as_word(&builder, value);
  emit_store(&builder, home_of(&builder, &ssa->facts[variable.number]), PLAIN, &value);
}

static struct operand reaching_value(struct ssa *ssa, uint32_t variable,
                                     const struct block *block) {
  struct assignment **top = &ssa->facts[variable].top;
  while (*top && !ir_dominates((*top)->block, block)) *top = (*top)->below;
  return *top ? (*top)->value : UNDEFINED;
}

static void assign(struct ssa *ssa, uint32_t variable, const struct block *block,
                   struct operand value) {
  struct assignment *assignment = NEW(ssa->function->scratch, struct assignment, 1);
  *assignment = (struct assignment){block, value, ssa->facts[variable].top};
  ssa->facts[variable].top = assignment;
}

static void rename_source(struct ssa *ssa, struct operand *source, struct instruction *user) {
  struct operand value = ssa->facts[source->number].frame_distance
                             ? load_variable(ssa, user, *source)
                             : reaching_value(ssa, source->number, user->block);
  if (!value.kind)
    value = ir_value(ssa->function, *source)->is_predicate ? truth(false) : immediate(0);
  value.negate ^= source->negate;
  *source = value;
}

static void rename_block(struct ssa *ssa, struct block *block) {
  FOR_INSTRUCTIONS (instruction, block) {
    if (instruction->op == IR_PHI) {
      assign(ssa, (uint32_t)instruction->offset, block, instruction->results[0]);
      continue;
    }
    FOR_SOURCES (source, instruction)
      if (is_variable(ssa->function, *source)) rename_source(ssa, source, instruction);
    if (instruction->op != IR_COPY) continue;
    for (uint32_t i = 0; i < instruction->result_count; i++) {
      struct operand variable = instruction->results[i];
      if (ssa->facts[variable.number].frame_distance)
        store_variable(ssa, instruction, variable, instruction->sources[i]);
      else
        assign(ssa, variable.number, block, instruction->sources[i]);
    }
    ir_remove(instruction);
  }
  for (uint32_t i = 0; i < block->successor_count; i++)
    FOR_PHIS (phi, block->successors[i])
      phi->sources[block->edge_index[i]] = reaching_value(ssa, (uint32_t)phi->offset, block);
}

void build_ssa(struct function *function) {
  struct ssa ssa = {function, NEW(function->scratch, struct variable_facts, function->values.count),
                    SPARE_SOURCES};
  survey_variables(&ssa);
  place_phis(&ssa);
  struct block **preorder = NEW(function->scratch, struct block *, function->blocks.count);
  FOR_BLOCKS (block, function) preorder[block->tree_first] = block;
  for (uint32_t i = 0; i < function->blocks.count; i++) rename_block(&ssa, preorder[i]);
  FOR_BLOCKS (block, function)
    FOR_PHIS (phi, block) phi->offset = 0;
}
