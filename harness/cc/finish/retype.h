// LLVM cannot change the type of a function or a call, so these make a new one.
#pragma once
#include "harness/cc/finish/ir.h"

// Moves a function's name, body and uses to one of another type, which it returns. The body's uses
// of a parameter whose type changes must be stores, and its returns are left to the caller.
LLVMValueRef retype_function(LLVMValueRef function, LLVMTypeRef type);

// Puts a like call, or invoke, before this one, with another type and these arguments.
LLVMValueRef build_retyped_call(LLVMValueRef call, LLVMTypeRef type, LLVMValueRef *arguments);
