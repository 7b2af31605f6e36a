// Assembles a file of `.func`s into pieces that can be appended to any kernel.
#pragma once
#include "asm/base/diagnostic.h"
#include "asm/module.h"

enum fixup_kind {
  FIXUP_LABEL,    // the immediate is `value` instructions from the start of this function
  FIXUP_FUNCTION, // the immediate is the start of function number `value` of the library
  FIXUP_LITERAL,  // the constant operand is a literal, of one or two words, that holds `value`
};

// An instruction that cannot be finished until its function has a place in a kernel.
struct fixup {
  enum fixup_kind kind;
  uint32_t pc;
  uint64_t value;
};

struct function {
  char *name;
  char *path;     // of its source
  uint64_t *code; // every word decodes, even before its fixup
  size_t code_length;
  struct fixup *fixups; // by rising pc
  size_t fixup_count;
  struct source_line *lines;
  size_t line_count;
  struct label *labels;
  size_t label_count;
  uint32_t registers; // one more than the highest that its own code names
  uint32_t units;     // a bit for each enum isa_unit that its own code needs
};

struct function_library {
  struct function *functions;
  size_t function_count;
};

// Adds the file's functions to a library, which starts zeroed. They may call those already there.
bool assemble_functions(const char *path, const char *text, size_t size,
                        struct function_library *library, struct diagnostic *diagnostic);

void function_library_clear(struct function_library *library);

const struct function *function_library_find(const struct function_library *library,
                                             const char *name);

// Appends the function, and those that it calls, to the kernel, and gives its first instruction.
// Each gets a label of its name, and one whose label the kernel has already is not appended again.
// The kernel's literals, registers and units grow to suit. Its arrays need only come from malloc.
bool kernel_link_function(struct kernel *kernel, const struct function_library *library,
                          const struct function *function, uint32_t *pc,
                          struct diagnostic *diagnostic);

// Finishes a kernel's own instructions in the same way, appending the functions that they name.
bool kernel_apply_fixups(struct kernel *kernel, const struct function_library *library,
                         const struct fixup *fixups, size_t count, struct diagnostic *diagnostic);

void function_clear(struct function *function);
