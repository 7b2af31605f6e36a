// Allocations: in DRAM, managed, pinned and registered.
//
// Allocations fill DRAM from the bottom. Its top sixteenth is never allocated, so the limit of
// global memory never covers the code and local memory that lie there. Managed memory is cut from
// chunks of DRAM, each of whole pages, so that the host sees no other memory beside it.
#include <stdlib.h>
#include <sys/mman.h>

#include "harness/driver/allocation_tags.h"
#include "harness/driver/gpu.h"

struct chunk {
  struct span pages; // first, for span_compare
  struct span room;  // that DRAM's allocator gave
};

struct held {
  struct allocation is; // first, for span_compare
  struct span room;     // with its gap; empty for registered memory
  uint64_t number;
  struct allocation_tags tags;
  bool is_promised; // a free of it is queued
  bool is_shared;   // it lies in a chunk
};

// ---- Room ----

static heddle_status fail_for_room(const heddle_gpu *gpu, uint64_t size, const char *purpose) {
  uint64_t free_bytes = gpu->memory.dram.free_bytes;
  const char *hindrance = gpu->chip.running
                              ? " in smaller pieces or under a running kernel's local memory"
                              : " in smaller pieces";
  return fail(HEDDLE_OUT_OF_MEMORY,
              "no room for %s of %s bytes: %s bytes are free%s, with dram_kib = %u", purpose,
              with_commas(size).text, with_commas(free_bytes).text,
              size <= free_bytes ? hindrance : "", gpu->config.dram_kib);
}

// The hardware's limit rises to cover the room, and a kernel may then write all below it. The room
// is left empty if there is none.
static heddle_status take_dram(heddle_gpu *gpu, uint64_t size, struct span *room) {
  struct memory *memory = &gpu->memory;
  *room = allocator_take(&memory->dram, size);
  uint64_t old_end = span_end(memory->in_reach),
           end = round_up(span_end(*room), memory->dram.reach);
  if (end <= old_end) return HEDDLE_OK;
  const struct span added = {old_end, end - old_end};
  const bool is_free = placement_is_free(gpu, added);
  if (is_free && address_space_use(&memory->space, added, error_text())) {
    memory->in_reach.size += added.size;
    return HEDDLE_OK;
  }
  (void)allocator_give(&memory->dram, *room);
  *room = (struct span){0};
  return is_free ? HEDDLE_OUT_OF_MEMORY : HEDDLE_OK;
}

static void drop_chunk(struct memory *memory, struct chunk *chunk) {
  tdelete(chunk, &memory->chunks, span_compare);
  memory->chunk_bytes -= chunk->pages.size;
  address_space_unshare(&memory->space, chunk->pages);
  (void)allocator_give(&memory->dram, chunk->room);
  free(chunk);
}

// Each chunk takes four of the 65,530 mappings that Linux allows, so they grow with their number.
static uint64_t usual_chunk_bytes(const heddle_gpu *gpu, uint64_t least) {
  const uint64_t grown = gpu->memory.chunk_bytes / 64, first = isa_global_step(&gpu->config) / 8;
  return grown > first && grown >= 16 * least ? grown : first;
}

// The spare page leaves room to align the chunk, and keeps it from touching the next.
static heddle_status add_chunk(heddle_gpu *gpu, uint64_t size, const char *purpose) {
  struct memory *memory = &gpu->memory;
  const uint64_t page = memory->space.page_bytes, least = round_up(room_with_gap(size), page);
  const uint64_t usual = round_up(usual_chunk_bytes(gpu, least), page);
  struct span room = {0};
  if (least < usual) TRY(take_dram(gpu, usual + page, &room));
  if (!room.size) TRY(take_dram(gpu, least + page, &room));
  if (!room.size) return fail_for_room(gpu, size, purpose);

  struct chunk *chunk = malloc(sizeof *chunk);
  if (!chunk) return fail_host_memory();
  *chunk = (struct chunk){{round_up(room.start, page), room.size - page}, room};
  memory->chunk_bytes += chunk->pages.size;
  bool shared = address_space_share(&memory->space, chunk->pages, error_text());
  if (shared && tsearch(chunk, &memory->chunks, span_compare) &&
      allocator_give(&memory->managed, chunk->pages))
    return HEDDLE_OK;
  drop_chunk(memory, chunk);
  return shared ? fail_host_memory() : HEDDLE_OUT_OF_MEMORY;
}

