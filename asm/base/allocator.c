#include "asm/base/allocator.h"

#include <stdlib.h>

// ---- Holes ----

static int compare_sizes(const void *left, const void *right) {
  const struct span *a = left;
  const struct span *b = right;
  if (a->size != b->size) return a->size < b->size ? -1 : 1;
  return (a->start > b->start) - (a->start < b->start);
}

static bool add_hole(struct allocator *allocator, struct span span) {
  if (!span.size) return true;
  struct span *hole = malloc(sizeof *hole);
  if (!hole) return false;
  *hole = span;
  if (tsearch(hole, &allocator->by_size, compare_sizes)) {
    if (tsearch(hole, &allocator->by_address, span_compare)) {
      allocator->free_bytes += span.size;
      return true;
    }
    tdelete(hole, &allocator->by_size, compare_sizes);
  }
  free(hole);
  return false;
}

static struct span remove_hole(struct allocator *allocator, struct span *hole) {
  struct span span = *hole;
  tdelete(hole, &allocator->by_size, compare_sizes);
  tdelete(hole, &allocator->by_address, span_compare);
  allocator->free_bytes -= span.size;
  free(hole);
  return span;
}

static struct span *hole_at(const struct allocator *allocator, uint64_t address) {
  return span_find(&allocator->by_address, (struct span){address, 1});
}

// A search that never matches walks down to the least hole that is large enough, and notes it.
struct fitting {
  uint64_t size;
  const struct span **best;
};

static int note_if_it_fits(const void *key, const void *node) {
  const struct fitting *fitting = key;
  const struct span *hole = node;
  if (hole->size < fitting->size) return 1;
  *fitting->best = hole;
  return -1;
}

static const struct span *best_fit(const struct allocator *allocator, uint64_t size) {
  const struct span *best = NULL;
  (void)tfind(&(struct fitting){size, &best}, &allocator->by_size, note_if_it_fits);
  return best;
}

// ---- Giving and taking ----

static void leave_alone(void *hole) { (void)hole; }

void allocator_clear(struct allocator *allocator) {
  tdestroy(allocator->by_size, leave_alone);
  tdestroy(allocator->by_address, free);
  *allocator = (struct allocator){.reach = allocator->reach};
}

bool allocator_give(struct allocator *allocator, struct span span) {
  struct span *after = hole_at(allocator, span_end(span));
  if (after) span.size += remove_hole(allocator, after).size;
  struct span *before = hole_at(allocator, span.start - 1);
  if (before) {
    span = (struct span){before->start, before->size + span.size};
    remove_hole(allocator, before);
  }
  return add_hole(allocator, span);
}

bool allocator_withdraw(struct allocator *allocator, struct span span) {
  struct span *hole = hole_at(allocator, span.start);
  if (!hole || compare_sizes(hole, &span) != 0) return false;
  remove_hole(allocator, hole);
  return true;
}

// Goes on from the latest allocation, as long as that wastes little.
static uint64_t choose_start(const struct allocator *allocator, uint64_t room, uint64_t best) {
  const struct span *onward = hole_at(allocator, allocator->last_end);
  uint64_t end = allocator->last_end + room;
  bool goes_on = onward && end <= span_end(*onward) && end - best <= allocator->reach &&
                 end <= round_up(allocator->top, allocator->reach);
  return goes_on ? allocator->last_end : best;
}

struct span allocator_take(struct allocator *allocator, uint64_t size) {
  const struct span *best = best_fit(allocator, size);
  if (!best) return (struct span){0};
  struct span room = {choose_start(allocator, size, best->start), size};

  // What cannot be noted as a hole, for want of memory, is no longer free.
  struct span hole = remove_hole(allocator, hole_at(allocator, room.start));
  (void)add_hole(allocator, (struct span){hole.start, room.start - hole.start});
  (void)add_hole(allocator, (struct span){span_end(room), span_end(hole) - span_end(room)});
  allocator->last_end = span_end(room);
  if (span_end(room) > allocator->top) allocator->top = span_end(room);
  return room;
}
