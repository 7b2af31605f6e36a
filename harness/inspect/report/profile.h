// What a launch did, instruction by instruction; or the sum of several launches of one kernel.
#pragma once
#include "harness/inspect/report/history.h"
#include "isa/occupancy.h"

enum figure {
#define FIGURE(name, key) FIGURE_##name,
#include "harness/inspect/report/figures.def"
#undef FIGURE
  FIGURE_COUNT
};

struct figures {
  uint64_t of[FIGURE_COUNT];
};

// One request of a memory instruction, kept to be drawn.
struct access_sample {
  enum isa_space space;
  uint32_t cost;                     // passes in shared memory, and sectors elsewhere
  uint32_t threads;                  // that it serves
  uint64_t addresses[ISA_WARP_SIZE]; // by thread
  uint8_t passes[ISA_WARP_SIZE];     // by thread: the pass that serves it
};

struct shape {
  uint32_t grid[3], block[3];
  uint32_t registers, shared_bytes;
};

struct profile {
  uint64_t number; // of the launch, among all of the program's; 0 for a sum
  uint64_t launches;
  uint64_t longest_cycles;
  uint64_t warp_span; // cycles until the last warp ended; memory drains in the rest
  struct shape shape; // of the longest
  enum isa_fault fault;
  uint64_t chip[ISA_CHIP_COUNTER_COUNT], sm[ISA_SM_COUNTER_COUNT];

  uint64_t overlapping_launches;
  uint64_t others_sm_cycles;                // for which those held SMs meanwhile
  uint64_t own_read_bytes, own_write_bytes; // its part of DRAM's counters, which are the chip's

  size_t length;
  struct figures *figures;        // by PC
  struct access_sample **samples; // by PC: the costliest request, or NULL
  struct history *history;        // NULL for a sum
};

struct profile *profile_open(size_t code_length); // NULL if memory runs out
void profile_close(struct profile *);
void profile_claim_dram(struct profile *, const struct isa_config *); // once the rest is filled in
void profile_add(struct profile *sum, const struct profile *launch);

// Keeps a copy, if it costs more than the one that is there.
void profile_offer_sample(struct profile *, size_t pc, const struct access_sample *);

struct figures profile_total(const struct profile *);
void figures_add(struct figures *sum, const struct figures *);
uint64_t figures_warp_cycles(const struct figures *); // issues and stalls

uint32_t shape_threads(const struct shape *);
uint32_t shape_warps(const struct shape *);
uint64_t shape_blocks(const struct shape *);
struct isa_occupancy shape_occupancy(const struct shape *, const struct isa_config *);
