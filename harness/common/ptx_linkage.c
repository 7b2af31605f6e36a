#include "harness/common/ptx_linkage.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

static size_t word_length(const char *text) {
  const char *end = text;
  while (isalnum((unsigned char)*end) || (*end && strchr("_$%.", *end))) end++;
  return (size_t)(end - text);
}

static bool is_word(const char *text, const char *word) {
  return !strncmp(text, word, strlen(word)) && word_length(text) == strlen(word);
}

static enum linkage linkage_of(const char *line) {
  if (is_word(line, ".extern")) return LINKAGE_NEEDED;
  if (is_word(line, ".visible")) return LINKAGE_DEFINED;
  return is_word(line, ".weak") || is_word(line, ".common") ? LINKAGE_WEAK : LINKAGE_NONE;
}

static bool translator_supplies(const char *name) {
  return is_word(name, "vprintf") || is_word(name, "__assertfail") || is_word(name, "malloc") ||
         is_word(name, "free");
}

// The name is the first word that is no directive or number, and is in no parentheses.
struct shared_name shared_name_of(const char *line) {
  enum linkage linkage = linkage_of(line);
  int depth = 0;
  for (const char *at = line; linkage != LINKAGE_NONE && *at && *at != ';' && *at != '{';) {
    size_t length = word_length(at);
    if (is_word(at, ".shared") || translator_supplies(at)) break;
    if (length && depth == 0 && *at != '.' && !isdigit((unsigned char)*at))
      return (struct shared_name){linkage, at, length};
    depth += (*at == '(') - (*at == ')');
    at += length ? length : 1;
  }
  return (struct shared_name){LINKAGE_NONE, line, 0};
}
