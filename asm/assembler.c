// Reads a file statement by statement. parser.h says which file reads each kind.
#include "asm/assembler.h"

#include <stdlib.h>

#include "asm/base/array.h"
#include "asm/base/source_text.h"
#include "asm/module_check.h"
#include "asm/parser.h"

static bool parse_word(struct parser *parser) {
  struct token at = parser->lexer.token;
  uint64_t word;
  return parse_typed_value(parser, PARAMETER_U64, &word) && parser_emit(parser, at, word);
}

enum place { ANYWHERE, AT_TOP, IN_MODULE, IN_PROCEDURE, IN_KERNEL };

static const struct directive {
  const char *name;
  enum place place;
  bool (*parse)(struct parser *parser);
} directives[] = {
    {".kernel", IN_MODULE, parse_kernel},
    {".func", AT_TOP, parse_func},
    {".end", IN_PROCEDURE, parse_end},
    {".equ", ANYWHERE, parse_equ},
    {".reg", ANYWHERE, parse_reg},
    {".pred", ANYWHERE, parse_pred},
    {".param", IN_KERNEL, parse_param},
    {".shared", IN_KERNEL, parse_shared},
    {".local", IN_KERNEL, parse_local},
    {".global", IN_MODULE, parse_global},
    {".constant", IN_MODULE, parse_constant},
    {".repeat", IN_PROCEDURE, parse_repeat},
    {".macro", AT_TOP, parse_macro},
    {".word", IN_PROCEDURE, parse_word},
    {".max_threads", IN_KERNEL, parse_max_threads},
    {".needs", IN_KERNEL, parse_needs},
    {".registers", IN_KERNEL, parse_registers},
    {".shared_bytes", IN_KERNEL, parse_shared_bytes},
    {".local_bytes", IN_KERNEL, parse_local_bytes},
    {".units", IN_KERNEL, parse_units},
    {".narrowed", IN_KERNEL, parse_narrowed},
    {".literals", IN_KERNEL, parse_literals},
    {".files", IN_KERNEL, parse_files},
    {".loc", IN_KERNEL, parse_loc},
    {".segment", IN_MODULE, parse_segment},
    {".data", IN_MODULE, parse_data},
    {".pointer", IN_MODULE, parse_pointer},
};

// NULL, or where such a directive belongs.
static const char *check_place(const struct parser *parser, enum place place) {
  const struct procedure *procedure = parser->procedure;
  if (place == IN_MODULE && !parser->module) return "in a file of kernels";
  if ((place == AT_TOP || place == IN_MODULE) && procedure)
    return "outside kernels and functions; is an .end missing?";
  if (place == IN_PROCEDURE && !procedure) return "in a kernel or a function";
  if (place == IN_KERNEL && !(procedure && procedure->is_kernel)) return "in a kernel";
  return NULL;
}

static bool parse_directive(struct parser *parser) {
  struct token name = lexer_take(&parser->lexer);
  for (size_t i = 0; i < COUNT_OF(directives); i++) {
    if (!token_is(name, directives[i].name)) continue;
    const char *place = check_place(parser, directives[i].place);
    if (place) return parser_fail(parser, name, "%s belongs %s", directives[i].name, place);
    return directives[i].parse(parser);
  }
  if (token_is(name, ".endrepeat")) return parser_fail(parser, name, "no .repeat is open");
  if (token_is(name, ".endmacro")) return parser_fail(parser, name, "no .macro is open");
  return parser_fail(parser, name, "unknown directive '%.*s'; docs/assembly.md lists them",
                     TOKEN_TEXT(name));
}

static bool parse_after_labels(struct parser *parser) {
  struct token first = parser->lexer.token;
  if (!parser_count(parser, first, 1)) return false;
  if (first.kind == TOKEN_NAME && first.text[0] == '.') return parse_directive(parser);
  if (parser->procedure && parser_lookup(parser, first).kind == SYMBOL_MACRO)
    return parse_macro_use(parser);
  return parse_instruction(parser);
}

bool parse_statement(struct parser *parser) {
  const struct token *next = &parser->lexer.token;
  while ((next->kind == TOKEN_NAME || next->kind == TOKEN_STRING) &&
         token_is(lexer_peek(&parser->lexer), ":"))
    if (!parse_label(parser)) return false;
  if (!token_ends_line(*next) && !parse_after_labels(parser)) return false;
  if (!token_ends_line(*next)) return parser_expected(parser, "the end of the line");
  lexer_take(&parser->lexer);
  return true;
}

static bool parse_text(struct parser *parser) {
  if (!declare_functions(parser)) return false;
  while (parser->lexer.token.kind != TOKEN_END_OF_FILE)
    if (!parse_statement(parser)) return false;
  if (parser->procedure) return parser_fail(parser, parser->procedure->name, "this has no .end");
  return check_functions_defined(parser) && finish_kernels(parser);
}

static bool parse_bytes(struct parser *parser, const char *bytes, size_t size) {
  if (size > MAX_SOURCE_BYTES)
    return diagnose(parser->diagnostic, "%s: it is larger than %d MiB", parser->path,
                    MAX_SOURCE_BYTES >> 20);
  char *text = text_normalize(parser->path, bytes, size, parser->diagnostic);
  if (!text) return false;
  parser->text = text;
  parser->lexer = lexer_start(text);
  bool parsed = parse_text(parser);

  if (parser->procedure) procedure_clear(parser->procedure);
  free(parser->procedure);
  for (size_t i = 0; i < parser->kernel_count; i++) procedure_clear(&parser->kernels[i]);
  free(parser->kernels);
  symbol_table_clear(&parser->file_symbols);
  symbol_table_clear(&parser->procedure_symbols);
  symbol_table_clear(&parser->kernel_names);
  free(text);
  return parsed;
}

bool assemble(const char *path, const char *text, size_t size, struct module *module,
              struct diagnostic *diagnostic) {
  *module = (struct module){0};
  struct function_library library = {0};
  struct parser parser = {
      .path = path, .diagnostic = diagnostic, .module = module, .library = &library};
  bool assembled =
      parse_bytes(&parser, text, size) &&
      (module_check(module, diagnostic) || diagnose(diagnostic, "%s: %s", path, diagnostic->text));
  function_library_clear(&library);
  if (!assembled) module_clear(module);
  return assembled;
}

bool assemble_functions(const char *path, const char *text, size_t size,
                        struct function_library *library, struct diagnostic *diagnostic) {
  size_t known = library->function_count;
  struct parser parser = {.path = path, .diagnostic = diagnostic, .library = library};
  if (parse_bytes(&parser, text, size)) return true;
  while (library->function_count > known)
    function_clear(&library->functions[--library->function_count]);
  return false;
}
