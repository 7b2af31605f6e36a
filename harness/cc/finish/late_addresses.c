// To clang, the address of any variable is a constant. Two kinds are not: that of a __shared__
// variable differs from kernel to kernel, and on the host that of a __managed__ one is chosen when
// the program starts. So each constant that holds one becomes instructions that compute it.
#include <stdlib.h>
#include <string.h>

#include "asm/base/text.h"
#include "harness/cc/finish/ir.h"

typedef bool variable_test(LLVMValueRef variable);

// ---- Constants into instructions ----

static bool holds_address(LLVMValueRef constant, variable_test *is_late) {
  if (LLVMIsAGlobalValue(constant)) return LLVMIsAGlobalVariable(constant) && is_late(constant);
  if (!LLVMIsAConstant(constant)) return false;
  for (int i = 0; i < LLVMGetNumOperands(constant); i++)
    if (holds_address(LLVMGetOperand(constant, (unsigned)i), is_late)) return true;
  return false;
}

static bool starts_with_address(LLVMValueRef variable, variable_test *is_late) {
  LLVMValueRef value = LLVMGetInitializer(variable);
  return value && !starts_with(name_of(variable), "llvm.") && holds_address(value, is_late);
}

static LLVMValueRef build_like(LLVMBuilderRef builder, LLVMValueRef constant,
                               LLVMValueRef *operands, unsigned count) {
  LLVMTypeRef type = LLVMTypeOf(constant);
  if (!LLVMIsAConstantExpr(constant)) {
    LLVMValueRef whole = LLVMGetPoison(type);
    for (unsigned i = 0; i < count; i++)
      whole = LLVMIsAConstantVector(constant)
                  ? LLVMBuildInsertElement(builder, whole, operands[i],
                                           LLVMConstInt(LLVMInt32Type(), i, false), "")
                  : LLVMBuildInsertValue(builder, whole, operands[i], i, "");
    return whole;
  }
  LLVMOpcode opcode = LLVMGetConstOpcode(constant);
  if (opcode == LLVMGetElementPtr)
    return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(constant), operands[0], operands + 1,
                         count - 1, "");
  return count == 1 ? LLVMBuildCast(builder, opcode, operands[0], type, "")
                    : LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
}

// The constant's value, with `address` in place of the variable's.
static LLVMValueRef build_with(LLVMBuilderRef builder, LLVMValueRef constant, LLVMValueRef variable,
                               LLVMValueRef address) {
  if (constant == variable) return address;
  if (!LLVMIsAConstant(constant) || LLVMIsAGlobalValue(constant)) return constant;
  unsigned count = (unsigned)LLVMGetNumOperands(constant);
  LLVMValueRef *operands = NEW_ARRAY(LLVMValueRef, count);
  bool changed = false;
  for (unsigned i = 0; i < count; i++) {
    operands[i] = build_with(builder, LLVMGetOperand(constant, i), variable, address);
    changed |= operands[i] != LLVMGetOperand(constant, i);
  }
  return changed ? build_like(builder, constant, operands, count) : constant;
}

// Builds, at the top of a function, the address that stands for a variable there.
typedef LLVMValueRef address_maker(LLVMBuilderRef builder, LLVMValueRef variable);

// Edits each instruction that uses `constant`, which is the variable or holds its address.
static void replace_in_functions(LLVMValueRef constant, LLVMValueRef variable,
                                 address_maker *make_address) {
  EACH_USER (user, constant) {
    if (LLVMIsAGlobalValue(user)) continue;
    if (LLVMIsAConstant(user)) {
      replace_in_functions(user, variable, make_address);
      continue;
    }
    LLVMBuilderRef builder = build_before(first_instruction(function_of(user)));
    LLVMValueRef value = build_with(builder, constant, variable, make_address(builder, variable));
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(user); i++)
      if (LLVMGetOperand(user, i) == constant) LLVMSetOperand(user, i, value);
  }
}

// ---- Tables ----

static LLVMValueRef copy_to_stack(LLVMBuilderRef builder, LLVMValueRef table) {
  LLVMValueRef copy = LLVMBuildAlloca(builder, LLVMGlobalGetValueType(table), "");
  if (LLVMGetAlignment(table) > LLVMGetAlignment(copy))
    LLVMSetAlignment(copy, LLVMGetAlignment(table));
  LLVMBuildStore(builder, LLVMGetInitializer(table), copy);
  return copy;
}

static bool is_in_a_variable(LLVMValueRef constant) {
  EACH_USER (user, constant)
    if (LLVMIsAGlobalValue(user) || (LLVMIsAConstant(user) && is_in_a_variable(user))) return true;
  return false;
}

// For `int *sides[] = {left, right}`, clang copies from a constant whose own address does not
// matter. Each function can build that for itself.
static void localise_tables(LLVMModuleRef module, variable_test *is_late) {
  EACH_VARIABLE (table, module) {
    if (!LLVMIsGlobalConstant(table) || LLVMGetUnnamedAddress(table) != LLVMGlobalUnnamedAddr ||
        !is_local(table) || !starts_with_address(table, is_late) || is_in_a_variable(table))
      continue;
    replace_in_functions(table, table, copy_to_stack);
    LLVMReplaceAllUsesWith(table, LLVMGetPoison(LLVMTypeOf(table))); // in constants that linger
    LLVMDeleteGlobal(table);
  }
}

// ---- Shared variables ----

