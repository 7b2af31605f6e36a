// Orders each block's instructions so that loads start early and results are not awaited at once.
//
// It follows a simple model of one warp's timing, and picks from a window of what comes next. An
// instruction jumps the queue only within a budget of registers, since they limit occupancy.
#include "asm/ptx/passes/overtaking.h"
#include "asm/ptx/passes/passes.h"

enum {
  FREE_WORDS = 32,  // registers that cost no occupancy
  WORD_STEP = 8,    // an H100 gives them to a thread in such steps
  LANE_WORDS = 512, // and a scheduler's warps share this many in each lane
  EXTRA_WORDS = 10, // the least that a block may add to the pressure that it starts with
  SPARE_WORDS = 8,  // what the budget leaves below the kernel's limit
  PAIR_PADDING = 2,
  VECTOR_PADDING = 8,
  FREE_PREDICATES = 6,
};
enum { WORDS, PREDICATES, KINDS };

// The cycles until a warp's next instruction, and until one that needs the result.
struct timing {
  uint32_t issue, shared, global;
  uint32_t units[ISA_UNIT_COUNT];
  uint32_t window, loads_in_flight;
};

// An H100's, from docs/h100.md. A global load is taken to miss the L1.
static const struct timing wide_timing = {.issue = 1,
                                          .shared = 28,
                                          .global = 270,
                                          .units = {[ISA_UNIT_INTEGER] = 4,
                                                    [ISA_UNIT_FLOAT] = 4,
                                                    [ISA_UNIT_SPECIAL] = 17,
                                                    [ISA_UNIT_EXCHANGE] = 24,
                                                    [ISA_UNIT_DOUBLE] = 8,
                                                    [ISA_UNIT_TENSOR] = 24},
                                          .window = 128,
                                          .loads_in_flight = UINT32_MAX};

static const struct timing narrow_timing = {.issue = 3,
                                            .shared = 15,
                                            .global = 100,
                                            .units = {[ISA_UNIT_INTEGER] = 9,
                                                      [ISA_UNIT_FLOAT] = 9,
                                                      [ISA_UNIT_SPECIAL] = 9,
                                                      [ISA_UNIT_EXCHANGE] = 9,
                                                      [ISA_UNIT_DOUBLE] = 9,
                                                      [ISA_UNIT_TENSOR] = 9},
                                            .window = 48,
                                            .loads_in_flight = 8};

struct value_state {
  uint32_t ready;  // the cycle
  uint32_t unread; // uses in this block that are not yet scheduled
  bool in_flight;  // loaded, and not yet used
  bool feeds_load;
  struct operand supersedes; // the phi whose next value this is
};

struct scheduler {
  struct function *function;
  const struct timing *timing;
  struct value_state *values;
  const struct instruction **last_use;
  uint32_t now, loads_in_flight;
  uint32_t loads_left; // in this block
  uint32_t registers;  // that the kernel is expected to take
  int pressure[KINDS], budget[KINDS];
};

static bool is_load(const struct instruction *instruction) {
  return ir_is_access(instruction) && instruction->result_count &&
         is_value(instruction->results[0]);
}

