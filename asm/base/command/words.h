// Strings, and lists of them for command lines. A command lives briefly, so its strings stay until
// the process ends, and running out of memory ends it.
#pragma once
#include <stdbool.h>
#include <stddef.h>

struct words {
  const char **at; // ends in NULL, once there is a word
  size_t count;
};

void words_add(struct words *words, const char *word);
void words_add_list(struct words *words, const char *const *list); // up to a NULL
void words_add_all(struct words *words, const struct words *more);
#define WORDS_ADD(words, ...) words_add_list(words, (const char *const[]){__VA_ARGS__, NULL})

// Adds the pieces of `text` between any of `separators`. Quotes and backslashes protect a
// separator, and stay in the piece unless `unquote`.
void words_split(struct words *words, const char *text, const char *separators, bool unquote);

bool words_contain(const struct words *words, const char *word);

__attribute__((format(printf, 1, 2))) char *formatted(const char *format, ...);

// `memory`, which must not be NULL, now lasts until the process ends.
void *kept(void *memory);
void release_kept(void); // frees it all, for a caller that goes on

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

// The text as one word for a POSIX shell.
const char *shell_quoted(const char *text);