static bool is_shared(LLVMValueRef variable) {
  return LLVMGetPointerAddressSpace(LLVMTypeOf(variable)) == SHARED_ADDRESS_SPACE;
}

void localise_tables_of_shared_addresses(LLVMModuleRef module) {
  localise_tables(module, is_shared);
}

bool refuse_stored_shared_addresses(LLVMModuleRef module, const char *source) {
  EACH_VARIABLE (variable, module)
    if (starts_with_address(variable, is_shared))
      return complain("%s: the static variable %s cannot start with the address of a __shared__ "
                      "one; assign it in a statement",
                      source, readable_name(name_of(variable)).text);
  return true;
}

// ---- Managed variables ----

// host_defines.h puts them in this section.
bool is_managed(LLVMValueRef variable) {
  const char *section = LLVMGetSection(variable);
  return section && !strcmp(section, "heddle_managed");
}

// libcudart sets it.
static LLVMValueRef pointer_to(LLVMValueRef variable) {
  LLVMModuleRef module = LLVMGetGlobalParent(variable);
  const char *name = formatted("%s.managed", name_of(variable));
  LLVMValueRef pointer = LLVMGetNamedGlobal(module, name);
  if (pointer) return pointer;
  pointer = LLVMAddGlobal(module, pointer_type(), name);
  if (LLVMIsDeclaration(variable)) return pointer;
  LLVMSetInitializer(pointer, LLVMConstNull(pointer_type()));
  LLVMSetLinkage(pointer, is_local(variable) ? LLVMInternalLinkage : LLVMWeakAnyLinkage);
  return pointer;
}

static LLVMValueRef load_pointer(LLVMBuilderRef builder, LLVMValueRef variable) {
  return LLVMBuildLoad2(builder, pointer_type(), pointer_to(variable), "");
}

static void register_pointer(LLVMValueRef variable) {
  enum { HANDLE, ADDRESS, UNUSED, NAME, COUNT };
  EACH_USER (call, variable) {
    if (!is_call(call) || strcmp(name_of(LLVMGetCalledValue(call)), "__cudaRegisterVar") != 0)
      continue;
    LLVMValueRef arguments[COUNT];
    for (unsigned i = 0; i < COUNT; i++) arguments[i] = LLVMGetOperand(call, i);
    arguments[ADDRESS] = pointer_to(variable);
    build_named_call(build_before(call), LLVMVoidType(), "__cudaRegisterManagedVar", arguments,
                     COUNT);
    LLVMInstructionEraseFromParent(call);
  }
}

// Gives each variable that starts with a managed address its value in a function of its own.
static LLVMValueRef move_initialisers(LLVMModuleRef module) {
  LLVMValueRef function = add_procedure(module, "heddle.initialise");
  LLVMBuilderRef builder = build_before(first_instruction(function));
  EACH_VARIABLE (variable, module) {
    if (!starts_with_address(variable, is_managed)) continue;
    LLVMValueRef store = LLVMBuildStore(builder, LLVMGetInitializer(variable), variable);
    LLVMSetAlignment(store, 1);
    LLVMSetInitializer(variable, LLVMConstNull(LLVMGlobalGetValueType(variable)));
    LLVMSetGlobalConstant(variable, false);
  }
  return function;
}

// Has libcudart set the pointers, and then calls `initialise`.
static LLVMValueRef add_placement(LLVMModuleRef module, LLVMValueRef initialise) {
  LLVMValueRef place = add_procedure(module, "heddle.place_managed");
  LLVMBuilderRef builder = build_before(first_instruction(place));
  LLVMValueRef no_handle = LLVMConstNull(pointer_type());
  LLVMValueRef placed =
      build_named_call(builder, LLVMInt8Type(), "__cudaInitModule", &no_handle, 1);
  // If that failed, libcudart has said why.
  LLVMValueRef status = LLVMConstInt(LLVMInt32Type(), EXIT_FAILURE, false);
  LLVMValueRef only_return = LLVMGetLastInstruction(LLVMGetEntryBasicBlock(place));
  LLVMBasicBlockRef failed = LLVMAppendBasicBlock(place, ""),
                    done = LLVMAppendBasicBlock(place, "");
  LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, placed, ""), failed, done);
  LLVMInstructionEraseFromParent(only_return);
  LLVMPositionBuilderAtEnd(builder, failed);
  build_named_call(builder, LLVMVoidType(), "_Exit", &status, 1);
  LLVMBuildUnreachable(builder);
  LLVMPositionBuilderAtEnd(builder, done);
  build_named_call(builder, LLVMVoidType(), name_of(initialise), NULL, 0);
  LLVMBuildRetVoid(builder);
  return place;
}

LLVMValueRef reach_managed_through_pointers(LLVMModuleRef module) {
  LLVMValueRef first = LLVMGetFirstGlobal(module);
  while (first && !is_managed(first)) first = LLVMGetNextGlobal(first);
  if (!first) return NULL;

  localise_tables(module, is_managed);
  LLVMValueRef initialise = move_initialisers(module);
  EACH_VARIABLE (variable, module) {
    if (!is_managed(variable)) continue;
    register_pointer(variable);
    replace_in_functions(variable, variable, load_pointer);
    LLVMReplaceAllUsesWith(variable, pointer_to(variable)); // in lists of what must be kept
    LLVMDeleteGlobal(variable);
  }

  return add_placement(module, initialise);
}
