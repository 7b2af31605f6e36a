// Turns `p ? f(...) : x` into f under a guard, written over x, which saves the `sel`.
//
// A guarded instruction keeps part of its old result, which SSA form cannot say. So until registers
// are allocated, f is marked as conditional, and has x and p as two further sources. If x is
// undefined, nothing reads the result where p fails.
#include "asm/ptx/passes/passes.h"

void make_conditional(struct function *function, struct instruction *instruction,
                      struct operand otherwise, struct operand condition) {
  uint32_t count = instruction->source_count;
  struct operand *sources = NEW(function->workspace, struct operand, count + 2);
  memcpy(sources, instruction->sources, count * sizeof *sources);
  sources[count] = otherwise;
  sources[count + 1] = condition;
  instruction->sources = sources;
  instruction->source_count = count + 2;
  instruction->modifiers.is_conditional = true;
}

static bool can_take_guard(const struct instruction *instruction) {
  if (instruction->op >= ISA_OP_COUNT || ir_effect(instruction) != EFFECT_NONE) return false;
  enum isa_unit unit = isa_operations[instruction->op].unit;
  return (unit == ISA_UNIT_INTEGER || unit == ISA_UNIT_FLOAT) && instruction->result_count == 1 &&
         !instruction->modifiers.is_conditional && instruction->op != ISA_OP_SEL &&
         instruction->op != ISA_OP_MOV && instruction->op != ISA_OP_S2R;
}

static bool join_selection(struct function *function, struct instruction *select, bool side) {
  struct operand chosen = select->sources[side];
  struct operand otherwise = select->sources[!side];
  if (!used_once(function, chosen) || !is_value(otherwise)) return false;
  struct instruction *inner = ir_value(function, chosen)->definition;
  if (inner->block != select->block || !can_take_guard(inner)) return false;
  bool updates = false; // if x feeds f, it most likely ends here, and its register is free
  FOR_SOURCES (source, inner) updates |= is_value(*source) && source->number == otherwise.number;
  if (!updates) return false;
  struct operand condition = side ? negated(select->sources[2]) : select->sources[2];
  ir_rewrite(function, select, inner->op, inner->modifiers, inner->sources, inner->source_count);
  make_conditional(function, select, otherwise, condition);
  select->location = inner->location;
  ir_remove(inner);
  return true;
}

// An instruction has one guard, and such a block is better off with its branch's.
static bool is_short_arm(const struct block *block) {
  if (block->predecessors.count != 1 || block->successor_count != 1) return false;
  uint32_t length = 0;
  FOR_INSTRUCTIONS (instruction, block) length += instruction != block->last;
  return length <= MAX_GUARDED;
}

void join_selections(struct function *function) {
  ir_remove_dead_code(function); // which counts uses
  FOR_BLOCKS (block, function) {
    if (is_short_arm(block)) continue;
    FOR_INSTRUCTIONS (select, block)
      if (select->op == ISA_OP_SEL && ir_effect(select) == EFFECT_NONE &&
          is_value(select->sources[2]) && !join_selection(function, select, false))
        join_selection(function, select, true);
  }
}

void apply_guards(struct function *function) {
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block) {
      if (!instruction->modifiers.is_conditional) continue;
      struct operand otherwise = ir_value_otherwise(instruction);
      instruction->guard = instruction->sources[instruction->source_count - 1];
      instruction->source_count -= 2;
      instruction->modifiers.is_conditional = false;
      if (!otherwise.kind || same_operand(otherwise, instruction->results[0])) continue;
      struct builder builder = ir_before(function, instruction);
      struct instruction *move = ir_insert_blank(&builder, ISA_OP_MOV, 1, 1);
      move->results[0] = instruction->results[0];
      move->sources[0] = otherwise;
      move->guard = negated(instruction->guard);
    }
}
