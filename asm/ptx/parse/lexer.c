// Cuts PTX into tokens, and works out constant expressions.
#include "asm/ptx/parse/lexer.h"

#include <locale.h>
#include <stdlib.h>

#include "isa/isa.h"

// Every source's copy ends in a NUL, so looking one character ahead is safe.
static const char *source_end(const struct lexer *lexer) {
  return lexer->place.source->text + lexer->place.source->length;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_word_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

static void skip_block_comment(struct lexer *lexer) {
  struct place start = lexer->place;
  for (lexer->cursor += 2; lexer->cursor[0] != '*' || lexer->cursor[1] != '/'; lexer->cursor++) {
    if (lexer->cursor == source_end(lexer)) refuse(lexer->workspace, start, "unfinished comment");
    lexer->place.line += *lexer->cursor == '\n';
  }
  lexer->cursor += 2;
}

static void skip_blanks(struct lexer *lexer) {
  for (;;) {
    const char *at = lexer->cursor;
    if (*at == ' ' || (*at >= '\t' && *at <= '\r')) {
      lexer->place.line += *lexer->cursor++ == '\n';
    } else if (at[0] == '/' && at[1] == '/') {
      lexer->cursor += strcspn(at, "\n");
    } else if (at[0] == '/' && at[1] == '*') {
      skip_block_comment(lexer);
    } else {
      return;
    }
  }
}

static const char *string_end(const struct lexer *lexer, const char *at) {
  for (at++; *at != '"'; at += at[0] == '\\' && at[1] ? 2 : 1)
    if (!*at || *at == '\n') refuse(lexer->workspace, lexer->place, "unfinished string");
  return at + 1;
}

static const char *read_digits(struct lexer *lexer, const char *at, unsigned base) {
  const char *first = at;
  for (uint64_t *value = &lexer->number.bits;; at++) {
    unsigned digit = is_digit(*at) ? (unsigned)*at - '0' : ((unsigned)*at | 32) - 'a' + 10;
    if (!is_word_character(*at) || digit >= base) break;
    if (__builtin_mul_overflow(*value, base, value) || __builtin_add_overflow(*value, digit, value))
      refuse(lexer->workspace, lexer->place, "a number does not fit in 64 bits");
  }
  if (at == first) refuse(lexer->workspace, lexer->place, "a malformed number");
  return at;
}

// The program that hosts the translator may have set a locale with a decimal comma.
static const char *read_decimal_float(struct lexer *lexer, const char *at) {
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain) refuse_for_memory(lexer->workspace);
  char *end = NULL;
  double value = strtod_l(at, &end, plain);
  freelocale(plain);
  lexer->number.kind = NUMBER_F64;
  memcpy(&lexer->number.bits, &value, sizeof value);
  return end;
}

static const char *read_number(struct lexer *lexer, const char *at) {
  lexer->number = (struct number){NUMBER_INTEGER, 0};
  int prefix = at[0] == '0' ? at[1] | 32 : 0;
  char after_digits = at[strspn(at, "0123456789")];
  if (prefix == 'f' || prefix == 'd') {
    lexer->number.kind = prefix == 'f' ? NUMBER_F32 : NUMBER_F64;
    at = read_digits(lexer, at + 2, 16);
  } else if (prefix == 'x' || prefix == 'b') {
    at = read_digits(lexer, at + 2, prefix == 'x' ? 16 : 2);
  } else if (after_digits == '.' || after_digits == 'e' || after_digits == 'E') {
    at = read_decimal_float(lexer, at);
  } else {
    at = read_digits(lexer, at, at[0] == '0' ? 8 : 10);
  }
  at += *at == 'U';
  if (is_word_character(*at)) refuse(lexer->workspace, lexer->place, "a malformed number");
  return at;
}

