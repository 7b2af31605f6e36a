// neg and abs on floats are no plain changes of a bit: an H100 does them as a sum with -0, which
// treats a NaN as any sum does. Most become a modifier of the instruction that reads them.
#include "asm/ptx/passes/passes.h"

const struct instruction *ir_sign_change_of(const struct function *function,
                                            const struct operand *words, uint32_t count) {
  if (!is_value(words[0])) return NULL;
  const struct instruction *change = ir_value(function, words[0])->definition;
  if (!change->modifiers.sign_change || change->result_count != count) return NULL;
  for (uint32_t i = 0; i < count; i++)
    if (!is_value(words[i]) || !is_value(change->results[i]) ||
        words[i].number != change->results[i].number)
      return NULL;
  return change;
}

// ---- Modifiers ----

// The sum that changes the sign of what this instruction reads; or nop if that is no float.
static unsigned sum_for_operands(const struct instruction *instruction) {
  if (instruction->op >= ISA_OP_HADD2 && instruction->op <= ISA_OP_HFMA2) return ISA_OP_HADD2;
  if (instruction->op == ISA_OP_APPROX) return ISA_OP_FADD;
  bool converts = instruction->op == ISA_OP_CVT;
  enum isa_unit unit = isa_operations[instruction->op].unit;
  unsigned from = instruction->modifiers.from;
  if (converts ? from == ISA_NUMBER_TYPE_F32 : unit == ISA_UNIT_FLOAT) return ISA_OP_FADD;
  if (converts ? from == ISA_NUMBER_TYPE_F64 : unit == ISA_UNIT_DOUBLE) return ISA_OP_DADD;
  return ISA_OP_NOP;
}

// A constant's sign is simply a bit, as it is to NVIDIA's assembler.
void fold_constant_sign(struct function *function, struct instruction *change) {
  struct operand *top = &change->sources[change->result_count - 1];
  if (!change->modifiers.sign_change || !is_immediate(change->sources[0]) || !is_immediate(*top))
    return;
  uint32_t signs = change->op == ISA_OP_HADD2 ? HALF_SIGN_BITS : SIGN_BIT;
  bool negates = change->modifiers.sign_change == SIGN_NEGATE;
  top->number = negates ? top->number ^ signs : top->number & ~signs;
  for (uint32_t i = 0; i < change->result_count; i++)
    replace_value(function, change->results[i], change->sources[i]);
}

// The change's own operand has its modifiers already, and the reader's come after those.
static void absorb(const struct group *group, const struct instruction *change) {
  struct operand outer = group->words[0];
  struct operand inner = change->sources[0];
  if (inner.magnitude && !group->rules->may_take_magnitude) return;
  memcpy(group->words, change->sources, group->count * sizeof *group->words);
  group->words[0].magnitude = outer.magnitude || inner.magnitude;
  group->words[0].negate = outer.negate != (inner.negate && !outer.magnitude);
}

static void make_modifiers(const struct function *function, struct instruction *instruction) {
  struct operand *first = instruction->sources;
  if (instruction->modifiers.sign_change == SIGN_NEGATE) first->negate = !first->negate;
  if (instruction->modifiers.sign_change == SIGN_MAGNITUDE) {
    first->negate = false;
    first->magnitude = true;
  }
  struct group groups[MAX_GROUPS];
  for (uint32_t i = 0, count = ir_groups(instruction, groups); i < count; i++) {
    if (groups[i].is_result || !groups[i].rules->may_negate) continue;
    const struct instruction *change =
        ir_sign_change_of(function, groups[i].words, groups[i].count);
    if (change && sum_for_operands(change) == sum_for_operands(instruction))
      absorb(&groups[i], change);
  }
}

void fold_sign_changes(struct function *function) {
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block) make_modifiers(function, instruction);
  ir_remove_dead_code(function);
}

// ---- The order of FP64 operands ----

// When the pair was computed, its sign aside. Constants come last.
static uint32_t age_of(const struct function *function, const struct operand *pair) {
  for (const struct instruction *change; (change = ir_sign_change_of(function, pair, 2));)
    pair = change->sources;
  return is_value(pair[1]) ? pair[1].number : UINT32_MAX;
}

// Of two NaNs, operand b is kept. NVIDIA's assembler puts the newer value there.
void order_doubles(struct function *function) {
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block) {
      bool commutes = instruction->op >= ISA_OP_DADD && instruction->op <= ISA_OP_DFMA &&
                      !instruction->modifiers.sign_change;
      if (commutes &&
          age_of(function, instruction->sources) > age_of(function, instruction->sources + 2))
        swap_operands(instruction);
    }
}
