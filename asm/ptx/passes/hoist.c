// Moves what every iteration computes alike to before its loop. Each such value then holds a
// register throughout the loop, so a loop gives up only so many.
#include "asm/ptx/passes/passes.h"

enum { WORDS_A_LOOP = 24, PREDICATES_A_LOOP = 2 };

struct hoisted {
  uint32_t words, predicates;
};

static bool is_invariant(const struct function *function, const struct loop *loop,
                         const struct instruction *instruction) {
  FOR_SOURCES (source, instruction)
    if (is_value(*source) && ir_loop_holds(loop, ir_value(function, *source)->definition->block))
      return false;
  return true;
}

static bool is_known(struct operand operand) {
  return is_immediate(operand) ||
         (operand.kind == OPERAND_CONSTANT && operand.number >= ISA_BANK_LITERALS);
}

// The loop may end before the instruction runs, so a load must be one that cannot fault.
static bool can_move(const struct instruction *instruction) {
  if (instruction->op == ISA_OP_LD_CONSTANT && !instruction->modifiers.is_volatile)
    return is_known(instruction->sources[0]) && is_known(instruction->sources[1]);
  return instruction->op != IR_PHI && ir_effect(instruction) == EFFECT_NONE;
}

static void hoist(struct function *function, struct instruction *instruction,
                  struct hoisted *counts) {
  for (const struct loop *loop = instruction->block->loop; loop; loop = loop->parent) {
    const struct block *latch = ir_latch(function, loop);
    if (!latch || !ir_dominates(instruction->block, latch) ||
        !is_invariant(function, loop, instruction))
      return;
    struct hoisted total = counts[loop->header->index];
    FOR_RESULTS (result, instruction)
      if (is_value(*result))
        ++*(ir_value(function, *result)->is_predicate ? &total.predicates : &total.words);
    if (total.words > WORDS_A_LOOP || total.predicates > PREDICATES_A_LOOP) return;
    counts[loop->header->index] = total;
    struct block *preheader = ir_preheader(loop);
    ir_move(instruction, preheader, preheader->last);
  }
}

void hoist_invariants(struct function *function) {
  struct hoisted *counts = NEW(function->scratch, struct hoisted, function->blocks.count);
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block)
      if (block->loop && can_move(instruction)) hoist(function, instruction, counts);
}
