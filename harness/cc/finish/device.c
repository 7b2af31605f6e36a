// From a source's unoptimised device code to its PTX. finish_device lists the steps.
#include <llvm-c/Analysis.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <string.h>

#include "asm/base/text.h"
#include "harness/cc/clang_passes.h"
#include "harness/cc/finish/ir.h"

// Each of these notes is a function or a variable, the name of a property, and its value.
static const char annotations[] = "nvvm.annotations";

// ---- Linkage ----

// With -rdc, clang gives a static variable that the host uses a name of its own, but code that
// came before the host's use still has the plain name.
static void join_renamed_statics(LLVMModuleRef module) {
  for (LLVMValueRef renamed = LLVMGetFirstGlobal(module); renamed;
       renamed = LLVMGetNextGlobal(renamed)) {
    const char *name = name_of(renamed), *suffix = strstr(name, "__static__");
    LLVMValueRef plain =
        suffix ? LLVMGetNamedGlobal(module, formatted("%.*s", (int)(suffix - name), name)) : NULL;
    if (!plain) continue;
    LLVMReplaceAllUsesWith(plain, renamed);
    LLVMDeleteGlobal(plain);
  }
}

// clang lists what only the host uses, for NVIDIA's device linker. The host's own link sees to
// that.
static void drop_list_for_device_linker(LLVMModuleRef module) {
  LLVMValueRef list = LLVMGetNamedGlobal(module, "__clang_gpu_used_external");
  if (list) LLVMSetInitializer(list, LLVMConstNull(LLVMGlobalGetValueType(list)));
}

// Without -rdc no other file can call a device function, so one that no kernel uses may go, and
// with it whatever it lacks. Only kernels have notes.
static void hide_device_functions(LLVMModuleRef module) {
  unsigned count = LLVMGetNamedMetadataNumOperands(module, annotations);
  LLVMValueRef *kernels = NEW_ARRAY(LLVMValueRef, count);
  LLVMGetNamedMetadataOperands(module, annotations, kernels);
  for (unsigned i = 0; i < count; i++) kernels[i] = LLVMGetOperand(kernels[i], 0);
  EACH_FUNCTION (function, module) {
    unsigned i = 0;
    while (i < count && kernels[i] != function) i++;
    if (i == count && !LLVMIsDeclaration(function)) make_local(function);
  }
}

static void mark_managed_variables(LLVMModuleRef module) {
  EACH_VARIABLE (variable, module) {
    if (!is_managed(variable)) continue;
    LLVMSetSection(variable, "");
    LLVMValueRef note[] = {variable, LLVMMDString("managed", (unsigned)strlen("managed")),
                           LLVMConstInt(LLVMInt32Type(), 1, false)};
    LLVMAddNamedMetadataOperand(module, annotations, LLVMMDNode(note, 3));
  }
}

static void note_linkage(LLVMValueRef global, struct shared_names *names) {
  const char *name = name_of(global);
  bool is_dynamic_shared = LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == SHARED_ADDRESS_SPACE;
  if (is_local(global) || is_dynamic_shared || starts_with(name, "llvm.")) return;
  if (!LLVMIsDeclaration(global))
    words_add(LLVMGetLinkage(global) == LLVMExternalLinkage ? &names->defined : &names->weak, name);
  else if (!translator_supplies(name))
    words_add(&names->needed, name);
}

static bool gather_shared_names(LLVMModuleRef module, const struct settings *settings,
                                struct shared_names *names) {
  EACH_FUNCTION (function, module) note_linkage(function, names);
  EACH_VARIABLE (variable, module) note_linkage(variable, names);
  if (settings->relocatable || !names->needed.count) return true;
  return complain("%s: device code uses %s, which this file does not define. If another does, "
                  "build with -rdc=true",
                  settings->source, readable_name(names->needed.at[0]).text);
}

// ---- LLVM's own work ----

static LLVMTargetMachineRef make_machine(LLVMModuleRef module, const struct settings *settings) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  // In the small model, LLVM makes a table of strings relative to itself, and then cannot print it.
  LLVMTargetMachineRef machine = LLVMCreateTargetMachine(
      LLVMGetTargetFromName("nvptx64"), LLVMGetTarget(module), settings->target, PTX_VERSION,
      settings->optimise ? LLVMCodeGenLevelAggressive : LLVMCodeGenLevelNone, LLVMRelocDefault,
      LLVMCodeModelLarge);
  LLVMSetTargetMachineAsmVerbosity(machine, true);
  return machine;
}

static bool run_passes(LLVMModuleRef module, LLVMTargetMachineRef machine, const char *passes) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetSLPVectorization(options, true); // as clang has it
  LLVMErrorRef error = LLVMRunPasses(module, passes, machine, options);
  return !error || complain("%s", LLVMGetErrorMessage(error));
}

// The optimiser would turn an integer's xor or and with a float's sign into neg or abs, which in
// PTX change a NaN's other bits. This attribute stops that, but would also stop wide loads later.
static bool optimise(LLVMModuleRef module, LLVMTargetMachineRef machine) {
  static const char name[] = "noimplicitfloat";
  unsigned kind = LLVMGetEnumAttributeKindForName(name, sizeof name - 1);
  LLVMAttributeRef attribute = LLVMCreateEnumAttribute(LLVMGetModuleContext(module), kind, 0);
  const LLVMAttributeIndex whole = (LLVMAttributeIndex)LLVMAttributeFunctionIndex;
  EACH_FUNCTION (function, module)
    if (!LLVMIsDeclaration(function)) LLVMAddAttributeAtIndex(function, whole, attribute);
  bool succeeded = run_passes(module, machine, "default<O3>");
  EACH_FUNCTION (function, module) LLVMRemoveEnumAttributeAtIndex(function, whole, kind);
  return succeeded;
}

static const char *emit_ptx(LLVMModuleRef module, LLVMTargetMachineRef machine,
                            const struct settings *settings) {
  LLVMMemoryBufferRef text;
  char *why;
  if (LLVMVerifyModule(module, LLVMReturnStatusAction, &why) ||
      LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMAssemblyFile, &why, &text)) {
    complain("%s: %s", settings->source, why);
    return NULL;
  }
  const char *limit = settings->max_registers;
  return formatted("%s%.*s", limit ? formatted("// heddle-maxrregcount %s\n", limit) : "",
                   (int)LLVMGetBufferSize(text), LLVMGetBufferStart(text));
}

const char *finish_device(LLVMModuleRef module, const struct settings *settings,
                          struct shared_names *names) {
  LLVMTargetMachineRef machine = make_machine(module, settings);
  join_renamed_statics(module);
  drop_list_for_device_linker(module);
  if (!settings->relocatable) hide_device_functions(module);
  if (!run_passes(module, machine, "globaldce")) return NULL;

  keep_padding_on_device(module);
  localise_tables_of_shared_addresses(module);
  if (!link_libraries(module, settings) ||
      !(settings->optimise ? optimise(module, machine)
                           : run_passes(module, machine, "default<O0>,globaldce")))
    return NULL;

  localise_tables_of_shared_addresses(module); // the optimiser makes some, out of switches
  widen_copies(module);
  save_stack_by_instructions(module);
  mark_managed_variables(module);
  if (!refuse_stored_shared_addresses(module, settings->source) ||
      !gather_shared_names(module, settings, names))
    return NULL;
  return emit_ptx(module, machine, settings);
}