static uint32_t latency_of(const struct timing *timing, const struct instruction *instruction) {
  if (instruction->op >= ISA_OP_COUNT) return timing->units[ISA_UNIT_INTEGER];
  if (instruction->op >= ISA_OP_HADD2 && instruction->op <= ISA_OP_HFMA2)
    return timing->units[ISA_UNIT_DOUBLE];
  const struct isa_operation *operation = &isa_operations[instruction->op];
  if (!ir_is_access(instruction)) return timing->units[operation->unit];
  return operation->space == ISA_SPACE_SHARED ? timing->shared : timing->global;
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

// The pressure if the queue ran in its order, up to some instruction: after it, and at the most.
struct outlook {
  int pressure[KINDS], peak[KINDS];
};

static void look_past(const struct scheduler *scheduler, struct outlook *outlook,
                      const struct instruction *instruction) {
  FOR_SOURCES (source, instruction) {
    if (!is_value(*source) || scheduler->last_use[source->number] != instruction) continue;
    const struct operand *same = instruction->sources;
    while (!is_value(*same) || same->number != source->number) same++;
    outlook->pressure[is_predicate(scheduler, *source)] -= same == source;
  }
  FOR_RESULTS (result, instruction)
    if (is_value(*result) && scheduler->last_use[result->number])
      outlook->pressure[is_predicate(scheduler, *result)]++;
  for (int i = 0; i < KINDS; i++)
    if (outlook->pressure[i] > outlook->peak[i]) outlook->peak[i] = outlook->pressure[i];
}

// Its results will be held while all that it overtakes runs.
static bool has_room_for(const struct scheduler *scheduler, const struct outlook *outlook,
                         const struct instruction *instruction) {
  int growth[KINDS] = {0};
  FOR_SOURCES (source, instruction)
    if (is_value(*source))
      growth[is_predicate(scheduler, *source)] -= dies_after(scheduler, *source, 1);
  FOR_RESULTS (result, instruction)
    if (is_value(*result)) growth[is_predicate(scheduler, *result)]++;
  for (int i = 0; i < KINDS; i++)
    if (growth[i] > 0 && outlook->peak[i] + growth[i] > scheduler->budget[i]) return false;
  return !is_load(instruction) || scheduler->loads_in_flight < scheduler->timing->loads_in_flight;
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

// Least is best. It ranks first by being premature, then by breaking the budget, then by the cycle,
// then by leading to no load.
#define PREMATURE_COST (1ULL << 41)
#define CROWDING_COST (1ULL << 40)
static uint64_t cost_of(const struct scheduler *scheduler, const struct instruction *instruction) {
  return (is_premature(scheduler, instruction) ? PREMATURE_COST : 0) +
         2ULL * ready_cycle(scheduler, instruction) + !leads_to_load(scheduler, instruction);
}

// A program that starts a slow load early means to, whatever that costs in registers.
static bool may_wait_for_room(const struct scheduler *scheduler,
                              const struct instruction *instruction) {
  return latency_of(scheduler->timing, instruction) < scheduler->timing->global;
}

static struct instruction *pick(const struct scheduler *scheduler, struct instruction *first) {
  struct instruction *best = first;
  uint64_t best_cost = UINT64_MAX;
  uint64_t least_cost = 2ULL * scheduler->now + !scheduler->loads_left;
  struct overtaken before = {0};
  struct outlook outlook;
  for (int i = 0; i < KINDS; i++) outlook.pressure[i] = outlook.peak[i] = scheduler->pressure[i];
  struct instruction *candidate = first;
  for (uint32_t seen = 0; seen < scheduler->timing->window && best_cost > least_cost; seen++) {
    if (seen) {
      look_past(scheduler, &outlook, candidate);
      candidate = candidate->next;
    }
    enum effect effect = ir_effect(candidate);
    if (effect == EFFECT_FIXED || candidate->op == IR_CALL) break;
    if (!may_overtake(&before, candidate, effect) || !has_its_sources(scheduler, candidate))
      continue;
    uint64_t cost = cost_of(scheduler, candidate);
    if (cost >= best_cost) continue;
    if (!has_room_for(scheduler, &outlook, candidate)) {
      // To jump the queue takes spare registers, unless the best so far is premature.
      if (seen && best_cost < PREMATURE_COST) continue;
      if (may_wait_for_room(scheduler, candidate)) cost += CROWDING_COST;
      if (cost >= best_cost) continue;
    }
    best = candidate;
    best_cost = cost;
  }
  return best;
}

// Occupancy goes by the most registers that a kernel ever holds, so all its blocks may use as many,
// and any more that cost no warp.
static void expect_registers(struct scheduler *scheduler, uint32_t pressure) {
  if (pressure <= scheduler->registers) return;
  uint32_t warps = larger(LANE_WORDS / align_up(pressure, WORD_STEP), 1);
  scheduler->registers = LANE_WORDS / warps / WORD_STEP * WORD_STEP;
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
    state->ready = scheduler->now + latency_of(scheduler->timing, instruction);
    state->in_flight = is_load(instruction) && result == instruction->results && state->unread;
    scheduler->loads_in_flight += state->in_flight;
  }
  scheduler->loads_left -= is_load(instruction);
  scheduler->now += scheduler->timing->issue;
  if (scheduler->pressure[WORDS] > 0)
    expect_registers(scheduler, (uint32_t)scheduler->pressure[WORDS]);
}

static void find_entry_pressure(struct scheduler *scheduler, const struct block *block) {
  scheduler->pressure[WORDS] = scheduler->pressure[PREDICATES] = 0;
  for (uint32_t i = 0; i < block->live_in.count; i++)
    scheduler->pressure[is_predicate(scheduler, value_operand(block->live_in.at[i]))]++;
  FOR_PHIS (phi, block) scheduler->pressure[is_predicate(scheduler, phi->results[0])]++;
}

static bool loads_vectors(const struct block *block) {
  FOR_INSTRUCTIONS (instruction, block)
    if (is_load(instruction) && instruction->result_count > 2) return true;
  return false;
}

// A block that keeps a tile of sums needs room for the next operands, in proportion.
static void expect_block(struct scheduler *scheduler, const struct block *block) {
  find_entry_pressure(scheduler, block);
  uint32_t pressure = (uint32_t)scheduler->pressure[WORDS];
  expect_registers(scheduler,
                   pressure + larger(EXTRA_WORDS, loads_vectors(block) ? pressure / 3 : 0));
}

static void prepare_block(struct scheduler *scheduler, const struct block *block) {
  ir_find_last_uses(block, scheduler->last_use);
  find_entry_pressure(scheduler, block);
  for (const struct instruction *instruction = block->last; instruction;
       instruction = instruction->previous) {
    if (instruction->op == IR_PHI) {
      for (uint32_t i = 0; i < instruction->source_count; i++)
        if (is_value(instruction->sources[i]) && block->predecessors.at[i]->index >= block->index)
          scheduler->values[instruction->sources[i].number].supersedes = instruction->results[0];
      continue;
    }
    scheduler->loads_left += is_load(instruction);
    bool urgent = leads_to_load(scheduler, instruction);
    FOR_SOURCES (source, instruction) {
      if (!is_value(*source)) continue;
      scheduler->values[source->number].unread++;
      scheduler->values[source->number].feeds_load |= urgent;
    }
  }
  // The allocator leaves gaps as it lines up pairs and vectors.
  uint32_t padding = loads_vectors(block) ? VECTOR_PADDING : PAIR_PADDING;
  scheduler->budget[WORDS] =
      (int)smaller(scheduler->registers - padding,
                   scheduler->function->translation->register_limit - SPARE_WORDS);
  scheduler->now += scheduler->timing->global; // whatever earlier blocks began is taken to be done
}

void schedule_blocks(struct function *function) {
  struct scheduler scheduler = {
      function,
      machine_is_narrow(function->translation) ? &narrow_timing : &wide_timing,
      NEW(function->scratch, struct value_state, function->values.count),
      NEW(function->scratch, const struct instruction *, function->values.count),
      .registers = FREE_WORDS,
      .budget = {[PREDICATES] = FREE_PREDICATES}};
  ir_find_liveness(function);
  FOR_BLOCKS (block, function) expect_block(&scheduler, block);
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
