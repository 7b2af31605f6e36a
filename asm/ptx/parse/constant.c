// Works out constant expressions. They have C's operators, on 64-bit integers and on doubles, which
// never mix. As in C, an operation is unsigned if an operand is: -7 / 2 is -3, but -7 / 2U is huge.
#include "asm/ptx/parse/constant.h"

#include "asm/base/array.h"
#include "isa/isa.h"

// clang-format off
enum operation {
  EITHER, BOTH, SHIFT_LEFT, SHIFT_RIGHT, OR, XOR, AND, REMAINDER, // only of integers
  ADD, SUBTRACT, MULTIPLY, DIVIDE,
  EQUAL, UNEQUAL, AT_MOST, AT_LEAST, LESS, GREATER,
  NO_OPERATION
};

// A spelling comes before any shorter one that it starts with.
static const struct {
  char spelling[3];
  int precedence;
} operations[] = {
  [EITHER] = {"||", 1},  [BOTH] = {"&&", 2},     [SHIFT_LEFT] = {"<<", 8}, [SHIFT_RIGHT] = {">>", 8},
  [OR] = {"|", 3},       [XOR] = {"^", 4},       [AND] = {"&", 5},         [REMAINDER] = {"%", 10},
  [ADD] = {"+", 9},      [SUBTRACT] = {"-", 9},  [MULTIPLY] = {"*", 10},   [DIVIDE] = {"/", 10},
  [EQUAL] = {"==", 6},   [UNEQUAL] = {"!=", 6},  [AT_MOST] = {"<=", 7},    [AT_LEAST] = {">=", 7},
  [LESS] = {"<", 7},     [GREATER] = {">", 7},
};
// clang-format on

static struct number signed_number(uint64_t bits) { return (struct number){.bits = bits}; }

static double double_of(struct number number) {
  double value = 0;
  memcpy(&value, &number.bits, sizeof value);
  return value;
}

static struct number require_integer(const struct lexer *lexer, struct number number) {
  if (number.kind != NUMBER_INTEGER)
    refuse(lexer->workspace, lexer->place, "expected an integer, not a floating-point number");
  return number;
}

static struct number comparison(enum operation operation, bool less, bool equal, bool greater) {
  switch (operation) {
  case EQUAL: return signed_number(equal);
  case UNEQUAL: return signed_number(!equal);
  case AT_MOST: return signed_number(less || equal);
  case AT_LEAST: return signed_number(greater || equal);
  case LESS: return signed_number(less);
  default: return signed_number(greater);
  }
}

static struct number apply_to_doubles(enum operation operation, double a, double b) {
  switch (operation) {
  case ADD: return number_of_double(a + b);
  case SUBTRACT: return number_of_double(a - b);
  case MULTIPLY: return number_of_double(a * b);
  case DIVIDE: return number_of_double(a / b);
  default: return comparison(operation, (a < b), a == b, (a > b));
  }
}

static uint64_t signed_quotient(uint64_t a, uint64_t b) {
  return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b); // the least by -1 overflows
}

static struct number apply_to_integers(enum operation operation, struct number left,
                                       struct number right) {
  uint64_t a = left.bits;
  uint64_t b = right.bits;
  bool is_shift = operation == SHIFT_LEFT || operation == SHIFT_RIGHT;
  bool is_unsigned = left.is_unsigned || (right.is_unsigned && !is_shift) || operation == REMAINDER;
  bool less = is_unsigned ? a < b : (int64_t)a < (int64_t)b;
  switch (operation) {
  case EITHER: return signed_number(a || b);
  case BOTH: return signed_number(a && b);
  case SHIFT_LEFT: a <<= b % 64; break;
  case SHIFT_RIGHT: a = is_unsigned ? a >> b % 64 : (uint64_t)((int64_t)a >> b % 64); break;
  case OR: a |= b; break;
  case XOR: a ^= b; break;
  case AND: a &= b; break;
  case REMAINDER: a %= b; break;
  case ADD: a += b; break;
  case SUBTRACT: a -= b; break;
  case MULTIPLY: a *= b; break;
  case DIVIDE: a = is_unsigned ? a / b : signed_quotient(a, b); break;
  default: return comparison(operation, less, a == b, !less && a != b);
  }
  return (struct number){.is_unsigned = is_unsigned, .bits = a};
}

static struct number apply(const struct lexer *lexer, enum operation operation, struct number left,
                           struct number right) {
  bool of_doubles = left.kind == NUMBER_F64 && right.kind == NUMBER_F64 && operation >= ADD;
  if (!of_doubles && (left.kind != NUMBER_INTEGER || right.kind != NUMBER_INTEGER))
    refuse(lexer->workspace, lexer->place, "'%s' needs two integers%s",
           operations[operation].spelling, operation >= ADD ? ", or two doubles" : "");
  bool by_zero = of_doubles ? double_of(right) == 0 : !right.bits;
  if (by_zero && (operation == DIVIDE || operation == REMAINDER))
    refuse(lexer->workspace, lexer->place, "a constant is divided by zero");
  return of_doubles ? apply_to_doubles(operation, double_of(left), double_of(right))
                    : apply_to_integers(operation, left, right);
}

