// LLVM has no library of its own for a GPU, and stops at any operation that would need one:
// __builtin_sinf, or a conversion between a float and a 128-bit integer. Each becomes a call of
// `__heddle_NAME` in device_library.cu. Then that library and libclc are linked in, where needed.
#include <llvm-c/Linker.h>
#include <stdlib.h>
#include <string.h>

#include "asm/base/array.h"
#include "harness/cc/finish/ir.h"

// ---- Operations into calls ----

static LLVMTypeRef element_type(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

// What C puts after a math function's name; NULL if it has no function for the type.
static const char *precision_of(LLVMValueRef value) {
  LLVMTypeRef type = element_type(LLVMTypeOf(value));
  return type == LLVMDoubleType() ? "" : type == LLVMFloatType() ? "f" : NULL;
}

static bool is_wide_integer(LLVMValueRef value) {
  return element_type(LLVMTypeOf(value)) == LLVMInt128Type();
}

// The name, as in C, of the function that would do the instruction's work; or NULL.
static const char *operation_name(LLVMValueRef instruction) {
  const char *name = NULL;
  LLVMValueRef operand = LLVMGetNumOperands(instruction) ? LLVMGetOperand(instruction, 0) : NULL;
  LLVMValueRef real = operand;
  LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  if (opcode == LLVMFRem) {
    name = "fmod"; // LLVM's own is inexact
  } else if ((opcode == LLVMFPToSI || opcode == LLVMFPToUI) && is_wide_integer(instruction)) {
    name = opcode == LLVMFPToSI ? "to_signed" : "to_unsigned";
  } else if ((opcode == LLVMSIToFP || opcode == LLVMUIToFP) && is_wide_integer(operand)) {
    name = opcode == LLVMSIToFP ? "from_signed" : "from_unsigned";
    real = instruction;
  } else if (LLVMIsAIntrinsicInst(instruction)) {
    name = name_of(LLVMGetCalledValue(instruction)) + strlen("llvm.");
  }
  if (!name || !precision_of(real)) return NULL;
  return formatted("__heddle_%.*s%s", (int)strcspn(name, "."), name, precision_of(real));
}

// Does the work of one lane, if the operands are vectors.
static LLVMValueRef call_for_lane(LLVMValueRef instruction, const char *name, LLVMValueRef lane) {
  LLVMBuilderRef builder = build_before(instruction);
  unsigned count = is_call(instruction) ? LLVMGetNumArgOperands(instruction)
                                        : (unsigned)LLVMGetNumOperands(instruction);
  LLVMValueRef *arguments = NEW_ARRAY(LLVMValueRef, count);
  for (unsigned i = 0; i < count; i++) {
    arguments[i] = LLVMGetOperand(instruction, i);
    if (LLVMGetTypeKind(LLVMTypeOf(arguments[i])) == LLVMVectorTypeKind)
      arguments[i] = LLVMBuildExtractElement(builder, arguments[i], lane, "");
  }
  return build_named_call(builder, element_type(LLVMTypeOf(instruction)), name, arguments, count);
}

// llvm.frexp gives both the fraction and the exponent, where C's takes a pointer.
static LLVMValueRef call_frexp(LLVMValueRef instruction, const char *name) {
  LLVMValueRef arguments[] = {LLVMGetOperand(instruction, 0),
                              new_stack_variable(function_of(instruction), LLVMInt32Type())};
  LLVMBuilderRef builder = build_before(instruction);
  LLVMValueRef fraction = build_named_call(builder, LLVMTypeOf(arguments[0]), name, arguments, 2);
  LLVMValueRef exponent = LLVMBuildLoad2(builder, LLVMInt32Type(), arguments[1], "");
  LLVMValueRef pair = LLVMGetPoison(LLVMTypeOf(instruction));
  pair = LLVMBuildInsertValue(builder, pair, fraction, 0, "");
  return LLVMBuildInsertValue(builder, pair, exponent, 1, "");
}

static LLVMValueRef call_instead(LLVMValueRef instruction, const char *name) {
  LLVMTypeRef type = LLVMTypeOf(instruction);
  if (LLVMGetTypeKind(type) == LLVMStructTypeKind) return call_frexp(instruction, name);
  if (LLVMGetTypeKind(type) != LLVMVectorTypeKind) return call_for_lane(instruction, name, NULL);
  LLVMValueRef vector = LLVMGetPoison(type);
  for (unsigned i = 0; i < LLVMGetVectorSize(type); i++) {
    LLVMValueRef lane = LLVMConstInt(LLVMInt32Type(), i, false);
    LLVMValueRef value = call_for_lane(instruction, name, lane);
    vector = LLVMBuildInsertElement(build_before(instruction), vector, value, lane, "");
  }
  return vector;
}

static void call_for_operations(LLVMValueRef function, LLVMModuleRef library) {
  EACH_INSTRUCTION (instruction, function) {
    const char *name = operation_name(instruction);
    if (name && LLVMGetNamedFunction(library, name))
      replace_instruction(instruction, call_instead(instruction, name));
  }
}

// ---- Functions that the source only declares ----

// The library's function for erff or cudaFree; or for erfl, since a long double is a double here.
static const char *counterpart(LLVMValueRef declared, LLVMModuleRef library) {
  char *name = formatted("__heddle_%s", name_of(declared));
  if (!LLVMGetNamedFunction(library, name) && ends_with(name, "l")) name[strlen(name) - 1] = '\0';
  LLVMValueRef found = LLVMGetNamedFunction(library, name);
  return found && LLVMGlobalGetValueType(found) == LLVMGlobalGetValueType(declared) ? name : NULL;
}

// A program may hold such a call, but a thread that reaches it stops the kernel.
static void define_as_refused(LLVMValueRef function) {
  LLVMBuilderRef builder = build_body(function);
  LLVMValueRef name = LLVMBuildGlobalStringPtr(builder, name_of(function), "");
  build_named_call(builder, LLVMVoidType(), "__heddle_refuse", &name, 1);
  LLVMBuildUnreachable(builder);
  make_local(function);
}

bool translator_supplies(const char *name) {
  return !strcmp(name, "vprintf") || !strcmp(name, "__assertfail") || !strcmp(name, "malloc") ||
         !strcmp(name, "free") || !strcmp(name, "cudaGraphSetConditional") ||
         starts_with(name, "__cudaCDP2");
}

static bool is_refused_call(const char *name) {
  return starts_with(name, "cuda") && name[4] >= 'A' && name[4] <= 'Z' &&
         !translator_supplies(name);
}

static void supply_declared(LLVMValueRef declared, LLVMModuleRef library) {
  LLVMModuleRef module = LLVMGetGlobalParent(declared);
  const char *name = counterpart(declared, library);
  if (!name) {
    if (is_refused_call(name_of(declared))) define_as_refused(declared);
  } else if (LLVMGetNamedFunction(module, name)) {
    LLVMReplaceAllUsesWith(declared, LLVMGetNamedFunction(module, name));
    LLVMDeleteFunction(declared);
  } else {
    set_name(declared, name);
  }
}

// ---- Linking ----

// Takes from the library just what the module needs, as its own.
static bool link_library(LLVMModuleRef module, LLVMModuleRef library, bool flush_subnormals) {
  LLVMSetTarget(library, LLVMGetTarget(module));
  EACH_FUNCTION (function, library)
    if (LLVMGetLinkage(function) == LLVMExternalLinkage && !LLVMIsDeclaration(function))
      LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
  LLVMValueRef last_own = add_procedure(module, "");
  if (LLVMLinkModules2(module, library)) return false;

  static const char mode[] = "denormal-fp-math-f32", flush[] = "preserve-sign,preserve-sign";
  EACH (function, LLVMGetNextFunction(last_own), LLVMGetNextFunction) {
    if (LLVMIsDeclaration(function)) continue;
    make_local(function);
    if (flush_subnormals)
      LLVMAddAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                              LLVMCreateStringAttribute(LLVMGetGlobalContext(), mode,
                                                        sizeof mode - 1, flush, sizeof flush - 1));
  }
  LLVMDeleteFunction(last_own);
  return true;
}

