// The limits of a module, and a check that one keeps to them.
#pragma once
#include "asm/base/diagnostic.h"
#include "asm/module.h"
#include "isa/tables.h"

enum {
  MAX_CODE_LENGTH = (1 << ISA_PC_BITS) - 1, // the last PC is where a wild branch goes, to fault
  MAX_LITERALS = (ISA_BANK_BYTES - ISA_BANK_LITERALS) / 4,
  MAX_STATED_REGISTERS = ISA_MAX_REGISTERS + 1, // a count may be rounded up to a pair
};

extern const char *const segment_names[SEGMENT_COUNT];

// The most bytes that a segment may have.
uint32_t segment_limit(enum segment_id id);

// Checks every size, offset and index, so that a loader can trust them. It does not read the code:
// a word that is no instruction faults when it runs.
bool module_check(const struct module *module, struct diagnostic *diagnostic);
