// The syntax of one instruction: its guard, opcode, suffixes and operands.
#include "asm/ptx/parse/syntax.h"

enum { MAX_SUFFIXES = 32, MAX_LIST_DEPTH = 2 };

static struct argument parse_argument(struct lexer *lexer, bool in_call, unsigned depth);

static void parse_items(struct lexer *lexer, struct argument *list, char closer, unsigned depth) {
  if (depth >= MAX_LIST_DEPTH) lexer_expected(lexer, "fewer brackets");
  if (lexer_accept_mark(lexer, closer)) return;
  do {
    struct argument item = parse_argument(lexer, false, depth + 1);
    PUSH(lexer->workspace, list->items, item);
  } while (lexer_accept_mark(lexer, ','));
  lexer_expect(lexer, closer);
}

// Before a number, the mark is part of the constant instead.
static bool accept_before_name(struct lexer *lexer, char mark) {
  struct lexer after = *lexer;
  if (!lexer_accept_mark(&after, mark) || constant_starts(&after)) return false;
  *lexer = after;
  return true;
}

// A number, or a name and any offset.
static struct argument parse_term(struct lexer *lexer) {
  if (constant_starts(lexer))
    return (struct argument){.kind = ARGUMENT_NUMBER, .number = constant_number(lexer)};
  if (lexer->kind != TOKEN_NAME) lexer_expected(lexer, "an operand");
  struct argument argument = {.name = lexer_name(lexer)};
  argument.kind = text_is(argument.name, "_") ? ARGUMENT_SINK : ARGUMENT_NAME;
  if (lexer_at(lexer, '+') || lexer_at(lexer, '-')) argument.number.bits = constant_integer(lexer);
  return argument;
}

static struct argument parse_scalar(struct lexer *lexer) {
  bool negated = lexer_at(lexer, '!') && accept_before_name(lexer, '!');
  bool minus = lexer_at(lexer, '-') && accept_before_name(lexer, '-');
  struct argument argument = parse_term(lexer);
  argument.negated = negated;
  argument.minus = minus;
  if (argument.kind != ARGUMENT_NAME || argument.number.bits) return argument;
  if (lexer->kind == TOKEN_DOTTED) {
    argument.component = lexer->text;
    lexer_advance(lexer);
  } else if (lexer_accept_mark(lexer, '[')) {
    argument.subscript = NEW(lexer->workspace, struct argument, 1);
    *argument.subscript = parse_term(lexer);
    lexer_expect(lexer, ']');
  }
  return argument;
}

static struct argument parse_address(struct lexer *lexer, unsigned depth) {
  struct argument address = parse_term(lexer);
  address.bracketed = true;
  if (lexer_accept_mark(lexer, ','))
    parse_items(lexer, &address, ']', depth);
  else
    lexer_expect(lexer, ']');
  lexer_accept_dotted(lexer, "unified"); // the same address on every GPU, of which there is one
  return address;
}

static struct argument parse_argument(struct lexer *lexer, bool in_call, unsigned depth) {
  struct argument argument = {.kind = ARGUMENT_LIST};
  if (lexer_accept_mark(lexer, '{'))
    parse_items(lexer, &argument, '}', depth);
  else if (in_call && lexer_accept_mark(lexer, '('))
    parse_items(lexer, &argument, ')', depth);
  else if (lexer_accept_mark(lexer, '['))
    argument = parse_address(lexer, depth);
  else
    argument = parse_scalar(lexer);
  if (lexer_accept_mark(lexer, '|')) {
    argument.second = NEW(lexer->workspace, struct argument, 1);
    *argument.second = parse_scalar(lexer);
  }
  return argument;
}

void parse_ptx_statement(struct lexer *lexer, struct statement *statement) {
  statement->guard = NULL;
  statement->suffixes.count = statement->arguments.count = 0;
  if (lexer_accept_mark(lexer, '@')) {
    statement->guard = NEW(lexer->workspace, struct argument, 1);
    *statement->guard = parse_scalar(lexer);
  }
  if (lexer->kind != TOKEN_NAME) lexer_expected(lexer, "an instruction or a declaration");
  struct text opcode = statement->opcode = lexer_name(lexer);
  for (; lexer->kind == TOKEN_DOTTED && statement->suffixes.count < MAX_SUFFIXES;
       lexer_advance(lexer))
    PUSH(lexer->workspace, statement->suffixes, lexer->text);
  if (!lexer_at(lexer, ';')) do {
      struct argument argument = parse_argument(lexer, text_is(opcode, "call"), 0);
      // `tile[2]` is an address to mov and cvta, and the memory there to the rest.
      argument.bracketed |=
          argument.subscript && !text_is(opcode, "mov") && !text_is(opcode, "cvta");
      PUSH(lexer->workspace, statement->arguments, argument);
    } while (lexer_accept_mark(lexer, ','));
  lexer_expect(lexer, ';');
}
