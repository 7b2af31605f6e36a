#include "harness/cli/cuda/chevrons.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/cli/system.h"

// Just past three of `mark`, with any blanks between them; NULL if they are not at `at`.
static char *past_three(char *at, char mark) {
  for (int count = 0; count < 3; count++) {
    if (count) at += strspn(at, " \t");
    if (*at++ != mark) return NULL;
  }
  return at;
}

// The same for a launch's end. In `size<T> >>>`, the first mark is not yet part of it.
static char *past_closing(char *at) {
  char *end = past_three(at, '>');
  return end && end[strspn(end, " \t")] != '>' ? end : NULL;
}

static bool close_up(char *start, const char *end) {
  memset(start + 1, *start, 2);
  memset(start + 3, ' ', (size_t)(end - start - 3));
  return end - start > 3;
}

// Just past the comment, literal, word or character at `at`.
static char *past_token(char *at) {
  if (starts_with(at, "//")) return strchrnul(at, '\n');
  if (starts_with(at, "/*")) {
    char *end = strstr(at + 2, "*/");
    return end ? end + 2 : strchr(at, 0);
  }
  if (starts_with(at, "R\"")) {
    const char *closing = formatted(")%.*s\"", (int)strcspn(at + 2, "("), at + 2);
    char *end = strstr(at, closing);
    return end ? end + strlen(closing) : strchr(at, 0);
  }
  if (starts_with(at, "operator")) return at + 8 + strspn(at + 8, " \t<"); // as in operator<< <T>
  char first = *at++;
  if (first == '"' || first == '\'') {
    while (*at && *at != '\n' && *at != first) at += at[0] == '\\' && at[1] ? 2 : 1;
    return *at ? at + 1 : at;
  }
  while (isalnum((unsigned char)first) && (isalnum((unsigned char)*at) || *at == '_' ||
                                           (*at == '\'' && isdigit((unsigned char)first))))
    at++;
  return at;
}

// Every line and column keeps its place. Says whether anything changed, and lists the includes.
static bool edit(char *text, struct words *includes) {
  bool changed = false, in_launch = false;
  int depth = 0;
  for (char *at = text, *end; *at; at = end) {
    if (!in_launch && (end = past_three(at, '<'))) {
      changed |= close_up(at, end);
      in_launch = true;
      depth = 0;
    } else if (in_launch && !depth && (end = past_closing(at))) {
      changed |= close_up(at, end);
      in_launch = false;
    } else {
      end = past_token(at);
      depth += (*at == '(') - (*at == ')');
      in_launch &= *at != ';';
      const char *name = end + strspn(end, " \t");
      if (starts_with(at, "include") && *name == '"')
        words_add(includes, formatted("%.*s", (int)strcspn(name + 1, "\"\n"), name + 1));
    }
  }
  return changed;
}

static bool add_file(struct words *files, const char *path) {
  struct stat status;
  char *real = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? realpath(path, NULL) : NULL;
  if (real && !words_contain(files, kept(real))) words_add(files, real);
  return real;
}

static void add_include(struct words *files, const char *includer, const char *name,
                        const struct words *preprocessor) {
  if (add_file(files, formatted("%.*s%s", (int)(basename(includer) - includer), includer, name)))
    return;
  for (size_t i = 1; i < preprocessor->count; i++)
    if (!strcmp(preprocessor->at[i - 1], "-I") &&
        add_file(files, formatted("%s/%s", preprocessor->at[i], name)))
      return;
}

bool close_up_chevrons(const char *source, const struct words *preprocessor, struct words *flags) {
  struct words files = {0};
  add_file(&files, source);
  for (size_t i = 0; i < files.count; i++) {
    struct words includes = {0};
    char *text = read_whole_file(files.at[i]);
    if (!text) return false;
    if (edit(text, &includes)) {
      const char *path = scratch_file("closed-up.cu");
      FILE *copy = start_file(path);
      if (!copy) return false;
      fputs(text, copy);
      if (!finish_file(copy, path)) return false;
      WORDS_ADD(flags, "-Xclang", "-remap-file", "-Xclang", formatted("%s;%s", files.at[i], path));
    }
    for (size_t j = 0; j < includes.count; j++)
      add_include(&files, files.at[i], includes.at[j], preprocessor);
  }
  return true;
}
