#include <stdlib.h>
#include <string.h>

#include "harness/driver/gpu.h"

static heddle_status check_await(const heddle_gpu *gpu, const struct await *await) {
  if ((uintptr_t)await->address % await->bytes == 0 &&
      allocation_at(gpu, (uintptr_t)await->address))
    return HEDDLE_OK;
  return fail(HEDDLE_WRONG_CALL, "cannot wait on %p: it is misaligned, or in no allocation",
              await->address);
}

heddle_status await_look(heddle_gpu *gpu, const struct await *await, bool *is_over) {
  TRY(check_await(gpu, await));
  uint64_t found = 0;
  if (span_holds(gpu->memory.space.dram, (uintptr_t)await->address))
    TRY(memory_read(gpu, (uintptr_t)await->address, &found, await->bytes));
  else if (await->bytes == sizeof(uint32_t))
    found = __atomic_load_n((const uint32_t *)await->address, __ATOMIC_ACQUIRE);
  else
    found = __atomic_load_n((const uint64_t *)await->address, __ATOMIC_ACQUIRE);

  // At the top of 64 bits, both widths compare alike.
  const unsigned spare_bits = 64 - 8 * await->bytes;
  const uint64_t is = found << spare_bits, wanted = await->value << spare_bits;
  const bool outcomes[] = {[AWAIT_AT_LEAST] = (int64_t)(is - wanted) >= 0,
                           [AWAIT_EQUAL] = is == wanted,
                           [AWAIT_AND] = (is & wanted) != 0,
                           [AWAIT_NOR] = ~(is | wanted) >> spare_bits != 0};
  *is_over = outcomes[await->comparison];
  return HEDDLE_OK;
}

heddle_status work_check(const heddle_gpu *gpu, const struct work *work) {
  switch (work->kind) {
  case WORK_COPY:
  case WORK_FILL: return copy_check(gpu, work);
  case WORK_FREE: return memory_check_free(gpu, work->freed);
  case WORK_AWAIT: return check_await(gpu, &work->await);
  default: return HEDDLE_OK;
  }
}

static bool needs_device(const struct work *work) {
  if (work->kind == WORK_COPY) return work->copy.to.on_device || work->copy.from.on_device;
  return work->kind == WORK_FILL || work->kind == WORK_AWAIT;
}

heddle_status work_provide(heddle_gpu *gpu, struct work *work) {
  if (work->kind == WORK_LAUNCH) return launch_provide(gpu, work);
  TRY(work_check(gpu, work));
  if (work->kind == WORK_FREE) memory_promise_free(gpu, work->freed);
  return needs_device(work) ? gpu_start_device(gpu) : HEDDLE_OK;
}

heddle_status work_clone(struct work *work, const struct work *original) {
  *work = *original;
  if (!original->bytes) return HEDDLE_OK;
  work->bytes = malloc(original->size);
  if (!work->bytes) return fail_host_memory();
  memcpy(work->bytes, original->bytes, original->size);
  return HEDDLE_OK;
}

void work_clear(struct work *work) {
  free(work->bytes);
  *work = (struct work){0};
}
