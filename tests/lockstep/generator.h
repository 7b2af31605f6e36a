// What the parts of the random-program generator share.
#pragma once
#include "tests/lockstep/random_program.h"

// Registers and the predicate that keep a program legal and finite. Random instructions leave them.
enum {
  FUEL,                   // backward branches that the thread may still take
  THREAD,                 // its number in the block
  BASE,                   // scratch, for addresses and branch targets
  INDEX,                  // the same
  LINKS,                  // a return address for each depth of call
  SYNC_MASKS = LINKS + 2, // a warpsync's mask for each depth
  FIRST_FREE_REGISTER = SYNC_MASKS + 2,
  CONDITION = 6,
};

enum {
  HOT_GROUPS = 4, // of four registers each
  MAX_WEIGHT = 16,
};

struct generator {
  uint64_t state;
  const struct isa_config *config;
  struct rig_launch launch;
  uint32_t hot_groups[HOT_GROUPS];  // so few registers are used that most results are soon needed
  uint32_t global_bytes;            // that accesses spread over
  uint32_t cycles;                  // after which no thread starts another round
  uint32_t weights[ISA_UNIT_COUNT]; // up to MAX_WEIGHT, so that each program has its own mix
  uint32_t scatter;                 // one access in this many may go anywhere
  uint32_t most_threads;            // in the grid
  bool is_dense, wants_fault, wants_deadlock;
  uint32_t padding; // instructions that are jumped over
  struct isa_instruction code[RANDOM_PROGRAM_LIMIT];
  bool names_pc[RANDOM_PROGRAM_LIMIT];
  uint32_t length;
};

// The caller frees it.
struct generator *generator_create(uint64_t seed);

uint32_t random_word(struct generator *);
uint32_t random_below(struct generator *, uint32_t limit);
bool one_in(struct generator *, uint32_t chances);

// Often an integer or a float at some edge.
uint32_t random_value(struct generator *);

uint32_t random_register(struct generator *, unsigned words);
uint32_t random_predicate(struct generator *);

// These return the instruction, for the caller to finish.
struct isa_instruction *emit(struct generator *, enum isa_op, uint32_t d, uint32_t a, uint32_t b);
struct isa_instruction *emit_immediate(struct generator *, enum isa_op, uint32_t d, uint32_t a,
                                       uint32_t immediate);

// Sets CONDITION, in none, a few, about half or all of the threads.
void emit_condition(struct generator *);

// Any instruction but a control one, with what it needs before it.
void emit_random_instruction(struct generator *);
