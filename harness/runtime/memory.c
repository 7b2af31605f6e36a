// The window of device addresses, and allocations in it.
//
// DRAM is the window's upper half. Allocations fill it from the bottom. Its top sixteenth is never
// allocated, so the limit of global memory never covers the code and local memory that lie there.
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/runtime/gpu.h"

static const uint64_t window_bytes = 1ULL << 32;

uint32_t memory_bytes(const heddle_gpu *gpu) { return isa_dram_bytes(&gpu->config); }

void *memory_pointer(const heddle_gpu *gpu, uint32_t address) {
  return gpu->window + ISA_GLOBAL_WINDOW + address;
}

// Hands the range's whole pages back to the host. They read as zeros afterwards.
static void forget_pages(heddle_gpu *gpu, uint32_t start, uint32_t size) {
  if (gpu->device && gpu->device->drop_views) gpu->device->drop_views(gpu->device, start, size);
  uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
  uint64_t first = round_up(start, page);
  uint64_t end = ((uint64_t)start + size) / page * page;
  if (first < end) (void)madvise(memory_pointer(gpu, (uint32_t)first), end - first, MADV_DONTNEED);
}

heddle_status memory_reset(heddle_gpu *gpu) {
  forget_pages(gpu, 0, gpu->allocator.limit);
  allocator_clear(&gpu->allocator);
  bool made =
      allocator_init(&gpu->allocator, memory_bytes(gpu) / 16 * 15, isa_global_step(&gpu->config));
  return made ? HEDDLE_OK : fail_host_memory();
}

heddle_status memory_open(heddle_gpu *gpu) {
  // Twice the size holds an aligned window, wherever it lands.
  uint8_t *area =
      mmap(NULL, 2 * window_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (area == MAP_FAILED)
    return fail(HEDDLE_OUT_OF_MEMORY, "cannot reserve 8 GiB of addresses (%s): raise `ulimit -v`",
                strerror(errno));
  size_t before = round_up((uintptr_t)area, window_bytes) - (uintptr_t)area;
  gpu->window = area + before;
  if (before) (void)munmap(area, before);
  (void)munmap(gpu->window + window_bytes, window_bytes - before);

  if (mprotect(memory_pointer(gpu, 0), memory_bytes(gpu), PROT_READ | PROT_WRITE) != 0)
    return fail(HEDDLE_OUT_OF_MEMORY, "cannot map %u KiB of DRAM (%s): lower dram_kib",
                gpu->config.dram_kib, strerror(errno));
  return memory_reset(gpu);
}

void memory_close(heddle_gpu *gpu) {
  allocator_clear(&gpu->allocator);
  if (gpu->window) (void)munmap(gpu->window, window_bytes);
}

// ---- Allocations ----

heddle_status memory_take(heddle_gpu *gpu, uint64_t size, enum allocation_kind kind,
                          const char *purpose, const struct allocation **allocation) {
  *allocation = allocator_take(&gpu->allocator, size, kind);
  if (*allocation) {
    inspection_allocated(&gpu->inspection, *allocation);
    return HEDDLE_OK;
  }
  return fail(HEDDLE_OUT_OF_MEMORY,
              "no room for %s of %s bytes: %s bytes are free%s, with dram_kib = %u", purpose,
              with_commas(size).text, with_commas(gpu->allocator.free_bytes).text,
              size <= gpu->allocator.free_bytes ? " in smaller pieces" : "", gpu->config.dram_kib);
}

void memory_release(heddle_gpu *gpu, const struct allocation **allocation) {
  if (!*allocation) return;
  inspection_freed(&gpu->inspection, *allocation);
  forget_pages(gpu, (*allocation)->start, (*allocation)->size);
  allocator_release(&gpu->allocator, *allocation);
  *allocation = NULL;
}

heddle_status memory_show_to_host(heddle_gpu *gpu, uint32_t address, uint32_t size) {
  struct device *device = gpu->device;
  if (!device || !device->add_view || size == 0) return HEDDLE_OK;
  return gpu_outcome(
      gpu, device->add_view(device, address, memory_pointer(gpu, address), size, error_text()));
}

static heddle_status allocate(heddle_gpu *gpu, void **address, size_t size,
                              enum allocation_kind kind) {
  if (!gpu || !address) return fail_null("heddle_allocate");
  *address = NULL;
  if (size == 0) return HEDDLE_OK;
  const struct allocation *allocation;
  TRY(memory_take(gpu, size, kind, "an allocation", &allocation));
  if (kind != ALLOCATION_DEVICE) TRY(memory_show_to_host(gpu, allocation->start, allocation->size));
  *address = memory_pointer(gpu, allocation->start);
  return seed_memory(gpu, allocation->start, allocation->size, kind != ALLOCATION_DEVICE);
}

heddle_status heddle_allocate(heddle_gpu *gpu, void **address, size_t size) {
  return allocate(gpu, address, size, ALLOCATION_DEVICE);
}

heddle_status heddle_allocate_managed(heddle_gpu *gpu, void **address, size_t size) {
  return allocate(gpu, address, size, ALLOCATION_MANAGED);
}

heddle_status heddle_allocate_pinned(heddle_gpu *gpu, void **address, size_t size) {
  return allocate(gpu, address, size, ALLOCATION_PINNED);
}

uint64_t dram_address(const heddle_gpu *gpu, const void *pointer) {
  return (uintptr_t)pointer - (uintptr_t)memory_pointer(gpu, 0);
}

const struct allocation *allocation_at(const heddle_gpu *gpu, const void *pointer) {
  uint64_t address = dram_address(gpu, pointer);
  return address < memory_bytes(gpu) ? allocator_find(&gpu->allocator, (uint32_t)address) : NULL;
}

heddle_memory heddle_memory_at(const heddle_gpu *gpu, const void *address) {
  if (!gpu || (uintptr_t)address - (uintptr_t)gpu->window >= window_bytes)
    return HEDDLE_HOST_MEMORY;
  const struct allocation *allocation = allocation_at(gpu, address);
  if (!allocation) return HEDDLE_UNALLOCATED;
  if (allocation->kind == ALLOCATION_PINNED) return HEDDLE_PINNED_MEMORY;
  return allocation->kind == ALLOCATION_MANAGED ? HEDDLE_MANAGED_MEMORY : HEDDLE_DEVICE_MEMORY;
}

heddle_status heddle_free(heddle_gpu *gpu, void *address) {
  if (!gpu) return fail_null(__func__);
  if (!address) return HEDDLE_OK;
  TRY(heddle_wait(gpu));
  const struct allocation *allocation = allocation_at(gpu, address);
  if (!allocation || allocation->kind == ALLOCATION_RUNTIME ||
      allocation->start != dram_address(gpu, address))
    return fail(HEDDLE_WRONG_CALL, "cannot free %p: no allocation starts there", address);
  memory_release(gpu, &allocation);
  return HEDDLE_OK;
}
