// Copies and fills, and the simulated time that they take.
#include <string.h>

#include "harness/driver/gpu.h"

enum { CHUNK_BYTES = 16384 };

heddle_status memory_write(heddle_gpu *gpu, uint64_t address, const void *bytes, size_t size) {
  return gpu_outcome(gpu,
                     size == 0 || gpu->device->write_memory(gpu->device, dram_offset(gpu, address),
                                                            bytes, size, error_text()));
}

heddle_status memory_read(heddle_gpu *gpu, uint64_t address, void *bytes, size_t size) {
  return gpu_outcome(gpu,
                     size == 0 || gpu->device->read_memory(gpu->device, dram_offset(gpu, address),
                                                           bytes, size, error_text()));
}

static size_t next_chunk(size_t done, size_t size) {
  return size - done < CHUNK_BYTES ? size - done : CHUNK_BYTES;
}

// It skips what holds the byte already, so that zeroing fresh memory commits no host memory.
heddle_status memory_fill(heddle_gpu *gpu, uint64_t address, uint8_t byte, size_t size) {
  if (gpu->device->fill_memory)
    return gpu_outcome(gpu, gpu->device->fill_memory(gpu->device, dram_offset(gpu, address), byte,
                                                     size, error_text()));
  uint8_t wanted[CHUNK_BYTES];
  uint8_t found[CHUNK_BYTES];
  memset(wanted, byte, next_chunk(0, size));
  for (size_t done = 0; done < size; done += CHUNK_BYTES) {
    size_t chunk = next_chunk(done, size);
    TRY(memory_read(gpu, address + done, found, chunk));
    if (memcmp(found, wanted, chunk) != 0) TRY(memory_write(gpu, address + done, wanted, chunk));
  }
  return HEDDLE_OK;
}

static heddle_status memory_move(heddle_gpu *gpu, uint64_t to, uint64_t from, size_t size) {
  uint8_t bytes[CHUNK_BYTES];
  for (size_t done = 0; done < size; done += CHUNK_BYTES) {
    size_t chunk = next_chunk(done, size);
    size_t offset = to < from ? done : size - done - chunk; // they may overlap
    TRY(memory_read(gpu, from + offset, bytes, chunk));
    TRY(memory_write(gpu, to + offset, bytes, chunk));
  }
  return HEDDLE_OK;
}

// ---- What users ask for ----

// One end of a copy.
struct side {
  const uint8_t *start;
  size_t pitch;
  bool on_device; // as the caller has it, which decides the copy's time
};

static bool is_in_dram(const heddle_gpu *gpu, struct side side) {
  return span_holds(gpu->memory.space.dram, (uintptr_t)side.start);
}

// A copy may run on past the end of what was registered, into the same array.
static bool is_plain(heddle_memory memory) {
  return memory == HEDDLE_HOST_MEMORY || memory == HEDDLE_REGISTERED_MEMORY;
}

// Rows at the GPU's addresses must lie within one allocation.
static heddle_status check_side(const heddle_gpu *gpu, struct side side, size_t width,
                                size_t rows) {
  if (!side.start) return fail_null("a copy");
  size_t span;
  if (side.pitch < width || __builtin_mul_overflow(side.pitch, rows - 1, &span) ||
      __builtin_add_overflow(span, width, &span))
    return fail(HEDDLE_WRONG_CALL, "%zu rows of %zu bytes cannot have a pitch of %zu", rows, width,
                side.pitch);
  if (!side.on_device && is_plain(heddle_memory_at(gpu, side.start))) return HEDDLE_OK;

  const struct allocation *allocation = allocation_at(gpu, (uintptr_t)side.start);
  if (!allocation)
    return fail(HEDDLE_WRONG_CALL, "%p is not in any device allocation", (const void *)side.start);
  uint64_t offset = (uintptr_t)side.start - allocation->start;
  if (span <= allocation->size - offset) return HEDDLE_OK;
  return fail(HEDDLE_WRONG_CALL, "%s bytes from byte %s run past the end of a %s-byte allocation",
              with_commas(span).text, with_commas(offset).text, with_commas(allocation->size).text);
}

// What kernels may only read can still take a copy to the host, if the host itself may write it.
static bool is_writable(const heddle_gpu *gpu, struct side side) {
  const uint64_t start = (uintptr_t)side.start;
  if (heddle_memory_at(gpu, side.start) != HEDDLE_REGISTERED_MEMORY ||
      host_memory_around(&gpu->memory.host, start, true).size)
    return true;
  return !side.on_device && page_access_of((struct span){start, 1}) == PAGES_WRITABLE;
}

static heddle_status check_target(const heddle_gpu *gpu, struct side side, size_t width,
                                  size_t rows) {
  TRY(check_side(gpu, side, width, rows));
  if (is_writable(gpu, side)) return HEDDLE_OK;
  return fail(HEDDLE_WRONG_CALL, "%p is registered read-only", (const void *)side.start);
}

static uint64_t dram_cycles(const heddle_gpu *gpu, size_t size) {
  return size / ISA_SECTOR_BYTES / gpu->config.dram_channels;
}

