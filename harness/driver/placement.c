// Finds room for what a launch has to itself: its code, below that perhaps a copy of its constants,
// and then local memory. That lies at the top of DRAM, beyond the limit of global memory, or below
// what the running launches have there.
#include "harness/driver/gpu.h"

static uint64_t code_bytes(const struct launch *launch) {
  return round_up(launch->code->code_length * sizeof *launch->code->code, ISA_SHARED_GRANULE);
}

static uint64_t chip_threads(const heddle_gpu *gpu) {
  return (uint64_t)gpu->config.sms * gpu->config.warps * ISA_WARP_SIZE;
}

static uint64_t bytes_alone(const heddle_gpu *gpu, const struct launch *launch) {
  return code_bytes(launch) + chip_threads(gpu) * launch->local_bytes;
}

static uint64_t room(const heddle_gpu *gpu) {
  return memory_bytes(gpu) - gpu->memory.in_reach.size;
}

heddle_status placement_check(heddle_gpu *gpu, const struct launch *launch) {
  if (bytes_alone(gpu, launch) <= room(gpu)) return memory_use_top(gpu, bytes_alone(gpu, launch));
  return fail(HEDDLE_OUT_OF_MEMORY,
              "its code and the local memory of %s threads need %s bytes, and allocations have "
              "left %s, with dram_kib = %u",
              with_commas(chip_threads(gpu)).text, with_commas(bytes_alone(gpu, launch)).text,
              with_commas(room(gpu)).text, gpu->config.dram_kib);
}

// Constant memory opens with the bank, so two launches that load from it cannot share it.
static bool needs_own_constants(const heddle_gpu *gpu, const struct launch *launch) {
  EACH_BIT(slot, launch->kernel->loads_constants ? gpu->chip.running : 0) {
    const struct run *other = &gpu->chip.runs[slot];
    if (other->launch.kernel->loads_constants &&
        other->placement.constants == launch->kernel->module->storage->start)
      return true;
  }
  return false;
}

static const struct span *taken_within(const heddle_gpu *gpu, struct span span) {
  EACH_BIT(slot, gpu->chip.running) {
    const struct span *taken = &gpu->chip.runs[slot].placement.all;
    if (span_compare(taken, &span) == 0) return taken;
  }
  return NULL;
}

bool placement_is_free(const heddle_gpu *gpu, struct span span) { return !taken_within(gpu, span); }

// As high as it can go.
static bool find(const heddle_gpu *gpu, const struct launch *launch, struct placement *placement) {
  const heddle_module *module = launch->kernel->module;
  const uint64_t copied = needs_own_constants(gpu, launch) ? module_constant_bytes(module) : 0;
  const uint64_t size = bytes_alone(gpu, launch) + copied;
  const uint64_t lowest = span_end(gpu->memory.in_reach);
  for (uint64_t end = span_end(gpu->memory.space.dram); end >= lowest + size;) {
    const struct span all = {end - size, size};
    const struct span *taken = taken_within(gpu, all);
    if (!taken) {
      const uint64_t code = end - code_bytes(launch);
      *placement =
          (struct placement){all, code, all.start, copied ? code - copied : module->storage->start};
      return true;
    }
    end = taken->start;
  }
  return false;
}

bool placement_fits(const heddle_gpu *gpu, const struct launch *launch) {
  return find(gpu, launch, &(struct placement){0});
}

heddle_status placement_make(heddle_gpu *gpu, struct run *run) {
  const struct launch *launch = &run->launch;
  struct placement *placement = &run->placement;
  TRY(placement_check(gpu, launch));
  if (!find(gpu, launch, placement))
    return fail(HEDDLE_OUT_OF_MEMORY, "the launches beside it leave no room for its local memory");
  const uint64_t top = span_end(gpu->memory.space.dram);
  TRY(memory_use_top(gpu, top - placement->all.start));

  const heddle_module *module = launch->kernel->module;
  if (placement->constants != module->storage->start)
    TRY(memory_move(gpu, placement->constants + ISA_BANK_BYTES,
                    module->segment_base[SEGMENT_CONSTANT],
                    module->contents->segments[SEGMENT_CONSTANT].size));

  const struct kernel *code = launch->code;
  if (span_end(placement->all) == top) {
    if (gpu->chip.resident_code == code) return HEDDLE_OK;
    gpu->chip.resident_code = code;
  }
  return memory_write(gpu, placement->code, code->code, code->code_length * sizeof *code->code);
}
