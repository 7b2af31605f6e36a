// An observer's own copy of a kernel's code, decoded. It outlives the kernel's module.
#pragma once
#include "asm/module.h"
#include "isa/isa.h"

struct listing {
  char *symbol;
  uint32_t length;
  uint64_t *words;
  struct isa_instruction *code; // a word that is no instruction is a nop
};

// False if memory runs out; it must be cleared either way.
bool listing_make(struct listing *, const struct kernel *);
void listing_clear(struct listing *);

// By name and code, since a kernel may be translated again, or loaded where another lay.
bool listing_is_of(const struct listing *, const struct kernel *);
