// Constant expressions, with C's operators and precedence. Integers have 64 bits.
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "asm/base/array.h"
#include "asm/numbers.h"
#include "asm/parser.h"

enum { PRODUCT_PRECEDENCE = 6 };

static struct value integer_value(uint64_t bits, bool is_bits) {
  int64_t integer = (int64_t)bits;
  return (struct value){integer, (double)integer, (float)integer, .is_bits = is_bits};
}

static bool parse_number(struct parser *parser, struct value *value) {
  struct token token = lexer_take(&parser->lexer);
  const char *stop = token.text + token.length;
  int base = 10;
  if (strncasecmp(token.text, "0x", 2) == 0) base = 16;
  if (strncasecmp(token.text, "0b", 2) == 0 && strspn(token.text + 2, "01")) base = 2;
  char *end;
  errno = 0;
  uint64_t integer = strtoull(base == 2 ? token.text + 2 : token.text, &end, base);
  if (end == stop) {
    if (errno || (base == 10 && integer > INT64_MAX))
      return parser_fail(parser, token, "this number is too large for 64 bits");
    *value = integer_value(integer, base != 10);
    return true;
  }
  *value = (struct value){.real = number_parse_double(token.text, &end),
                          .single = number_parse_float(token.text, NULL),
                          .is_float = true};
  if (end + 1 == stop && (*end == 'f' || *end == 'F')) end++;
  if (end != stop) return parser_fail(parser, token, "'%.*s' is no number", TOKEN_TEXT(token));
  return !isinf(value->real) || parser_fail(parser, token, "this number is too large for f64");
}

// f16(x) and f32(x) give a float's bits; lo(x) and hi(x) give the halves of a 64-bit value.
static bool apply_function(struct parser *parser, struct token name, struct value *value) {
  uint64_t bits = value->is_float ? number_to_bits(value->real, 8) : (uint64_t)value->integer;
  enum parameter_type type = token_is(name, "f16") ? PARAMETER_F16 : PARAMETER_F32;
  if (token_is(name, "lo"))
    bits &= UINT32_MAX;
  else if (token_is(name, "hi"))
    bits >>= 32;
  else if (!token_is(name, "f16") && !token_is(name, "f32"))
    return parser_fail(parser, name, "the functions are f16, f32, lo and hi");
  else if (!value_to_bits(parser, name, *value, type, &bits))
    return false;
  *value = integer_value(bits, true);
  return true;
}

static bool parse_parenthesized(struct parser *parser, struct value *value) {
  return parser_expect(parser, "(") && parse_expression(parser, value) &&
         parser_expect(parser, ")");
}

static bool parse_primary(struct parser *parser, struct value *value) {
  struct token token = parser->lexer.token;
  if (token.kind == TOKEN_NUMBER) return parse_number(parser, value);
  if (token_is(token, "(")) return parse_parenthesized(parser, value);
  if (token.kind == TOKEN_NAME && token_is(lexer_peek(&parser->lexer), "(")) {
    lexer_take(&parser->lexer);
    return parse_parenthesized(parser, value) && apply_function(parser, token, value);
  }
  struct symbol symbol = parser_lookup(parser, token);
  if (symbol.kind == SYMBOL_VALUE)
    *value = symbol.value;
  else if (symbol.kind == SYMBOL_VARIABLE || (symbol.kind == SYMBOL_BANK && parser->inside_bank))
    *value = integer_value(symbol.number, false);
  else
    return parser_expected(parser, "a number");
  lexer_take(&parser->lexer);
  return true;
}

static bool parse_unary(struct parser *parser, struct value *value) {
  struct token sign = parser->lexer.token;
  if (!parser_descend(parser, sign)) return false;
  bool has_sign = token_is(sign, "-") || token_is(sign, "+") || token_is(sign, "~");
  if (has_sign) lexer_take(&parser->lexer);
  bool parsed = has_sign ? parse_unary(parser, value) : parse_primary(parser, value);
  parser->depth--;
  if (!parsed) return false;
  if (token_is(sign, "-")) {
    value->integer = (int64_t)(0 - (uint64_t)value->integer);
    value->real = -value->real;
    value->single = -value->single;
    value->is_negated = value->is_bits;
  } else if (token_is(sign, "~")) {
    if (value->is_float) return parser_fail(parser, sign, "'~' needs an integer");
    *value = integer_value(~(uint64_t)value->integer, value->is_bits);
  }
  return true;
}

