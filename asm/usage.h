// What a stretch of code uses. Words that are no instruction use nothing.
#pragma once
#include "asm/module.h"
#include "isa/isa.h"

struct usage {
  uint32_t registers;  // one more than the highest that it names
  uint32_t predicates; // a bit for each that it names
  uint32_t units;      // a bit for each enum isa_unit
  bool names_register[ISA_MAX_REGISTERS];
  bool reads_bank_word[ISA_BANK_BYTES / 4];
  bool has_narrow_address;                 // a generic or global one, of 32 bits
  bool is_narrow_base[ISA_BANK_BYTES / 4]; // of such an address
};

struct usage usage_of_code(const uint64_t *code, size_t length);

// Whether the code may form a 32-bit address from the parameter, as a pointer.
bool usage_narrows(const struct usage *usage, const struct parameter *parameter);

// Adds those parameters to the kernel's narrowed pointers. Returns false if memory runs out.
bool usage_narrow_pointers(const struct usage *usage, struct kernel *kernel);
