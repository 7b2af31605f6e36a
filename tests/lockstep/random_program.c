// The shape of a random program: its launch, functions, control flow and synchronisation.
#include <stdlib.h>
#include <string.h>

#include "asm/base/array.h"
#include "isa/occupancy.h"
#include "tests/lockstep/generator.h"

enum {
  CALL_DEPTH = SYNC_MASKS - LINKS,
  SYNC_DEPTH = FIRST_FREE_REGISTER - SYNC_MASKS,
  FUNCTIONS_A_DEPTH = 2,
  MAX_BLOCKS = 6,                           // of a flow graph
  NESTING = 3,                              // of flow graphs
  FRESH_BYTES = 32 * ISA_MAX_BLOCK_THREADS, // of data that is only read, at the start of a round
  MAX_THREADS = 1536,
  MAX_PADDING = 5000,
  SOFT_LENGTH = 1200, // past this, nothing more nests
};

// What the code at some point may do without risking a deadlock.
struct scope {
  unsigned nesting, call_depth, sync_depth;
  const struct isa_instruction *barrier; // one that divergent threads may reach, or NULL
  uint32_t (*functions)[FUNCTIONS_A_DEPTH];
};

static void emit_statements(struct generator *, struct scope);

static struct isa_instruction *set_target(struct generator *g, struct isa_instruction *in,
                                          uint32_t target) {
  if (!isa_set_immediate(in, target)) abort();
  g->names_pc[in - g->code] = true;
  return in;
}

static struct isa_instruction *emit_to(struct generator *g, enum isa_op op, uint32_t d,
                                       uint32_t target) {
  return set_target(g, emit(g, op, d, ISA_RZ, ISA_RZ), target);
}

// Sets CONDITION where the clock compares so with the cycle, and `where` holds.
static void emit_clock_test(struct generator *g, enum isa_compare compare, uint32_t cycle,
                            uint32_t where) {
  emit(g, ISA_OP_S2R, BASE, ISA_RZ, ISA_RZ)->special = ISA_SPECIAL_CLOCK;
  emit_immediate(g, ISA_OP_MOV, INDEX, ISA_RZ, cycle);
  struct isa_instruction *test = emit(g, ISA_OP_ISETP, ISA_RZ, BASE, INDEX);
  test->compare = compare;
  test->pd = CONDITION;
  test->ps = where;
}

// For what ends threads, which would otherwise all end in their first round.
static void emit_late_condition(struct generator *g) {
  emit_condition(g);
  emit_clock_test(g, ISA_COMPARE_GT, random_below(g, g->cycles), CONDITION);
}

static struct isa_instruction *emit_if(struct generator *g, enum isa_op op, uint32_t d) {
  struct isa_instruction *in = emit(g, op, d, ISA_RZ, ISA_RZ);
  in->guard = CONDITION;
  return in;
}

struct edge {
  struct isa_instruction *in;
  uint32_t block;
};

// A backward edge burns fuel. A forward one may go through a register, to several places.
static unsigned emit_edges(struct generator *g, uint32_t from, uint32_t blocks,
                           struct edge *edges) {
  emit_condition(g);
  uint32_t to = random_below(g, blocks + 1);
  if (to <= from) {
    emit_immediate(g, ISA_OP_IADD, FUEL, FUEL, UINT32_MAX);
    struct isa_instruction *test = emit(g, ISA_OP_ISETP, ISA_RZ, FUEL, ISA_RZ);
    test->compare = ISA_COMPARE_GT;
    test->pd = test->ps = CONDITION;
  } else if (one_in(g, 4)) {
    unsigned count = 1 + random_below(g, 3);
    for (unsigned i = 0; i < count; i++) {
      edges[i] = (struct edge){emit(g, ISA_OP_MOV, BASE, ISA_RZ, ISA_RZ),
                               from + 1 + random_below(g, blocks - from)};
      if (i) edges[i].in->guard = random_predicate(g);
    }
    emit_if(g, ISA_OP_BRA, ISA_RZ)->b = BASE;
    return count;
  }
  edges[0] = (struct edge){emit_if(g, ISA_OP_BRA, ISA_RZ), to};
  return 1;
}

