// Shares out a range of DRAM, from the bottom. It keeps its books on the host, where no kernel can
// reach them.
//
// A gap follows each allocation, and what was just freed is not handed out at once. That lets the
// memory checker see an overrun or a stale pointer without moving anything.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ALLOCATION_ALIGNMENT = 256, ALLOCATION_GAP = 32 };

enum allocation_kind {
  ALLOCATION_DEVICE,
  ALLOCATION_MANAGED,
  ALLOCATION_PINNED,
  ALLOCATION_RUNTIME, // a module's variables, the heap or the print buffer
};

struct allocation {
  uint32_t start, size; // the size that was asked for
  enum allocation_kind kind;
};

struct hole {
  uint32_t start, end;
};

struct allocator {
  void *tree;         // of allocations, for tsearch
  struct hole *holes; // by rising address; no two touch
  size_t hole_count;
  uint32_t capacity, free_bytes;
  uint32_t last_end; // of the latest allocation, with its gap
  uint32_t step;
  uint32_t limit; // whole steps that cover every allocation so far; it never falls
};

bool allocator_init(struct allocator *allocator, uint32_t capacity, uint32_t step);
void allocator_clear(struct allocator *allocator);

// NULL if there is no room. The size is at least 1.
const struct allocation *allocator_take(struct allocator *allocator, uint64_t size,
                                        enum allocation_kind kind);
void allocator_release(struct allocator *allocator, const struct allocation *allocation);

// The allocation that holds this byte, or NULL.
const struct allocation *allocator_find(const struct allocator *allocator, uint32_t address);

// For tsearch. Overlapping ranges are equal, so a search for a byte finds its allocation.
int allocation_compare(const void *left, const void *right);

static inline uint64_t round_up(uint64_t value, uint64_t unit) {
  return (value + unit - 1) / unit * unit;
}
