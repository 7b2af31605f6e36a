#include "harness/cc/finish/retype.h"

#include <llvm-c/Comdat.h>
#include <stdlib.h>

// Attributes have places: the function itself, its result, and then each parameter.
static const int first_attribute_place = LLVMAttributeFunctionIndex;

static void copy_function_attributes(LLVMValueRef from, LLVMValueRef to) {
  for (int place = first_attribute_place; place <= (int)LLVMCountParams(from); place++) {
    unsigned count = LLVMGetAttributeCountAtIndex(from, (unsigned)place);
    LLVMAttributeRef *attributes = NEW_ARRAY(LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(from, (unsigned)place, attributes);
    for (unsigned i = 0; i < count; i++)
      LLVMAddAttributeAtIndex(to, (unsigned)place, attributes[i]);
  }
}

static void copy_call_attributes(LLVMValueRef from, LLVMValueRef to) {
  for (int place = first_attribute_place; place <= (int)LLVMGetNumArgOperands(from); place++) {
    unsigned count = LLVMGetCallSiteAttributeCount(from, (unsigned)place);
    LLVMAttributeRef *attributes = NEW_ARRAY(LLVMAttributeRef, count);
    LLVMGetCallSiteAttributes(from, (unsigned)place, attributes);
    for (unsigned i = 0; i < count; i++)
      LLVMAddCallSiteAttribute(to, (unsigned)place, attributes[i]);
  }
}

static void copy_properties(LLVMValueRef from, LLVMValueRef to) {
  LLVMSetLinkage(to, LLVMGetLinkage(from));
  LLVMSetVisibility(to, LLVMGetVisibility(from));
  LLVMSetUnnamedAddress(to, LLVMGetUnnamedAddress(from));
  LLVMSetComdat(to, LLVMGetComdat(from));
  LLVMSetAlignment(to, LLVMGetAlignment(from));
  LLVMSetFunctionCallConv(to, LLVMGetFunctionCallConv(from));
  if (LLVMGetSection(from)) LLVMSetSection(to, LLVMGetSection(from));
  if (LLVMHasPersonalityFn(from)) LLVMSetPersonalityFn(to, LLVMGetPersonalityFn(from));
  copy_function_attributes(from, to);

  size_t count;
  LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(from, &count);
  for (unsigned i = 0; i < count; i++)
    LLVMGlobalSetMetadata(to, LLVMValueMetadataEntriesGetKind(entries, i),
                          LLVMValueMetadataEntriesGetMetadata(entries, i));
  LLVMDisposeValueMetadataEntries(entries);
}

LLVMValueRef retype_function(LLVMValueRef function, LLVMTypeRef type) {
  const char *name = formatted("%s", name_of(function));
  LLVMValueRef fresh = LLVMAddFunction(LLVMGetGlobalParent(function), "", type);
  copy_properties(function, fresh);
  for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(function));) {
    LLVMRemoveBasicBlockFromParent(block);
    LLVMAppendExistingBasicBlock(fresh, block);
  }
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    LLVMValueRef old = LLVMGetParam(function, i), parameter = LLVMGetParam(fresh, i);
    if (LLVMTypeOf(old) == LLVMTypeOf(parameter))
      LLVMReplaceAllUsesWith(old, parameter);
    else
      EACH_USER (store, old) LLVMSetOperand(store, 0, parameter);
  }
  LLVMReplaceAllUsesWith(function, fresh);
  LLVMDeleteFunction(function);
  set_name(fresh, name);
  return fresh;
}

LLVMValueRef build_retyped_call(LLVMValueRef call, LLVMTypeRef type, LLVMValueRef *arguments) {
  LLVMBuilderRef builder = build_before(call);
  LLVMValueRef callee = LLVMGetCalledValue(call);
  unsigned count = LLVMGetNumArgOperands(call);
  LLVMValueRef fresh = LLVMIsAInvokeInst(call)
                           ? LLVMBuildInvoke2(builder, type, callee, arguments, count,
                                              LLVMGetNormalDest(call), LLVMGetUnwindDest(call), "")
                           : LLVMBuildCall2(builder, type, callee, arguments, count, "");
  LLVMSetInstructionCallConv(fresh, LLVMGetInstructionCallConv(call));
  copy_call_attributes(call, fresh);
  return fresh;
}
