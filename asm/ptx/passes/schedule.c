// Orders each block's instructions so that loads start early and results are not awaited at once.
//
// It follows a simple model of one warp's timing, and picks from a short window of what comes next.
// An instruction jumps the queue only while registers are plentiful, since they limit occupancy.
#include "asm/ptx/passes/passes.h"

enum {
  WINDOW = 48,
  ISSUE_CYCLES = 3,
  ARITHMETIC_CYCLES = 9,
  SHARED_CYCLES = 15,
  GLOBAL_CYCLES = 100,
  MAX_LOADS_IN_FLIGHT = 8, // the size of the scoreboard
  FREE_WORDS = 32,         // pressure that costs no occupancy
  EXTRA_WORDS = 16,        // what a block may add to the pressure that it starts with
  SPARE_WORDS = 8,         // what it leaves below the kernel's limit
  FREE_PREDICATES = 4,
};

struct value_state {
  uint32_t ready;  // the cycle
  uint32_t unread; // uses in this block that are not yet scheduled
  bool in_flight;  // loaded, and not yet used
  bool feeds_load;
  struct operand supersedes; // the phi whose next value this is
};

struct scheduler {
  struct function *function;
  struct value_state *values;
  const struct instruction **last_use;
  uint32_t now, loads_in_flight;
  int pressure[2], budget[2]; // of words, and of predicates
};

// What the instructions that a candidate would overtake do.
struct overtaken {
  unsigned reads, writes; // sets of spaces
  bool collective, ordering;
};

static unsigned spaces_of(const struct instruction *instruction) {
  if (!ir_is_access(instruction)) return ALL_SPACES;
  enum isa_space space = isa_operations[instruction->op].space;
  if (space == ISA_SPACE_CONSTANT) return 0;
  return space == ISA_SPACE_GENERIC ? ALL_SPACES : 1U << space;
}

static bool is_load(const struct instruction *instruction) {
  return ir_is_access(instruction) && instruction->result_count &&
         is_value(instruction->results[0]);
}

static uint32_t latency_of(const struct instruction *instruction) {
  if (!ir_is_access(instruction)) return ARITHMETIC_CYCLES;
  return isa_operations[instruction->op].space == ISA_SPACE_SHARED ? SHARED_CYCLES : GLOBAL_CYCLES;
}

// Says whether the instruction may overtake those before it, and adds it to them.
static bool passes_effects(struct overtaken *before, const struct instruction *instruction,
                           enum effect effect) {
  unsigned spaces = spaces_of(instruction);
  bool allowed = true;
  switch (effect) {
  case EFFECT_NONE: break;
  case EFFECT_COLLECTIVE:
    allowed = !before->collective;
    before->collective = true;
    break;
  case EFFECT_READ: // even a read-only load stays below a barrier, where it might be out of bounds
    allowed = instruction->modifiers.read_only ? !before->ordering : !(before->writes & spaces);
    before->reads |= spaces;
    break;
  case EFFECT_WRITE:
    allowed = !before->writes && !(before->reads & spaces);
    before->writes |= spaces;
    break;
  default:
    allowed = !before->writes && !before->reads && !before->collective;
    *before = (struct overtaken){ALL_SPACES, ALL_SPACES, true, true};
    break;
  }
  return allowed;
}

static bool is_predicate(const struct scheduler *scheduler, struct operand value) {
  return ir_value(scheduler->function, value)->is_predicate;
}

static bool dies_after(const struct scheduler *scheduler, struct operand value,
                       uint32_t more_uses) {
  return scheduler->values[value.number].unread == more_uses &&
         scheduler->last_use[value.number] != LIVE_OUT;
}

static bool has_its_sources(const struct scheduler *scheduler,
                            const struct instruction *instruction) {
  FOR_SOURCES (source, instruction) {
    if (!is_value(*source)) continue;
    const struct instruction *definition = ir_value(scheduler->function, *source)->definition;
    if (definition->block == instruction->block && definition->op != IR_PHI && !definition->marked)
      return false;
  }
  return true;
}

static bool has_room_for(const struct scheduler *scheduler, const struct instruction *instruction) {
  int growth[2] = {0};
  FOR_SOURCES (source, instruction)
    if (is_value(*source))
      growth[is_predicate(scheduler, *source)] -= dies_after(scheduler, *source, 1);
  FOR_RESULTS (result, instruction)
    if (is_value(*result)) growth[is_predicate(scheduler, *result)]++;
  for (int i = 0; i < 2; i++)
    if (growth[i] > 0 && scheduler->pressure[i] + growth[i] > scheduler->budget[i]) return false;
  return !is_load(instruction) || scheduler->loads_in_flight < MAX_LOADS_IN_FLIGHT;
}

// A counter's next value should come after the last use of this one, or the two need a copy.
static bool is_premature(const struct scheduler *scheduler, const struct instruction *instruction) {
  if (!instruction->result_count || !is_value(instruction->results[0])) return false;
  struct operand old = scheduler->values[instruction->results[0].number].supersedes;
  if (!is_value(old)) return false;
  uint32_t own_uses = 0;
  FOR_SOURCES (source, instruction) own_uses += is_value(*source) && source->number == old.number;
  return scheduler->values[old.number].unread > own_uses;
}