bool constant_starts(const struct lexer *lexer) {
  return lexer->kind == TOKEN_NUMBER ||
         (lexer->kind == TOKEN_MARK && strchr("+-~!(", *lexer->text.start)) ||
         (lexer->kind == TOKEN_NAME && text_is(lexer->text, "WARP_SZ"));
}

static struct number parse_conditional(struct lexer *lexer, unsigned depth);
static struct number parse_unary(struct lexer *lexer, unsigned depth);

// What follows a '(': a cast and its operand, or an expression.
static struct number parse_bracketed(struct lexer *lexer, unsigned depth) {
  if (lexer->kind != TOKEN_DOTTED) {
    struct number inner = parse_conditional(lexer, depth);
    lexer_expect(lexer, ')');
    return inner;
  }
  bool is_unsigned = lexer_accept_dotted(lexer, "u64");
  if (!is_unsigned && !lexer_accept_dotted(lexer, "s64"))
    lexer_expected(lexer, "a cast to .s64 or .u64");
  lexer_expect(lexer, ')');
  struct number number = require_integer(lexer, parse_unary(lexer, depth));
  number.is_unsigned = is_unsigned;
  return number;
}

static struct number opposite(struct number number) {
  if (number.kind == NUMBER_INTEGER)
    number.bits = -number.bits;
  else
    number.bits ^= 1ULL << (number.kind == NUMBER_F32 ? 31 : 63);
  return number;
}

static struct number parse_unary(struct lexer *lexer, unsigned depth) {
  if (!constant_starts(lexer)) lexer_expected(lexer, "a number");
  if (depth >= MAX_NESTING)
    refuse(lexer->workspace, lexer->place, "an expression nests too deeply: the limit is %d",
           MAX_NESTING);
  struct lexer first = *lexer;
  lexer_advance(lexer);
  if (first.kind == TOKEN_NUMBER) return first.number;
  if (first.kind == TOKEN_NAME) return signed_number(ISA_WARP_SIZE);
  if (lexer_at(&first, '(')) return parse_bracketed(lexer, depth + 1);
  struct number number = parse_unary(lexer, depth + 1);
  switch (*first.text.start) {
  case '-': return opposite(number);
  case '!': return signed_number(!require_integer(lexer, number).bits);
  case '~':
    return (struct number){.is_unsigned = true, .bits = ~require_integer(lexer, number).bits};
  default: return number;
  }
}

static enum operation operation_at(const struct lexer *lexer) {
  const char *at = lexer->text.start;
  for (size_t i = 0; lexer->kind == TOKEN_MARK && i < COUNT_OF(operations); i++) {
    const char *spelling = operations[i].spelling;
    if (at[0] == spelling[0] && (!spelling[1] || at[1] == spelling[1])) return (enum operation)i;
  }
  return NO_OPERATION;
}

static struct number parse_binary(struct lexer *lexer, int least_precedence, unsigned depth) {
  struct number left = parse_unary(lexer, depth);
  for (;;) {
    enum operation operation = operation_at(lexer);
    if (operation == NO_OPERATION || operations[operation].precedence < least_precedence)
      return left;
    lexer->cursor = lexer->text.start + strlen(operations[operation].spelling);
    lexer_advance(lexer);
    struct number right = parse_binary(lexer, operations[operation].precedence + 1, depth + 1);
    left = apply(lexer, operation, left, right);
  }
}

// Unlike C's, the result keeps the signedness of the operand that is chosen.
static struct number parse_conditional(struct lexer *lexer, unsigned depth) {
  struct number condition = parse_binary(lexer, 1, depth);
  if (!lexer_accept_mark(lexer, '?')) return condition;
  struct number if_true = require_integer(lexer, parse_conditional(lexer, depth + 1));
  lexer_expect(lexer, ':');
  struct number if_false = require_integer(lexer, parse_conditional(lexer, depth + 1));
  return require_integer(lexer, condition).bits ? if_true : if_false;
}

struct number constant_number(struct lexer *lexer) { return parse_conditional(lexer, 0); }

uint64_t constant_integer(struct lexer *lexer) {
  return require_integer(lexer, constant_number(lexer)).bits;
}

static uint32_t require_count(const struct lexer *lexer, struct number number) {
  if (number.kind != NUMBER_INTEGER || number.bits > INT32_MAX)
    refuse(lexer->workspace, lexer->place, "expected a whole number from 0 to %d", INT32_MAX);
  return (uint32_t)number.bits;
}

uint32_t constant_count(struct lexer *lexer) {
  return require_count(lexer, constant_number(lexer));
}

uint32_t constant_range_count(struct lexer *lexer) {
  return require_count(lexer, parse_binary(lexer, operations[GREATER].precedence + 1, 0));
}

// NVIDIA's assembler does not widen 0f3f800000 where a double is wanted: it keeps the bits.
uint64_t number_as_float(struct number number, unsigned bits) {
  if (number.kind == NUMBER_INTEGER)
    number =
        number_of_double(number.is_unsigned ? (double)number.bits : (double)(int64_t)number.bits);
  if (number.kind == NUMBER_F32 || bits != 32) return number.bits;
  float single = (float)double_of(number);
  uint32_t word = 0;
  memcpy(&word, &single, sizeof word);
  return word;
}
