#include "harness/common/allocator.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "asm/array.h"

int allocation_compare(const void *left, const void *right) {
  const struct allocation *a = left;
  const struct allocation *b = right;
  if (a->start < b->start) return b->start - a->start >= a->size ? -1 : 0;
  return a->start - b->start >= b->size ? 1 : 0;
}

bool allocator_init(struct allocator *allocator, uint32_t capacity, uint32_t step) {
  *allocator = (struct allocator){.capacity = capacity, .free_bytes = capacity, .step = step};
  return ARRAY_APPEND(allocator->holes, allocator->hole_count, (struct hole){0, capacity});
}

void allocator_clear(struct allocator *allocator) {
  tdestroy(allocator->tree, free);
  free(allocator->holes);
  *allocator = (struct allocator){0};
}

static void remove_hole(struct allocator *allocator, size_t index) {
  struct hole *hole = &allocator->holes[index];
  memmove(hole, hole + 1, (--allocator->hole_count - index) * sizeof *hole);
}

static bool add_hole(struct allocator *allocator, struct hole freed) {
  size_t next = allocator->hole_count;
  while (next > 0 && allocator->holes[next - 1].start > freed.start) next--;
  if (next < allocator->hole_count && allocator->holes[next].start == freed.end) {
    freed.end = allocator->holes[next].end;
    remove_hole(allocator, next);
  }
  if (next > 0 && allocator->holes[next - 1].end == freed.start) {
    allocator->holes[next - 1].end = freed.end;
    return true;
  }
  if (!ARRAY_APPEND(allocator->holes, allocator->hole_count, freed)) return false;
  struct hole *place = &allocator->holes[next];
  memmove(place + 1, place, (allocator->hole_count - 1 - next) * sizeof *place);
  *place = freed;
  return true;
}

// The last bytes of the range need no gap.
static uint32_t end_with_gap(const struct allocator *allocator, uint32_t start, uint32_t size) {
  uint64_t end = round_up((uint64_t)start + size + ALLOCATION_GAP, ALLOCATION_ALIGNMENT);
  return end < allocator->capacity ? (uint32_t)end : allocator->capacity;
}

// Returns the first hole that has room at or above `*start`, which it moves there; or NULL.
static struct hole *find_room(const struct allocator *allocator, uint32_t size, uint32_t *start) {
  for (size_t i = 0; i < allocator->hole_count; i++) {
    struct hole *hole = &allocator->holes[i];
    if (hole->start > *start) *start = hole->start;
    if ((uint64_t)*start + size <= hole->end && end_with_gap(allocator, *start, size) <= hole->end)
      return hole;
  }
  return NULL;
}

// Goes on from the latest allocation, as long as that wastes less than a step.
static struct hole *choose_room(const struct allocator *allocator, uint32_t size, uint32_t *start) {
  uint32_t onward = allocator->last_end;
  *start = 0;
  struct hole *lowest = find_room(allocator, size, start);
  struct hole *next = find_room(allocator, size, &onward);
  if (!next || onward + size - *start > allocator->step || onward + size > allocator->limit)
    return lowest;
  *start = onward;
  return next;
}

const struct allocation *allocator_take(struct allocator *allocator, uint64_t size,
                                        enum allocation_kind kind) {
  if (size > allocator->free_bytes) return NULL;
  uint32_t start;
  struct hole *hole = choose_room(allocator, (uint32_t)size, &start);
  struct allocation *allocation = hole ? malloc(sizeof *allocation) : NULL;
  if (!allocation) return NULL;
  *allocation = (struct allocation){start, (uint32_t)size, kind};
  if (!tsearch(allocation, &allocator->tree, allocation_compare)) {
    free(allocation);
    return NULL;
  }
  uint32_t end = end_with_gap(allocator, start, allocation->size);
  struct hole skipped = {hole->start, start};
  hole->start = allocator->last_end = end;
  if (hole->start == hole->end) remove_hole(allocator, (size_t)(hole - allocator->holes));
  // What cannot be noted as a hole, for want of memory, is no longer free.
  if (skipped.start < skipped.end && !add_hole(allocator, skipped)) start = skipped.start;
  allocator->free_bytes -= end - start;
  if (end > allocator->limit) allocator->limit = (uint32_t)round_up(end, allocator->step);
  return allocation;
}

void allocator_release(struct allocator *allocator, const struct allocation *allocation) {
  struct hole freed = {allocation->start,
                       end_with_gap(allocator, allocation->start, allocation->size)};
  if (add_hole(allocator, freed)) allocator->free_bytes += freed.end - freed.start;
  tdelete(allocation, &allocator->tree, allocation_compare);
  free((void *)allocation);
}

const struct allocation *allocator_find(const struct allocator *allocator, uint32_t address) {
  struct allocation byte = {.start = address, .size = 1};
  void *node = tfind(&byte, &allocator->tree, allocation_compare);
  return node ? *(const struct allocation **)node : NULL;
}
