// Chooses what a run measures on the RTL, where the user wants the rest done on the model.
#include "harness/driver/gpu.h"

heddle_status measure_configure(heddle_gpu *gpu, const char *kernel, const char *launches,
                                const char *blocks) {
  struct measure *measure = &gpu->measure;
  if (!kernel && !launches && !blocks) return HEDDLE_OK;
  if (!gpu->kind->has_rtl)
    return fail(HEDDLE_WRONG_CALL, "the %s device has no RTL for HEDDLE_MEASURE_%s: use rtl",
                gpu->kind->name,
                kernel     ? "KERNEL"
                : launches ? "LAUNCH"
                           : "BLOCKS");
  *measure = (struct measure){.is_partial = true, .blocks = UINT64_MAX};
  (void)snprintf(measure->chosen.kernel, sizeof measure->chosen.kernel, "%s", kernel ? kernel : "");
  if (!read_range("HEDDLE_MEASURE_LAUNCH", launches, (struct range){1, UINT64_MAX},
                  &measure->chosen.launches, error_text()) ||
      !read_number_option("HEDDLE_MEASURE_BLOCKS", blocks, &measure->blocks, error_text()))
    return HEDDLE_WRONG_CALL;
  if (measure->blocks) return HEDDLE_OK;
  return fail(HEDDLE_WRONG_CALL,
              "HEDDLE_MEASURE_BLOCKS cannot be 0: for none, use the model device");
}

// The RTL runs a grid from its origin, so it can take part of a row, whole rows or whole planes.
static heddle_dim3 first_blocks(heddle_dim3 grid, uint64_t count) {
  uint64_t plane = (uint64_t)grid.x * grid.y;
  if (count >= block_count(grid)) return grid;
  if (count <= grid.x) return (heddle_dim3){(uint32_t)count, 1, 1};
  if (count <= plane) return (heddle_dim3){grid.x, (uint32_t)(round_up(count, grid.x) / grid.x), 1};
  return (heddle_dim3){grid.x, grid.y, (uint32_t)(round_up(count, plane) / plane)};
}

heddle_status measure_launch(heddle_gpu *gpu, struct run *run) {
  const struct launch *launch = &run->launch;
  struct measure *measure = &gpu->measure;
  run->measured = launch->grid;
  if (!measure->is_partial) return HEDDLE_OK;

  uint64_t count = measure->blocks, all = block_count(launch->grid);
  // Blocks that would be on the chip together may wait for one another, as in grid.sync.
  if (count < all && launch->kernel->may_wait)
    count = round_up(count, launch_resident_blocks(gpu, launch));
  bool is_chosen = selects_launch(&measure->chosen, &(struct observed_launch){.code = launch->code},
                                  &measure->candidates);
  heddle_dim3 size = run->measured =
      is_chosen ? first_blocks(launch->grid, count) : (heddle_dim3){0};
  measure->has_measured |= is_chosen;
  const uint32_t sample[] = {size.x, size.y, size.z};
  bool has_rest = block_count(size) < all;
  return gpu_outcome(gpu, sampling_device_choose(gpu->device, sample, has_rest, error_text()));
}

void measure_close(const heddle_gpu *gpu) {
  const struct measure *measure = &gpu->measure;
  if (!measure->is_partial || measure->has_measured || !gpu->launches) return;
  (void)fprintf(stderr, "heddle: nothing was measured: the program made %s launch%s%s%s\n",
                with_commas(measure->candidates).text, measure->candidates == 1 ? "" : "es",
                measure->chosen.kernel[0] ? " of " : "", measure->chosen.kernel);
}
