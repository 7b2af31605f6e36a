#include "harness/cc/finish/ir.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

LLVMModuleRef read_module(const char *path, bool lazily) {
  LLVMMemoryBufferRef bytes;
  LLVMModuleRef module;
  char *why = "it is not LLVM's bitcode";
  if (!LLVMCreateMemoryBufferWithContentsOfFile(path, &bytes, &why) &&
      !(lazily ? LLVMGetBitcodeModule2 : LLVMParseBitcode2)(bytes, &module))
    return module;
  complain("cannot read %s: %s", path, why);
  return NULL;
}

LLVMValueRef first_instruction(LLVMValueRef function) {
  LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function);
  return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef next_instruction(LLVMValueRef instruction) {
  LLVMValueRef next = LLVMGetNextInstruction(instruction);
  if (next) return next;
  LLVMBasicBlockRef block = LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction));
  return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef function_of(LLVMValueRef instruction) {
  return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

static bool is_users_first_use(LLVMUseRef use) {
  unsigned index = 0;
  while (LLVMGetOperand(LLVMGetUser(use), index) != LLVMGetUsedValue(use)) index++;
  return LLVMGetOperandUse(LLVMGetUser(use), index) == use;
}

LLVMValueRef *users_of(LLVMValueRef value) {
  size_t count = 0;
  for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) count++;
  LLVMValueRef *users = NEW_ARRAY(LLVMValueRef, count), *end = users;
  for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
    if (is_users_first_use(use)) *end++ = LLVMGetUser(use);
  return users;
}

const char *name_of(LLVMValueRef value) { return LLVMGetValueName2(value, &(size_t){0}); }

void set_name(LLVMValueRef value, const char *name) {
  LLVMSetValueName2(value, name, strlen(name));
}

bool is_local(LLVMValueRef global) {
  LLVMLinkage linkage = LLVMGetLinkage(global);
  return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

void make_local(LLVMValueRef global) {
  LLVMSetLinkage(global, LLVMInternalLinkage);
  LLVMSetComdat(global, NULL);
}

bool is_call(LLVMValueRef value) { return LLVMIsACallInst(value) || LLVMIsAInvokeInst(value); }

void replace_instruction(LLVMValueRef old, LLVMValueRef fresh) {
  LLVMReplaceAllUsesWith(old, fresh);
  LLVMInstructionEraseFromParent(old);
}

LLVMTypeRef pointer_type(void) { return LLVMPointerTypeInContext(LLVMGetGlobalContext(), 0); }

LLVMTargetDataRef layout_of(LLVMValueRef instruction) {
  return LLVMGetModuleDataLayout(LLVMGetGlobalParent(function_of(instruction)));
}

static LLVMBuilderRef the_builder(LLVMMetadataRef source_line) {
  static LLVMBuilderRef builder;
  if (!builder) builder = LLVMCreateBuilder();
  LLVMSetCurrentDebugLocation2(builder, source_line);
  return builder;
}

LLVMBuilderRef build_before(LLVMValueRef instruction) {
  LLVMBuilderRef builder = the_builder(LLVMInstructionGetDebugLoc(instruction));
  LLVMPositionBuilderBefore(builder, instruction);
  return builder;
}

LLVMBuilderRef build_body(LLVMValueRef declared_function) {
  LLVMBuilderRef builder = the_builder(NULL);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlock(declared_function, ""));
  return builder;
}

LLVMValueRef add_procedure(LLVMModuleRef module, const char *name) {
  LLVMValueRef function =
      LLVMAddFunction(module, name, LLVMFunctionType(LLVMVoidType(), NULL, 0, false));
  make_local(function);
  LLVMBuildRetVoid(build_body(function));
  return function;
}

LLVMValueRef new_stack_variable(LLVMValueRef function, LLVMTypeRef type) {
  return LLVMBuildAlloca(build_before(first_instruction(function)), type, "");
}

LLVMValueRef build_named_call(LLVMBuilderRef builder, LLVMTypeRef result, const char *name,
                              LLVMValueRef *arguments, unsigned count) {
  LLVMTypeRef *parameters = NEW_ARRAY(LLVMTypeRef, count);
  for (unsigned i = 0; i < count; i++) parameters[i] = LLVMTypeOf(arguments[i]);
  LLVMTypeRef type = LLVMFunctionType(result, parameters, count, false);
  LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
  LLVMValueRef function = LLVMGetNamedFunction(module, name);
  if (!function) function = LLVMAddFunction(module, name, type);
  return LLVMBuildCall2(builder, type, function, arguments, count, "");
}
