// Calls, and the two ends of a function that is called. Most calls are inlined instead.
#include "asm/ptx/lower/lower.h"

// Sizes are in statements. The budgets are for all that is inlined into one function.
enum {
  SMALL_BODY = 32,
  SMALL_BUDGET = 40000,
  LARGE_BODY = 400,
  LARGE_BUDGET = 4000,
  MAX_INLINE_DEPTH = 24,
};

typedef LIST(struct operand) word_list;

uint32_t signature_words(const symbol_list *list) {
  uint32_t words = 0;
  for (uint32_t i = 0; i < list->count; i++) words += words_of(list->at[i]);
  return words;
}

static struct address overflow_word(struct operand area, uint32_t word) {
  return (struct address){ISA_SPACE_LOCAL, wide_of(area),
                          (int32_t)(4 * (word - ARGUMENT_REGISTERS))};
}

// These two move arguments, and results, between their words and where the convention has them.
static void send_words(struct builder *builder, const struct operand *words, uint32_t count,
                       struct operand *registers, struct operand area) {
  for (uint32_t i = 0; i < count; i++) {
    if (i < ARGUMENT_REGISTERS)
      registers[i] = words[i];
    else
      emit_store(builder, overflow_word(area, i), PLAIN, &words[i]);
  }
}

static void receive_words(struct builder *builder, struct operand *words, uint32_t count,
                          struct instruction *receiver, struct operand area) {
  for (uint32_t i = 0; i < count; i++)
    words[i] = i < ARGUMENT_REGISTERS
                   ? ir_define(builder->function, receiver, i, false)
                   : emit_load(builder, overflow_word(area, i), PLAIN)->results[0];
}

void lower_function(struct lowering *lowering, struct function *function) {
  struct builder *builder = &lowering->builder;
  *builder = (struct builder){.function = function, .block = ir_new_block(function)};
  lowering->inlined_statements = 0;
  if (function->is_kernel) {
    lower_instance(lowering, function->symbol, NULL, NULL);
    ir_insert_blank(builder, ISA_OP_EXIT, 0, 0);
    return;
  }
  uint32_t argument_count = signature_words(&function->symbol->definition->parameters);
  uint32_t result_count = signature_words(&function->symbol->definition->results);
  struct operand *arguments = NEW(function->scratch, struct operand, argument_count);
  struct operand *results = NEW(function->scratch, struct operand, result_count);
  struct instruction *entry = ir_insert_blank(builder, IR_ENTRY, CALL_REGISTERS, 0);
  struct operand area = ir_define(function, entry, OVERFLOW_REGISTER, false);
  struct operand registers[LINK_REGISTER + 1] = {
      [LINK_REGISTER] = ir_define(function, entry, LINK_REGISTER, false)};
  receive_words(builder, arguments, argument_count, entry, area);
  lower_instance(lowering, function->symbol, arguments, results);
  send_words(builder, results, result_count, registers, area);
  ir_insert(builder, IR_RETURN, PLAIN, registers, LINK_REGISTER + 1);
}

static void emit_call(struct lowering *lowering, struct callee *callee, struct operand target,
                      word_list arguments, word_list results) {
  struct builder *builder = &lowering->builder;
  struct operand registers[CALL_REGISTERS] = {
      [CALLEE_STACK_REGISTER] = stack_for_callee(lowering), [TARGET_REGISTER] = target};
  uint32_t most = larger(arguments.count, results.count);
  if (most > ARGUMENT_REGISTERS)
    registers[OVERFLOW_REGISTER] =
        with_number(builder, ISA_OP_ISUB, ir_frame_base(builder->function),
                    ir_reserve_frame(builder->function, 4 * (most - ARGUMENT_REGISTERS), 4));
  send_words(builder, arguments.at, arguments.count, registers, registers[OVERFLOW_REGISTER]);
  struct instruction *call = ir_insert_blank(builder, IR_CALL, ARGUMENT_REGISTERS, CALL_REGISTERS);
  call->callee = callee;
  call->modifiers.gives_stack = registers[CALLEE_STACK_REGISTER].kind != OPERAND_UNDEFINED;
  memcpy(call->sources, registers, sizeof registers);
  receive_words(builder, results.at, results.count, call, registers[OVERFLOW_REGISTER]);
}

