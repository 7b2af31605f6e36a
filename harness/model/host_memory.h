// The host's own memory that kernels may reach: what is pinned or registered. As on a real GPU,
// they reach all of each page that holds some.
#pragma once
#include "asm/base/span.h"

enum { HOST_PAGE_BYTES = 4096 };

// Zeroed, it allows nothing.
struct host_memory {
  void *readable, *writable; // trees of the callers' spans
};

// The span overlaps no other, and lasts until it is removed. Returns false if memory runs out.
bool host_memory_add(struct host_memory *, const struct span *, bool is_writable);
void host_memory_remove(struct host_memory *, const struct span *);

// Whole pages around the address that a kernel may use so; or an empty span.
struct span host_memory_around(const struct host_memory *, uint64_t address, bool writes);

static inline struct span host_page_at(uint64_t address) {
  return (struct span){address - address % HOST_PAGE_BYTES, HOST_PAGE_BYTES};
}

static inline void *host_pointer(uint64_t address) {
  return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): a kernel made it
}