// Any block may jump to any other, so loops overlap and have several entries.
static void emit_flow_graph(struct generator *g, struct scope scope) {
  uint32_t blocks = 1 + random_below(g, MAX_BLOCKS), starts[MAX_BLOCKS + 1];
  struct edge edges[3 * MAX_BLOCKS];
  unsigned edge_count = 0;
  scope.nesting++;
  for (uint32_t i = 0; i < blocks; i++) {
    starts[i] = g->length;
    emit_statements(g, scope);
    edge_count += emit_edges(g, i, blocks, &edges[edge_count]);
  }
  starts[blocks] = g->length;
  for (unsigned i = 0; i < edge_count; i++) set_target(g, edges[i].in, starts[edges[i].block]);
}

static void emit_call(struct generator *g, struct scope scope) {
  const uint32_t *entries = scope.functions[scope.call_depth];
  emit_condition(g);
  if (one_in(g, 2)) {
    set_target(g, emit_if(g, ISA_OP_CALL, LINKS + scope.call_depth),
               entries[random_below(g, FUNCTIONS_A_DEPTH)]);
    return;
  }
  emit_to(g, ISA_OP_MOV, BASE, entries[0]);
  emit_to(g, ISA_OP_MOV, BASE, entries[1])->guard = random_predicate(g);
  emit_if(g, ISA_OP_CALL, LINKS + scope.call_depth)->b = BASE;
}

// The threads that are here form groups, go their own ways, and meet again at one of two warpsyncs.
static void emit_synchronised(struct generator *g, struct scope scope) {
  uint32_t mask = SYNC_MASKS + scope.sync_depth++;
  scope.barrier = NULL;
  emit_immediate(g, ISA_OP_AND, BASE, random_register(g, 1), random_below(g, 4));
  emit(g, ISA_OP_MATCH, mask, BASE, ISA_RZ);
  emit_flow_graph(g, scope);

  emit_condition(g);
  uint32_t at = g->length;
  set_target(g, emit_if(g, ISA_OP_BRA, ISA_RZ), at + 3);
  emit(g, ISA_OP_WARPSYNC, ISA_RZ, ISA_RZ, mask);
  emit_to(g, ISA_OP_BRA, ISA_RZ, at + 4);
  emit(g, ISA_OP_WARPSYNC, ISA_RZ, ISA_RZ, mask);
}

static void emit_fault(struct generator *g) {
  emit_late_condition(g);
  switch (random_below(g, 4)) {
  case 0: emit_if(g, ISA_OP_TRAP, ISA_RZ)->b = random_register(g, 1); break;
  case 1: emit_if(g, one_in(g, 2) ? ISA_OP_DADD : ISA_OP_MMA_F32, ISA_RZ); break; // perhaps absent
  case 2:
    set_target(g, emit_if(g, ISA_OP_BRA, ISA_RZ),
               (uint32_t)RANDOM_PROGRAM_LIMIT << random_below(g, 18));
    break;
  default:
    if (g->launch.registers < ISA_MAX_REGISTERS) emit_if(g, ISA_OP_MOV, g->launch.registers);
    break;
  }
}

// A warpsync with any mask, or a barrier with any number, wherever the threads happen to be.
static void emit_reckless_wait(struct generator *g) {
  if (one_in(g, 4)) {
    emit_immediate(g, ISA_OP_AND, BASE, random_register(g, 1), random_below(g, 2));
    emit(g, ISA_OP_BAR, ISA_RZ, ISA_RZ, BASE);
    return;
  }
  emit(g, ISA_OP_BALLOT, BASE, ISA_RZ, ISA_RZ)->ps = random_predicate(g);
  emit_immediate(g, ISA_OP_MOV, BASE, ISA_RZ, one_in(g, 2) ? UINT32_MAX : random_value(g))->guard =
      random_predicate(g);
  emit(g, ISA_OP_WARPSYNC, ISA_RZ, ISA_RZ, BASE);
}

// Spreads the code out, so that its lines fight over the instruction cache.
static void emit_gap(struct generator *g) {
  uint32_t length = random_below(g, MAX_PADDING - g->padding);
  emit_to(g, ISA_OP_BRA, ISA_RZ, g->length + 1 + length);
  g->padding += length;
  while (length--) emit_immediate(g, ISA_OP_TRAP, ISA_RZ, ISA_RZ, ISA_TRAP_ABORT);
}

