// The host's addresses that a GPU owns, and the bytes behind them. A device pointer is the
// hardware's address, and lies in a reserved range that starts at a multiple of 4 GiB:
//
//   + 0x10000000   pinned memory, for as long as it fits, so that 32-bit addresses reach it
//   + 0x70000000   the windows of constant, shared and local memory
//   + 0x80000000   DRAM
//
// DRAM's bytes are mapped elsewhere, so host code that follows a device pointer crashes. Only pages
// of managed memory are mapped in both places.
#pragma once
#include "asm/base/diagnostic.h"
#include "asm/base/span.h"

enum { NULL_GUARD_BYTES = 0x10000000 };

struct address_space {
  struct span all, pinned, dram;
  uint8_t *dram_bytes;
  uint64_t page_bytes;
};

bool address_space_open(struct address_space *, uint64_t dram_bytes, struct diagnostic *);
void address_space_close(struct address_space *);

// Makes a span of DRAM, or of pinned memory, writable. Only then does it count against the host's
// limits.
bool address_space_use(const struct address_space *, struct span, struct diagnostic *);

// Maps whole pages of DRAM at their own addresses too, or undoes that. Either leaves them zero.
bool address_space_share(const struct address_space *, struct span pages, struct diagnostic *);
void address_space_unshare(const struct address_space *, struct span pages);

// Hands the whole pages within a span of DRAM, or of pinned memory, back to the host.
void address_space_forget(const struct address_space *, struct span, bool is_shared);

enum page_access { PAGES_UNUSABLE, PAGES_READABLE, PAGES_WRITABLE };

// What this process may do with every byte of a span of its own memory.
enum page_access page_access_of(struct span);

static inline uint32_t pointer_high_of(const struct address_space *space) {
  return (uint32_t)(space->all.start >> 32);
}
