// Opens and closes kernels and functions, and gives their labels numbers.
#include <stdlib.h>
#include <string.h>

#include "asm/base/array.h"
#include "asm/parser.h"
#include "asm/usage.h"

enum { NAME_BYTES_AN_ITEM = 64 }; // a long name counts as several items

void procedure_clear(struct procedure *procedure) {
  function_clear(&procedure->body);
  kernel_clear(&procedure->kernel);
  free(procedure->label_uses);
  *procedure = (struct procedure){0};
}

static bool define_function(struct parser *parser, struct token name, size_t index) {
  return parser_define(
      parser, (struct symbol){.name = name, .kind = SYMBOL_FUNCTION, .number = (uint32_t)index});
}

// Moves to the name after the next .func, if there is one.
static bool find_function(struct lexer *lexer) {
  while (lexer->token.kind != TOKEN_END_OF_FILE)
    if (token_is(lexer_take(lexer), ".func") && lexer->token.kind == TOKEN_NAME) return true;
  return false;
}

// A first look through the file, so that a call may come before its function.
bool declare_functions(struct parser *parser) {
  struct function_library *library = parser->library;
  for (size_t i = 0; i < library->function_count; i++)
    if (!define_function(parser, token_of_name(library->functions[i].name), i)) return false;
  for (struct lexer lexer = parser->lexer; find_function(&lexer);) {
    if (library->function_count == MAX_ASSEMBLY_FUNCTIONS)
      return parser_fail(parser, lexer.token, "a file holds at most %d functions",
                         MAX_ASSEMBLY_FUNCTIONS);
    if (!define_function(parser, lexer.token, library->function_count)) return false;
    if (!ARRAY_APPEND(library->functions, library->function_count, (struct function){0}))
      return parser_out_of_memory(parser);
  }
  return true;
}

// The first look also sees a .func that is never read as a statement, as in an unused macro.
bool check_functions_defined(struct parser *parser) {
  const struct function_library *library = parser->library;
  bool all_defined = true;
  for (size_t i = 0; i < library->function_count; i++)
    all_defined &= library->functions[i].name != NULL;
  for (struct lexer lexer = lexer_start(parser->text); !all_defined && find_function(&lexer);)
    if (!library->functions[parser_lookup(parser, lexer.token).number].name)
      return parser_fail(parser, lexer.token,
                         "a .func starts its line, outside kernels and macros");
  return true;
}

static bool open_procedure(struct parser *parser, struct token name, bool is_kernel) {
  parser->procedure = calloc(1, sizeof *parser->procedure);
  if (!parser->procedure) return parser_out_of_memory(parser);
  struct procedure *procedure = parser->procedure;
  procedure->name = name;
  procedure->is_kernel = is_kernel;
  procedure->body.name = token_copy(name);
  procedure->body.path = strdup(parser->path);
  return (procedure->body.name && procedure->body.path) || parser_out_of_memory(parser);
}

bool parse_kernel(struct parser *parser) {
  struct token name;
  if (!parse_name(parser, &name)) return false;
  if (parser->kernel_count == MAX_KERNELS)
    return parser_fail(parser, name, "a file holds at most %d kernels", MAX_KERNELS);
  const struct symbol *first = symbol_add(&parser->kernel_names, (struct symbol){.name = name});
  if (!first) return parser_out_of_memory(parser);
  if (first->name.text != name.text)
    return parser_fail(parser, name, "line %u has a kernel of this name too", first->name.line);
  return open_procedure(parser, name, true);
}

bool parse_func(struct parser *parser) {
  if (parser->lexer.token.kind != TOKEN_NAME) return parser_expected(parser, "a name");
  return open_procedure(parser, lexer_take(&parser->lexer), false);
}

bool parse_label(struct parser *parser) {
  struct token name = lexer_take(&parser->lexer);
  lexer_take(&parser->lexer); // the colon
  if (!parser->procedure)
    return parser_fail(parser, name, "a label belongs between '.kernel NAME' and '.end'");
  struct function *body = &parser->procedure->body;
  uint32_t pc = (uint32_t)body->code_length;
  if (!parser_define(parser, (struct symbol){.name = name, .kind = SYMBOL_LABEL, .number = pc}))
    return false;
  if (symbol_is_temporary(name)) return true;
  // In each kernel that calls it, a function's label has the function's name in front.
  if (!parser->procedure->is_kernel &&
      !parser_count(parser, name, parser->procedure->name.length / NAME_BYTES_AN_ITEM))
    return false;
  struct label label = {token_copy(name), pc};
  if (label.name && ARRAY_APPEND(body->labels, body->label_count, label)) return true;
  free(label.name);
  return parser_out_of_memory(parser);
}

static bool resolve_labels(struct parser *parser, struct procedure *procedure) {
  for (size_t i = 0; i < procedure->label_use_count; i++) {
    struct label_use use = procedure->label_uses[i];
    struct symbol symbol = parser_lookup(parser, use.name);
    if (symbol.kind != SYMBOL_LABEL)
      return parser_fail(parser, use.name, "'%.*s' is %s", TOKEN_TEXT(use.name),
                         symbol.kind == SYMBOL_NONE ? "not defined" : "used before it is declared");
    procedure->body.fixups[use.fixup].value = symbol.number;
  }
  return true;
}

