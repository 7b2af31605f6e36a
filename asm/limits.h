// How much a file of kernels may hold. These keep any file, however made, within the memory and
// time that docs/limits.md promises. The machine's own limits are in isa/.
#pragma once

enum {
  MAX_SOURCE_BYTES = 128 << 20,  // of assembly, PTX or ELF
  MAX_INITIAL_BYTES = 128 << 20, // of a segment, up to its last initial value
  MAX_KERNELS = 1 << 16,
  MAX_NESTING = 64, // of expressions, repeats and macros

  MAX_ASSEMBLY_ITEMS = 1 << 21, // statements, names and entries of lists
  MAX_ASSEMBLY_FUNCTIONS = 1 << 12,
  MAX_REPEATED_BYTES = 16 << 20, // of text that repeats and macros read again

  MAX_ELF_MODULE_BYTES = 512 << 20, // in memory, where names that the file shares are copies

  MAX_PTX_WORKSPACE_BYTES = 704 << 20, // of a program and the kernels translated in one call
  MAX_PTX_FUNCTIONS = 1 << 14,         // that one kernel reaches
  MAX_PTX_SCOPE_DEPTH = 256,
  MAX_PTX_LOOP_DEPTH = 256,
};
