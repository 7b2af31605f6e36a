#include "asm/lexer.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

static bool continues_name(char c) { return is_letter(c) || is_digit(c) || c == '.'; }

static const char *skip_blanks(struct lexer *lexer, const char *at) {
  for (;;) {
    at += strspn(at, " \t\f\v");
    if (*at == ';' || *at == '#' || strncmp(at, "//", 2) == 0) return at + strcspn(at, "\n");
    const char *end = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
    if (!end) return at;
    for (; at < end + 2; at++) lexer->line += *at == '\n';
  }
}

static const char *end_of_number(const char *at) {
  const char *exponent_marks = strncasecmp(at, "0x", 2) == 0 ? "pP" : "eE";
  at++;
  while (continues_name(*at) || ((*at == '-' || *at == '+') && strchr(exponent_marks, at[-1])))
    at++;
  return at;
}

static const char *end_of_string(const char *at) {
  for (at++; *at && *at != '\n'; at++) {
    if (*at == '"') return at + 1;
    if (*at == '\\' && (at[1] == '"' || at[1] == '\\')) at++;
  }
  return NULL;
}

static enum token_kind scan(const char *at, const char **end) {
  *end = *at ? at + 1 : at;
  if (!*at) return TOKEN_END_OF_FILE;
  if (*at == '\n') return TOKEN_END_OF_LINE;
  if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
    *end = end_of_number(at);
    return TOKEN_NUMBER;
  }
  if (is_letter(*at) || ((*at == '.' || *at == '%') && is_letter(at[1]))) {
    while (continues_name(**end)) ++*end;
    return TOKEN_NAME;
  }
  if (*at == '"' && end_of_string(at)) {
    *end = end_of_string(at);
    return TOKEN_STRING;
  }
  if (*at == '"' || strncmp(at, "/*", 2) == 0) {
    *end = at + strlen(at);
    return TOKEN_UNCLOSED;
  }
  if ((*at == '<' || *at == '>') && at[1] == *at) ++*end;
  while ((**end & 0xc0) == 0x80) ++*end; // the rest of a UTF-8 character
  return TOKEN_PUNCTUATION;
}

struct token lexer_take(struct lexer *lexer) {
  struct token taken = lexer->token;
  const char *at = skip_blanks(lexer, taken.text + taken.length);
  const char *end;
  enum token_kind kind = scan(at, &end);
  lexer->token = (struct token){kind, at, (size_t)(end - at), lexer->line};
  lexer->line += kind == TOKEN_END_OF_LINE;
  return taken;
}

struct lexer lexer_start(const char *text) {
  struct lexer lexer = {.token.text = text, .line = 1};
  lexer_take(&lexer);
  return lexer;
}

struct token lexer_peek(const struct lexer *lexer) {
  struct lexer ahead = *lexer;
  lexer_take(&ahead);
  return ahead.token;
}

bool token_is(struct token token, const char *text) {
  return strncasecmp(token.text, text, token.length) == 0 && strlen(text) == token.length;
}

bool token_ends_line(struct token token) {
  return token.kind == TOKEN_END_OF_LINE || token.kind == TOKEN_END_OF_FILE;
}

bool lexer_accept(struct lexer *lexer, const char *text) {
  if (!token_is(lexer->token, text)) return false;
  lexer_take(lexer);
  return true;
}

struct token token_of_name(const char *name) {
  return (struct token){TOKEN_NAME, name, strlen(name), 0};
}

char *token_copy(struct token token) {
  if (token.kind != TOKEN_STRING) return strndup(token.text, token.length);
  char *copy = strndup(token.text + 1, token.length - 2);
  if (!copy) return NULL;
  char *out = copy;
  for (const char *in = copy; *in;) {
    if (in[0] == '\\' && in[1] == 'x' && strspn(in + 2, "0123456789abcdefABCDEF") >= 2) {
      *out++ = (char)strtoul((char[]){in[2], in[3], '\0'}, NULL, 16);
      in += 4;
      continue;
    }
    if (in[0] == '\\' && (in[1] == '"' || in[1] == '\\')) in++;
    *out++ = *in++;
  }
  *out = '\0';
  return copy;
}
