// Repeats and macros. Both read their lines again, with a few names standing for other things.
#include "asm/parser.h"

static bool count_repeated(struct parser *parser, struct token opening) {
  parser->repeated += (size_t)(parser->lexer.token.text - opening.text);
  return parser->repeated <= MAX_REPEATED_BYTES ||
         parser_fail(parser, opening, "repeats and macros may make at most %d MiB",
                     MAX_REPEATED_BYTES >> 20);
}

static bool parse_repeated_lines(struct parser *parser, struct token opening) {
  const struct procedure *procedure = parser->procedure;
  while (!lexer_accept(&parser->lexer, ".endrepeat")) {
    if (parser->lexer.token.kind == TOKEN_END_OF_FILE || token_is(parser->lexer.token, ".end") ||
        token_is(parser->lexer.token, ".endmacro"))
      return parser_fail(parser, opening, "this .repeat has no .endrepeat");
    if (!parse_statement(parser)) return false;
    if (parser->procedure != procedure)
      return parser_fail(parser, opening, "a .repeat holds an .end");
  }
  return count_repeated(parser, opening);
}

// .repeat NAME, COUNT: the lines up to .endrepeat, with NAME counting from 0.
bool parse_repeat(struct parser *parser) {
  struct token name = parser->lexer.token;
  if (name.kind != TOKEN_NAME) return parser_expected(parser, "a name to count with");
  lexer_take(&parser->lexer);
  uint32_t count;
  if (!parser_expect(parser, ",") || !parse_integer(parser, MAX_CODE_LENGTH, &count)) return false;
  if (!token_ends_line(parser->lexer.token)) return parser_expected(parser, "the end of the line");
  if (!count) return parser_fail(parser, name, "a .repeat runs at least once");
  if (!parser_descend(parser, name)) return false;
  const struct lexer start = parser->lexer;
  for (uint32_t i = 0; i < count; i++) {
    parser->lexer = start;
    struct value value = {.integer = i, .real = i, .single = (float)i};
    if (!parser_define(parser,
                       (struct symbol){.name = name, .kind = SYMBOL_VALUE, .value = value}) ||
        !parse_repeated_lines(parser, name))
      return false;
    symbol_remove(&parser->procedure_symbols, name);
  }
  parser->depth--;
  return true;
}

static bool check_parameters(struct parser *parser) {
  struct symbol_table seen = {0};
  bool valid = true;
  while (valid && !token_ends_line(parser->lexer.token)) {
    struct token name = parser->lexer.token;
    if (name.kind != TOKEN_NAME || name.text[0] == '%' || symbol_builtin(name).kind)
      valid = parser_fail(parser, name, "expected a name of your own for a parameter");
    else if (symbol_find(&seen, name))
      valid = parser_fail(parser, name, "two parameters have this name");
    else
      valid = symbol_add(&seen, (struct symbol){.name = name}) || parser_out_of_memory(parser);
    lexer_take(&parser->lexer);
    if (valid && !token_ends_line(parser->lexer.token)) valid = parser_expect(parser, ",");
  }
  symbol_table_clear(&seen);
  return valid;
}

// .macro NAME PARAMETER, ...: the symbol's name is where its text starts.
bool parse_macro(struct parser *parser) {
  struct token name = parser->lexer.token;
  if (name.kind != TOKEN_NAME || name.text[0] == '.')
    return parser_expected(parser, "a name for the macro");
  lexer_take(&parser->lexer);
  if (!check_parameters(parser)) return false;
  while (!lexer_accept(&parser->lexer, ".endmacro")) {
    struct token token = lexer_take(&parser->lexer);
    if (token.kind == TOKEN_END_OF_FILE || token_is(token, ".end"))
      return parser_fail(parser, name, "this .macro has no .endmacro");
  }
  return parser_define(parser, (struct symbol){.name = name, .kind = SYMBOL_MACRO});
}

static bool parse_element(struct parser *parser, struct symbol *group) {
  uint32_t element;
  if (!parse_integer(parser, (group->size ? group->size : ISA_MAX_REGISTERS - group->number) - 1,
                     &element))
    return false;
  group->number += element;
  if (group->size) group->size -= element;
  return parser_expect(parser, "]");
}

static bool parse_argument(struct parser *parser, struct symbol *meaning) {
  *meaning = parser_lookup(parser, parser->lexer.token);
  struct token after = lexer_peek(&parser->lexer);
  if (meaning->kind == SYMBOL_REGISTER && meaning->number < ISA_RZ && token_is(after, "[")) {
    lexer_take(&parser->lexer);
    lexer_take(&parser->lexer);
    return parse_element(parser, meaning);
  }
  if (meaning->kind >= SYMBOL_REGISTER && meaning->kind <= SYMBOL_VARIABLE &&
      (token_ends_line(after) || token_is(after, ","))) {
    lexer_take(&parser->lexer);
    return true;
  }
  *meaning = (struct symbol){.kind = SYMBOL_VALUE};
  return parse_expression(parser, &meaning->value);
}

// Leaves `definition` at the end of the macro's first line.
static bool bind_arguments(struct parser *parser, struct lexer *definition,
                           struct symbol_table *arguments) {
  for (bool first = true; !token_ends_line(definition->token); first = false) {
    struct token parameter = lexer_take(definition);
    lexer_accept(definition, ",");
    if (token_ends_line(parser->lexer.token))
      return parser_fail(parser, parser->lexer.token, "the macro needs an argument for '%.*s'",
                         TOKEN_TEXT(parameter));
    struct symbol meaning;
    if ((!first && !parser_expect(parser, ",")) || !parse_argument(parser, &meaning)) return false;
    meaning.name = parameter;
    if (!symbol_add(arguments, meaning)) return parser_out_of_memory(parser);
  }
  return token_ends_line(parser->lexer.token) ||
         parser_fail(parser, parser->lexer.token, "the macro takes no more arguments");
}

static bool expand(struct parser *parser, struct token name, struct lexer body,
                   const struct symbol_table *arguments) {
  const struct lexer caller = parser->lexer;
  const struct symbol_table *outer = parser->macro_arguments;
  parser->lexer = body;
  parser->macro_arguments = arguments;
  bool parsed = true;
  while (parsed && !token_is(parser->lexer.token, ".endmacro"))
    parsed = parser->lexer.token.kind == TOKEN_END_OF_FILE
                 ? parser_fail(parser, name, "this .macro has no .endmacro")
                 : parse_statement(parser);
  parsed = parsed && count_repeated(parser, name);
  parser->lexer = caller;
  parser->macro_arguments = outer;
  if (parsed || outer) return parsed;
  return diagnose(parser->diagnostic, "%s\n  in the macro that line %u uses",
                  parser->diagnostic->text, caller.token.line);
}

bool parse_macro_use(struct parser *parser) {
  struct token use = lexer_take(&parser->lexer);
  if (!parser_descend(parser, use)) return false;
  struct token name = parser_lookup(parser, use).name;
  struct lexer definition = {name, name.line};
  lexer_take(&definition);
  struct symbol_table arguments = {0};
  bool parsed = bind_arguments(parser, &definition, &arguments) &&
                expand(parser, name, definition, &arguments);
  symbol_table_clear(&arguments);
  parser->depth--;
  return parsed;
}
