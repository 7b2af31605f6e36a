// What the APIs note about an allocation. It lies in the driver's record, and so ends with it,
// whichever API frees it.
#pragma once
#include <stdbool.h>

#include "harness/inspect/allocation.h"

struct allocation_tags {
  unsigned host_flags;
  bool is_read_only, syncs_copies;
  void *pool;
  uint64_t *pool_bytes; // or NULL; a free takes the allocation's size off
};

struct allocation_tags *tags_of(const struct allocation *); // zeroed at first
