// Splits assembly into tokens, one at a time. Copy a lexer to look ahead, or to come back.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum token_kind {
  TOKEN_END_OF_FILE,
  TOKEN_END_OF_LINE,
  TOKEN_NAME, // may hold dots: a mnemonic with its modifiers, .kernel, %tid.x
  TOKEN_NUMBER,
  TOKEN_STRING, // with its quotes
  TOKEN_PUNCTUATION,
  TOKEN_UNCLOSED, // a string or comment that never ends
};

struct token {
  enum token_kind kind;
  const char *text;
  size_t length;
  uint32_t line;
};

struct lexer {
  struct token token; // the next one to be taken
  uint32_t line;      // of the text after it
};

struct lexer lexer_start(const char *text);
struct token lexer_take(struct lexer *lexer);

// The token after the next one.
struct token lexer_peek(const struct lexer *lexer);

// Takes the next token if it is this word, in either case, or this punctuation.
bool lexer_accept(struct lexer *lexer, const char *text);
bool token_is(struct token token, const char *text);
bool token_ends_line(struct token token);

// A token for a name that stands in no file.
struct token token_of_name(const char *name);

// A copy of a name, or of what a string stands for. NULL when memory runs out.
char *token_copy(struct token token);
