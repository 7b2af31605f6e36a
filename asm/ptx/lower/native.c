// `heddle.NAME`, by which inline assembly reaches any arithmetic instruction of the machine. Its
// modifiers and operands come from isa/instructions.def, so a new one needs nothing here.
#include "asm/assembler.h"
#include "asm/ptx/lower/lower.h"

// The statement's suffixes, with their dots.
static struct text mnemonic_of(const struct statement *statement) {
  if (!statement->suffixes.count) return text_of("");
  struct text first = statement->suffixes.at[0];
  struct text last = statement->suffixes.at[statement->suffixes.count - 1];
  return (struct text){first.start, (uint32_t)(last.start + last.length - first.start)};
}

static enum isa_op take_operation(struct lowering *lowering) {
  struct text mnemonic = mnemonic_of(lowering->statement);
  enum isa_op op = operation_named(mnemonic.start, mnemonic.length);
  if (!op)
    refuse_statement(lowering, "Heddle has no instruction '%.*s'; docs/isa.md lists them",
                     TEXT_ARGUMENT(mnemonic));
  const struct isa_operation *operation = &isa_operations[op];
  if (operation->unit == ISA_UNIT_MEMORY || operation->unit == ISA_UNIT_CONTROL || op == ISA_OP_NOP)
    refuse_statement(
        lowering,
        "inline assembly reaches only Heddle's arithmetic; for '%s', write PTX's own instruction",
        operation->name);
  lowering->taken_suffixes = 1;
  for (const char *c = operation->name; *c; c++)
    if (*c == '.') lowering->taken_suffixes = 2 * lowering->taken_suffixes + 1;
  return op;
}

// The field's value that the first fitting suffix names, or -1.
static int take_modifier(struct lowering *lowering, const struct isa_field *field) {
  if (field->type == ISA_TYPE_FLAG) return take_suffix(lowering, field->name) ? 1 : -1;
  struct diagnostic names = {""};
  for (unsigned i = 0; i < field->value_count; i++)
    diagnose(&names, "%s%s ", names.text, field->value_names[i]);
  return take_choice(lowering, names.text);
}

static void take_modifiers(struct lowering *lowering, struct isa_instruction *fields) {
  const struct isa_operation *operation = &isa_operations[fields->op];
  for (unsigned i = 0; i < operation->modifier_count; i++) {
    const struct isa_modifier *modifier = &operation->modifiers[i];
    int value = take_modifier(lowering, &isa_fields[modifier->field]);
    if (value >= 0)
      isa_set_field(fields, modifier->field, (uint32_t)value);
    else if (modifier->required)
      refuse_statement(lowering, "'%s' needs its %s, as docs/isa.md lists", operation->name,
                       isa_fields[modifier->field].name);
  }
  for (uint32_t i = 0; i < lowering->statement->suffixes.count; i++)
    if (!(lowering->taken_suffixes >> i & 1))
      refuse_statement(lowering, "'%s' cannot take .%.*s", operation->name,
                       TEXT_ARGUMENT(lowering->statement->suffixes.at[i]));
}

static uint32_t take_shift(struct lowering *lowering, uint32_t index) {
  struct operand shift = word_at(lowering, index);
  if (!is_immediate(shift)) refuse_statement(lowering, "the shift must be a number");
  return shift.number;
}

static uint32_t take_special(struct lowering *lowering, uint32_t index) {
  const struct argument *argument = take_argument(lowering, index);
  struct diagnostic name;
  diagnose(&name, "%.*s", TEXT_ARGUMENT(argument->name));
  if (argument->component.length)
    diagnose(&name, "%s.%.*s", name.text, TEXT_ARGUMENT(argument->component));
  for (uint32_t special = 0; special < ISA_SPECIAL_COUNT; special++)
    if (*name.text == '%' && !strcmp(name.text + 1, isa_special_names[special])) return special;
  refuse_statement(lowering, "expected one of Heddle's special registers, such as %%laneid");
}

static struct type type_of(const struct isa_instruction *fields, const struct isa_operand *rules) {
  enum isa_unit unit = isa_operations[fields->op].unit;
  if (rules->kind == ISA_OPERAND_PD || rules->kind == ISA_OPERAND_PA ||
      rules->kind == ISA_OPERAND_PS)
    return PREDICATE;
  return (struct type){unit == ISA_UNIT_FLOAT || unit == ISA_UNIT_DOUBLE ? TYPE_FLOAT : TYPE_BITS,
                       32 * isa_width_words(fields, rules->width)};
}

// Returns how many words they make. The result is the first operand, and pout follows it as `d|p`.
static uint32_t take_sources(struct lowering *lowering, struct isa_instruction *fields,
                             struct operand *words) {
  const struct isa_operation *operation = &isa_operations[fields->op];
  uint32_t count = 0;
  for (uint32_t i = 1, index = 1; i < operation->operand_count; i++) {
    const struct isa_operand *rules = &operation->operands[i];
    if (rules->kind == ISA_OPERAND_SHIFT) {
      fields->shift = take_shift(lowering, index++);
    } else if (rules->kind == ISA_OPERAND_SPECIAL) {
      fields->special = take_special(lowering, index++);
    } else if (rules->kind != ISA_OPERAND_POUT) {
      struct type type = type_of(fields, rules);
      struct wide value = wide_of(type.kind == TYPE_PREDICATE ? truth(true) : immediate(0));
      if (!rules->optional || has_argument(lowering, index))
        value = source_at(lowering, index++, type);
      words[count++] = value.low;
      if (type.bits == 64) words[count++] = value.high;
    }
  }
  return count;
}

static void check_carried(const struct lowering *lowering, const struct isa_instruction *fields,
                          const struct instruction *native) {
  struct isa_instruction carried = ir_machine_fields(native);
  if (memcmp(&carried, fields, sizeof carried) != 0)
    refuse_statement(lowering,
                     "a modifier of '%s' is missing from MACHINE_MODIFIERS in asm/ptx/ir.h",
                     isa_operations[fields->op].name);
}

static void lower_native(struct lowering *lowering) {
  struct isa_instruction fields = isa_blank(take_operation(lowering));
  take_modifiers(lowering, &fields);
  struct operand sources[2 * MAX_GROUPS];
  uint32_t count = take_sources(lowering, &fields, sources);
  uint64_t word;
  const char *problem = isa_encode(&fields, &word);
  if (problem) refuse_statement(lowering, "%s", problem);

  struct instruction *native =
      ir_insert(&lowering->builder, fields.op, ir_modifiers_of(&fields), sources, count);
  check_carried(lowering, &fields, native);
  struct type type = type_of(&fields, &isa_operations[fields.op].operands[0]);
  if (isa_find_operand(fields.op, ISA_OPERAND_POUT))
    set_result_pair(lowering, type, native->results[0], native->results[1]);
  else
    set_result(lowering, type, wide_results(native));
  native->modifiers.native_op = native->op;
  native->op = IR_NATIVE;
}

const struct rule native_rules[] = {{"heddle", lower_native}, {0}};
