// Pieces of the source text, and a hash table that finds things by a name within a numbered scope.
#pragma once
#include <string.h>

#include "asm/ptx/workspace.h"

struct text {
  const char *start;
  uint32_t length;
};

#define TEXT_ARGUMENT(text) (int)(text).length, (text).start // for %.*s

static inline struct text text_of(const char *string) {
  return (struct text){string, (uint32_t)strlen(string)};
}
static inline bool text_is(struct text text, const char *string) {
  return text.length && *text.start == *string && !strncmp(text.start, string, text.length) &&
         !string[text.length];
}
static inline bool text_equals(struct text a, struct text b) {
  return a.length == b.length && !memcmp(a.start, b.start, a.length);
}
static inline bool text_starts_with(struct text text, const char *prefix) {
  return text.length >= strlen(prefix) && !memcmp(text.start, prefix, strlen(prefix));
}
char *text_to_string(struct workspace *workspace, struct text text);
struct text numbered_name(struct workspace *workspace, struct text stem, uint32_t number);

struct names {
  struct name_entry *entries;
  uint32_t count, capacity;
};

void *names_find(const struct names *names, uint32_t scope, struct text name); // or NULL
void names_set(struct workspace *workspace, struct names *names, uint32_t scope, struct text name,
               void *meaning);
