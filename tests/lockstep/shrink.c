// Shrinks a failed trial: each cut is tried on a copy, and kept if the copy still fails.
#include <stdlib.h>
#include <string.h>

#include "tests/lockstep/trial.h"

static struct trial copy;

static struct random_program *begin_cut(const struct trial *trial, unsigned program) {
  copy = *trial;
  return &copy.programs[program];
}

// A cut may leave an endless loop, so the cycle limits follow the failure down.
static bool keep_if_failing(struct trial *trial) {
  struct tally ignored = {0};
  if (trial_passes(&copy, &ignored)) return false;
  *trial = copy;
  for (unsigned i = 0; i < TRIAL_PROGRAMS; i++) {
    uint32_t *limit = &trial->programs[i].launch.max_cycles, ample = 1000 + 2 * trial->cycles[i];
    if (*limit > ample) *limit = ample;
  }
  return true;
}

// A jump into the gap goes to what follows it.
static void remove_instructions(struct random_program *program, uint32_t first, uint32_t count) {
  uint32_t end = first + count, after = program->length - end;
  memmove(program->code + first, program->code + end, after * sizeof *program->code);
  memmove(program->names_pc + first, program->names_pc + end, after * sizeof *program->names_pc);
  program->length -= count;
  for (uint32_t pc = 0; pc < program->length; pc++) {
    struct isa_instruction in;
    if (!program->names_pc[pc] || isa_decode(program->code[pc], &in) || in.immediate <= first)
      continue;
    if (!isa_set_immediate(&in, in.immediate < end ? first : in.immediate - count) ||
        isa_encode(&in, &program->code[pc]))
      abort();
  }
}

// Tries to do without all the code, then each half, each quarter, and so on.
static bool shrink_code(struct trial *trial, unsigned program) {
  const uint32_t *length = &trial->programs[program].length, before = *length;
  for (uint32_t count = before; count; count /= 2) {
    for (uint32_t end = *length; end >= count; end -= count) {
      remove_instructions(begin_cut(trial, program), end - count, count);
      keep_if_failing(trial);
    }
  }
  return *length < before;
}

static bool shrink_launch(struct trial *trial, unsigned program) {
  bool shrunk = false;
  for (unsigned i = 0; trial->programs[program].length && i < 6;) {
    struct rig_launch *launch = &begin_cut(trial, program)->launch;
    uint32_t *size = i < 3 ? &launch->grid[i] : &launch->block[i - 3];
    *size /= 2;
    if (*size && keep_if_failing(trial))
      shrunk = true;
    else
      i++;
  }
  return shrunk;
}

void trial_shrink(struct trial *trial) {
  for (bool shrunk = true; shrunk;) {
    shrunk = false;
    for (unsigned i = 0; i < TRIAL_PROGRAMS; i++) {
      shrunk |= shrink_launch(trial, i);
      shrunk |= shrink_code(trial, i);
    }
  }
}