// Whatever is linked after a procedure must not be reached by running off its end.
static bool check_ending(struct parser *parser, const struct procedure *procedure) {
  const struct function *body = &procedure->body;
  if (!body->code_length) return parser_fail(parser, procedure->name, "this has no instructions");
  bool is_followed = !procedure->is_kernel;
  for (size_t i = 0; i < body->fixup_count; i++)
    is_followed |= body->fixups[i].kind == FIXUP_FUNCTION;
  struct isa_instruction last;
  if (!is_followed || isa_decode(body->code[body->code_length - 1], &last)) return true;
  bool leaves = last.op == ISA_OP_EXIT || last.op == ISA_OP_BRA || last.op == ISA_OP_TRAP;
  if (leaves && last.guard == ISA_PT && !last.guard_not) return true;
  return parser_fail(parser, procedure->name, "this must end with an unguarded exit, bra or trap");
}

bool parse_end(struct parser *parser) {
  struct procedure *procedure = parser->procedure;
  if (!resolve_labels(parser, procedure) || !check_ending(parser, procedure)) return false;
  if (procedure->is_kernel) {
    if (!ARRAY_APPEND(parser->kernels, parser->kernel_count, *procedure))
      return parser_out_of_memory(parser);
  } else {
    struct function *slot =
        &parser->library->functions[parser_lookup(parser, procedure->name).number];
    function_clear(slot);
    *slot = procedure->body;
    struct usage usage = usage_of_code(slot->code, slot->code_length);
    slot->registers = usage.registers;
    slot->units = usage.units;
    free(procedure->label_uses);
  }
  free(procedure);
  parser->procedure = NULL;
  symbol_table_clear(&parser->procedure_symbols);
  return true;
}

static bool move_body_to_kernel(struct procedure *procedure) {
  struct function *body = &procedure->body;
  struct kernel *kernel = &procedure->kernel;
  if (!procedure->states_lines) {
    if (!ARRAY_APPEND(kernel->files, kernel->file_count, body->path)) return false;
    body->path = NULL;
  }
  kernel->name = body->name;
  kernel->code = body->code;
  kernel->code_length = body->code_length;
  kernel->lines = body->lines;
  kernel->line_count = body->line_count;
  kernel->labels = body->labels;
  kernel->label_count = body->label_count;
  *body = (struct function){
      .path = body->path, .fixups = body->fixups, .fixup_count = body->fixup_count};
  return true;
}

// Functions name registers by number, and must keep off those that the assembler chose.
static bool check_functions_keep_off(struct parser *parser, const struct procedure *procedure,
                                     size_t own_length) {
  const struct kernel *kernel = &procedure->kernel;
  struct usage usage = usage_of_code(kernel->code + own_length, kernel->code_length - own_length);
  const char *advice = "declare the function's own with '=' first, as in '.reg argument = r0'";
  for (uint32_t r = 0; r < ISA_MAX_REGISTERS; r++)
    if (usage.names_register[r] && procedure->register_claims[r] == CLAIM_CHOSEN)
      return parser_fail(parser, procedure->name, "a function uses r%u, which .reg has taken; %s",
                         r, advice);
  for (uint32_t p = 0; p < ISA_PT; p++)
    if (usage.predicates >> p & 1 && procedure->predicate_claims[p] == CLAIM_CHOSEN)
      return parser_fail(parser, procedure->name, "a function uses p%u, which .pred has taken; %s",
                         p, advice);
  return true;
}

// Each kernel gets its own copy of the functions that it calls.
static bool count_copies(struct parser *parser, const struct procedure *procedure,
                         size_t own_length, size_t own_labels) {
  const struct kernel *kernel = &procedure->kernel;
  size_t items = kernel->code_length - own_length;
  for (size_t i = own_labels; i < kernel->label_count; i++)
    items += 1 + strlen(kernel->labels[i].name) / NAME_BYTES_AN_ITEM;
  return parser_count(parser, procedure->name, items);
}

static bool finish_kernel(struct parser *parser, struct procedure *procedure) {
  struct kernel *kernel = &procedure->kernel;
  const struct kernel stated = *kernel;
  size_t own_length = procedure->body.code_length;
  size_t own_labels = procedure->body.label_count;
  if (!move_body_to_kernel(procedure)) return parser_out_of_memory(parser);
  if (!kernel_apply_fixups(kernel, parser->library, procedure->body.fixups,
                           procedure->body.fixup_count, parser->diagnostic))
    return parser_fail(parser, procedure->name, "%s", parser->diagnostic->text);
  if (!count_copies(parser, procedure, own_length, own_labels) ||
      !check_functions_keep_off(parser, procedure, own_length))
    return false;

  struct usage usage = usage_of_code(kernel->code, kernel->code_length);
  kernel->registers = procedure->states_registers ? stated.registers : usage.registers;
  kernel->units = procedure->states_units ? stated.units : usage.units;
  if (!procedure->states_narrowed && !usage_narrow_pointers(&usage, kernel))
    return parser_out_of_memory(parser);
  if (!ARRAY_APPEND(parser->module->kernels, parser->module->kernel_count, *kernel))
    return parser_out_of_memory(parser);
  *kernel = (struct kernel){0};
  return true;
}

bool finish_kernels(struct parser *parser) {
  for (size_t i = 0; i < parser->kernel_count; i++)
    if (!finish_kernel(parser, &parser->kernels[i])) return false;
  return true;
}
