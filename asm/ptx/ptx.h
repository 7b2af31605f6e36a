// The PTX translator: reads a program once, then translates each kernel when it is wanted.
#pragma once
#include <stdio.h>

#include "asm/base/diagnostic.h"
#include "asm/module.h"

struct ptx_source {
  const char *name; // for messages
  const char *text; // need not end in a NUL
  size_t length;
};

// All zeros suits the default configuration.
struct ptx_options {
  uint32_t absent_units;  // a bit for each enum isa_unit that the machine lacks
  uint32_t max_registers; // a thread; 0 for no limit. It is raised to PTX_MIN_REGISTERS
  uint32_t sm_registers;  // what __launch_bounds__ divides among its threads; 0 for 65,536
  const char *dump_after; // the name of a pass, "all", or NULL
  FILE *dump;             // where dumps go; NULL for standard error
};

// Every kernel fits in this many registers, by spilling if need be.
enum { PTX_MIN_REGISTERS = 16 };

struct ptx_program;

// Whether the text opens as PTX must: with .version, after any comments.
bool ptx_is_text(const char *text, size_t length);

// Reads the declarations of one text, or links several. It copies the texts, and skips function
// bodies. An error in a body or a declaration appears only when a kernel that needs it is
// translated.
struct ptx_program *ptx_parse(const struct ptx_source *sources, size_t count,
                              struct diagnostic *diagnostic);
void ptx_free(struct ptx_program *program);

// The program's variables, segments and relocations. Its kernels have just a name, parameters and
// max_block_threads. The program owns it.
const struct module *ptx_module(const struct ptx_program *program);

// A global or constant variable that cannot be translated is not in that module. Returns false, and
// why, if the one of this name is such; or with NULL, if any is.
bool ptx_check_variable(const struct ptx_program *program, const char *name,
                        struct diagnostic *diagnostic);

// Gives each kernel of ptx_module the address by which device code launches it, which is a small
// number; or 0 if nothing takes its address.
bool ptx_find_kernel_addresses(const struct ptx_program *program, uint32_t *addresses,
                               struct diagnostic *diagnostic);

// Translates the kernel at that index of ptx_module; the caller clears `kernel` with kernel_clear.
// It leaves the program unchanged, so a kernel can be translated again with other options.
bool ptx_translate_kernel(const struct ptx_program *program, size_t index,
                          const struct ptx_options *options, struct kernel *kernel,
                          struct diagnostic *diagnostic);

// Translates every kernel, within the limit that one alone has; the caller clears `module` with
// module_clear.
bool ptx_translate_all(const struct ptx_program *program, const struct ptx_options *options,
                       struct module *module, struct diagnostic *diagnostic);

// The names that dump_after takes, in order; NULL past the last.
const char *ptx_pass_name(size_t index);
