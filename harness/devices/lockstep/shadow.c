#include "harness/devices/lockstep/shadow.h"

#include <stdlib.h>
#include <string.h>

enum {
  PAGE_BYTES = 4096,
  PAGE_SECTORS = PAGE_BYTES / ISA_SECTOR_BYTES,
  HISTORY_LENGTH = 1 << 18, // writes that are remembered, where there are several SMs
};

struct page {
  uint8_t bytes[PAGE_BYTES];
  struct page *next;
  uint64_t address;
  // For each sector, where there are several SMs: a bit for each that wrote it, and its last write.
  struct {
    uint32_t writers;
    uint64_t newest;
  } sectors[];
};

// Versions are numbered from 1.
struct version {
  struct shadow_write write;
  uint64_t previous;
  uint8_t before[ISA_SECTOR_BYTES];
};

struct shadow {
  const uint8_t *dram;
  struct page **table, *pages;
  struct version *history; // a ring; NULL with one SM, whose loads are never stale
  uint64_t versions;
};

struct shadow *shadow_create(const struct isa_config *config, const uint8_t *dram) {
  struct shadow *shadow = calloc(1, sizeof *shadow);
  if (!shadow) return NULL;
  shadow->dram = dram;
  shadow->table = calloc(isa_dram_bytes(config) / PAGE_BYTES, sizeof(struct page *));
  if (config->sms > 1) shadow->history = calloc(HISTORY_LENGTH, sizeof *shadow->history);
  if (shadow->table && (shadow->history || config->sms == 1)) return shadow;
  shadow_destroy(shadow);
  return NULL;
}

void shadow_clear(struct shadow *shadow) {
  while (shadow->pages) {
    struct page *page = shadow->pages;
    shadow->pages = page->next;
    shadow->table[page->address / PAGE_BYTES] = NULL;
    free(page);
  }
  shadow->versions = 0;
}

void shadow_destroy(struct shadow *shadow) {
  if (!shadow) return;
  shadow_clear(shadow);
  free((void *)shadow->table);
  free(shadow->history);
  free(shadow);
}

uint8_t *shadow_sector(struct shadow *shadow, uint64_t sector) {
  struct page *page = shadow->table[sector / PAGE_BYTES];
  if (!page) {
    page = calloc(1, sizeof *page + (shadow->history ? PAGE_SECTORS * sizeof *page->sectors : 0));
    if (!page) return NULL;
    page->address = sector - sector % PAGE_BYTES;
    page->next = shadow->pages;
    memcpy(page->bytes, shadow->dram + page->address, PAGE_BYTES);
    shadow->table[sector / PAGE_BYTES] = shadow->pages = page;
  }
  return &page->bytes[sector % PAGE_BYTES];
}

void shadow_note_write(struct shadow *shadow, struct shadow_write write) {
  if (!shadow->history) return;
  struct page *page = shadow->table[write.sector / PAGE_BYTES];
  uint32_t index = write.sector % PAGE_BYTES / ISA_SECTOR_BYTES;
  struct version *version = &shadow->history[++shadow->versions % HISTORY_LENGTH];
  version->write = write;
  version->previous = page->sectors[index].newest;
  memcpy(version->before, &page->bytes[write.sector % PAGE_BYTES], ISA_SECTOR_BYTES);
  page->sectors[index].newest = shadow->versions;
  page->sectors[index].writers |= 1U << write.sm;
}

// Walks back through the byte's values, as far as the SM's own last write or its last fence.
bool shadow_may_see(const struct shadow *shadow, struct shadow_load load, uint64_t address,
                    uint8_t value) {
  const struct page *page = shadow->table[address / PAGE_BYTES];
  uint32_t index = address % PAGE_BYTES / ISA_SECTOR_BYTES, byte = address % ISA_SECTOR_BYTES;
  if (!shadow->history || !(page->sectors[index].writers & ~(1U << load.sm))) return false;

  uint8_t held = page->bytes[address % PAGE_BYTES];
  for (uint64_t number = page->sectors[index].newest; number;) {
    if (shadow->versions - number >= HISTORY_LENGTH) return true; // forgotten, so it cannot be told
    const struct version *version = &shadow->history[number % HISTORY_LENGTH];
    number = version->previous;
    if (!(version->write.bytes >> byte & 1)) continue;

    bool own = version->write.sm == load.sm;
    bool own_later = own && version->write.order > load.order;
    if (held == value && !own_later) return true;
    if ((own && !own_later) || version->write.cycle < load.fence_cycle) return false;
    held = version->before[byte];
  }
  return held == value;
}

bool shadow_find_difference(const struct shadow *shadow, uint64_t *address, uint32_t *in_dram,
                            uint32_t *in_copy) {
  for (const struct page *page = shadow->pages; page; page = page->next) {
    if (memcmp(page->bytes, shadow->dram + page->address, PAGE_BYTES) == 0) continue;
    for (uint32_t offset = 0; offset < PAGE_BYTES; offset += sizeof *in_dram) {
      *address = page->address + offset;
      memcpy(in_dram, shadow->dram + *address, sizeof *in_dram);
      memcpy(in_copy, page->bytes + offset, sizeof *in_copy);
      if (*in_dram != *in_copy) return true;
    }
  }
  return false;
}
