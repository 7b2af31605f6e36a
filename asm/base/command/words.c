#include "asm/base/command/words.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The chain keeps each block reachable, so that leak checkers stay useful.
static struct link {
  struct link *next;
  void *memory;
} *chain;

void *kept(void *memory) {
  struct link *link = malloc(sizeof *link);
  if (!memory || !link) {
    fputs("heddle: out of memory\n", stderr);
    exit(EXIT_FAILURE);
  }
  *link = (struct link){chain, memory};
  chain = link;
  return memory;
}

void release_kept(void) {
  for (struct link *link; (link = chain); free(link)) {
    chain = link->next;
    free(link->memory);
  }
}

char *formatted(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text;
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  return kept(length < 0 ? NULL : text);
}

void words_add(struct words *words, const char *word) {
  bool full = (words->count & (words->count - 1)) == 0;
  if (full) {
    const char **larger = (const char **)kept(calloc(2 * words->count + 2, sizeof *larger));
    for (size_t i = 0; i < words->count; i++) larger[i] = words->at[i];
    words->at = larger;
  }
  words->at[words->count++] = word;
}

void words_add_list(struct words *words, const char *const *list) {
  while (*list) words_add(words, *list++);
}

void words_add_all(struct words *words, const struct words *more) {
  for (size_t i = 0; i < more->count; i++) words_add(words, more->at[i]);
}

void words_split(struct words *words, const char *text, const char *separators, bool unquote) {
  char *piece = formatted("%s", text), *end = piece, quote = 0;
  for (const char *next = text;; next++) {
    if (!*next || (!quote && strchr(separators, *next))) {
      *end = 0;
      if (*piece) words_add(words, piece);
      if (!*next) return;
      piece = ++end;
    } else if (*next == '\\' && next[1] && quote != '\'') {
      if (!unquote && !strchr(separators, next[1])) *end++ = *next;
      *end++ = *++next;
    } else if (quote ? *next == quote : *next == '"' || (unquote && *next == '\'')) {
      quote = (char)(quote ? 0 : *next);
      if (!unquote) *end++ = *next;
    } else {
      *end++ = *next;
    }
  }
}

bool words_contain(const struct words *words, const char *word) {
  for (size_t i = 0; i < words->count; i++)
    if (!strcmp(words->at[i], word)) return true;
  return false;
}

bool starts_with(const char *text, const char *prefix) {
  return !strncmp(text, prefix, strlen(prefix));
}

bool ends_with(const char *text, const char *suffix) {
  size_t length = strlen(text), suffix_length = strlen(suffix);
  return length >= suffix_length && !strcmp(text + length - suffix_length, suffix);
}

const char *shell_quoted(const char *text) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@";
  if (*text && !text[strspn(text, plain)]) return text;
  const char *quoted = "";
  for (const char *mark; (mark = strchr(text, '\'')); text = mark + 1)
    quoted = formatted("%s%.*s'\\''", quoted, (int)(mark - text), text);
  return formatted("'%s%s'", quoted, text);
}
