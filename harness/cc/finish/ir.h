// Short forms of what LLVM's C interface spells at length.
#pragma once
#include "harness/cc/finish/finish.h"

// The loop's body may delete the current item.
// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare
#define EACH(item, first, next)                                                                    \
  for (LLVMValueRef item = (first), item##_next; item##_next = item ? next(item) : NULL, item;     \
       item = item##_next)
#define EACH_FUNCTION(function, module)                                                            \
  EACH (function, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define EACH_VARIABLE(variable, module)                                                            \
  EACH (variable, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define EACH_INSTRUCTION(instruction, function)                                                    \
  EACH (instruction, first_instruction(function), next_instruction)
#define EACH_USER(user, value)                                                                     \
  for (LLVMValueRef *user##_at = users_of(value), user; (user = *user##_at); user##_at++)

// NOLINTEND(bugprone-macro-parentheses)

#define NEW_ARRAY(type, count) ((type *)kept(calloc((size_t)(count) + 1, sizeof(type))))

enum { SHARED_ADDRESS_SPACE = 3 };

LLVMModuleRef read_module(const char *path, bool lazily); // NULL once it has said why

LLVMValueRef first_instruction(LLVMValueRef function);
LLVMValueRef next_instruction(LLVMValueRef instruction); // in its block, or a later one
LLVMValueRef function_of(LLVMValueRef instruction);
LLVMValueRef *users_of(LLVMValueRef value); // each once, and then NULL

const char *name_of(LLVMValueRef value);
void set_name(LLVMValueRef value, const char *name);
bool is_local(LLVMValueRef global); // to its module
void make_local(LLVMValueRef global);
bool is_call(LLVMValueRef value); // or an invoke
void replace_instruction(LLVMValueRef old, LLVMValueRef fresh);

LLVMTypeRef pointer_type(void);
LLVMTargetDataRef layout_of(LLVMValueRef instruction);

// There is one builder, which each of these four moves.
LLVMBuilderRef build_before(LLVMValueRef instruction);
LLVMBuilderRef build_body(LLVMValueRef declared_function);
LLVMValueRef add_procedure(LLVMModuleRef module, const char *name); // local; it only returns
LLVMValueRef new_stack_variable(LLVMValueRef function, LLVMTypeRef type);

// Calls a function by name, and declares it first if need be.
LLVMValueRef build_named_call(LLVMBuilderRef builder, LLVMTypeRef result, const char *name,
                              LLVMValueRef *arguments, unsigned count);