// Often more loads than the scoreboard has tags for.
static void emit_burst(struct generator *g) {
  emit_immediate(g, ISA_OP_MOV, BASE, ISA_RZ, ISA_GLOBAL_WINDOW + RIG_DATA);
  for (uint32_t i = random_below(g, 4 * HOT_GROUPS); i < 4 * HOT_GROUPS; i++)
    emit(g, ISA_OP_LD_GLOBAL, g->hot_groups[i / 4] + i % 4, THREAD, BASE)->scale = 2 + i % 2;
}

static void emit_statement(struct generator *g, struct scope scope) {
  bool may_nest = scope.nesting < NESTING && g->length - g->padding < SOFT_LENGTH;
  uint32_t choice = random_below(g, 40);
  if (choice < 4 && may_nest) {
    emit_flow_graph(g, scope);
  } else if (choice < 6 && may_nest && scope.sync_depth < SYNC_DEPTH) {
    emit_synchronised(g, scope);
  } else if (choice == 6 && scope.call_depth < CALL_DEPTH) {
    emit_call(g, scope);
  } else if (choice == 7) {
    emit(g, ISA_OP_YIELD, ISA_RZ, ISA_RZ, ISA_RZ);
  } else if (choice == 8 && scope.barrier) {
    *emit(g, ISA_OP_NOP, ISA_RZ, ISA_RZ, ISA_RZ) = *scope.barrier;
  } else if (choice == 9 && scope.nesting && one_in(g, 4)) {
    emit_late_condition(g);
    emit_if(g, ISA_OP_EXIT, ISA_RZ);
  } else if (choice == 10 && g->wants_fault && one_in(g, 2)) {
    emit_fault(g);
  } else if (choice == 11 && g->wants_deadlock) {
    emit_reckless_wait(g);
  } else if (choice == 12 && !g->is_dense && one_in(g, 4)) {
    emit_gap(g);
  } else if (choice == 13 && one_in(g, g->is_dense ? 8 : 2)) {
    emit_burst(g);
  } else {
    for (uint32_t count = g->is_dense ? 1 + random_below(g, 16) : 1; count; count--)
      emit_random_instruction(g);
  }
}

static void emit_statements(struct generator *g, struct scope scope) {
  for (uint32_t count = random_below(g, 7); count; count--) emit_statement(g, scope);
}

static uint32_t volume(const uint32_t size[3]) { return size[0] * size[1] * size[2]; }

static uint32_t block_warps(const struct rig_launch *launch) {
  return (volume(launch->block) + ISA_WARP_SIZE - 1) / ISA_WARP_SIZE;
}

static struct isa_instruction random_barrier(struct generator *g) {
  // A bar and a bar.count must not meet at one barrier.
  bool counts = !g->wants_deadlock && one_in(g, 2);
  struct isa_instruction in = isa_blank(counts ? ISA_OP_BAR_COUNT : ISA_OP_BAR);
  if (in.op == ISA_OP_BAR_COUNT) in.ps = random_predicate(g);
  uint32_t warps = block_warps(&g->launch);
  uint32_t number = random_below(g, ISA_BARRIERS - 1);
  // The short immediate of a bar.count cannot name 32 warps, and 0 stands for them all.
  if (!isa_set_immediate(&in, number + (one_in(g, 2) ? 0 : warps * ISA_WARP_SIZE)) &&
      !isa_set_immediate(&in, number))
    abort();
  return in;
}

// Every thread that has not exited comes this way, in its own time.
static void emit_meeting(struct generator *g) {
  switch (random_below(g, 4)) {
  case 0: emit_immediate(g, ISA_OP_WARPSYNC, ISA_RZ, ISA_RZ, UINT32_MAX); break;
  case 1:
    emit_immediate(g, ISA_OP_BAR_ARRIVE, ISA_RZ, ISA_RZ, ISA_BARRIERS - 1 + ISA_WARP_SIZE);
    break;
  default:
    *emit(g, ISA_OP_NOP, ISA_RZ, ISA_RZ, ISA_RZ) = random_barrier(g);
    emit(g, ISA_OP_S2R, random_register(g, 1), ISA_RZ, ISA_RZ)->special = ISA_SPECIAL_BARRIER_COUNT;
    break;
  }
}

