// clang gives a union the LLVM type of one of its members, and LLVM passes and returns a struct
// field by field. So with
//
//   union { struct { int steps; double rate; } decay; float weights[4]; }
//
// weights[1], which lies in decay's padding, would be lost at each call. Here every struct that is
// passed or returned gets a type with no gaps. The edits rely on the forms of unoptimised code, in
// which such a value always comes from a load and goes to stores.
#include <stdlib.h>
#include <string.h>

#include "harness/cc/finish/retype.h"

struct convention {
  LLVMTypeRef (*whole_result)(LLVMTypeRef type, LLVMTargetDataRef layout);
  bool splits_structs; // into an argument for each 8 bytes
};

// ---- Types without gaps: the device ----

static LLVMTypeRef without_gaps(LLVMTypeRef type, LLVMTargetDataRef layout);

// Each filler is aligned to its size, so the struct's layout and alignment stay.
static LLVMTypeRef *fill_gap(LLVMTypeRef *field, unsigned long long start, unsigned long long end) {
  for (unsigned bytes; start < end; start += bytes) {
    for (bytes = 8; start % bytes || start + bytes > end;) bytes /= 2;
    *field++ = LLVMIntType(8 * bytes);
  }
  return field;
}

static LLVMTypeRef struct_without_gaps(LLVMTypeRef type, LLVMTargetDataRef layout) {
  unsigned count = LLVMCountStructElementTypes(type);
  size_t most_fields = (size_t)count * (1 + LLVMABIAlignmentOfType(layout, type));
  LLVMTypeRef *fields = NEW_ARRAY(LLVMTypeRef, most_fields), *end = fields;
  bool changed = false;
  for (unsigned i = 0; i < count; i++) {
    LLVMTypeRef field = LLVMStructGetTypeAtIndex(type, i);
    *end = without_gaps(field, layout);
    changed |= *end++ != field;
    end = fill_gap(end, LLVMOffsetOfElement(layout, type, i) + LLVMABISizeOfType(layout, field),
                   i + 1 < count ? LLVMOffsetOfElement(layout, type, i + 1)
                                 : LLVMABISizeOfType(layout, type));
  }
  if (!changed && end == fields + count) return type;
  return LLVMStructType(fields, (unsigned)(end - fields), LLVMIsPackedStruct(type));
}

static LLVMTypeRef without_gaps(LLVMTypeRef type, LLVMTargetDataRef layout) {
  unsigned bytes = (unsigned)LLVMABISizeOfType(layout, type);
  switch (LLVMGetTypeKind(type)) {
  case LLVMStructTypeKind: return struct_without_gaps(type, layout);
  case LLVMArrayTypeKind:
    return LLVMArrayType2(without_gaps(LLVMGetElementType(type), layout),
                          LLVMGetArrayLength2(type));
  case LLVMVectorTypeKind: // of three elements, in the room of four
    type = LLVMGetElementType(type);
    return LLVMVectorType(type, bytes / (unsigned)LLVMABISizeOfType(layout, type));
  case LLVMIntegerTypeKind: // LLVM crashes on a parameter that has an array of 128-bit integers
    return bytes == 16 ? LLVMVectorType(LLVMInt64Type(), 2) : LLVMIntType(8 * bytes);
  default: return type;
  }
}

static LLVMTypeRef whole_device_result(LLVMTypeRef type, LLVMTargetDataRef layout) {
  return LLVMGetTypeKind(type) == LLVMStructTypeKind ? without_gaps(type, layout) : type;
}

// A struct is passed as a pointer, with its type in this attribute.
static unsigned by_value_kind(void) {
  return LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
}

static LLVMAttributeRef by_whole_value(LLVMAttributeRef old, LLVMTargetDataRef layout) {
  LLVMTypeRef type = without_gaps(LLVMGetTypeAttributeValue(old), layout);
  return LLVMCreateTypeAttribute(LLVMGetGlobalContext(), by_value_kind(), type);
}

