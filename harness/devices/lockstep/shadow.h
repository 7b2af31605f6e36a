// The model's own copy of DRAM during one launch. A page is copied when it is first touched, which
// is before the RTL can have changed it.
#pragma once
#include "isa/isa.h"

struct shadow;

// A write to one sector, as it is performed.
struct shadow_write {
  uint64_t sector;
  uint32_t bytes; // a bit for each that is written
  uint32_t sm;
  uint64_t order; // of its instruction among the SM's
  uint64_t cycle;
};

// A plain load, which an L1 may serve.
struct shadow_load {
  uint32_t sm;
  uint64_t order;
  uint64_t fence_cycle; // of the SM's last fence before it, or 0
};

// These two return NULL when the host has no memory.
struct shadow *shadow_create(const struct isa_config *, const uint8_t *dram);
uint8_t *shadow_sector(struct shadow *, uint64_t sector);

void shadow_destroy(struct shadow *);

// Forgets every page.
void shadow_clear(struct shadow *);

// To be called just before the bytes change.
void shadow_note_write(struct shadow *, struct shadow_write);

// Could the load see this value at this address, because another SM has written there?
bool shadow_may_see(const struct shadow *, struct shadow_load, uint64_t address, uint8_t value);

// Finds a word in which DRAM differs from its copy.
bool shadow_find_difference(const struct shadow *, uint64_t *address, uint32_t *in_dram,
                            uint32_t *in_copy);
