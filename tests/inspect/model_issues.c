// Prints what the model issues: block, warp, pc and mask. Usage: model_issues KERNEL GRID BLOCK
#include <stdlib.h>

#include "harness/driver/gpu.h"
#include "harness/model/listener.h"

enum { MOST_WARPS = 64 };

static uint32_t blocks[MOST_WARPS], block_warps; // the first by slot, in the one SM

static void block_starts(struct listener *listener, uint32_t sm, uint32_t slot,
                         const uint32_t place[3]) {
  (void)listener;
  (void)sm;
  blocks[slot] = place[0];
}

static void issues(struct listener *listener, const struct issue *issue) {
  (void)listener;
  printf("%u %u %u %u\n", blocks[issue->warp / block_warps], issue->warp % block_warps, issue->pc,
         issue->active);
}

static heddle_status run(heddle_gpu *gpu, const char *path, uint32_t grid, uint32_t block) {
  static struct interest interests[1024];
  static struct heard_warp warps[MOST_WARPS];
  static struct listener listener = {interests, warps, block_starts, issues};
  for (size_t i = 0; i < MOST_WARPS; i++) warps[i].is_followed = true;
  gpu->inspection.tap.listeners[0] = &listener;
  block_warps = (block + ISA_WARP_SIZE - 1) / ISA_WARP_SIZE;
  heddle_module *module;
  TRY(heddle_load(gpu, path, &module));
  TRY(heddle_launch(heddle_kernel_at(module, 0), (heddle_dim3){grid, 1, 1},
                    (heddle_dim3){block, 1, 1}, 0, NULL, 0));
  return heddle_wait(gpu);
}

int main(int argc, char **argv) {
  heddle_gpu *gpu = NULL;
  heddle_status status = HEDDLE_WRONG_CALL;
  if (argc == 4)
    status = heddle_open(&gpu, (const char *[]){"device", "model", "config", "default", NULL});
  if (status == HEDDLE_OK)
    status = run(gpu, argv[1], (uint32_t)strtoul(argv[2], NULL, 10),
                 (uint32_t)strtoul(argv[3], NULL, 10));
  if (status != HEDDLE_OK) (void)fprintf(stderr, "%s\n", heddle_error());
  heddle_close(gpu);
  return (int)status;
}
