// What a program, or the runtime, has been given. Addresses are generic: they are the pointers.
#pragma once
#include "asm/base/span.h"

enum allocation_kind {
  ALLOCATION_DEVICE,
  ALLOCATION_MANAGED,
  ALLOCATION_RUNTIME, // a module's variables, the heap or the print buffer
  ALLOCATION_PINNED,  // this and the next lie in the host
  ALLOCATION_REGISTERED,
};

struct allocation {
  union {
    struct span span; // of the size that was asked for
    struct {
      uint64_t start, size;
    };
  };
  enum allocation_kind kind;
};

static inline bool is_in_host(enum allocation_kind kind) { return kind >= ALLOCATION_PINNED; }
