// Shares out ranges of addresses. It keeps its books on the host, where no kernel can reach them,
// and each call takes time in the logarithm of the number of holes.
//
// A gap follows each allocation, and what was just freed is not handed out at once. That lets the
// memory checker see an overrun or a stale pointer without moving anything.
#pragma once
#include "asm/base/span.h"

enum { ALLOCATION_ALIGNMENT = 256, ALLOCATION_GAP = 32 };

// Zeroed, it has nothing to give.
struct allocator {
  void *by_address, *by_size; // two trees of the same holes, of which no two touch
  uint64_t free_bytes;
  uint64_t last_end; // of the latest allocation, with its gap
  uint64_t reach;    // how far it may go on from there, past a hole that would do
  uint64_t top;      // the highest end so far; going on never raises it into another `reach`
};

void allocator_clear(struct allocator *);

// Adds an aligned range to what is free. Returns false if the host's memory runs out.
bool allocator_give(struct allocator *, struct span);

// Takes a range back if it is just one hole, and returns whether it did.
bool allocator_withdraw(struct allocator *, struct span);

// Returns an empty span if no hole has room. The size is aligned.
struct span allocator_take(struct allocator *, uint64_t size);

// What to take for an allocation of this size and its gap.
static inline uint64_t room_with_gap(uint64_t size) {
  return round_up(size + ALLOCATION_GAP, ALLOCATION_ALIGNMENT);
}
