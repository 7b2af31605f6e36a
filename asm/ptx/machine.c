// Fills in the machine's fields for an instruction of the intermediate form.
#include "asm/ptx/ir.h"

struct isa_instruction ir_machine_fields(const struct instruction *instruction) {
  const struct modifiers *modifiers = &instruction->modifiers;
  struct isa_instruction machine = isa_blank(instruction->op);
#define COPY(name) machine.name = modifiers->name;
  MACHINE_MODIFIERS(COPY)
#undef COPY
  machine.offset = instruction->offset;
  return machine;
}

struct modifiers ir_modifiers_of(const struct isa_instruction *machine) {
  struct modifiers modifiers = {0};
#define COPY(name) modifiers.name = (uint8_t)machine->name;
  MACHINE_MODIFIERS(COPY)
#undef COPY
  return modifiers;
}

static uint32_t predicate_number(struct operand operand) {
  if (operand.kind == OPERAND_PREDICATE) return operand.number;
  return is_value(operand) ? 0 : ISA_PT;
}

// The contents of an operand's field: a register, or the index of a constant word.
static uint32_t field_number(const struct translation *translation, struct operand operand) {
  switch (operand.kind) {
  case OPERAND_VALUE: return 0;
  case OPERAND_REGISTER: return operand.number;
  case OPERAND_STACK_POINTER: return translation->stack_pointer;
  case OPERAND_CONSTANT: return operand.number / 4;
  default: return ISA_RZ;
  }
}

static void set_operand(const struct translation *translation, const struct group *group,
                        struct isa_instruction *machine) {
  struct operand operand = group->words[0];
  uint32_t number = field_number(translation, operand);
  switch (group->kind) {
  case ISA_OPERAND_D:
  case ISA_OPERAND_DATA: machine->d = number; break;
  case ISA_OPERAND_A:
    machine->a = number;
    machine->neg_a = operand.negate;
    machine->abs_a = operand.magnitude;
    break;
  case ISA_OPERAND_B:
    machine->b = number;
    machine->neg_b = operand.negate;
    machine->abs_b = operand.magnitude;
    if (operand.kind == OPERAND_CONSTANT) machine->form = ISA_FORM_CONSTANT;
    break;
  case ISA_OPERAND_C:
    machine->c = number;
    machine->neg_c = operand.negate;
    if (operand.kind == OPERAND_CONSTANT) machine->form = ISA_FORM_CONSTANT_C;
    break;
  case ISA_OPERAND_PD: machine->pd = predicate_number(operand); break;
  case ISA_OPERAND_POUT: machine->pout = predicate_number(operand); break;
  case ISA_OPERAND_PA:
    machine->pa = predicate_number(operand);
    machine->pa_not = operand.negate;
    break;
  default:
    machine->ps = predicate_number(operand);
    machine->ps_not = operand.negate;
    break;
  }
}

bool ir_to_machine(const struct translation *translation, const struct instruction *instruction,
                   struct isa_instruction *machine) {
  *machine = ir_machine_fields(instruction);
  machine->guard = predicate_number(instruction->guard);
  machine->guard_not = instruction->guard.negate;
  struct group groups[MAX_GROUPS];
  uint32_t count = ir_groups(instruction, groups);
  uint64_t bits = 0; // of an immediate b; zero is rz
  for (uint32_t i = 0; i < count; i++) {
    const struct group *group = &groups[i];
    set_operand(translation, group, machine);
    if (group->kind != ISA_OPERAND_B || !is_immediate(group->words[0])) continue;
    bits = group->words[0].number | (group->count > 1 ? (uint64_t)group->words[1].number << 32 : 0);
  }
  return !bits || (!ir_is_access(instruction) && isa_set_immediate(machine, bits));
}
