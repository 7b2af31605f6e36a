// When LLVM inlines a function that calls alloca, it saves the stack's top before and restores it
// after. PTX has an instruction for each, but LLVM 19 cannot write them.
#include <string.h>

#include "harness/cc/finish/ir.h"

static void use_instruction(LLVMValueRef call, const char *text, const char *constraints) {
  LLVMTypeRef type = LLVMGetCalledFunctionType(call);
  LLVMValueRef assembly = LLVMGetInlineAsm(type, text, strlen(text), constraints,
                                           strlen(constraints), true, false, 0, false);
  LLVMSetOperand(call, LLVMGetNumArgOperands(call), assembly); // the callee follows the arguments
}

void save_stack_by_instructions(LLVMModuleRef module) {
  EACH_FUNCTION (function, module) {
    if (starts_with(name_of(function), "llvm.stacksave"))
      EACH_USER (call, function) use_instruction(call, "stacksave.u64 $0;", "=l,~{memory}");
    if (starts_with(name_of(function), "llvm.stackrestore"))
      EACH_USER (call, function) use_instruction(call, "stackrestore.u64 $0;", "l,~{memory}");
  }
}