static void pass_whole_structs(LLVMValueRef function, LLVMTargetDataRef layout) {
  for (unsigned place = 1; place <= LLVMCountParams(function); place++) {
    LLVMAttributeRef old = LLVMGetEnumAttributeAtIndex(function, place, by_value_kind());
    if (old) LLVMAddAttributeAtIndex(function, place, by_whole_value(old, layout));
  }
  EACH_INSTRUCTION (call, function) {
    for (unsigned place = 1; is_call(call) && place <= LLVMGetNumArgOperands(call); place++) {
      LLVMAttributeRef old = LLVMGetCallSiteEnumAttribute(call, place, by_value_kind());
      if (old) LLVMAddCallSiteAttribute(call, place, by_whole_value(old, layout));
    }
  }
}

// ---- Types without gaps: the host ----

// x86-64 passes a struct of up to 16 bytes as two halves, and clang takes a half that starts with a
// float and a gap for that float alone. Two floats travel in the same register.
static LLVMTypeRef two_floats(void) { return LLVMVectorType(LLVMFloatType(), 2); }

static LLVMTypeRef whole_host_result(LLVMTypeRef type, LLVMTargetDataRef layout) {
  if (LLVMGetTypeKind(type) != LLVMStructTypeKind || !LLVMIsLiteralStruct(type) ||
      LLVMCountStructElementTypes(type) != 2 || LLVMABISizeOfType(layout, type) != 16)
    return type;
  LLVMTypeRef halves[2];
  LLVMGetStructElementTypes(type, halves);
  if (halves[0] == two_floats()) return type; // three floats, which have no gap
  for (int i = 0; i < 2; i++)
    if (halves[i] == LLVMFloatType()) halves[i] = two_floats();
  return LLVMStructType(halves, 2, false);
}

static bool is_short_half(LLVMValueRef value, LLVMValueRef address) {
  if (LLVMTypeOf(value) != LLVMFloatType() || !LLVMIsAGetElementPtrInst(address)) return false;
  LLVMTypeRef halves = LLVMGetGEPSourceElementType(address);
  return whole_host_result(halves, layout_of(address)) != halves;
}

static bool is_short_argument(LLVMValueRef value) {
  return LLVMIsALoadInst(value) && is_short_half(value, LLVMGetOperand(value, 0));
}

static bool is_short_parameter(LLVMValueRef value) {
  LLVMValueRef *users = users_of(value);
  return users[0] && !users[1] && LLVMIsAStoreInst(users[0]) &&
         is_short_half(value, LLVMGetOperand(users[0], 1));
}

// ---- Values into those types ----

// Goes by way of memory, after `value` and before `place`.
static LLVMValueRef reinterpret(LLVMValueRef value, LLVMTypeRef type, LLVMValueRef place) {
  LLVMValueRef room = new_stack_variable(function_of(place), type);
  LLVMBuilderRef builder = build_before(place);
  LLVMSetAlignment(LLVMBuildStore(builder, value, room), LLVMGetAlignment(room));
  return LLVMBuildLoad2(builder, type, room, "");
}

static LLVMValueRef load_whole(LLVMValueRef value, LLVMTypeRef type, LLVMValueRef user) {
  if (!LLVMIsALoadInst(value)) return reinterpret(value, type, user);
  LLVMValueRef whole = LLVMBuildLoad2(build_before(value), type, LLVMGetOperand(value, 0), "");
  LLVMSetAlignment(whole, LLVMGetAlignment(value));
  return whole;
}

// The store that takes a field of a call's result; NULL if the user is anything else.
static LLVMValueRef store_of_field(LLVMValueRef user) {
  LLVMValueRef *users = users_of(user);
  return LLVMIsAExtractValueInst(user) && users[0] && !users[1] ? LLVMIsAStoreInst(users[0]) : NULL;
}

