#include "harness/inspect/declarations.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "asm/base/array.h"
#include "harness/inspect/bytes.h"

static bool is_in_word(char c) { return isalnum((unsigned char)c) || c == '_' || c & 0x80; }

const char *find_word(const char *text, const char *word) {
  size_t length = strlen(word);
  for (const char *found = text; length && (found = strstr(found, word)); found++)
    if ((found == text || !is_in_word(found[-1])) && !is_in_word(found[length])) return found;
  return NULL;
}

struct phrase declaration_at(const char *list, size_t position) {
  struct phrase declaration = {""};
  size_t length = 0;
  int depth = 0;
  for (const char *c = list + 1; *c && (depth > 0 || *c != ')'); c++) {
    if (!strncmp(c, "/*", 2) && strstr(c, "*/")) {
      c = strstr(c, "*/") + 1;
      continue;
    }
    depth += (strchr("(<[", *c) != NULL) - (strchr(")>]", *c) != NULL);
    if (*c == ',' && depth == 0 && position-- == 0) break;
    if (position == 0 && (*c != ',' || depth) && length + 1 < sizeof declaration.text)
      declaration.text[length++] = *c;
  }
  return declaration;
}

// A source file as one line, less its line comments. For the caller to free.
static char *joined(const struct source *source, uint32_t last_line) {
  struct bytes text = {0};
  for (uint32_t number = 1; number <= last_line && source_line(source, number); number++) {
    const char *line = source_line(source, number);
    const char *comment = strstr(line, "//");
    bytes_add(&text, line, comment ? (size_t)(comment - line) : strlen(line));
    bytes_add(&text, " ", 1);
  }
  bytes_add(&text, "", 1);
  if (text.ran_out) bytes_clear(&text);
  return (char *)text.at;
}

// The list after the last `void NAME` that the text has.
static const char *last_parameter_list(const char *text, const char *name) {
  const char *list = NULL;
  for (const char *found = text; (found = find_word(found, name)); found += strlen(name)) {
    const char *after = found + strlen(name);
    const char *statement = found;
    while (statement > text && !strchr(";{}", statement[-1])) statement--;
    const char *returned = find_word(statement, "void");
    after += strspn(after, " \t");
    if (*after == '(' && returned && returned < found) list = after;
  }
  return list;
}

struct phrase bare_name(const char *symbol) {
  struct phrase name = readable_name(symbol);
  *strchrnul(name.text, '<') = '\0';
  const char *colon = strrchr(name.text, ':');
  if (colon) memmove(name.text, colon + 1, strlen(colon));
  return name;
}

char *find_parameter_list(const struct source *source, uint32_t last_line, const char *symbol) {
  enum { LINES_OF_A_HEADING = 16, MOST_BYTES = 8192 };
  char *kept = NULL;
  // An empty kernel's only line may be the first of its heading.
  for (uint32_t more = 0; more <= LINES_OF_A_HEADING && !kept; more += LINES_OF_A_HEADING) {
    char *text = joined(source, last_line + more);
    const char *list = text ? last_parameter_list(text, bare_name(symbol).text) : NULL;
    if (list && strchr(list, ')')) kept = strndup(list, MOST_BYTES);
    free(text);
  }
  return kept;
}

struct phrase declared_name(const char *declaration) {
  static const char *const keywords[] = {"char",   "short", "int",         "long",
                                         "signed", "bool",  "unsigned",    "float",
                                         "double", "const", "__restrict__"};
  struct phrase name = {""};
  const char *end = declaration + strcspn(declaration, "[=");
  while (end > declaration && isspace((unsigned char)end[-1])) end--;
  const char *start = end;
  while (start > declaration && is_in_word(start[-1])) start--;
  // A lone word, or one after `::`, is the type.
  if (start <= declaration + strspn(declaration, " \t") || start[-1] == ':') return name;
  (void)snprintf(name.text, sizeof name.text, "%.*s", (int)(end - start), start);
  for (size_t i = 0; i < COUNT_OF(keywords); i++)
    if (!strcmp(name.text, keywords[i])) name.text[0] = '\0';
  return name;
}
