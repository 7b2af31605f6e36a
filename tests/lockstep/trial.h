// A trial is what one seed stands for: a new GPU, with its own initial state and memory delays, and
// two random programs. The first is brief, and leaves its traces in the machine for the second.
#pragma once
#include "tests/lockstep/random_program.h"

enum { TRIAL_PROGRAMS = 2 };

struct trial {
  device_opener *open;
  const char *config;
  uint64_t seed;
  struct random_program programs[TRIAL_PROGRAMS]; // one with no instructions is skipped
  uint32_t cycles[TRIAL_PROGRAMS];                // that each took in the last run
  struct diagnostic failure;
  bool ended_wrongly; // the RTL and the model agree on a fault that the generator did not mean
};

// What trials have done, added up.
struct tally {
  uint64_t warp_instructions, cycles;
  uint64_t executed[ISA_OP_COUNT]; // by at least one thread
  uint64_t endings[ISA_FAULT_COUNT];
};

// Draws the programs of the trial's seed and configuration, to last about that many cycles.
void trial_draw(struct trial *, uint32_t cycles);

// A trial fails if its device does, as lockstep does at a difference, or if the RTL hangs.
bool trial_passes(struct trial *, struct tally *);

// Takes from a failed trial all that it can fail without.
void trial_shrink(struct trial *);

// Writes the programs as assembly, with the failure and the launches in comments.
void trial_write(const struct trial *, const char *path);
