// Reads and writes a statement's operands.
#include "asm/ptx/lower/lower.h"

bool has_argument(const struct lowering *lowering, uint32_t index) {
  return index < lowering->statement->arguments.count;
}

const struct argument *take_argument(struct lowering *lowering, uint32_t index) {
  if (!has_argument(lowering, index))
    refuse_statement(lowering, "'%.*s' needs more operands",
                     TEXT_ARGUMENT(lowering->statement->opcode));
  lowering->taken_arguments = larger(lowering->taken_arguments, index + 1);
  return &lowering->statement->arguments.at[index];
}

const struct argument *take_list(struct lowering *lowering, uint32_t index, uint32_t count) {
  const struct argument *argument = take_argument(lowering, index);
  bool is_list = argument->kind == ARGUMENT_LIST;
  if ((is_list ? argument->items.count : 1) != count || (is_list && argument->second))
    refuse_statement(lowering, "operand %u must be a list of %u", index + 1, count);
  return is_list ? argument->items.at : argument;
}

void assign_variables(struct builder *builder, const struct operand *variables,
                      const struct operand *sources, uint32_t count) {
  struct instruction *copy = ir_insert_blank(builder, IR_COPY, count, count);
  for (uint32_t i = 0; i < count; i++) {
    copy->results[i] = variables[i];
    copy->sources[i] = sources ? sources[i] : immediate(0);
  }
}

struct operand *variables_of(struct lowering *lowering, const struct symbol *symbol) {
  struct binding *binding = &lowering->instance->bindings.at[symbol->index];
  if (binding->words) return binding->words;
  struct function *function = lowering->builder.function;
  if (symbol->size > ISA_MAX_LOCAL_BYTES)
    refuse(function->workspace, symbol->place, "a parameter may take %u bytes at most",
           ISA_MAX_LOCAL_BYTES);
  binding->words = NEW(function->scratch, struct operand, words_of(symbol));
  for (uint32_t i = 0; i < words_of(symbol); i++)
    binding->words[i] = ir_new_value(function, symbol->type.kind == TYPE_PREDICATE);
  // A store of a few bytes reads the word around them. Unassigned, that would be live round a loop.
  if (symbol->kind == SYMBOL_PARAMETER)
    assign_variables(&lowering->builder, binding->words, NULL, words_of(symbol));
  return binding->words;
}

static const struct operand *register_words(struct lowering *lowering,
                                            const struct argument *argument, struct type type) {
  const struct symbol *symbol = argument->symbol;
  if (argument->kind != ARGUMENT_NAME) refuse_statement(lowering, "expected a register");
  if (!symbol) refuse_statement(lowering, "'%.*s' is not declared", TEXT_ARGUMENT(argument->name));
  if (symbol->kind != SYMBOL_REGISTER || argument->component.length)
    refuse_statement(lowering, "'%.*s' is not a plain register", TEXT_ARGUMENT(argument->name));
  if ((symbol->type.kind == TYPE_PREDICATE) != (type.kind == TYPE_PREDICATE) ||
      symbol->type.bits < type.bits)
    refuse_statement(lowering, "the register '%.*s' has the wrong type",
                     TEXT_ARGUMENT(argument->name));
  return variables_of(lowering, symbol);
}

static struct wide read_number(struct lowering *lowering, struct number number, struct type type) {
  if (type.kind == TYPE_PREDICATE) return wide_of(truth(number.bits != 0));
  bool is_float = type.kind == TYPE_FLOAT || number.kind != NUMBER_INTEGER;
  if (is_float && type.bits < 32) refuse_statement(lowering, "a half cannot be a literal");
  uint64_t bits = is_float ? number_as_float(number, type.bits) : number.bits;
  return wide_number(type.bits == 64 ? bits : (uint32_t)bits);
}

struct wide read_argument(struct lowering *lowering, const struct argument *argument,
                          struct type type) {
  bool is_predicate = type.kind == TYPE_PREDICATE;
  if (argument->bracketed || argument->second || (argument->negated && !is_predicate))
    refuse_statement(lowering, "expected a register or a number");
  const struct symbol *symbol = argument->symbol;
  struct wide value;
  if (argument->kind == ARGUMENT_NUMBER) {
    value = read_number(lowering, argument->number, type);
  } else if (argument->kind != ARGUMENT_NAME || is_predicate ||
             (symbol && symbol->kind == SYMBOL_REGISTER)) {
    const struct operand *words = register_words(lowering, argument, type);
    value = (struct wide){words[0], type.bits == 64 ? words[1] : immediate(0)};
  } else {
    value =
        symbol ? address_of_symbol(lowering, symbol) : read_special_register(lowering, argument);
  }
  if (argument->kind == ARGUMENT_NAME && argument->number.bits && !is_predicate)
    value = wide_add(&lowering->builder, value, wide_number(argument->number.bits), type.bits);
  value.low.negate ^= argument->negated;
  return value;
}

void write_argument(struct lowering *lowering, const struct argument *argument, struct type type,
                    struct wide value) {
  if (argument->bracketed || argument->negated || argument->second || argument->number.bits)
    refuse_statement(lowering, "the destination must be a register");
  if (argument->kind == ARGUMENT_SINK) return;
  const struct operand *words = register_words(lowering, argument, type);
  if (words_of(argument->symbol) == 2 && type.bits < 64)
    value = extend_to_wide(&lowering->builder, value.low, type.kind == TYPE_SIGNED);
  assign_variables(&lowering->builder, words, (struct operand[]){value.low, value.high},
                   words_of(argument->symbol));
}

struct wide source_at(struct lowering *lowering, uint32_t index, struct type type) {
  return read_argument(lowering, take_argument(lowering, index), type);
}

struct wide extended_at(struct lowering *lowering, uint32_t index, struct type type) {
  struct wide value = source_at(lowering, index, type);
  if (type.bits < 32 && type.kind <= TYPE_SIGNED)
    value.low =
        extract_field(&lowering->builder, value.low, 0, type.bits, type.kind == TYPE_SIGNED);
  return value;
}

struct operand word_at(struct lowering *lowering, uint32_t index) {
  return source_at(lowering, index, U32).low;
}

struct operand predicate_at(struct lowering *lowering, uint32_t index) {
  return source_at(lowering, index, PREDICATE).low;
}

void set_result(struct lowering *lowering, struct type type, struct wide value) {
  write_argument(lowering, take_argument(lowering, 0), type, value);
}

void set_word_result(struct lowering *lowering, struct operand word) {
  set_result(lowering, U32, wide_of(word));
}

void set_result_pair(struct lowering *lowering, struct type type, struct operand first,
                     struct operand predicate) {
  struct argument destination = *take_argument(lowering, 0);
  const struct argument *second = destination.second;
  destination.second = NULL;
  write_argument(lowering, &destination, type, wide_of(first));
  if (second) write_argument(lowering, second, PREDICATE, wide_of(predicate));
}
