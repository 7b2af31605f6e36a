#include "harness/inspect/report/profile.h"

#include <stdlib.h>
#include <sys/param.h>

struct profile *profile_open(size_t code_length) {
  struct profile *profile = calloc(1, sizeof *profile);
  if (!profile) return NULL;
  profile->figures = calloc(code_length, sizeof *profile->figures);
  profile->samples = (struct access_sample **)calloc(code_length, sizeof *profile->samples);
  if (!profile->figures || !profile->samples) {
    profile_close(profile);
    return NULL;
  }
  profile->length = code_length;
  return profile;
}

void profile_close(struct profile *profile) {
  if (!profile) return;
  for (size_t pc = 0; pc < profile->length; pc++) free(profile->samples[pc]);
  free((void *)profile->samples);
  free(profile->figures);
  history_close(profile->history);
  free(profile);
}

void profile_offer_sample(struct profile *profile, size_t pc, const struct access_sample *sample) {
  struct access_sample **kept = &profile->samples[pc];
  if (*kept && (*kept)->cost >= sample->cost) return;
  if (!*kept) *kept = malloc(sizeof **kept);
  if (*kept) **kept = *sample;
}

// DRAM does not know whom it serves. Beside other launches, one is taken to read what it missed in
// the last cache, and to write no more than it stored.
void profile_claim_dram(struct profile *profile, const struct isa_config *config) {
  const uint64_t *chip = profile->chip;
  profile->own_read_bytes = chip[ISA_CHIP_COUNTER_DRAM_READ_BYTES];
  profile->own_write_bytes = chip[ISA_CHIP_COUNTER_DRAM_WRITE_BYTES];
  if (!profile->overlapping_launches) return;
  const uint64_t missed =
      chip[config->l3 == ISA_L3_PRESENT ? ISA_CHIP_COUNTER_L3_MISSES : ISA_CHIP_COUNTER_L2_MISSES];
  const uint64_t stored = profile_total(profile).of[FIGURE_STORED_SECTORS];
  profile->own_read_bytes = MIN(profile->own_read_bytes, missed * ISA_SECTOR_BYTES);
  profile->own_write_bytes = MIN(profile->own_write_bytes, stored * ISA_SECTOR_BYTES);
}

void profile_add(struct profile *sum, const struct profile *launch) {
  if (!sum->launches++ || launch->longest_cycles > sum->longest_cycles) {
    sum->longest_cycles = launch->longest_cycles;
    sum->shape = launch->shape;
  }
  sum->warp_span += launch->warp_span;
  sum->overlapping_launches += launch->overlapping_launches;
  sum->others_sm_cycles += launch->others_sm_cycles;
  sum->own_read_bytes += launch->own_read_bytes;
  sum->own_write_bytes += launch->own_write_bytes;
  if (launch->fault != ISA_FAULT_NONE) sum->fault = launch->fault;
  for (size_t i = 0; i < ISA_CHIP_COUNTER_COUNT; i++) sum->chip[i] += launch->chip[i];
  for (size_t i = 0; i < ISA_SM_COUNTER_COUNT; i++) sum->sm[i] += launch->sm[i];
  for (size_t pc = 0; pc < sum->length; pc++) {
    figures_add(&sum->figures[pc], &launch->figures[pc]);
    if (launch->samples[pc]) profile_offer_sample(sum, pc, launch->samples[pc]);
  }
}

struct figures profile_total(const struct profile *profile) {
  struct figures total = {0};
  for (size_t pc = 0; pc < profile->length; pc++) figures_add(&total, &profile->figures[pc]);
  return total;
}

void figures_add(struct figures *sum, const struct figures *figures) {
  for (size_t i = 0; i < FIGURE_COUNT; i++) sum->of[i] += figures->of[i];
}

uint64_t figures_warp_cycles(const struct figures *figures) {
  uint64_t cycles = figures->of[FIGURE_ISSUES];
  for (size_t i = FIGURE_STALL_NOT_PICKED; i <= FIGURE_STALL_BARRIER; i++) cycles += figures->of[i];
  return cycles;
}

uint32_t shape_threads(const struct shape *shape) {
  return shape->block[0] * shape->block[1] * shape->block[2];
}

uint32_t shape_warps(const struct shape *shape) {
  return (shape_threads(shape) + ISA_WARP_SIZE - 1) / ISA_WARP_SIZE;
}

uint64_t shape_blocks(const struct shape *shape) {
  return (uint64_t)shape->grid[0] * shape->grid[1] * shape->grid[2];
}

struct isa_occupancy shape_occupancy(const struct shape *shape, const struct isa_config *config) {
  return isa_occupancy(config, shape_threads(shape), shape->registers, shape->shared_bytes);
}
