// Errors, names and small pieces of syntax that every part of the assembler needs.
#include "asm/parser.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "asm/base/source_text.h"

bool parser_fail(struct parser *parser, struct token at, const char *format, ...) {
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  return text_error(parser->diagnostic, parser->path, parser->text, at.text, message);
}

bool parser_expected(struct parser *parser, const char *what) {
  struct token found = parser->lexer.token;
  if (found.kind == TOKEN_UNCLOSED)
    return parser_fail(parser, found, "this %s never ends",
                       found.text[0] == '"' ? "string" : "comment");
  if (token_ends_line(found))
    return parser_fail(parser, found, "expected %s before the end of the line", what);
  if ((unsigned char)found.text[0] < ' ')
    return parser_fail(parser, found, "expected %s, but found a control character", what);
  bool unknown = found.kind == TOKEN_NAME && parser_lookup(parser, found).kind == SYMBOL_NONE;
  return parser_fail(parser, found, "expected %s, but found '%.*s'%s", what, TOKEN_TEXT(found),
                     unknown ? ", which is not defined" : "");
}

bool parser_expect(struct parser *parser, const char *punctuation) {
  if (lexer_accept(&parser->lexer, punctuation)) return true;
  char quoted[8];
  (void)snprintf(quoted, sizeof quoted, "'%s'", punctuation);
  return parser_expected(parser, quoted);
}

bool parser_out_of_memory(struct parser *parser) {
  return diagnose(parser->diagnostic, "%s: out of memory", parser->path);
}

bool parser_count(struct parser *parser, struct token at, size_t items) {
  parser->items += items;
  return parser->items <= MAX_ASSEMBLY_ITEMS ||
         parser_fail(parser, at, "a file may make at most %d statements and names; split it",
                     MAX_ASSEMBLY_ITEMS);
}

bool parser_descend(struct parser *parser, struct token at) {
  return ++parser->depth <= MAX_NESTING ||
         parser_fail(parser, at, "this nests too deeply: the limit is %d", MAX_NESTING);
}

struct symbol parser_lookup(const struct parser *parser, struct token name) {
  const struct symbol *found =
      parser->macro_arguments ? symbol_find(parser->macro_arguments, name) : NULL;
  if (!found) found = symbol_find(&parser->procedure_symbols, name);
  if (!found) found = symbol_find(&parser->file_symbols, name);
  return found ? *found : symbol_builtin(name);
}

bool parser_define(struct parser *parser, struct symbol symbol) {
  struct token name = symbol.name;
  if (!parser_count(parser, name, 1)) return false;
  if (name.kind == TOKEN_STRING) return true; // a quoted name is only recorded in the module
  if (symbol_builtin(name).kind != SYMBOL_NONE || name.text[0] == '%')
    return parser_fail(parser, name, "the name '%.*s' is reserved", TOKEN_TEXT(name));
  struct symbol old = parser_lookup(parser, name);
  if (old.kind != SYMBOL_NONE && old.name.line)
    return parser_fail(parser, name, "'%.*s' is also defined on line %u", TOKEN_TEXT(name),
                       old.name.line);
  if (old.kind != SYMBOL_NONE)
    return parser_fail(parser, name, "'%.*s' is defined in an earlier file", TOKEN_TEXT(name));
  struct symbol_table *table =
      parser->procedure ? &parser->procedure_symbols : &parser->file_symbols;
  return symbol_add(table, symbol) || parser_out_of_memory(parser);
}

bool parse_name(struct parser *parser, struct token *name) {
  *name = parser->lexer.token;
  if (name->kind != TOKEN_NAME && name->kind != TOKEN_STRING)
    return parser_expected(parser, "a name");
  lexer_take(&parser->lexer);
  return true;
}

bool parse_choice(struct parser *parser, const char *const *words, unsigned count,
                  unsigned *choice) {
  char list[256] = "";
  for (*choice = 0; *choice < count; ++*choice) {
    if (lexer_accept(&parser->lexer, words[*choice])) return true;
    size_t used = strlen(list);
    (void)snprintf(list + used, sizeof list - used, "%s%s", used ? ", " : "", words[*choice]);
  }
  return parser_fail(parser, parser->lexer.token, "expected one of: %s", list);
}
