// Prints code as assembly.
#pragma once
#include <stdio.h>

#include "asm/base/diagnostic.h"
#include "asm/module.h"

#define DISASSEMBLY_BYTES 256 // enough for any instruction

// Writes one instruction, or `.word` where the word is none. Given its kernel, which may be NULL,
// parameters and labels appear by name.
void disassemble_instruction(uint64_t word, const struct kernel *kernel, char *text, size_t size);

// Prints text that assembles to the same module.
bool disassemble(const struct module *module, FILE *stream, struct diagnostic *diagnostic);
