// Puts the PTX in a source's host code, and has it registered with libcudart.
#include <stdlib.h>
#include <string.h>

#include "harness/cc/finish/ir.h"
#include "harness/driver/fat_binary.h"

// Constructors run from the lowest priority up, and destructors the other way. A program's own
// start at 101, so they can all launch any file's kernels and use its variables.
enum { REGISTRATION_PRIORITY = 99, MANAGED_PRIORITY = 100 };

static LLVMValueRef constant_32(unsigned value) {
  return LLVMConstInt(LLVMInt32Type(), value, false);
}

static LLVMValueRef add_variable(LLVMModuleRef module, const char *name, LLVMValueRef value,
                                 LLVMLinkage linkage) {
  LLVMValueRef variable = LLVMAddGlobal(module, LLVMTypeOf(value), name);
  LLVMSetInitializer(variable, value);
  LLVMSetLinkage(variable, linkage);
  if (!is_local(variable) && linkage != LLVMAppendingLinkage)
    LLVMSetVisibility(variable, LLVMHiddenVisibility);
  return variable;
}

// ---- Constructors and destructors ----

// Adds a function to the list llvm.global_ctors or llvm.global_dtors, and leaves another out.
static void schedule(LLVMModuleRef module, const char *list_name, unsigned priority,
                     LLVMValueRef function, LLVMValueRef left_out) {
  LLVMValueRef list = LLVMGetNamedGlobal(module, list_name);
  unsigned old_count = list ? (unsigned)LLVMGetArrayLength2(LLVMGlobalGetValueType(list)) : 0;
  LLVMValueRef *entries = NEW_ARRAY(LLVMValueRef, old_count + 1);
  LLVMValueRef fields[] = {constant_32(priority), function, LLVMConstNull(pointer_type())};
  unsigned count = 0;
  entries[count++] = LLVMConstStruct(fields, 3, false);
  for (unsigned i = 0; i < old_count; i++) {
    LLVMValueRef entry = LLVMGetAggregateElement(LLVMGetInitializer(list), i);
    if (LLVMGetAggregateElement(entry, 1) != left_out) entries[count++] = entry;
  }
  if (list) LLVMDeleteGlobal(list);
  add_variable(module, list_name, LLVMConstArray2(LLVMTypeOf(entries[0]), entries, count),
               LLVMAppendingLinkage);
}

// ---- Registration ----

// Every relocatable file of a program, or of a shared library, has the same address for this.
static LLVMValueRef device_link_mark(LLVMModuleRef module) {
  return add_variable(module, "heddle.device_link", LLVMConstNull(LLVMInt8Type()),
                      LLVMWeakAnyLinkage);
}

static LLVMValueRef wrap_ptx(LLVMModuleRef module, const char *ptx, bool relocatable) {
  LLVMValueRef text = LLVMConstStringInContext2(LLVMGetGlobalContext(), ptx, strlen(ptx), false);
  LLVMValueRef data = add_variable(module, "heddle.ptx", text, LLVMPrivateLinkage);
  LLVMSetGlobalConstant(data, true);
  LLVMValueRef fields[] = {constant_32(WRAPPER_MAGIC),
                           constant_32(relocatable ? WRAPPER_RELOCATABLE : WRAPPER_WHOLE), data,
                           relocatable ? device_link_mark(module) : LLVMConstNull(pointer_type())};
  return add_variable(module, "heddle.wrapper", LLVMConstStruct(fields, 4, false),
                      LLVMPrivateLinkage);
}

// clang's own constructor would run after the program's, and with -rdc it calls a function that
// NVIDIA's device linker writes. Of its work we keep the function that names each kernel and
// variable.
static void register_ptx(LLVMModuleRef module, const char *ptx, bool relocatable) {
  LLVMValueRef clangs_constructor = LLVMGetNamedFunction(module, "__cuda_module_ctor");
  if (!clangs_constructor) return; // the file has no device code
  LLVMValueRef wrapper = wrap_ptx(module, ptx, relocatable);
  LLVMValueRef kept_handle =
      add_variable(module, "heddle.handle", LLVMConstNull(pointer_type()), LLVMPrivateLinkage);

  LLVMValueRef constructor = add_procedure(module, "heddle.register");
  LLVMBuilderRef builder = build_before(first_instruction(constructor));
  LLVMValueRef handle =
      build_named_call(builder, pointer_type(), "__cudaRegisterFatBinary", &wrapper, 1);
  LLVMBuildStore(builder, handle, kept_handle);
  if (LLVMGetNamedFunction(module, "__cuda_register_globals"))
    build_named_call(builder, LLVMVoidType(), "__cuda_register_globals", &handle, 1);
  schedule(module, "llvm.global_ctors", REGISTRATION_PRIORITY, constructor, clangs_constructor);
  LLVMReplaceAllUsesWith(clangs_constructor, constructor); // in the old list, which lingers
  LLVMDeleteFunction(clangs_constructor);

  LLVMValueRef destructor = add_procedure(module, "heddle.unregister");
  builder = build_before(first_instruction(destructor));
  handle = LLVMBuildLoad2(builder, pointer_type(), kept_handle, "");
  build_named_call(builder, LLVMVoidType(), "__cudaUnregisterFatBinary", &handle, 1);
  schedule(module, "llvm.global_dtors", REGISTRATION_PRIORITY, destructor, NULL);

  EACH (alias, LLVMGetFirstGlobalAlias(module), LLVMGetNextGlobalAlias)
    if (starts_with(name_of(alias), "__fatbinwrap")) LLVMSetLinkage(alias, LLVMInternalLinkage);
}

// Device code is linked when it is first used. So that the host's linker takes the right members of
// an archive, and reports what is missing, each shared device name also gets a host symbol.
static void add_device_symbols(LLVMModuleRef module, const struct shared_names *names) {
  LLVMValueRef zero = LLVMConstNull(LLVMInt8Type());
  for (size_t i = 0; i < names->defined.count; i++)
    add_variable(module, formatted("%s.device", names->defined.at[i]), zero, LLVMExternalLinkage);
  for (size_t i = 0; i < names->weak.count; i++)
    add_variable(module, formatted("%s.device", names->weak.at[i]), zero, LLVMWeakAnyLinkage);
  for (size_t i = 0; i < names->needed.count; i++) {
    const char *name = names->needed.at[i];
    LLVMValueRef symbol = LLVMAddGlobal(module, LLVMInt8Type(), formatted("%s.device", name));
    LLVMSetVisibility(symbol, LLVMHiddenVisibility);
    add_variable(module, formatted("%s.needed", name), symbol, LLVMWeakAnyLinkage);
  }
}

void finish_host(LLVMModuleRef module, const struct settings *settings, const char *ptx,
                 const struct shared_names *names) {
  keep_padding_on_host(module);
  register_ptx(module, ptx, settings->relocatable);
  LLVMValueRef place_managed = reach_managed_through_pointers(module);
  if (place_managed) schedule(module, "llvm.global_ctors", MANAGED_PRIORITY, place_managed, NULL);
  if (settings->relocatable) add_device_symbols(module, names);
}
