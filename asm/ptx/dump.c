// Prints the intermediate form, for a reader who wants to see what a pass did.
#include "asm/ptx/ir.h"

static void dump_operand(FILE *file, const struct function *function, struct operand operand) {
  bool is_predicate = operand.kind == OPERAND_TRUE || operand.kind == OPERAND_PREDICATE ||
                      (is_value(operand) && ir_value(function, operand)->is_predicate);
  if (operand.negate) (void)fputc(is_predicate ? '!' : '-', file);
  if (operand.magnitude) (void)fputc('|', file);
  switch (operand.kind) {
  case OPERAND_VALUE: (void)fprintf(file, "%%%s%u", is_predicate ? "p" : "", operand.number); break;
  case OPERAND_IMMEDIATE: (void)fprintf(file, "%#x", operand.number); break;
  case OPERAND_CONSTANT: (void)fprintf(file, "c[%#x]", operand.number); break;
  case OPERAND_TRUE: (void)fputs("pt", file); break;
  case OPERAND_STACK_POINTER: (void)fputs("sp", file); break;
  case OPERAND_REGISTER: (void)fprintf(file, "r%u", operand.number); break;
  case OPERAND_PREDICATE: (void)fprintf(file, "p%u", operand.number); break;
  default: (void)fputc('_', file); break;
  }
  if (operand.magnitude) (void)fputc('|', file);
}

static void dump_operands(FILE *file, const struct function *function,
                          const struct operand *operands, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    if (i) (void)fputs(", ", file);
    dump_operand(file, function, operands[i]);
  }
}

static void dump_operation(FILE *file, const struct instruction *instruction) {
  static const char *const pseudo_names[IR_OP_COUNT - ISA_OP_COUNT] = {
      "copy",          "phi",           "entry",   "call",           "wide_add",
      "wide_subtract", "wide_multiply", "generic", "dynamic_shared", "native",
      "jump",          "branch",        "return"};
  if (instruction->op >= ISA_OP_COUNT) {
    (void)fputs(pseudo_names[instruction->op - ISA_OP_COUNT], file);
    return;
  }
  const struct isa_operation *operation = &isa_operations[instruction->op];
  struct isa_instruction fields = ir_machine_fields(instruction);
  (void)fputs(operation->name, file);
  for (unsigned i = 0; i < operation->modifier_count; i++) {
    const struct isa_field *field = &isa_fields[operation->modifiers[i].field];
    uint32_t value = isa_get_field(&fields, operation->modifiers[i].field);
    if (value || operation->modifiers[i].required)
      (void)fprintf(file, ".%s", field->value_names ? field->value_names[value] : field->name);
  }
  if (instruction->op == ISA_OP_S2R) (void)fprintf(file, " %s", isa_special_names[fields.special]);
}

static void dump_callee(FILE *file, const struct callee *callee) {
  if (callee->function) (void)fprintf(file, " %.*s", TEXT_ARGUMENT(callee->function->symbol->name));
  if (callee->kind == CALLEE_ROUTINE) (void)fprintf(file, " %s", callee->routine->name);
}

static void dump_instruction(FILE *file, const struct function *function,
                             const struct instruction *instruction) {
  (void)fputs("  ", file);
  if (instruction->guard.kind) {
    (void)fputc('@', file);
    dump_operand(file, function, instruction->guard);
    (void)fputc(' ', file);
  }
  dump_operands(file, function, instruction->results, instruction->result_count);
  if (instruction->result_count) (void)fputs(" = ", file);
  dump_operation(file, instruction);
  if (instruction->callee) dump_callee(file, instruction->callee);
  if (instruction->source_count) (void)fputc(' ', file);
  dump_operands(file, function, instruction->sources, instruction->source_count);
  const struct modifiers *modifiers = &instruction->modifiers;
  if (modifiers->scale || modifiers->shift)
    (void)fprintf(file, " shift %d", modifiers->scale + modifiers->shift);
  if (instruction->offset) (void)fprintf(file, " offset %d", instruction->offset);
  for (uint32_t i = 0; !instruction->next && i < instruction->block->successor_count; i++)
    (void)fprintf(file, " -> b%u", instruction->block->successors[i]->index);
  (void)fputc('\n', file);
}

void ir_dump(FILE *file, const struct function *function) {
  (void)fprintf(file, "function %.*s\n", TEXT_ARGUMENT(function->symbol->name));
  FOR_BLOCKS (block, function) {
    (void)fprintf(file, "b%u:", block->index);
    for (uint32_t i = 0; i < block->predecessors.count; i++)
      (void)fprintf(file, "%s b%u", i ? "," : " from", block->predecessors.at[i]->index);
    if (block->loop) (void)fprintf(file, "; in the loop at b%u", block->loop->header->index);
    (void)fputc('\n', file);
    FOR_INSTRUCTIONS (instruction, block) dump_instruction(file, function, instruction);
  }
}
