// The program that takes the unoptimised LLVM code of a CUDA source from clang, and does what clang
// leaves to NVIDIA's tools or gets wrong for a GPU. It writes PTX, and the host's code with that
// PTX inside. It is apart from `heddle` so that no other command loads LLVM.
#pragma once
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

#include "asm/base/command/messages.h"
#include "asm/base/command/words.h"

struct settings {
  const char *source;        // for messages
  const char *target;        // as in sm_75
  const char *max_registers; // or NULL
  const char *own_library, *math_library;
  bool optimise, relocatable, flush_subnormals;
};

// With -rdc, the functions and variables that a file's device code shares with other files.
struct shared_names {
  struct words defined, weak, needed;
};

// Gives the PTX, or NULL once it has said why.
const char *finish_device(LLVMModuleRef module, const struct settings *settings,
                          struct shared_names *names);
void finish_host(LLVMModuleRef module, const struct settings *settings, const char *ptx,
                 const struct shared_names *names);

// ---- The edits, a file each ----

// padding.c
void keep_padding_on_device(LLVMModuleRef module);
void keep_padding_on_host(LLVMModuleRef module);

// libraries.c
bool link_libraries(LLVMModuleRef module, const struct settings *settings);
bool translator_supplies(const char *function);

// wide_copies.c
void widen_copies(LLVMModuleRef module);

// stack.c
void save_stack_by_instructions(LLVMModuleRef module);

// late_addresses.c. Some addresses are known only when the code runs, and so can be in no constant.
void localise_tables_of_shared_addresses(LLVMModuleRef module);
bool refuse_stored_shared_addresses(LLVMModuleRef module, const char *source);
// Gives the function that must run before the program's own constructors, or NULL for none.
LLVMValueRef reach_managed_through_pointers(LLVMModuleRef module);
bool is_managed(LLVMValueRef variable);
