#include "asm/instruction_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "asm/disassembler.h"
#include "asm/numbers.h"
#include "asm/symbols.h"

enum { LONGEST_NAME = DISASSEMBLY_BYTES / 2 }; // an operand with a longer one goes by number

struct printer {
  const struct isa_instruction *instruction;
  const struct operand_names *names;
  char *text;
  size_t size;
};

__attribute__((format(printf, 2, 3))) static void put(struct printer *printer, const char *format,
                                                      ...) {
  size_t used = strlen(printer->text);
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(printer->text + used, printer->size - used, format, arguments);
  va_end(arguments);
}

static void put_register(struct printer *printer, uint32_t number) {
  if (number == ISA_RZ)
    put(printer, "rz");
  else
    put(printer, "r%u", number);
}

static void put_predicate(struct printer *printer, uint32_t number, uint32_t inverted) {
  put(printer, "%sp%c", inverted ? "!" : "", number == ISA_PT ? 't' : (char)('0' + number));
}

static void put_constant(struct printer *printer) {
  struct isa_span span = isa_constant_span(printer->instruction);
  uint32_t offset = 4 * span.first;
  // In ld.constant, a bare name would be the place to read.
  bool may_be_bare = printer->instruction->op != ISA_OP_LD_CONSTANT;
  if (symbol_bank_name(offset) && (span.words == 1 || offset >= ISA_BANK_DATA_POINTER) &&
      may_be_bare) {
    put(printer, "%s", symbol_bank_name(offset));
    return;
  }
  for (size_t i = 0; i < printer->names->parameter_count; i++) {
    const struct parameter *parameter = &printer->names->parameters[i];
    uint32_t within = offset - ISA_BANK_PARAMETERS - parameter->offset;
    if (within >= parameter->size || !parameter_is_in_bank(parameter) || !parameter->name ||
        strlen(parameter->name) > LONGEST_NAME)
      continue;
    if (within == 0 && parameter->size >= 4 * span.words && may_be_bare)
      put(printer, "%s", parameter->name);
    else
      put(printer, "c[%s + %u]", parameter->name, within);
    return;
  }
  put(printer, "c[0x%x]", offset);
}

static void put_float(struct printer *printer, uint64_t bits, uint32_t size) {
  if (isnan(number_from_bits(bits, size))) {
    put(printer, "0x%" PRIx64, bits);
    return;
  }
  char digits[NUMBER_TEXT_BYTES];
  number_format_float(bits, size, digits);
  put(printer, "%s%s", digits, strpbrk(digits, ".en") ? "" : ".0");
}

static void put_immediate(struct printer *printer, const struct isa_operand *operand) {
  const struct isa_instruction *instruction = printer->instruction;
  bool is_pair = operand->width == ISA_WIDTH_PAIR;
  uint64_t bits = (uint64_t)instruction->immediate << (is_pair ? 32 : 0);
  struct isa_instruction shortest = *instruction;
  bool states_form = !isa_set_immediate(&shortest, bits) || shortest.form != instruction->form ||
                     instruction->neg_b || instruction->abs_b;
  if (states_form) put(printer, "%s(", isa_form_names[instruction->form]);
  const char *target = printer->names->target;
  int32_t value = (int32_t)instruction->immediate;
  if (target && strlen(target) <= LONGEST_NAME)
    put(printer, "%s", target);
  else if (operand->literal == ISA_LITERAL_F32 || operand->literal == ISA_LITERAL_F64)
    put_float(printer, bits, is_pair ? 8 : 4);
  else if (!is_pair && value > -0xffff && value < 0xffff)
    put(printer, "%d", value);
  else
    put(printer, "0x%" PRIx64, bits);
  if (states_form) put(printer, ")");
}

static void put_source(struct printer *printer, const struct isa_operand *operand, uint32_t number,
                       uint32_t negated, uint32_t magnitude) {
  enum isa_form form = printer->instruction->form;
  if (negated) put(printer, "%c", operand->may_invert ? '~' : '-');
  if (magnitude) put(printer, "|");
  if ((operand->kind == ISA_OPERAND_B && form == ISA_FORM_CONSTANT) ||
      (operand->kind == ISA_OPERAND_C && form == ISA_FORM_CONSTANT_C))
    put_constant(printer);
  else if (operand->kind == ISA_OPERAND_B && (form == ISA_FORM_SHORT || form == ISA_FORM_WIDE))
    put_immediate(printer, operand);
  else
    put_register(printer, number);
  if (magnitude) put(printer, "|");
}

