// Narrows address arithmetic to 32 bits, and infers the spaces of generic accesses.
//
// An access needs just a pointer's low word, but a pointer with a foreign upper half, such as the
// host's, must fault. So each IR_NARROW moves back along the sums, phis and selections that made
// its pointer, to where the pointer came in. The upper halves on the way then die, unless they have
// other uses. Which side of a sum is the pointer is inferred from where each upper half came from.
#include "asm/ptx/arithmetic.h"
#include "asm/ptx/passes/passes.h"

enum { MAX_DEPTH = 256 };

struct origin {
  enum rank { RANK_UNSEEN, RANK_OFFSET, RANK_UNKNOWN, RANK_POINTER } rank;
  unsigned spaces;  // a bit for each that it may point into
  bool is_quotient; // it may come from a division
};
#define UNKNOWN ((struct origin){RANK_UNKNOWN, .spaces = ALL_SPACES})
#define OFFSET ((struct origin){.rank = RANK_OFFSET})

struct narrowed {
  struct operand low, address;
};

struct pending_phi {
  const struct instruction *low, *high;
  struct instruction *address;
};

struct narrowing {
  struct function *function;
  struct origin *origins; // these two go by the upper half's value
  struct narrowed *narrowed;
  LIST(struct pending_phi) pending;
};

static struct origin origin_of(const struct narrowing *narrowing, struct operand high) {
  if (is_value(high)) return narrowing->origins[high.number];
  if (!high.kind) return (struct origin){.rank = RANK_UNSEEN};
  return is_number(high, 0) || is_number(high, UINT32_MAX) ? OFFSET : UNKNOWN;
}

static struct origin merge(struct origin a, struct origin b) {
  return (struct origin){a.rank > b.rank ? a.rank : b.rank, a.spaces | b.spaces,
                         a.is_quotient || b.is_quotient};
}

// If this adds upper halves, as wide_add and wide_subtract do, the sum of the low words.
static const struct instruction *low_sum_of(const struct function *function,
                                            const struct instruction *high) {
  if (high->op != ISA_OP_IADDC) return NULL;
  const struct instruction *carry = ir_defined_by(function, high->sources[2], ISA_OP_IADDC);
  const struct instruction *low = carry ? carry->previous : NULL;
  if (!low || carry->sources[2].kind != OPERAND_TRUE) return NULL;
  bool subtracts = !carry->sources[2].negate;
  return low->op == (subtracts ? ISA_OP_ISUB : ISA_OP_IADD) &&
                 same_operand(low->sources[0], carry->sources[0]) &&
                 (subtracts || same_operand(low->sources[1], carry->sources[1]))
             ? low
             : NULL;
}

// A product is an offset, unless it may be a pointer that was divided to align it: p / n * n.
static bool may_be_rounded_pointer(const struct narrowing *narrowing,
                                   const struct instruction *mark) {
  for (uint32_t i = 1; i < mark->source_count; i++)
    if (origin_of(narrowing, mark->sources[i]).is_quotient ||
        ir_defined_by(narrowing->function, mark->sources[i], ISA_OP_SHR))
      return true;
  return false;
}

static struct origin infer_origin(const struct narrowing *narrowing,
                                  const struct instruction *high) {
  struct origin origin = {.rank = RANK_UNSEEN};
  switch (high->op) {
  case IR_ORIGIN:
    if (high->modifiers.is_offset)
      return may_be_rounded_pointer(narrowing, high) ? UNKNOWN : OFFSET;
    return (struct origin){RANK_POINTER, .spaces = 1U << high->modifiers.space};
  case IR_CALL:
    return (struct origin){RANK_UNKNOWN, ALL_SPACES, high->callee->kind == CALLEE_ROUTINE};
  case IR_PHI:
    FOR_SOURCES (source, high) origin = merge(origin, origin_of(narrowing, *source));
    return origin;
  case ISA_OP_SEL:
  case ISA_OP_IADDC:
  case ISA_OP_AND:
  case ISA_OP_OR:
  case ISA_OP_XOR: break;
  default: return UNKNOWN;
  }
  struct origin second = origin_of(narrowing, high->sources[1]);
  origin = merge(origin_of(narrowing, high->sources[0]), second);
  if (origin.rank <= RANK_OFFSET || high->op == ISA_OP_SEL) return origin;
  const struct instruction *low = low_sum_of(narrowing->function, high);
  return low && (low->op == ISA_OP_IADD || second.rank <= RANK_OFFSET) ? origin : UNKNOWN;
}

// Returns whether any of its results' origins changed.
static bool update_origins(struct narrowing *narrowing, const struct instruction *instruction) {
  bool changed = false;
  FOR_RESULTS (result, instruction) {
    if (!is_value(*result)) continue;
    struct origin *known = &narrowing->origins[result->number];
    struct origin fresh = merge(*known, infer_origin(narrowing, instruction));
    changed |= fresh.rank != known->rank || fresh.spaces != known->spaces ||
               fresh.is_quotient != known->is_quotient;
    *known = fresh;
  }
  return changed;
}

// Only a phi reads a later value, so only phis can call for another walk.
static void infer_origins(struct narrowing *narrowing) {
  for (bool changed = true; changed;) {
    FOR_BLOCKS (block, narrowing->function)
      FOR_INSTRUCTIONS (instruction, block) update_origins(narrowing, instruction);
    changed = false;
    FOR_BLOCKS (block, narrowing->function)
      FOR_PHIS (phi, block) changed |= update_origins(narrowing, phi);
  }
}

