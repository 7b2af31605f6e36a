// Random programs that end, and that race freely: lockstep follows whatever order the RTL takes.
#pragma once
#include "tests/support/rig.h"

enum { RANDOM_PROGRAM_LIMIT = 16384 };

struct random_program {
  uint64_t code[RANDOM_PROGRAM_LIMIT];
  bool names_pc[RANDOM_PROGRAM_LIMIT]; // the instruction's immediate is an instruction's number
  uint32_t length;
  uint32_t data_seed, data_bytes;
  struct rig_launch launch;
  uint32_t endings; // a bit for each enum isa_fault that it may end with
};

// The program goes round until the GPU's clock reaches `cycles`, at most. The arguments decide
// everything.
void random_program_make(uint64_t seed, const struct isa_config *, uint32_t cycles,
                         struct random_program *);

// Loads its code, its data and its constants.
void random_program_load(const struct random_program *, struct rig *);

// Writes a configuration file with every setting drawn at random, on a small scale.
void random_config_write(uint64_t seed, const char *path);