static void put_address(struct printer *printer) {
  const struct isa_instruction *instruction = printer->instruction;
  bool has_base = instruction->form == ISA_FORM_CONSTANT || instruction->b != ISA_RZ;
  bool has_index = instruction->a != ISA_RZ || instruction->scale;
  int32_t offset = instruction->offset;
  put(printer, "[");
  if (instruction->form == ISA_FORM_CONSTANT)
    put_constant(printer);
  else if (has_base)
    put_register(printer, instruction->b);
  if (has_base && has_index) put(printer, " + ");
  if (has_index) put_register(printer, instruction->a);
  if (has_index && (instruction->scale || !has_base)) put(printer, "*%d", 1 << instruction->scale);
  if (!has_base && !has_index)
    put(printer, "%d", offset);
  else if (offset)
    put(printer, " %c %d", offset < 0 ? '-' : '+', offset < 0 ? -offset : offset);
  put(printer, "]");
}

static void put_operand(struct printer *printer, const struct isa_operand *operand) {
  const struct isa_instruction *in = printer->instruction;
  switch (operand->kind) {
  case ISA_OPERAND_D:
  case ISA_OPERAND_DATA: put_register(printer, in->d); break;
  case ISA_OPERAND_A: put_source(printer, operand, in->a, in->neg_a, in->abs_a); break;
  case ISA_OPERAND_B: put_source(printer, operand, in->b, in->neg_b, in->abs_b); break;
  case ISA_OPERAND_C: put_source(printer, operand, in->c, in->neg_c, 0); break;
  case ISA_OPERAND_ADDRESS:
  case ISA_OPERAND_INDEX: put_address(printer); break;
  case ISA_OPERAND_PD: put_predicate(printer, in->pd, 0); break;
  case ISA_OPERAND_POUT: put_predicate(printer, in->pout, 0); break;
  case ISA_OPERAND_PA: put_predicate(printer, in->pa, in->pa_not); break;
  case ISA_OPERAND_PS: put_predicate(printer, in->ps, in->ps_not); break;
  case ISA_OPERAND_SHIFT: put(printer, "%u", in->shift); break;
  case ISA_OPERAND_SPECIAL: put(printer, "%%%s", isa_special_names[in->special]); break;
  }
}

static bool can_leave_out(const struct isa_instruction *in, const struct isa_operand *operand) {
  if (!operand->optional) return false;
  switch (operand->kind) {
  case ISA_OPERAND_D: return in->d == ISA_RZ;
  case ISA_OPERAND_C: return in->c == ISA_RZ && in->form != ISA_FORM_CONSTANT_C && !in->neg_c;
  case ISA_OPERAND_POUT: return in->pout == ISA_PT;
  case ISA_OPERAND_PS: return in->ps == ISA_PT && !in->ps_not;
  default: return false;
  }
}

bool instruction_has_target(const struct isa_instruction *instruction) {
  const struct isa_operand *b = isa_find_operand(instruction->op, ISA_OPERAND_B);
  return b && b->literal == ISA_LITERAL_LABEL &&
         (instruction->form == ISA_FORM_SHORT || instruction->form == ISA_FORM_WIDE);
}

void instruction_text(const struct isa_instruction *instruction, const struct operand_names *names,
                      char *text, size_t size) {
  const struct isa_operation *operation = &isa_operations[instruction->op];
  struct printer printer = {instruction, names, text, size};
  text[0] = '\0';
  if (instruction->guard != ISA_PT || instruction->guard_not) {
    put(&printer, "@");
    put_predicate(&printer, instruction->guard, instruction->guard_not);
    put(&printer, " ");
  }
  put(&printer, "%s", operation->name);
  for (unsigned i = 0; i < operation->modifier_count; i++) {
    const struct isa_field *field = &isa_fields[operation->modifiers[i].field];
    uint32_t value = isa_get_field(instruction, operation->modifiers[i].field);
    if (value || operation->modifiers[i].required)
      put(&printer, ".%s", field->type == ISA_TYPE_FLAG ? field->name : field->value_names[value]);
  }
  const char *separator = " ";
  for (unsigned i = 0; i < operation->operand_count; i++) {
    if (can_leave_out(instruction, &operation->operands[i])) continue;
    put(&printer, "%s", separator);
    put_operand(&printer, &operation->operands[i]);
    separator = ", ";
  }
}

void disassemble_instruction(uint64_t word, const struct kernel *kernel, char *text, size_t size) {
  struct isa_instruction instruction;
  if (!size) return;
  if (isa_decode(word, &instruction)) {
    (void)snprintf(text, size, ".word 0x%016" PRIx64, word);
    return;
  }
  struct operand_names names = {0};
  if (kernel) names = (struct operand_names){kernel->parameters, kernel->parameter_count, NULL};
  if (kernel && instruction_has_target(&instruction))
    for (size_t i = 0; i < kernel->label_count && !names.target; i++)
      if (kernel->labels[i].pc == instruction.immediate) names.target = kernel->labels[i].name;
  instruction_text(&instruction, &names, text, size);
}