static bool should_inline(struct lowering *lowering, const struct symbol *function) {
  for (const struct instance *open = lowering->instance; open; open = open->caller)
    if (open->symbol == function) return false;
  uint32_t size = body_of(lowering, function)->statements.count;
  uint32_t total = lowering->inlined_statements + size;
  if (lowering->instance->depth >= MAX_INLINE_DEPTH) return false;
  if (size <= SMALL_BODY) return total <= SMALL_BUDGET;
  return size <= LARGE_BODY && total <= LARGE_BUDGET && !function->definition->unit->is_library;
}

static void call_directly(struct lowering *lowering, const struct symbol *function,
                          word_list arguments, word_list results) {
  if (should_inline(lowering, function)) {
    lowering->inlined_statements += body_of(lowering, function)->statements.count;
    struct location call_site = lowering->builder.location;
    lower_instance(lowering, function, arguments.at, results.at);
    lowering->builder.location = call_site;
  } else {
    emit_call(lowering, &require_function(lowering, function)->as_callee, UNDEFINED, arguments,
              results);
  }
}

void call_library(struct lowering *lowering, const char *name, const struct operand *arguments,
                  struct operand *results) {
  const struct ptx_program *program = lowering->translation->program;
  const struct symbol *function =
      names_find(&program->names, program->units[program->unit_count - 1].scope, text_of(name));
  const struct definition *definition = function->definition;
  call_directly(
      lowering, function,
      (word_list){(struct operand *)arguments, signature_words(&definition->parameters), 0},
      (word_list){results, signature_words(&definition->results), 0});
}

static void call_through_pointer(struct lowering *lowering, struct operand pointer,
                                 word_list arguments, word_list results) {
  struct translation *translation = lowering->translation;
  struct builder *builder = &lowering->builder;
  if (!translation->address_taken)
    translation->address_taken = find_address_taken(&translation->workspace, translation->program);
  struct callee *callee = NEW(&translation->workspace, struct callee, 1);
  *callee = (struct callee){CALLEE_POINTER, .registers = ISA_MAX_REGISTERS,
                            .predicates = PREDICATE_COUNT};
  struct operand slot = shift_right(builder, pointer, immediate(FUNCTION_POINTER_SHIFT), false);
  // Instruction 0 is the kernel's start, and a call through a null pointer must fault instead.
  struct operand target = choose(builder, is_zero(builder, slot), immediate(UINT32_MAX), slot);
  emit_call(lowering, callee, target, arguments, results);
}

static bool is_call_variable(const struct argument *item) {
  bool is_plain = !item->negated && !item->minus && !item->number.bits && !item->subscript &&
                  !item->bracketed && !item->component.length;
  return is_plain && item->symbol && item->symbol->kind <= SYMBOL_PARAMETER &&
         (item->symbol->lanes == 1 || item->kind == ARGUMENT_LIST);
}

// What gives an item of a call's list its size. For a number or a `_`, the signature must.
static const struct symbol *shape_of(struct lowering *lowering, const struct argument *list,
                                     uint32_t index, const symbol_list *signature) {
  const struct argument *item = &list->items.at[index];
  const struct symbol *shape = is_call_variable(item)                  ? item->symbol
                               : signature && index < signature->count ? signature->at[index]
                                                                       : NULL;
  if (!shape) refuse_statement(lowering, "expected a parameter or a register in the call's list");
  if (shape->size > ISA_MAX_LOCAL_BYTES)
    refuse_statement(lowering, "a parameter may take %u bytes at most", ISA_MAX_LOCAL_BYTES);
  return shape;
}

static word_list room_for(struct lowering *lowering, const struct argument *list,
                          const symbol_list *signature) {
  word_list words = {0};
  for (uint32_t i = 0; list && i < list->items.count; i++)
    for (uint32_t count = words_of(shape_of(lowering, list, i, signature)); count--;)
      PUSH(lowering->translation->scratch, words, UNDEFINED);
  return words;
}

