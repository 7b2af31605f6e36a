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
  if ((is_list ? argument->items.count : 1) != count ||
      (is_list && (argument->second || argument->minus || argument->negated)))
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

struct operand predicate_as_word(struct builder *builder, struct operand predicate) {
  return choose(builder, predicate, immediate(1), immediate(0));
}

void read_symbol(struct lowering *lowering, const struct symbol *symbol, struct operand *words) {
  const struct operand *variables = variables_of(lowering, symbol);
  for (uint32_t i = 0; i < words_of(symbol); i++) words[i] = variables[i];
  if (symbol->type.kind == TYPE_PREDICATE) *words = predicate_as_word(&lowering->builder, *words);
}

void write_symbol(struct lowering *lowering, const struct symbol *symbol,
                  const struct operand *words) {
  struct builder *builder = &lowering->builder;
  const struct operand *variables = variables_of(lowering, symbol);
  if (symbol->type.kind == TYPE_PREDICATE)
    assign_variables(builder, variables, OPERANDS(negated(is_zero(builder, *words))));
  else
    assign_variables(builder, variables, words, words_of(symbol));
}

static const struct operand *register_words(struct lowering *lowering,
                                            const struct argument *argument, struct type type) {
  const struct symbol *symbol = argument->symbol;
  if (argument->kind != ARGUMENT_NAME) refuse_statement(lowering, "expected one register");
  if (!symbol) refuse_statement(lowering, "'%.*s' is not declared", TEXT_ARGUMENT(argument->name));
  if (symbol->kind != SYMBOL_REGISTER || argument->component.length)
    refuse_statement(lowering, "'%.*s' is not a plain register", TEXT_ARGUMENT(argument->name));
  if ((symbol->type.kind == TYPE_PREDICATE) != (type.kind == TYPE_PREDICATE) ||
      symbol->type.bits < type.bits)
    refuse_statement(lowering, "the register '%.*s' has the wrong type",
                     TEXT_ARGUMENT(argument->name));
  return variables_of(lowering, symbol) + argument->lane * words_in(symbol->type);
}

static struct wide read_number(struct lowering *lowering, struct number number, struct type type) {
  if (number.kind != NUMBER_INTEGER || type.kind == TYPE_FLOAT) {
    if (!holds_floats(type)) refuse_statement(lowering, "a number has the wrong type");
    number.bits = number_as_float(number, type.bits);
  }
  if (type.kind == TYPE_PREDICATE) return wide_of(truth(number.bits != 0));
  return wide_number(type.bits == 64 ? number.bits : (uint32_t)number.bits);
}

// Unless the register has 64 bits, the offset is an unsigned word.
struct wide read_subscript(struct lowering *lowering, const struct argument *argument) {
  struct builder *builder = &lowering->builder;
  struct argument index = *argument->subscript;
  index.number.bits = 0;
  register_words(lowering, &index, (struct type){TYPE_BITS, 8});
  struct type type = {TYPE_UNSIGNED, smaller(index.symbol->type.bits, 64)};
  struct wide count = read_argument(lowering, &index, type);
  count.low = extract_field(builder, count.low, 0, type.bits, false);
  count = wide_add(builder, count, wide_number(argument->subscript->number.bits), type.bits);
  return wide_shift_left(builder, count,
                         immediate((uint32_t)__builtin_ctz(argument->symbol->type.bits / 8)),
                         type.bits);
}

static void check_source(struct lowering *lowering, const struct argument *argument,
                         struct type type) {
  if (argument->bracketed || argument->second || argument->minus ||
      (argument->negated && type.kind != TYPE_PREDICATE))
    refuse_statement(lowering, "expected a register or a number");
}

struct wide read_argument(struct lowering *lowering, const struct argument *argument,
                          struct type type) {
  struct builder *builder = &lowering->builder;
  bool is_predicate = type.kind == TYPE_PREDICATE;
  check_source(lowering, argument, type);
  const struct symbol *symbol = argument->symbol;
  if (argument->kind == ARGUMENT_NUMBER) return read_number(lowering, argument->number, type);
  struct wide value;
  if (argument->kind != ARGUMENT_NAME || is_predicate ||
      (symbol && (symbol->kind == SYMBOL_REGISTER || argument->component.length))) {
    const struct operand *words = register_words(lowering, argument, type);
    value = (struct wide){words[0], type.bits == 64 ? words[1] : immediate(0)};
  } else {
    value =
        symbol ? address_of_symbol(lowering, symbol) : read_special_register(lowering, argument);
  }
  if (argument->number.bits && type.kind > TYPE_SIGNED)
    refuse_statement(lowering, "only an integer can take an offset");
  if (argument->number.bits)
    value = wide_add(builder, value, wide_number(argument->number.bits), type.bits);
  if (argument->subscript)
    value = wide_add(builder, value, read_subscript(lowering, argument), type.bits);
  value.low.negate ^= argument->negated;
  return value;
}

void read_words(struct lowering *lowering, const struct argument *argument, struct type type,
                struct operand *words) {
  if (type.bits > 64 && argument->kind != ARGUMENT_NUMBER) {
    check_source(lowering, argument, type);
    if (argument->number.bits) refuse_statement(lowering, "128 bits cannot take an offset");
    memcpy(words, register_words(lowering, argument, type), MAX_VALUE_WORDS * sizeof *words);
    return;
  }
  struct wide value = read_argument(lowering, argument, type.bits > 64 ? U64 : type);
  const struct operand all[MAX_VALUE_WORDS] = {value.low, value.high, immediate(0), immediate(0)};
  memcpy(words, all, words_in(type) * sizeof *words);
}

// A register that is wider than the type gets the value extended to 64 bits, and then zeros.
void write_words(struct lowering *lowering, const struct argument *argument, struct type type,
                 const struct operand *words) {
  if (argument->bracketed || argument->negated || argument->minus || argument->second ||
      argument->number.bits)
    refuse_statement(lowering, "the destination must be a register");
  if (argument->kind == ARGUMENT_SINK) return;
  const struct operand *variables = register_words(lowering, argument, type);
  uint32_t given = words_in(type);
  uint32_t count = words_in(argument->symbol->type);
  struct operand all[MAX_VALUE_WORDS];
  for (uint32_t i = 0; i < count; i++) all[i] = i < given ? words[i] : immediate(0);
  if (given == 1 && count > 1)
    all[1] = extend_to_wide(&lowering->builder, words[0], type.kind == TYPE_SIGNED).high;
  assign_variables(&lowering->builder, variables, all, count);
}

void write_argument(struct lowering *lowering, const struct argument *argument, struct type type,
                    struct wide value) {
  write_words(lowering, argument, type, (struct operand[MAX_VALUE_WORDS]){value.low, value.high});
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