static void emit_thread_number(struct generator *g) {
  emit(g, ISA_OP_MOV, THREAD, ISA_RZ, ISA_RZ);
  for (uint32_t axis = 3; axis--;) {
    emit(g, ISA_OP_S2R, BASE, ISA_RZ, ISA_RZ)->special = ISA_SPECIAL_TID_X + axis;
    emit_immediate(g, ISA_OP_IMAD, THREAD, THREAD, g->launch.block[axis] % 1024)->c = BASE;
  }
}

// Each round loads other values, as the clock says. Some registers and predicates are left
// unwritten.
static void emit_fresh_values(struct generator *g) {
  emit_immediate(g, ISA_OP_MOV, FUEL, ISA_RZ, random_below(g, 12));
  emit(g, ISA_OP_S2R, BASE, ISA_RZ, ISA_RZ)->special = ISA_SPECIAL_CLOCK;
  emit_immediate(g, ISA_OP_AND, BASE, BASE, FRESH_BYTES / 4 - 16);
  emit_immediate(g, ISA_OP_IADD, BASE, BASE, ISA_GLOBAL_WINDOW + RIG_DATA + g->global_bytes);
  for (unsigned i = 0; i < HOT_GROUPS; i++) {
    if (one_in(g, 8)) continue;
    struct isa_instruction *load = emit(g, ISA_OP_LD_GLOBAL, g->hot_groups[i], THREAD, BASE);
    load->size = ISA_SIZE_B128;
    load->scale = 4;
    load->offset = 16 * (int32_t)random_below(g, FRESH_BYTES / 4 / 16);
  }
  for (uint32_t predicate = one_in(g, 4); predicate < CONDITION; predicate++) {
    struct isa_instruction *test = emit(g, ISA_OP_ISETP, ISA_RZ, random_register(g, 1), THREAD);
    test->compare = ISA_COMPARE_LT;
    test->pd = predicate;
  }
}

static void emit_program(struct generator *g) {
  uint32_t functions[CALL_DEPTH][FUNCTIONS_A_DEPTH];
  struct isa_instruction *entry = emit(g, ISA_OP_BRA, ISA_RZ, ISA_RZ, ISA_RZ);
  for (uint32_t depth = CALL_DEPTH; depth--;) {
    for (unsigned i = 0; i < FUNCTIONS_A_DEPTH; i++) {
      functions[depth][i] = g->length;
      emit_statements(g, (struct scope){NESTING - 1, depth + 1, SYNC_DEPTH, NULL, functions});
      emit(g, ISA_OP_BRA, ISA_RZ, ISA_RZ, LINKS + depth);
    }
  }
  set_target(g, entry, g->length);
  emit_thread_number(g);
  uint32_t round = g->length;
  emit_fresh_values(g);

  // Either one barrier is met anywhere, or all kinds are met in one order.
  struct isa_instruction barrier = random_barrier(g);
  struct scope scope = {.barrier = one_in(g, 3) ? &barrier : NULL, .functions = functions};
  for (uint32_t parts = 4 + random_below(g, 12); parts; parts--) {
    emit_statements(g, scope);
    if (!scope.barrier && one_in(g, 2)) emit_meeting(g);
  }
  emit_clock_test(g, ISA_COMPARE_LT, g->cycles, ISA_PT);
  set_target(g, emit_if(g, ISA_OP_BRA, ISA_RZ), round);
  emit(g, ISA_OP_EXIT, ISA_RZ, ISA_RZ, ISA_RZ);
}

// Returns how many of its warps an SM holds at once, which is none if it is too large.
static uint32_t draw_shape(struct generator *g, struct rig_launch *launch) {
  static const uint32_t registers[] = {16, 26, 32, 64, 130, 256};
  launch->registers = registers[random_below(g, COUNT_OF(registers))];
  launch->shared_bytes = ISA_SHARED_GRANULE << random_below(g, 7);
  launch->local_bytes = ISA_LOCAL_GRANULE << random_below(g, 3);
  for (unsigned axis = 0; axis < 3; axis++) {
    launch->block[axis] = 1 + random_below(g, one_in(g, 3) ? 4 : 1);
    launch->grid[axis] = 1 + random_below(g, one_in(g, 2) ? 3 : 1);
  }
  launch->block[0] = one_in(g, 2) ? 32U << random_below(g, 3) : 1 + random_below(g, 100);

  uint32_t threads = volume(launch->block), blocks = volume(launch->grid);
  if (threads > ISA_MAX_BLOCK_THREADS || threads * blocks > g->most_threads) return 0;
  uint32_t room = isa_occupancy(g->config, threads, launch->registers, launch->shared_bytes).blocks;
  return (blocks < room ? blocks : room) * block_warps(launch);
}