static word_list read_call_arguments(struct lowering *lowering, const struct argument *list,
                                     const symbol_list *signature) {
  word_list words = room_for(lowering, list, signature);
  for (uint32_t i = 0, at = 0; list && i < list->items.count; i++) {
    const struct argument *item = &list->items.at[i];
    const struct symbol *shape = shape_of(lowering, list, i, signature);
    if (is_call_variable(item))
      read_symbol(lowering, shape, &words.at[at]);
    else if (shape->extents.count || shape->lanes > 1)
      refuse_statement(lowering, "an array or a vector must be passed by its name");
    else if (shape->type.kind == TYPE_PREDICATE)
      words.at[at] =
          predicate_as_word(&lowering->builder, read_argument(lowering, item, PREDICATE).low);
    else
      read_words(lowering, item, shape->type, &words.at[at]);
    at += words_of(shape);
  }
  return words;
}

static void write_call_results(struct lowering *lowering, const struct argument *list,
                               const symbol_list *signature, word_list words) {
  for (uint32_t i = 0, at = 0; list && i < list->items.count; i++) {
    const struct argument *item = &list->items.at[i];
    if (is_call_variable(item))
      write_symbol(lowering, item->symbol, &words.at[at]);
    else if (item->kind != ARGUMENT_SINK)
      refuse_statement(lowering, "a call's result must go to a parameter, a register or '_'");
    at += words_of(shape_of(lowering, list, i, signature));
  }
}

static const struct argument *take_optional_list(struct lowering *lowering, uint32_t *index) {
  if (!has_argument(lowering, *index) ||
      lowering->statement->arguments.at[*index].kind != ARGUMENT_LIST)
    return NULL;
  return take_argument(lowering, (*index)++);
}

static void check_callable(struct lowering *lowering, const struct symbol *function) {
  if (function->defined && function->definition->is_kernel)
    refuse_statement(lowering, "'%.*s' is a kernel, which is launched and not called",
                     TEXT_ARGUMENT(function->name));
  const bool is_supplied = function->defined && function->definition->unit->is_library;
  const bool is_unprefixed = text_starts_with(function->name, "cudaLaunchDevice") ||
                             text_starts_with(function->name, "cudaGetParameterBuffer");
  if ((is_runtime_call(function) && !is_supplied) || is_unprefixed)
    refuse_statement(lowering,
                     "'%.*s' is not supported in a kernel; docs/cuda.md lists the calls of dynamic "
                     "parallelism that are",
                     TEXT_ARGUMENT(function->name));
  if (!function->defined)
    refuse_statement(
        lowering,
        "the function '%.*s' is not defined; if another file has it, build with -rdc=true",
        TEXT_ARGUMENT(function->name));
}

void lower_call(struct lowering *lowering) {
  take_suffix(lowering, "uni");
  uint32_t next = 0;
  const struct argument *result_list = take_optional_list(lowering, &next);
  const struct argument *target = take_argument(lowering, next++);
  const struct argument *argument_list = take_optional_list(lowering, &next);
  bool is_direct = target->symbol && target->symbol->kind == SYMBOL_FUNCTION;
  if (is_direct) check_callable(lowering, target->symbol);
  // An indirect call ends in a prototype, or in a list or a table of its targets.
  const struct symbol *described =
      is_direct ? target->symbol : take_argument(lowering, next)->symbol;
  const struct definition *definition = described ? described->definition : NULL;
  const symbol_list *result_signature = definition ? &definition->results : NULL;
  word_list results = room_for(lowering, result_list, result_signature);
  word_list arguments =
      read_call_arguments(lowering, argument_list, definition ? &definition->parameters : NULL);
  if (!is_direct)
    call_through_pointer(lowering, read_argument(lowering, target, U32).low, arguments, results);
  else if (arguments.count == signature_words(&definition->parameters) &&
           results.count == signature_words(&definition->results))
    call_directly(lowering, target->symbol, arguments, results);
  else
    refuse_statement(lowering, "the call does not match the definition of '%.*s'",
                     TEXT_ARGUMENT(target->name));
  write_call_results(lowering, result_list, result_signature, results);
}