static heddle_status take_pinned(struct memory *memory, uint64_t size, struct span *room) {
  *room = allocator_take(&memory->pinned, room_with_gap(size));
  if (room->size && address_space_use(&memory->space, *room, error_text())) return HEDDLE_OK;
  if (room->size) (void)allocator_give(&memory->pinned, *room);
  void *pages =
      mmap(NULL, room_with_gap(size), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *room = (struct span){(uintptr_t)pages, room_with_gap(size)};
  if (pages != MAP_FAILED) return HEDDLE_OK;
  return fail(HEDDLE_OUT_OF_MEMORY, "the host has no room for %s bytes of pinned memory",
              with_commas(size).text);
}

static heddle_status take_room(heddle_gpu *gpu, struct held *held, const char *purpose) {
  struct memory *memory = &gpu->memory;
  const uint64_t size = held->is.size;
  if (size >> ISA_HOST_ADDRESS_BITS) return fail_for_room(gpu, size, purpose);
  if (held->is.kind == ALLOCATION_PINNED) return take_pinned(memory, size, &held->room);
  if (held->is_shared) {
    held->room = allocator_take(&memory->managed, room_with_gap(size));
    if (held->room.size) return HEDDLE_OK;
    TRY(add_chunk(gpu, size, purpose));
    held->room = allocator_take(&memory->managed, room_with_gap(size));
  } else {
    TRY(take_dram(gpu, room_with_gap(size), &held->room));
    // All that is free can be had, though with no gap.
    if (!held->room.size) TRY(take_dram(gpu, round_up(size, ALLOCATION_ALIGNMENT), &held->room));
  }
  return held->room.size ? HEDDLE_OK : fail_for_room(gpu, size, purpose);
}

static void give_room_back(heddle_gpu *gpu, const struct held *held) {
  struct memory *memory = &gpu->memory;
  const struct span room = held->room;
  if (!span_holds(memory->space.all, room.start)) {
    if (room.size) (void)munmap(host_pointer(room.start), room.size);
    return;
  }
  if (!is_in_host(held->is.kind)) (void)gpu_outcome(gpu, coherence_take(gpu, room, TO_WRITE));
  address_space_forget(&memory->space, room, held->is_shared);
  if (!held->is_shared) {
    (void)allocator_give(is_in_host(held->is.kind) ? &memory->pinned : &memory->dram, room);
    return;
  }
  if (gpu->device && gpu->device->drop_views)
    gpu->device->drop_views(gpu->device, dram_offset(gpu, room.start), room.size);
  struct chunk *chunk = span_find(&memory->chunks, room);
  (void)allocator_give(&memory->managed, room);
  if (allocator_withdraw(&memory->managed, chunk->pages)) drop_chunk(memory, chunk);
  if (!memory->chunks) coherence_forget_managed(gpu);
}

// ---- The books ----

static void forget(heddle_gpu *gpu, struct held *held) {
  if (is_in_host(held->is.kind)) host_memory_remove(&gpu->memory.host, &held->is.span);
  tdelete(held, &gpu->memory.allocations, span_compare);
  give_room_back(gpu, held);
  free(held);
}

static heddle_status keep(heddle_gpu *gpu, struct held wanted, bool is_writable,
                          const struct allocation **allocation) {
  struct memory *memory = &gpu->memory;
  struct held *held = malloc(sizeof *held);
  if (!held) {
    give_room_back(gpu, &wanted);
    return fail_host_memory();
  }
  *held = wanted;
  held->number = ++memory->last_number;
  if (!tsearch(held, &memory->allocations, span_compare) ||
      (is_in_host(held->is.kind) && !host_memory_add(&memory->host, &held->is.span, is_writable))) {
    forget(gpu, held);
    return fail_host_memory();
  }
  *allocation = &held->is;
  inspection_allocated(&gpu->inspection, *allocation);
  return HEDDLE_OK;
}

heddle_status memory_take(heddle_gpu *gpu, uint64_t size, enum allocation_kind kind,
                          bool is_managed, const char *purpose,
                          const struct allocation **allocation) {
  struct held held = {.is = {.span.size = size, .kind = kind}, .is_shared = is_managed};
  TRY(take_room(gpu, &held, purpose));
  held.is.start = held.room.start;
  return keep(gpu, held, true, allocation);
}

void memory_release(heddle_gpu *gpu, const struct allocation **allocation) {
  if (!*allocation) return;
  inspection_freed(&gpu->inspection, *allocation);
  uint64_t *pool_bytes = tags_of(*allocation)->pool_bytes;
  if (pool_bytes) *pool_bytes -= (*allocation)->size;
  forget(gpu, (struct held *)*allocation);
  *allocation = NULL;
}

heddle_status memory_show_to_host(heddle_gpu *gpu, struct span span) {
  struct device *device = gpu->device;
  if (span.size == 0) return HEDDLE_OK;
  if (!device || !device->add_view) return gpu_outcome(gpu, coherence_add_managed(gpu, span));
  return gpu_outcome(gpu, device->add_view(device, dram_offset(gpu, span.start),
                                           host_pointer(span.start), span.size, error_text()));
}

const struct allocation *allocation_at(const heddle_gpu *gpu, uint64_t address) {
  return span_find(&gpu->memory.allocations, (struct span){address, 1});
}

uint64_t allocation_number(const struct allocation *allocation) {
  return ((const struct held *)allocation)->number;
}

struct allocation_tags *tags_of(const struct allocation *allocation) {
  return &((struct held *)allocation)->tags;
}

heddle_status memory_use_top(heddle_gpu *gpu, uint64_t size) {
  struct memory *memory = &gpu->memory;
  if (size <= memory->top_bytes) return HEDDLE_OK;
  struct span top = {span_end(memory->space.dram) - size, size};
  if (!address_space_use(&memory->space, top, error_text())) return HEDDLE_OUT_OF_MEMORY;
  memory->top_bytes = size;
  return HEDDLE_OK;
}

// ---- Opening and closing ----

static void release_all(heddle_gpu *gpu) {
  struct memory *memory = &gpu->memory;
  const struct span everywhere = {0, UINT64_MAX};
  for (struct held *held; (held = span_find(&memory->allocations, everywhere));) forget(gpu, held);
  allocator_clear(&memory->dram);
  allocator_clear(&memory->managed);
  allocator_clear(&memory->pinned);
}

heddle_status memory_reset(heddle_gpu *gpu) {
  struct memory *memory = &gpu->memory;
  (void)gpu_outcome(gpu, coherence_take(gpu, memory->space.dram, TO_WRITE));
  release_all(gpu);
  address_space_forget(&memory->space, memory->in_reach, false);
  memory->in_reach = (struct span){memory->space.dram.start, 0};
  struct span allocatable = {memory->space.dram.start, memory_bytes(gpu) / 16 * 15};
  bool made = allocator_give(&memory->dram, allocatable) &&
              allocator_give(&memory->pinned, memory->space.pinned);
  return made ? HEDDLE_OK : fail_host_memory();
}

heddle_status memory_open(heddle_gpu *gpu) {
  struct memory *memory = &gpu->memory;
  memory->dram.reach = memory->managed.reach = memory->pinned.reach = isa_global_step(&gpu->config);
  if (!address_space_open(&memory->space, memory_bytes(gpu), error_text()))
    return HEDDLE_OUT_OF_MEMORY;
  return memory_reset(gpu);
}

void memory_close(heddle_gpu *gpu) {
  release_all(gpu);
  address_space_close(&gpu->memory.space);
}

// ---- What users ask for ----

static heddle_status allocate(heddle_gpu *gpu, void **address, size_t size,
                              enum allocation_kind kind) {
  if (!gpu || !address) return fail_null("heddle_allocate");
  *address = NULL;
  if (size == 0) return HEDDLE_OK;
  // So that what is free, and what a checker knows, never depend on how far the device has come.
  queue_settle(gpu, SETTLE_BUT_FOR_SPINNING);
  const struct allocation *allocation;
  TRY(memory_take(gpu, size, kind, kind == ALLOCATION_MANAGED, "an allocation", &allocation));
  if (kind == ALLOCATION_MANAGED) TRY(memory_show_to_host(gpu, allocation->span));
  *address = host_pointer(allocation->start);
  return seed_memory(gpu, allocation->span, kind != ALLOCATION_DEVICE);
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

heddle_status heddle_register(heddle_gpu *gpu, void *address, size_t size, int is_read_only) {
  if (!gpu || !address) return fail_null(__func__);
  queue_settle(gpu, SETTLE_BUT_FOR_SPINNING);
  TRY(gpu_failure(gpu));
  struct span span = {(uintptr_t)address, size};
  enum page_access access = size && !((span.start | size | span_end(span)) >> ISA_HOST_ADDRESS_BITS)
                                ? page_access_of(span)
                                : PAGES_UNUSABLE;
  if (access == PAGES_UNUSABLE || span_compare(&span, &gpu->memory.space.all) == 0)
    return fail(HEDDLE_WRONG_CALL, "cannot register %s bytes at %p: they are not the host's memory",
                with_commas(size).text, address);
  if (span_find(&gpu->memory.allocations, span))
    return fail(HEDDLE_WRONG_CALL, "cannot register %p: some of it is pinned or registered already",
                address);
  const struct allocation *allocation;
  const struct held held = {.is = {.span = span, .kind = ALLOCATION_REGISTERED},
                            .tags.is_read_only = is_read_only || access != PAGES_WRITABLE};
  return keep(gpu, held, !held.tags.is_read_only, &allocation);
}

heddle_memory heddle_memory_at(const heddle_gpu *gpu, const void *address) {
  static const heddle_memory kinds[] = {[ALLOCATION_DEVICE] = HEDDLE_DEVICE_MEMORY,
                                        [ALLOCATION_MANAGED] = HEDDLE_MANAGED_MEMORY,
                                        [ALLOCATION_RUNTIME] = HEDDLE_DEVICE_MEMORY,
                                        [ALLOCATION_PINNED] = HEDDLE_PINNED_MEMORY,
                                        [ALLOCATION_REGISTERED] = HEDDLE_REGISTERED_MEMORY};
  if (!gpu) return HEDDLE_HOST_MEMORY;
  const struct allocation *allocation = allocation_at(gpu, (uintptr_t)address);
  if (allocation) return kinds[allocation->kind];
  return span_holds(gpu->memory.space.all, (uintptr_t)address) ? HEDDLE_UNALLOCATED
                                                               : HEDDLE_HOST_MEMORY;
}

static heddle_status find_to_free(const heddle_gpu *gpu, const void *address, struct held **held) {
  *held = (struct held *)allocation_at(gpu, (uintptr_t)address);
  if (*held && (*held)->is.kind != ALLOCATION_RUNTIME && (*held)->is.start == (uintptr_t)address)
    return HEDDLE_OK;
  return fail(HEDDLE_WRONG_CALL, "cannot free %p: no allocation starts there", address);
}

heddle_status memory_check_free(const heddle_gpu *gpu, const void *address) {
  struct held *held;
  TRY(find_to_free(gpu, address, &held));
  if (!held->is_promised) return HEDDLE_OK;
  return fail(HEDDLE_WRONG_CALL, "cannot free %p: a stream is to free it already", address);
}

void memory_promise_free(heddle_gpu *gpu, const void *address) {
  ((struct held *)allocation_at(gpu, (uintptr_t)address))->is_promised = true;
}

heddle_status memory_free(heddle_gpu *gpu, const void *address) {
  struct held *held;
  TRY(find_to_free(gpu, address, &held));
  memory_release(gpu, &(const struct allocation *){&held->is});
  return HEDDLE_OK;
}

heddle_status heddle_free(heddle_gpu *gpu, void *address) {
  if (!gpu) return fail_null(__func__);
  if (!address) return HEDDLE_OK;
  TRY(heddle_wait(gpu));
  queue_settle(gpu, SETTLE_WHOLLY); // other threads may have launched since
  TRY(memory_check_free(gpu, address));
  return memory_free(gpu, address);
}
