// A file of C++ as clang's lexer cuts it, without preprocessing, and the edits to be made to it.
#pragma once
#include "asm/base/command/words.h"

// A file's tokens lie between two with no text, which stop every search.
struct token {
  const char *text;
  size_t start, end; // offsets in the file
  enum { TOKEN_LIMIT, TOKEN_PUNCTUATION, TOKEN_KEYWORD, TOKEN_NAME, TOKEN_LITERAL } kind;
  const struct token *directive; // the # that opens the directive that it is in, or NULL
};

struct source {
  const char *path, *text;
  struct token *tokens; // the first that has text
  struct edit *edits;
  struct source *next;
};

// `path` is what the file is known as, and `copy` holds its text. NULL once it has said why.
struct source *source_read(const char *path, const char *copy);
bool source_write(const struct source *source, const char *copy);

// The one that holds the offset, or else the next.
const struct token *token_at(const struct source *source, size_t offset);

bool is(const struct token *token, const char *text);
bool is_one_of(const struct token *token, const char *texts); // with spaces between them
bool is_word(const struct token *token);

// The bracket that matches this ( ) [ ] { or }, or a limit.
const struct token *partner(const struct token *bracket);

// From the > that ends a template's arguments to the template's name.
const struct token *before_arguments(const struct token *token);

// The first token of the statement or declaration that this is in.
const struct token *start_of_statement(const struct token *token);

// An edit that overlaps an earlier one, or repeats it, is dropped. Line breaks stay.
void replace_bytes(struct source *source, size_t start, size_t end, const char *text);
void replace(struct source *source, const struct token *first, const struct token *last,
             const char *text);
void insert_before(struct source *source, const struct token *token, const char *text);
void insert_after(struct source *source, const struct token *token, const char *text);