void lexer_advance(struct lexer *lexer) {
  skip_blanks(lexer);
  const char *start = lexer->cursor;
  const char *at = start;
  if (at == source_end(lexer)) {
    lexer->kind = TOKEN_END;
  } else if (is_digit(*at)) {
    lexer->kind = TOKEN_NUMBER;
    at = read_number(lexer, at);
  } else if (*at == '.' && is_word_character(at[1])) {
    lexer->kind = TOKEN_DOTTED;
    for (at = ++start; is_word_character(*at) || (at[0] == ':' && at[1] == ':');)
      at += *at == ':' ? 2 : 1;
  } else if (is_word_character(*at) || *at == '%') {
    lexer->kind = TOKEN_NAME;
    for (at++; is_word_character(*at);) at++;
  } else if (*at == '"') {
    lexer->kind = TOKEN_STRING;
    at = string_end(lexer, start++);
  } else if (*at > ' ' && *at <= '~') {
    lexer->kind = TOKEN_MARK;
    at++;
  } else {
    refuse(lexer->workspace, lexer->place, "the byte 0x%02x is not PTX", (uint8_t)*at);
  }
  lexer->cursor = at;
  lexer->text = (struct text){start, (uint32_t)(at - start) - (lexer->kind == TOKEN_STRING)};
}

struct lexer lexer_open(struct workspace *workspace, struct place place, const char *cursor) {
  struct lexer lexer = {.workspace = workspace, .place = place, .cursor = cursor};
  lexer_advance(&lexer);
  return lexer;
}

void lexer_expected(const struct lexer *lexer, const char *what) {
  if (lexer->kind == TOKEN_END)
    refuse(lexer->workspace, lexer->place, "expected %s, but the text ends", what);
  refuse(lexer->workspace, lexer->place, "expected %s, not '%s%.*s'", what,
         lexer->kind == TOKEN_DOTTED ? "." : "", TEXT_ARGUMENT(lexer->text));
}

bool lexer_at(const struct lexer *lexer, char mark) {
  return lexer->kind == TOKEN_MARK && *lexer->text.start == mark;
}

bool lexer_accept_mark(struct lexer *lexer, char mark) {
  if (!lexer_at(lexer, mark)) return false;
  lexer_advance(lexer);
  return true;
}

bool lexer_accept_dotted(struct lexer *lexer, const char *word) {
  if (lexer->kind != TOKEN_DOTTED || !text_is(lexer->text, word)) return false;
  lexer_advance(lexer);
  return true;
}

void lexer_expect(struct lexer *lexer, char mark) {
  if (!lexer_accept_mark(lexer, mark)) lexer_expected(lexer, (char[]){'\'', mark, '\'', 0});
}

struct text lexer_name(struct lexer *lexer) {
  struct text name = lexer->text;
  if (lexer->kind != TOKEN_NAME) lexer_expected(lexer, "a name");
  lexer_advance(lexer);
  return name;
}

bool lexer_at_expression(const struct lexer *lexer) {
  return lexer->kind == TOKEN_NUMBER || lexer_at(lexer, '-') || lexer_at(lexer, '+') ||
         lexer_at(lexer, '~') || lexer_at(lexer, '(') ||
         (lexer->kind == TOKEN_NAME && text_is(lexer->text, "WARP_SZ"));
}

static struct number parse_binary(struct lexer *lexer, int least_precedence, unsigned depth);

static struct number parse_unary(struct lexer *lexer, unsigned depth) {
  if (!lexer_at_expression(lexer)) lexer_expected(lexer, "a number");
  if (depth >= MAX_NESTING)
    refuse(lexer->workspace, lexer->place, "an expression nests too deeply: the limit is %d",
           MAX_NESTING);
  struct lexer first = *lexer;
  lexer_advance(lexer);
  if (first.kind == TOKEN_NUMBER) return first.number;
  if (first.kind == TOKEN_NAME) return (struct number){NUMBER_INTEGER, ISA_WARP_SIZE};
  if (lexer_at(&first, '(')) {
    struct number inner = parse_binary(lexer, 1, depth + 1);
    lexer_expect(lexer, ')');
    return inner;
  }
  struct number number = parse_unary(lexer, depth + 1);
  if (lexer_at(&first, '~')) number.bits = ~number.bits;
  if (lexer_at(&first, '-') && number.kind == NUMBER_INTEGER) number.bits = -number.bits;
  if (lexer_at(&first, '-') && number.kind != NUMBER_INTEGER)
    number.bits ^= 1ULL << (number.kind == NUMBER_F32 ? 31 : 63);
  return number;
}

