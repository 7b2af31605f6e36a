// Makes every operand one that its instruction can encode. One of b and c may be a constant, and b
// an immediate. A number that fits no form becomes a literal, and anything else is moved to a
// register.
#include "asm/ptx/passes/passes.h"

enum { MAX_LITERALS = (ISA_BANK_BYTES - ISA_BANK_LITERALS) / 4, RECENT_MOVES = 8 };

struct legaliser {
  struct function *function;
  const struct instruction *recent[RECENT_MOVES]; // for later instructions to share
  uint32_t move_count;
};

static struct operand plain(struct operand operand) {
  return (struct operand){.kind = operand.kind, .number = operand.number};
}

static void set_keeping_flags(struct operand *operand, struct operand to) {
  operand->kind = to.kind;
  operand->number = to.number;
}

static struct operand in_register(struct legaliser *legaliser, struct instruction *user,
                                  struct operand source) {
  for (uint32_t i = 0; i < smaller(legaliser->move_count, RECENT_MOVES); i++)
    if (same_operand(legaliser->recent[i]->sources[0], source))
      return legaliser->recent[i]->results[0];
  struct builder builder = ir_before(legaliser->function, user);
  const struct instruction *move = EMIT(&builder, ISA_OP_MOV, PLAIN, source);
  legaliser->recent[legaliser->move_count++ % RECENT_MOVES] = move;
  return move->results[0];
}

// All zeros is rz, at any width.
static bool is_in_registers(const struct group *group) {
  bool values = true;
  bool zeros = true;
  for (uint32_t i = 0; i < group->count; i++) {
    values &= is_value(group->words[i]);
    zeros &= is_number(group->words[i], 0);
  }
  return values || zeros || (group->count == 1 && is_register(group->words[0]));
}

static void move_to_registers(struct legaliser *legaliser, struct instruction *user,
                              const struct group *group) {
  if (is_in_registers(group)) return;
  for (struct operand *word = group->words; word < group->words + group->count; word++)
    if (!is_value(*word)) set_keeping_flags(word, in_register(legaliser, user, plain(*word)));
}

static bool is_all_immediate(const struct group *group) {
  return is_immediate(group->words[0]) && is_immediate(group->words[group->count - 1]);
}

static bool is_in_bank(const struct group *group) {
  struct operand first = plain(group->words[0]);
  return first.kind == OPERAND_CONSTANT && first.number % (4 * group->count) == 0 &&
         (group->count == 1 || same_operand(group->words[1], bank_word(first.number + 4)));
}

static bool make_literal(struct translation *translation, const struct group *group) {
  const struct operand *words = group->words;
  uint32_t last = group->count - 1;
  uint32_t at = 0;
  while (at + last < translation->literals.count &&
         (translation->literals.at[at] != words[0].number ||
          translation->literals.at[at + last] != words[last].number))
    at += group->count;
  if (at + last >= translation->literals.count) {
    at = align_up(translation->literals.count, group->count);
    if (at + last >= MAX_LITERALS) return false;
    if (at > translation->literals.count) PUSH(&translation->workspace, translation->literals, 0);
    for (uint32_t i = 0; i <= last; i++)
      PUSH(&translation->workspace, translation->literals, words[i].number);
  }
  for (uint32_t i = 0; i <= last; i++)
    set_keeping_flags(&group->words[i], bank_word(ISA_BANK_LITERALS + 4 * (at + i)));
  return true;
}

static bool make_constant(struct translation *translation, const struct group *group) {
  return is_in_bank(group) || (is_all_immediate(group) && make_literal(translation, group));
}

static void put_registers_first(struct function *function, struct instruction *instruction,
                                const struct group *a, const struct group *b) {
  if (is_in_registers(a) || !is_in_registers(b) || swap_operands(instruction)) return;
  if (instruction->op == ISA_OP_ISUB)
    ir_rewrite(function, instruction, ISA_OP_IADD, PLAIN,
               OPERANDS(negated(instruction->sources[1]), instruction->sources[0]));
}

static void legalise(struct legaliser *legaliser, struct instruction *instruction) {
  struct translation *translation = legaliser->function->translation;
  struct group groups[MAX_GROUPS];
  const struct group *of_kind[ISA_OPERAND_DATA + 1] = {0};
  for (uint32_t i = 0, count = ir_groups(instruction, groups); i < count; i++)
    if (groups[i].kind <= ISA_OPERAND_DATA) of_kind[groups[i].kind] = &groups[i];
  const struct group *a = of_kind[ISA_OPERAND_A];
  const struct group *b = of_kind[ISA_OPERAND_B];
  const struct group *c = of_kind[ISA_OPERAND_C];
  if (a && b) put_registers_first(legaliser->function, instruction, a, b);
  if (a) move_to_registers(legaliser, instruction, a);
  if (of_kind[ISA_OPERAND_DATA])
    move_to_registers(legaliser, instruction, of_kind[ISA_OPERAND_DATA]);
  if (!b) return;

  bool takes_constants = isa_operations[instruction->op].unit != ISA_UNIT_TENSOR;
  // Only one of b and c can be a constant, and a word is cheaper to move than a pair.
  if (c && !ir_is_access(instruction) && c->count > b->count && !is_in_registers(c) &&
      is_in_bank(c))
    move_to_registers(legaliser, instruction, b);
  if (c && !is_in_registers(c) &&
      !(takes_constants && !ir_is_access(instruction) && is_in_registers(b) &&
        make_constant(translation, c)))
    move_to_registers(legaliser, instruction, c);
  struct isa_instruction machine;
  if (takes_constants &&
      (is_in_registers(b) ||
       (is_all_immediate(b) && ir_to_machine(translation, instruction, &machine)) ||
       make_constant(translation, b)))
    return;
  move_to_registers(legaliser, instruction, b);
}

// The copies that replace phis cannot negate.
static void legalise_phi(struct function *function, struct instruction *phi) {
  for (uint32_t i = 0; i < phi->source_count; i++) {
    if (!is_value(phi->sources[i]) || !phi->sources[i].negate) continue;
    struct builder builder = ir_before(function, phi->block->predecessors.at[i]->last);
    phi->sources[i] = COMPUTE(&builder, ISA_OP_PLOP, PLAIN, phi->sources[i], truth(true));
  }
}

void legalise_operands(struct function *function) {
  struct legaliser legaliser = {.function = function};
  FOR_BLOCKS (block, function) {
    bool only_follows =
        block->predecessors.count == 1 && block->predecessors.at[0]->index + 1 == block->index;
    if (!only_follows) legaliser.move_count = 0;
    FOR_INSTRUCTIONS (instruction, block) {
      if (instruction->op == IR_NATIVE) instruction->op = instruction->modifiers.native_op;
      if (instruction->op == IR_PHI) legalise_phi(function, instruction);
      if (instruction->op == IR_CALL) legaliser.move_count = 0; // cheaper to repeat than to keep
      legalise(&legaliser, instruction);
    }
  }
}