static bool lacks_function(LLVMModuleRef module, const char *prefix) {
  EACH_FUNCTION (function, module)
    if (LLVMIsDeclaration(function) && starts_with(name_of(function), prefix)) return true;
  return false;
}

// ---- The device runtime, which the translator has ----

static void use_device_runtime(LLVMModuleRef module, const char *call) {
  LLVMValueRef declared = LLVMGetNamedFunction(module, formatted("cuda%s", call));
  if (declared && LLVMIsDeclaration(declared)) set_name(declared, formatted("__cudaCDP2%s", call));
}

static void name_runtime_calls(LLVMModuleRef module, const struct settings *settings) {
  static const char *const calls[] = {
      "GetLastError",         "PeekAtLastError",       "GetErrorName",
      "GetErrorString",       "StreamCreateWithFlags", "StreamDestroy",
      "StreamWaitEvent",      "EventCreateWithFlags",  "EventRecord",
      "EventRecordWithFlags", "EventDestroy",          "MemcpyAsync",
      "MemsetAsync"};
  for (size_t i = 0; i < COUNT_OF(calls); i++) use_device_runtime(module, calls[i]);
  // Where nothing can ask for the last error, device_library.cu's saves the cost of keeping it.
  if (settings->relocatable || lacks_function(module, "__cudaCDP2"))
    use_device_runtime(module, "Malloc");
}

bool link_libraries(LLVMModuleRef module, const struct settings *settings) {
  LLVMModuleRef own = read_module(settings->own_library, true);
  if (!own) return false;
  name_runtime_calls(module, settings);
  EACH_FUNCTION (function, module) call_for_operations(function, own);
  EACH_FUNCTION (function, module)
    if (LLVMIsDeclaration(function)) supply_declared(function, own);
  if (lacks_function(module, "__heddle_") && !link_library(module, own, settings->flush_subnormals))
    return false;

  // Even to open libclc takes a tenth of a small file's time. Its names are mangled.
  if (!lacks_function(module, "_Z")) return true;
  LLVMModuleRef math = read_module(settings->math_library, true);
  return math && link_library(module, math, settings->flush_subnormals);
}