static void charge(heddle_gpu *gpu, uint64_t moving_cycles) {
  gpu->now += gpu->config.host_link_latency + moving_cycles;
  gpu->copies.cycles += gpu->config.host_link_latency + moving_cycles;
}

static void charge_copy(heddle_gpu *gpu, struct side to, struct side from, size_t size) {
  if (to.on_device && from.on_device) {
    charge(gpu, dram_cycles(gpu, 2 * size));
    return;
  }
  uint64_t on_link = size / gpu->config.host_link_bytes;
  charge(gpu, on_link > dram_cycles(gpu, size) ? on_link : dram_cycles(gpu, size));
  *(to.on_device ? &gpu->copies.bytes_in : &gpu->copies.bytes_out) += size;
}

static struct copy_side observed_side(struct side side) {
  return (struct copy_side){(uintptr_t)side.start, side.pitch};
}

static void announce(heddle_gpu *gpu, struct side to, struct side from, size_t width, size_t rows,
                     uint64_t start_cycle) {
  enum copy_kind kind = to.on_device ? COPY_TO_DEVICE : COPY_TO_HOST;
  if (to.on_device && from.on_device) kind = COPY_ON_DEVICE;
  inspection_copied(&gpu->inspection, &(struct observed_copy){.kind = from.start ? kind : COPY_FILL,
                                                              .to = observed_side(to),
                                                              .from = observed_side(from),
                                                              .width = width,
                                                              .rows = rows,
                                                              .start_cycle = start_cycle,
                                                              .cycles = gpu->now - start_cycle});
}

static heddle_status copy_row(heddle_gpu *gpu, struct side to, struct side from, size_t width) {
  uint64_t target = (uintptr_t)to.start, source = (uintptr_t)from.start;
  if (is_in_dram(gpu, to) && is_in_dram(gpu, from)) return memory_move(gpu, target, source, width);
  if (is_in_dram(gpu, to)) return memory_write(gpu, target, from.start, width);
  if (is_in_dram(gpu, from)) return memory_read(gpu, source, (void *)to.start, width);
  memmove((void *)to.start, from.start, width);
  return HEDDLE_OK;
}

static heddle_status copy(heddle_gpu *gpu, struct side to, struct side from, size_t width,
                          size_t rows) {
  TRY(heddle_wait(gpu));
  if (width == 0 || rows == 0) return HEDDLE_OK;
  TRY(check_target(gpu, to, width, rows));
  TRY(check_side(gpu, from, width, rows));
  uint64_t start_cycle = gpu->now;
  if (to.on_device || from.on_device) {
    TRY(gpu_ready(gpu));
    charge_copy(gpu, to, from, width * rows);
  }
  announce(gpu, to, from, width, rows, start_cycle);
  for (size_t row = 0; row < rows; row++, to.start += to.pitch, from.start += from.pitch)
    TRY(copy_row(gpu, to, from, width));
  return HEDDLE_OK;
}

heddle_status heddle_copy_to_device(heddle_gpu *gpu, void *device, const void *host, size_t size) {
  return copy(gpu, (struct side){device, size, true}, (struct side){host, size, false}, size, 1);
}

heddle_status heddle_copy_to_host(heddle_gpu *gpu, void *host, const void *device, size_t size) {
  return copy(gpu, (struct side){host, size, false}, (struct side){device, size, true}, size, 1);
}

heddle_status heddle_copy_on_device(heddle_gpu *gpu, void *to, const void *from, size_t size) {
  return copy(gpu, (struct side){to, size, true}, (struct side){from, size, true}, size, 1);
}

static struct side side_at(const heddle_gpu *gpu, const void *start, size_t pitch) {
  heddle_memory memory = heddle_memory_at(gpu, start);
  return (struct side){start, pitch, !is_plain(memory) && memory != HEDDLE_PINNED_MEMORY};
}

heddle_status heddle_copy_rows(heddle_gpu *gpu, void *to, size_t to_pitch, const void *from,
                               size_t from_pitch, size_t width, size_t rows) {
  return copy(gpu, side_at(gpu, to, to_pitch), side_at(gpu, from, from_pitch), width, rows);
}

heddle_status heddle_fill_rows(heddle_gpu *gpu, void *device, size_t pitch, uint8_t byte,
                               size_t width, size_t rows) {
  TRY(heddle_wait(gpu));
  if (width == 0 || rows == 0) return HEDDLE_OK;
  struct side to = {device, pitch, true};
  TRY(check_target(gpu, to, width, rows));
  TRY(gpu_ready(gpu));
  uint64_t start_cycle = gpu->now;
  charge(gpu, dram_cycles(gpu, width * rows));
  announce(gpu, to, (struct side){0}, width, rows, start_cycle);
  for (size_t row = 0; row < rows; row++, to.start += pitch)
    if (is_in_dram(gpu, to))
      TRY(memory_fill(gpu, (uintptr_t)to.start, byte, width));
    else
      memset((void *)to.start, byte, width);
  return HEDDLE_OK;
}

heddle_status heddle_fill(heddle_gpu *gpu, void *device, uint8_t byte, size_t size) {
  return heddle_fill_rows(gpu, device, size, byte, size, 1);
}