// The store of the first field now takes the whole result, and the others go.
static void store_whole(LLVMValueRef old_result, LLVMValueRef whole) {
  EACH_USER (user, old_result) {
    LLVMValueRef store = store_of_field(user);
    if (store) {
      if (LLVMGetIndices(user)[0] == 0)
        LLVMSetOperand(store, 0, whole);
      else
        LLVMInstructionEraseFromParent(store);
      LLVMInstructionEraseFromParent(user);
    } else if (LLVMIsAStoreInst(user)) {
      LLVMSetOperand(user, 0, whole);
    } else {
      LLVMValueRef as_before = reinterpret(whole, LLVMTypeOf(old_result), user);
      for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(user); i++)
        if (LLVMGetOperand(user, i) == old_result) LLVMSetOperand(user, i, as_before);
    }
  }
}

// ---- Calls and functions ----

static void mend_call(LLVMValueRef call, const struct convention *convention) {
  if (LLVMIsAIntrinsicInst(call) || LLVMIsAInlineAsm(LLVMGetCalledValue(call))) return;
  LLVMTypeRef old_type = LLVMGetCalledFunctionType(call);
  unsigned count = LLVMGetNumArgOperands(call);
  LLVMValueRef arguments[count + 1];
  LLVMTypeRef types[count + 1],
      result = convention->whole_result(LLVMTypeOf(call), layout_of(call));
  bool changed = result != LLVMTypeOf(call);
  for (unsigned i = 0; i < count; i++) {
    arguments[i] = LLVMGetOperand(call, i);
    if (convention->splits_structs && is_short_argument(arguments[i])) {
      arguments[i] = load_whole(arguments[i], two_floats(), call);
      changed = true;
    }
    types[i] = LLVMTypeOf(arguments[i]);
  }
  if (!changed) return;
  LLVMTypeRef type = LLVMFunctionType(result, types, LLVMCountParamTypes(old_type),
                                      LLVMIsFunctionVarArg(old_type));
  LLVMValueRef fresh = build_retyped_call(call, type, arguments);
  if (result == LLVMTypeOf(call))
    LLVMReplaceAllUsesWith(call, fresh);
  else
    store_whole(call, fresh);
  LLVMInstructionEraseFromParent(call);
}

static void mend_function(LLVMValueRef function, const struct convention *convention,
                          LLVMTargetDataRef layout) {
  LLVMTypeRef old_type = LLVMGlobalGetValueType(function);
  unsigned count = LLVMCountParams(function);
  LLVMTypeRef types[count + 1],
      result = convention->whole_result(LLVMGetReturnType(old_type), layout);
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef parameter = LLVMGetParam(function, i);
    bool is_short = convention->splits_structs && is_short_parameter(parameter);
    types[i] = is_short ? two_floats() : LLVMTypeOf(parameter);
  }
  LLVMTypeRef type = LLVMFunctionType(result, types, count, LLVMIsFunctionVarArg(old_type));
  if (type == old_type || LLVMGetIntrinsicID(function)) return;
  function = retype_function(function, type);
  if (result == LLVMGetReturnType(old_type)) return;
  EACH_INSTRUCTION (end, function)
    if (LLVMIsAReturnInst(end))
      LLVMSetOperand(end, 0, load_whole(LLVMGetOperand(end, 0), result, end));
}

static void mend_module(LLVMModuleRef module, const struct convention *convention) {
  // Mending a call may delete the instructions that follow it, so the walk goes backward.
  EACH_FUNCTION (function, module)
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
      EACH (instruction, LLVMGetLastInstruction(block), LLVMGetPreviousInstruction)
        if (is_call(instruction)) mend_call(instruction, convention);
  EACH_FUNCTION (function, module)
    mend_function(function, convention, LLVMGetModuleDataLayout(module));
}

void keep_padding_on_device(LLVMModuleRef module) {
  EACH_FUNCTION (function, module) pass_whole_structs(function, LLVMGetModuleDataLayout(module));
  mend_module(module, &(struct convention){whole_device_result, false});
}

void keep_padding_on_host(LLVMModuleRef module) {
  if (starts_with(LLVMGetTarget(module), "x86_64"))
    mend_module(module, &(struct convention){whole_host_result, true});
}
