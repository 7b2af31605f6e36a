// The model's own copy of memory. The L2 may hold a store for many launches, so the copy lasts as
// long. A page is taken from DRAM when it is first touched, which is before the RTL can have
// changed it.
#pragma once
#include "harness/devices/dram.h"

struct shadow;

// A write to one sector, as it is performed.
struct shadow_write {
  uint64_t sector;
  uint32_t bytes; // a bit for each that is written
  uint32_t sm;
  uint64_t order; // of its instruction
};

// A plain load, which an L1 may serve.
struct shadow_load {
  uint32_t sm;
  uint64_t order;
  uint64_t fence; // the moment at which that L1 was last emptied
};

struct shadow_difference {
  uint64_t address;
  uint32_t in_dram, in_copy;
};

// Those that return NULL or false do so when the host has no memory.
struct shadow *shadow_create(const struct isa_config *, const uint8_t *dram);
void shadow_destroy(struct shadow *);
void shadow_use_managed(struct shadow *, const struct dram_mirror *); // or NULL
uint8_t *shadow_sector(struct shadow *, uint64_t sector);

// ---- Stale values ----

uint64_t shadow_next_order(struct shadow *); // from 1
uint64_t shadow_moment(const struct shadow *);

// To be called just before the bytes change.
bool shadow_note_write(struct shadow *, struct shadow_write);

// Could the load see this value at this address, because another SM or the host has written there?
bool shadow_may_see(const struct shadow *, struct shadow_load, uint64_t address, uint8_t value);

// ---- Where the caches hold nothing newer than DRAM ----

// Returns whether some word of DRAM differs from its copy. The host may have written managed
// memory, so there only the sectors count that kernels have written since the last comparison.
bool shadow_find_difference(struct shadow *, struct span, struct shadow_difference *);

// Takes each difference for a write by the host.
bool shadow_take_host_writes(struct shadow *, struct span);

// Forgets the pages that lie wholly within the range. No launch may be running.
void shadow_forget(struct shadow *, struct span);