static uint32_t ready_cycle(const struct scheduler *scheduler,
                            const struct instruction *instruction) {
  uint32_t cycle = scheduler->now;
  FOR_SOURCES (source, instruction)
    if (is_value(*source)) cycle = larger(cycle, scheduler->values[source->number].ready);
  return cycle;
}

static bool leads_to_load(const struct scheduler *scheduler,
                          const struct instruction *instruction) {
  return is_load(instruction) || (instruction->result_count && is_value(instruction->results[0]) &&
                                  scheduler->values[instruction->results[0].number].feeds_load);
}

// Least is best. It ranks first by being premature, then by the cycle, then by leading to no load.
#define PREMATURE_COST (1ULL << 40)
static uint64_t cost_of(const struct scheduler *scheduler, const struct instruction *instruction) {
  return (is_premature(scheduler, instruction) ? PREMATURE_COST : 0) +
         2ULL * ready_cycle(scheduler, instruction) + !leads_to_load(scheduler, instruction);
}

static struct instruction *pick(const struct scheduler *scheduler, struct instruction *first) {
  struct instruction *best = first;
  uint64_t best_cost = UINT64_MAX;
  struct overtaken before = {0};
  struct instruction *candidate = first;
  for (int seen = 0; seen < WINDOW; seen++, candidate = candidate->next) {
    enum effect effect = ir_effect(candidate);
    if (effect == EFFECT_FIXED || candidate->op == IR_CALL) break;
    if (!passes_effects(&before, candidate, effect) || !has_its_sources(scheduler, candidate))
      continue;
    // To jump the queue takes spare registers, unless the best so far is premature.
    if (seen && best_cost < PREMATURE_COST && !has_room_for(scheduler, candidate)) continue;
    uint64_t cost = cost_of(scheduler, candidate);
    if (cost >= best_cost) continue;
    best = candidate;
    best_cost = cost;
    if (cost == 2ULL * scheduler->now) break; // none can be less
  }
  return best;
}

static void issue(struct scheduler *scheduler, struct instruction *instruction) {
  instruction->marked = true;
  scheduler->now = ready_cycle(scheduler, instruction);
  FOR_SOURCES (source, instruction) {
    if (!is_value(*source)) continue;
    struct value_state *state = &scheduler->values[source->number];
    scheduler->pressure[is_predicate(scheduler, *source)] -= dies_after(scheduler, *source, 1);
    scheduler->loads_in_flight -= state->in_flight;
    state->in_flight = false;
    state->unread--;
  }
  FOR_RESULTS (result, instruction) {
    if (!is_value(*result)) continue;
    struct value_state *state = &scheduler->values[result->number];
    scheduler->pressure[is_predicate(scheduler, *result)] += !dies_after(scheduler, *result, 0);
    state->ready = scheduler->now + latency_of(instruction);
    state->in_flight = is_load(instruction) && result == instruction->results && state->unread;
    scheduler->loads_in_flight += state->in_flight;
  }
  scheduler->now += ISSUE_CYCLES;
}

static void prepare_block(struct scheduler *scheduler, const struct block *block) {
  ir_find_last_uses(block, scheduler->last_use);
  scheduler->pressure[0] = scheduler->pressure[1] = 0;
  for (uint32_t i = 0; i < block->live_in.count; i++)
    scheduler->pressure[is_predicate(scheduler, value_operand(block->live_in.at[i]))]++;
  for (const struct instruction *instruction = block->last; instruction;
       instruction = instruction->previous) {
    if (instruction->op == IR_PHI) {
      scheduler->pressure[is_predicate(scheduler, instruction->results[0])]++;
      for (uint32_t i = 0; i < instruction->source_count; i++)
        if (is_value(instruction->sources[i]) && block->predecessors.at[i]->index >= block->index)
          scheduler->values[instruction->sources[i].number].supersedes = instruction->results[0];
      continue;
    }
    bool urgent = leads_to_load(scheduler, instruction);
    FOR_SOURCES (source, instruction) {
      if (!is_value(*source)) continue;
      scheduler->values[source->number].unread++;
      scheduler->values[source->number].feeds_load |= urgent;
    }
  }
  uint32_t wanted = larger(FREE_WORDS, (uint32_t)scheduler->pressure[0] + EXTRA_WORDS);
  scheduler->budget[0] =
      (int)smaller(wanted, scheduler->function->translation->register_limit - SPARE_WORDS);
  scheduler->budget[1] = FREE_PREDICATES;
  scheduler->now += GLOBAL_CYCLES; // whatever earlier blocks began is taken to be done
}

void schedule_blocks(struct function *function) {
  struct scheduler scheduler = {
      function, NEW(function->scratch, struct value_state, function->values.count),
      .last_use = NEW(function->scratch, const struct instruction *, function->values.count)};
  ir_find_liveness(function);
  FOR_BLOCKS (block, function) {
    prepare_block(&scheduler, block);
    struct instruction *first = block->first;
    while (first->op == IR_PHI) first = first->next;
    while (first) {
      struct instruction *chosen = pick(&scheduler, first);
      if (chosen == first)
        first = first->next;
      else
        ir_move(chosen, block, first);
      issue(&scheduler, chosen);
    }
    FOR_INSTRUCTIONS (instruction, block) instruction->marked = false;
  }
}
