// Gives a generic access its space, where that is certain: its address comes from a cvta, and what
// is added on the way is too small to reach another space. Any other access stays generic, since
// `shared + (global - shared)` is a global address.
#include "asm/ptx/passes/passes.h"

enum { MAX_DEPTH = 4, MAX_STEPS = 14, NEAR = ISA_WINDOW_BYTES / 16 };

// The most that the value can differ from zero, or NEAR if that is as much or more.
static uint64_t reach_of(const struct function *function, struct wide value, int depth) {
  uint64_t reach = NEAR;
  const struct instruction *definition = ir_wide_definition(function, value);
  if (is_wide_immediate(value)) {
    reach = value.high.number < SIGN_BIT ? wide_bits(value) : -wide_bits(value);
  } else if (ir_is_extended(function, value, false)) {
    reach = ir_possible_bits(function, value.low);
  } else if (definition && definition->op != IR_GENERIC && depth) {
    uint64_t a = reach_of(function, wide_at(definition->sources), depth - 1);
    uint64_t b = reach_of(function, wide_at(definition->sources + 2), depth - 1);
    reach = definition->op == IR_WIDE_MULTIPLY ? a * b : a + b;
  }
  return reach < NEAR ? reach : NEAR;
}

// Each of the few steps back to the cvta adds less than NEAR, so the sum stays within a window's
// length of where it began. There it finds its own space, or no memory at all.
static enum isa_space space_of(const struct function *function, struct wide pointer) {
  for (int step = 0; step < MAX_STEPS; step++) {
    const struct instruction *definition = ir_wide_definition(function, pointer);
    if (definition && definition->op == IR_GENERIC) return definition->modifiers.space;
    if (!definition || definition->op != IR_WIDE_ADD) break;
    struct wide a = wide_at(definition->sources);
    struct wide b = wide_at(definition->sources + 2);
    if (reach_of(function, b, MAX_DEPTH) < NEAR)
      pointer = a;
    else if (reach_of(function, a, MAX_DEPTH) < NEAR)
      pointer = b;
    else
      break;
  }
  return ISA_SPACE_GENERIC;
}

static void infer_space(const struct function *function, struct instruction *access) {
  enum isa_space space = space_of(function, wide_at(access->sources));
  enum isa_space last = access->op == ISA_OP_ATOM ? ISA_SPACE_SHARED
                        : access->op == ISA_OP_ST ? ISA_SPACE_LOCAL
                                                  : ISA_SPACE_CONSTANT;
  if (space == ISA_SPACE_GENERIC || space > last) return; // the latter will fault as it is
  if (access->offset <= -NEAR || access->offset >= NEAR) return;
  access->op = (uint8_t)(access->op + space);
  access->offset -= (int32_t)window_of(space);
  access->modifiers.coherent = false;
  access->modifiers.addressing = ISA_ADDRESSING_A32;
  access->sources[1] = access->sources[0]; // the base loses its upper word
  access->sources++;
  access->source_count--;
}

void infer_spaces(struct function *function) {
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block) {
      if (ir_is_access(instruction) && isa_operations[instruction->op].space == ISA_SPACE_GENERIC)
        infer_space(function, instruction);
      if (instruction->op != IR_GENERIC) continue;
      struct builder builder = ir_before(function, instruction);
      struct operand low = with_number(&builder, ISA_OP_IADD, instruction->sources[0],
                                       window_of(instruction->modifiers.space));
      replace_results(function, instruction, (struct wide){low, bank_word(ISA_BANK_POINTER_HIGH)});
    }
}
