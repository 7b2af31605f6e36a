// Where each value is live. In SSA form that is on every path back from a use to the definition.
//
// N values that are live across N blocks would take N * N entries. Nearly all of them must be
// spilled anyway, so a value's walk ends at a block that is full, and the value is flagged.
#include "asm/ptx/passes/passes.h"

enum { MAX_LISTED = ISA_MAX_REGISTERS + 1 }; // words in a block's list, and as many predicates
enum { BATCH = 64 };                         // values that walk together, a bit for each

const struct instruction live_out_marker;

struct use {
  struct block *block;
  struct use *next;
};

// The uses of each value outside its own block. A phi uses its sources at the predecessors' ends.
static struct use **find_distant_uses(struct function *function) {
  struct use **uses = NEW(function->scratch, struct use *, function->values.count);
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block)
      for (uint32_t i = 0; i < instruction->source_count; i++) {
        struct operand source = instruction->sources[i];
        struct block *user = instruction->op == IR_PHI ? block->predecessors.at[i] : block;
        if (!is_value(source) || ir_value(function, source)->definition->block == user) continue;
        struct use *use = NEW(function->scratch, struct use, 1);
        *use = (struct use){user, uses[source.number]};
        uses[source.number] = use;
      }
  return uses;
}

// Values of one batch that a block is to list.
struct finding {
  uint64_t values;
  uint32_t batch;
  struct finding *earlier;
};

struct block_state {
  struct finding *findings;
  uint32_t batch;           // that the masks belong to
  uint64_t wanted, settled; // values that are live here; those that are listed, or defined here
  uint16_t listed[2];       // words and predicates, of all batches
};

struct walk {
  struct function *function;
  struct block_state *states;
  uint32_t batch;
  value_list values;    // batch after batch
  uint64_t predicates;  // those of this batch
  uint64_t *pending;    // a bit for each block that wants more than it has settled
  uint32_t pending_end; // in words
  bool *left_out;
};

static unsigned highest_bit(uint64_t bits) { return 63 - (unsigned)__builtin_clzll(bits); }

static struct block_state *state_of(const struct walk *walk, const struct block *block) {
  struct block_state *state = &walk->states[block->index];
  if (state->batch != walk->batch) state->wanted = state->settled = 0;
  state->batch = walk->batch;
  return state;
}

static void want(struct walk *walk, const struct block *block, uint64_t values) {
  struct block_state *state = state_of(walk, block);
  if (!(values & ~state->settled)) return;
  state->wanted |= values;
  walk->pending[block->index / 64] |= 1ULL << block->index % 64;
  walk->pending_end = larger(walk->pending_end, block->index / 64 + 1);
}

// Taking the last lets the values from all of a block's successors move on together.
static struct block *take_last_pending(struct walk *walk) {
  while (walk->pending_end && !walk->pending[walk->pending_end - 1]) walk->pending_end--;
  if (!walk->pending_end) return NULL;
  uint32_t word = walk->pending_end - 1;
  uint32_t bit = highest_bit(walk->pending[word]);
  walk->pending[word] ^= 1ULL << bit;
  return walk->function->blocks.at[64 * word + bit];
}

// Gives the first of these values of one kind, as many as the block has room for.
static uint64_t admit(struct walk *walk, uint16_t *listed, uint64_t values) {
  struct function *function = walk->function;
  int count = __builtin_popcountll(values);
  for (; *listed + count > MAX_LISTED; count--) {
    unsigned last = highest_bit(values);
    if (!walk->left_out) walk->left_out = NEW(function->scratch, bool, function->values.count);
    walk->left_out[walk->values.at[BATCH * walk->batch + last]] = true;
    values ^= 1ULL << last;
  }
  *listed += (uint16_t)count;
  return values;
}

static void finish_batch(struct walk *walk) {
  for (struct block *block; (block = take_last_pending(walk));) {
    struct block_state *state = state_of(walk, block);
    uint64_t fresh = state->wanted & ~state->settled;
    fresh = admit(walk, &state->listed[0], fresh & ~walk->predicates) |
            admit(walk, &state->listed[1], fresh & walk->predicates);
    state->settled |= state->wanted;
    if (!fresh) continue;
    struct finding *finding = NEW(walk->function->scratch, struct finding, 1);
    *finding = (struct finding){fresh, walk->batch, state->findings};
    state->findings = finding;
    for (uint32_t i = 0; i < block->predecessors.count; i++)
      want(walk, block->predecessors.at[i], fresh);
  }
  walk->batch++;
  walk->predicates = 0;
}

static void write_list(const struct walk *walk, struct block *block) {
  const struct block_state *state = &walk->states[block->index];
  value_list *live = &block->live_in;
  uint32_t count = (uint32_t)state->listed[0] + state->listed[1];
  if (count > live->capacity)
    *live = (value_list){NEW(walk->function->workspace, uint32_t, count), .capacity = count};
  live->count = count;
  for (const struct finding *finding = state->findings; finding; finding = finding->earlier) {
    count -= (uint32_t)__builtin_popcountll(finding->values);
    uint32_t *entry = &live->at[count];
    for (uint64_t rest = finding->values; rest; rest &= rest - 1)
      *entry++ = walk->values.at[BATCH * finding->batch + (unsigned)__builtin_ctzll(rest)];
  }
}

const bool *ir_find_liveness_in_order(struct function *function, const uint32_t *order) {
  uint32_t block_count = function->blocks.count;
  struct walk walk = {function, NEW(function->scratch, struct block_state, block_count),
                      .pending = NEW(function->scratch, uint64_t, block_count / 64 + 1)};
  struct use **uses = find_distant_uses(function);
  for (uint32_t i = 0; i < function->values.count; i++) {
    uint32_t value = order ? order[i] : i;
    if (!uses[value]) continue;
    uint64_t bit = 1ULL << walk.values.count % BATCH;
    PUSH(function->scratch, walk.values, value);
    if (function->values.at[value].is_predicate) walk.predicates |= bit;
    state_of(&walk, function->values.at[value].definition->block)->settled |= bit;
    for (const struct use *use = uses[value]; use; use = use->next) want(&walk, use->block, bit);
    if (walk.values.count % BATCH == 0) finish_batch(&walk);
  }
  finish_batch(&walk);
  FOR_BLOCKS (block, function) write_list(&walk, block);
  return walk.left_out;
}

const bool *ir_find_liveness(struct function *function) {
  return ir_find_liveness_in_order(function, NULL);
}

void ir_find_last_uses(const struct block *block, const struct instruction **last_use) {
  FOR_INSTRUCTIONS (instruction, block) {
    if (instruction->op != IR_PHI)
      FOR_SOURCES (source, instruction)
        if (is_value(*source)) last_use[source->number] = instruction;
    FOR_RESULTS (result, instruction)
      if (is_value(*result)) last_use[result->number] = NULL;
  }
  for (uint32_t i = 0; i < block->successor_count; i++) {
    const struct block *successor = block->successors[i];
    for (uint32_t j = 0; j < successor->live_in.count; j++)
      last_use[successor->live_in.at[j]] = LIVE_OUT;
    FOR_PHIS (phi, successor) {
      struct operand source = phi->sources[block->edge_index[i]];
      if (is_value(source)) last_use[source.number] = LIVE_OUT;
    }
  }
}
