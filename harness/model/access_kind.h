// What an instruction does to memory, and where.
#pragma once
#include "isa/isa.h"

enum access_kind { ACCESS_NONE, ACCESS_LOAD, ACCESS_STORE, ACCESS_ATOMIC };

static inline enum access_kind access_kind_of(enum isa_op op) {
  if (isa_find_operand(op, ISA_OPERAND_INDEX)) return ACCESS_ATOMIC;
  if (isa_find_operand(op, ISA_OPERAND_DATA)) return ACCESS_STORE;
  return isa_find_operand(op, ISA_OPERAND_ADDRESS) ? ACCESS_LOAD : ACCESS_NONE;
}

// The generic address at which a space starts.
static const uint32_t space_windows[ISA_SPACE_COUNT] = {[ISA_SPACE_GLOBAL] = ISA_GLOBAL_WINDOW,
                                                        [ISA_SPACE_SHARED] = ISA_SHARED_WINDOW,
                                                        [ISA_SPACE_LOCAL] = ISA_LOCAL_WINDOW,
                                                        [ISA_SPACE_CONSTANT] = ISA_CONSTANT_WINDOW};

// Global instructions name generic addresses already; the others name offsets.
static inline uint32_t as_generic(enum isa_space space, uint32_t address) {
  return space == ISA_SPACE_GLOBAL ? address : space_windows[space] + address;
}