static bool apply_to_floats(struct parser *parser, struct token operation, struct value *left,
                            struct value right) {
  double result;
  switch (operation.text[0]) {
  case '+': result = left->real + right.real; break;
  case '-': result = left->real - right.real; break;
  case '*': result = left->real * right.real; break;
  case '/': result = left->real / right.real; break;
  default: return parser_fail(parser, operation, "'%.*s' needs integers", TOKEN_TEXT(operation));
  }
  *left = (struct value){.real = result, .single = (float)result, .is_float = true};
  return true;
}

static bool apply_to_integers(struct parser *parser, struct token operation, struct value *left,
                              struct value right) {
  char mark = operation.text[0];
  uint64_t a = (uint64_t)left->integer;
  uint64_t b = (uint64_t)right.integer;
  if ((mark == '/' || mark == '%') && b == 0)
    return parser_fail(parser, operation, "this divides by zero");
  if ((mark == '<' || mark == '>') && b > 63)
    return parser_fail(parser, operation, "a shift is by 0 to 63 bits");
  switch (mark) {
  case '+': a += b; break;
  case '-': a -= b; break;
  case '*': a *= b; break;
  case '/': a = right.integer == -1 ? 0 - a : (uint64_t)(left->integer / right.integer); break;
  case '%': a = right.integer == -1 ? 0 : (uint64_t)(left->integer % right.integer); break;
  case '<': a <<= b; break;
  case '>': a = left->is_bits ? a >> b : (uint64_t)(left->integer >> b); break;
  case '&': a &= b; break;
  case '^': a ^= b; break;
  default: a |= b; break;
  }
  bool is_negated = left->is_negated || right.is_negated;
  *left = integer_value(a, left->is_bits || right.is_bits);
  left->is_negated = is_negated;
  return true;
}

static int precedence_of(struct token token) {
  static const struct {
    const char *text;
    int precedence;
  } operators[] = {{"|", 1}, {"^", 2}, {"&", 3}, {"<<", 4}, {">>", 4},
                   {"+", 5}, {"-", 5}, {"*", 6}, {"/", 6},  {"%", 6}};
  for (size_t i = 0; i < COUNT_OF(operators); i++)
    if (token_is(token, operators[i].text)) return operators[i].precedence;
  return 0;
}

static bool parse_binary(struct parser *parser, int least_precedence, struct value *value) {
  if (!parse_unary(parser, value)) return false;
  while (precedence_of(parser->lexer.token) >= least_precedence) {
    struct token operation = lexer_take(&parser->lexer);
    struct value right = {0};
    if (!parse_binary(parser, precedence_of(operation) + 1, &right)) return false;
    bool applied = value->is_float || right.is_float
                       ? apply_to_floats(parser, operation, value, right)
                       : apply_to_integers(parser, operation, value, right);
    if (!applied) return false;
  }
  return true;
}

bool parse_expression(struct parser *parser, struct value *value) {
  return parse_binary(parser, 1, value);
}

bool parse_product(struct parser *parser, struct value *value) {
  return parse_binary(parser, PRODUCT_PRECEDENCE, value);
}

bool parse_integer(struct parser *parser, uint32_t most, uint32_t *number) {
  struct token at = parser->lexer.token;
  struct value value = {0};
  if (!parse_expression(parser, &value)) return false;
  if (value.is_float || value.integer < 0 || value.integer > most)
    return parser_fail(parser, at, "expected a whole number from 0 to %u", most);
  *number = (uint32_t)value.integer;
  return true;
}

bool value_to_bits(struct parser *parser, struct token at, struct value value,
                   enum parameter_type type, uint64_t *bits) {
  const struct number_type *wanted = &number_types[type];
  if (wanted->is_float && !value.is_bits) {
    *bits = number_to_bits(wanted->size == 4 ? value.single : value.real, wanted->size);
    if (isinf(value.real) || !isinf(number_from_bits(*bits, wanted->size))) return true;
    return parser_fail(parser, at, "this number is too large for %s", wanted->name);
  }
  if (value.is_float)
    return parser_fail(parser, at, "expected an integer; for a float's bits, write f32(...)");
  if (wanted->is_float && value.is_negated)
    return parser_fail(parser, at, "hexadecimal gives a float's bits, so set the sign bit instead");
  uint64_t mask = UINT64_MAX >> (64 - 8 * wanted->size);
  *bits = (uint64_t)value.integer & mask;
  if ((uint64_t)value.integer <= mask || (uint64_t)value.integer >= ~(mask >> 1)) return true;
  return parser_fail(parser, at, "%" PRId64 " does not fit in %u bits", value.integer,
                     8 * wanted->size);
}

bool parse_typed_value(struct parser *parser, enum parameter_type type, uint64_t *bits) {
  struct token at = parser->lexer.token;
  struct value value = {0};
  return parse_expression(parser, &value) && value_to_bits(parser, at, value, type, bits);
}