static void draw_launch(struct generator *g) {
  struct rig_launch *launch = &g->launch, shape = {0};
  for (uint32_t draws = 0, most = 0; !most || (g->is_dense && draws < 32); draws++) {
    uint32_t warps = draw_shape(g, &shape);
    if (warps <= most) continue;
    most = warps;
    *launch = shape;
  }

  uint32_t usable = launch->registers < ISA_MAX_REGISTERS ? launch->registers : ISA_MAX_REGISTERS;
  for (unsigned i = 0; i < HOT_GROUPS; i++)
    g->hot_groups[i] =
        FIRST_FREE_REGISTER + 4 * random_below(g, (usable - FIRST_FREE_REGISTER) / 4);
  if (one_in(g, 16)) launch->max_cycles = 1 + random_below(g, g->cycles);
  if (one_in(g, 2)) launch->seed = random_word(g);
  launch->has_host_port = !g->is_dense && one_in(g, 2);
}

// A dense program keeps the pipeline full, which is also what gives the most instructions a second.
// The others wait for memory, branches and slow units, and so are given fewer cycles.
static void draw_character(struct generator *g, uint32_t cycles) {
  g->is_dense = one_in(g, 3);
  g->cycles = g->is_dense ? cycles : 1 + cycles / 64;
  g->wants_fault = one_in(g, 8);
  g->wants_deadlock = !g->is_dense && one_in(g, 6);
  for (unsigned unit = 0; unit < ISA_UNIT_COUNT; unit++) {
    bool is_slow = unit == ISA_UNIT_SPECIAL || unit == ISA_UNIT_EXCHANGE || unit == ISA_UNIT_MEMORY;
    unsigned rarity = random_below(g, 4);
    g->weights[unit] = MAX_WEIGHT >> (!g->is_dense ? rarity
                                      : is_slow    ? 3 + rarity / 2
                                                   : rarity / 2);
  }
  g->most_threads = MAX_THREADS >> (g->is_dense ? 0 : random_below(g, 5));
  g->scatter = (g->is_dense ? 8U : 1U) << random_below(g, 3);
  g->global_bytes = 256U << random_below(g, g->is_dense ? 9 : 13);
}

void random_program_make(uint64_t seed, const struct isa_config *config, uint32_t cycles,
                         struct random_program *program) {
  struct generator *g = generator_create(seed);
  g->config = config;
  draw_character(g, cycles);
  draw_launch(g);
  emit_program(g);

  for (uint32_t pc = 0; pc < g->length; pc++)
    if (isa_encode(&g->code[pc], &program->code[pc])) abort();
  memcpy(program->names_pc, g->names_pc, sizeof g->names_pc);
  program->data_seed = random_word(g);
  program->data_bytes = g->global_bytes + FRESH_BYTES;
  program->length = g->length;
  program->launch = g->launch;
  program->endings = 1U << ISA_FAULT_NONE;
  if (g->wants_deadlock) program->endings |= 1U << ISA_FAULT_DEADLOCK;
  if (g->launch.max_cycles) program->endings |= 1U << ISA_FAULT_TIMEOUT;
  for (unsigned fault = ISA_FAULT_ILLEGAL_INSTRUCTION; fault <= ISA_FAULT_TRAP; fault++)
    program->endings |= (uint32_t)g->wants_fault << fault;
  free(g);
}

void random_program_load(const struct random_program *program, struct rig *rig) {
  struct generator *g = generator_create(program->data_seed);
  for (uint32_t i = 0; i < program->data_bytes / 4; i++) rig->data[i] = random_value(g);
  for (uint32_t i = 0; i < RIG_HOST_BYTES / 4; i++) rig->host[i] = random_value(g);
  for (uint32_t i = 0; i < RIG_CONSTANT_BYTES / 4; i++) rig->constants[i] = random_value(g);
  free(g);
  rig_load(rig, program->code, program->length);
}