// That of the binary operator at the cursor, or 0.
static int precedence(const struct lexer *lexer) {
  if (lexer->kind != TOKEN_MARK) return 0;
  char mark = *lexer->text.start;
  switch (mark) {
  case '|': return 1;
  case '^': return 2;
  case '&': return 3;
  case '<':
  case '>': return *lexer->cursor == mark ? 4 : 0;
  case '+':
  case '-': return 5;
  case '*': return 6;
  default: return 0;
  }
}

static uint64_t apply(char mark, uint64_t a, uint64_t b) {
  switch (mark) {
  case '|': return a | b;
  case '^': return a ^ b;
  case '&': return a & b;
  case '<': return a << (b & 63);
  case '>': return (uint64_t)((int64_t)a >> (b & 63));
  case '+': return a + b;
  case '-': return a - b;
  default: return a * b;
  }
}

static struct number parse_binary(struct lexer *lexer, int least_precedence, unsigned depth) {
  struct number left = parse_unary(lexer, depth);
  for (int level = precedence(lexer); level >= least_precedence; level = precedence(lexer)) {
    char mark = *lexer->text.start;
    lexer->cursor += mark == '<' || mark == '>';
    lexer_advance(lexer);
    struct number right = parse_binary(lexer, level + 1, depth + 1);
    if (left.kind != NUMBER_INTEGER || right.kind != NUMBER_INTEGER)
      refuse(lexer->workspace, lexer->place, "constant expressions must be of integers");
    left.bits = apply(mark, left.bits, right.bits);
  }
  return left;
}

struct number lexer_expression(struct lexer *lexer) { return parse_binary(lexer, 1, 0); }

uint32_t lexer_count(struct lexer *lexer) {
  struct place place = lexer->place;
  struct number number = lexer_expression(lexer);
  if (number.kind != NUMBER_INTEGER || number.bits > INT32_MAX)
    refuse(lexer->workspace, place, "expected a whole number from 0 to %d", INT32_MAX);
  return (uint32_t)number.bits;
}

void lexer_skip_braces(struct lexer *lexer) {
  struct place start = lexer->place;
  if (!lexer_at(lexer, '{')) lexer_expected(lexer, "'{'");
  for (size_t depth = 1; depth;) {
    lexer->cursor += strcspn(lexer->cursor, "{}\"/\n");
    skip_blanks(lexer);
    const char *at = lexer->cursor;
    if (at == source_end(lexer)) refuse(lexer->workspace, start, "this '{' is never closed");
    depth += *at == '{';
    depth -= *at == '}';
    lexer->cursor = *at == '"' ? string_end(lexer, at) : at + 1;
  }
  lexer_advance(lexer);
}

void lexer_skip_statement(struct lexer *lexer) {
  while (lexer->kind != TOKEN_END && !lexer_at(lexer, ';')) lexer_advance(lexer);
  lexer_expect(lexer, ';');
}

uint64_t number_as_float(struct number number, unsigned bits) {
  if (number.kind == (bits == 32 ? NUMBER_F32 : NUMBER_F64)) return number.bits;
  union {
    uint32_t bits;
    float value;
  } single = {(uint32_t)number.bits};
  union {
    uint64_t bits;
    double value;
  } wide = {number.bits};
  if (number.kind == NUMBER_INTEGER) wide.value = (double)(int64_t)number.bits;
  if (number.kind == NUMBER_F32) wide.value = single.value;
  single.value = (float)wide.value;
  return bits == 32 ? single.bits : wide.bits;
}