static void infer_space(const struct narrowing *narrowing, struct instruction *access) {
  const struct instruction *narrow =
      ir_defined_by(narrowing->function, access->sources[0], IR_NARROW);
  if (!narrow || isa_operations[access->op].space != ISA_SPACE_GENERIC) return;
  unsigned spaces = origin_of(narrowing, narrow->sources[1]).spaces;
  if (!is_power_of_two(spaces)) return;
  enum isa_space space = (enum isa_space)__builtin_ctz(spaces);
  enum isa_space last = access->op == ISA_OP_ATOM ? ISA_SPACE_SHARED
                        : access->op == ISA_OP_ST ? ISA_SPACE_LOCAL
                                                  : ISA_SPACE_CONSTANT;
  if (space > last) return; // it will fault as it is
  access->op = (uint8_t)(access->op + space);
  access->offset = (int32_t)((uint32_t)access->offset - window_of(space));
  access->modifiers.coherent &= space == ISA_SPACE_GLOBAL;
}

static struct operand address_for(struct narrowing *narrowing, struct builder *at,
                                  struct wide pointer, unsigned depth);

static struct operand narrow_sum(struct narrowing *narrowing, const struct instruction *low,
                                 struct instruction *high, unsigned depth) {
  enum rank first = origin_of(narrowing, high->sources[0]).rank;
  enum rank second = origin_of(narrowing, high->sources[1]).rank;
  unsigned base = second > first;
  if (first == second || (low->op == ISA_OP_ISUB && second > RANK_OFFSET) ||
      (base ? second : first) <= RANK_OFFSET)
    return UNDEFINED;
  struct builder after = ir_after(narrowing->function, high);
  struct operand address =
      address_for(narrowing, &after, (struct wide){low->sources[base], high->sources[base]}, depth);
  return binary(&after, low->op, address, low->sources[!base]);
}

// Repeats the pointer's computation on addresses, or gives undefined if it has no known shape.
static struct operand narrow_computation(struct narrowing *narrowing, const struct instruction *low,
                                         struct instruction *high, unsigned depth) {
  struct function *function = narrowing->function;
  if (low == low_sum_of(function, high)) return narrow_sum(narrowing, low, high, depth);
  if (low->op != high->op || low->block != high->block) return UNDEFINED;
  if (high->op == IR_PHI) {
    struct builder before = ir_before(function, high);
    struct instruction *phi = ir_insert_blank(&before, IR_PHI, 1, high->source_count);
    PUSH(function->scratch, narrowing->pending, (struct pending_phi){low, high, phi});
    return ir_define(function, phi, 0, false);
  }
  if (high->op != ISA_OP_SEL || low->next != high ||
      !same_operand(low->sources[2], high->sources[2]))
    return UNDEFINED;
  struct builder after = ir_after(function, high);
  struct operand choices[2];
  for (int i = 0; i < 2; i++)
    choices[i] =
        address_for(narrowing, &after, (struct wide){low->sources[i], high->sources[i]}, depth);
  return choose(&after, high->sources[2], choices[0], choices[1]);
}

static struct operand address_for(struct narrowing *narrowing, struct builder *at,
                                  struct wide pointer, unsigned depth) {
  struct function *function = narrowing->function;
  while (ir_defined_by(function, pointer.high, IR_ORIGIN))
    pointer.high = ir_value(function, pointer.high)->definition->sources[0];
  if (!pointer.low.kind || !pointer.high.kind) return pointer.low;
  if (is_value(pointer.low) && is_value(pointer.high)) {
    struct narrowed *known = &narrowing->narrowed[pointer.high.number];
    if (!known->address.kind && depth < MAX_DEPTH) {
      struct operand address =
          narrow_computation(narrowing, ir_value(function, pointer.low)->definition,
                             ir_value(function, pointer.high)->definition, depth + 1);
      *known = (struct narrowed){pointer.low, address};
    }
    if (known->address.kind && same_operand(known->low, pointer.low)) return known->address;
  }
  return COMPUTE(at, IR_NARROW, PLAIN, pointer.low, pointer.high);
}

static void complete_phis(struct narrowing *narrowing) {
  while (narrowing->pending.count) {
    struct pending_phi phi = narrowing->pending.at[--narrowing->pending.count];
    for (uint32_t i = 0; i < phi.address->source_count; i++) {
      struct builder at =
          ir_before(narrowing->function, phi.address->block->predecessors.at[i]->last);
      phi.address->sources[i] =
          address_for(narrowing, &at, (struct wide){phi.low->sources[i], phi.high->sources[i]}, 0);
    }
  }
}

void narrow_pointers(struct function *function) {
  struct workspace *scratch = function->scratch;
  struct narrowing narrowing = {function, NEW(scratch, struct origin, function->values.count),
                                .narrowed = NEW(scratch, struct narrowed, function->values.count)};
  infer_origins(&narrowing);
  LIST(struct instruction *) narrows = {0};
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block) {
      if (ir_is_access(instruction)) infer_space(&narrowing, instruction);
      if (instruction->op == IR_NARROW) PUSH(scratch, narrows, instruction);
      if (instruction->op == IR_ORIGIN)
        replace_value(function, instruction->results[0], instruction->sources[0]);
    }
  for (uint32_t i = 0; i < narrows.count; i++) {
    struct instruction *narrow = narrows.at[i];
    struct builder at = ir_before(function, narrow);
    replace_value(
        function, narrow->results[0],
        address_for(&narrowing, &at, (struct wide){narrow->sources[0], narrow->sources[1]}, 0));
  }
  complete_phis(&narrowing);
  ir_remove_dead_code(function);
}
