#include "harness/cli/cuda/respell.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "asm/array.h"
#include "harness/cli/system.h"

static bool is_word_character(char c) { return isalnum((unsigned char)c) || c == '_'; }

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
  bool is_number = isdigit((unsigned char)first); // in which ' groups digits
  while (is_word_character(first) && (is_word_character(*at) || (is_number && *at == '\''))) at++;
  return at;
}

// ---- Launches ----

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

// Says whether anything changed.
static bool close_up_launches(char *text) {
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
    }
  }
  return changed;
}

// ---- Inline assembly ----

static bool is_asm_keyword(const char *start, const char *end) {
  static const char *const keywords[] = {"asm", "__asm", "__asm__"};
  for (size_t i = 0; i < COUNT_OF(keywords); i++)
    if (starts_with(start, keywords[i]) && start + strlen(keywords[i]) == end) return true;
  return false;
}

// The colon before the operands of the statement whose keyword ends at `at`. Where there is none,
// % means nothing to clang, and this gives `at`.
static char *end_of_template(char *at) {
  int depth = 0;
  for (char *next = at; *next && *next != ';'; next = past_token(next)) {
    if (*next == ':') return next;
    if (*next == '(') depth++;
    if (*next == ')' && --depth <= 0) break;
  }
  return at;
}

// Operands are written %0 or %[name], perhaps with a letter after the %.
static bool starts_register(const char *at) {
  return at[0] == '%' && isalpha((unsigned char)at[1]) && !isdigit((unsigned char)at[2]) &&
         at[2] != '[';
}

// Gives the text itself if no % needs doubling.
static const char *double_percents(char *text) {
  struct words places = {0};
  for (char *at = text, *end, *template_end = text; *at; at = end) {
    end = past_token(at);
    if (is_asm_keyword(at, end)) template_end = end_of_template(end);
    if (at >= template_end || end[-1] != '"') continue;
    for (const char *c = at; c < end; c += starts_with(c, "%%") ? 2 : 1)
      if (starts_register(c)) words_add(&places, c);
  }
  if (!places.count) return text;
  char *doubled = kept(malloc(strlen(text) + places.count + 1)), *out = doubled;
  const char *rest = text;
  for (size_t i = 0; i < places.count; rest = places.at[i++])
    out = mempcpy(out, rest, (size_t)(places.at[i] + 1 - rest));
  memcpy(out, rest, strlen(rest) + 1);
  return doubled;
}

// ---- Files ----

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

static void add_includes(struct words *files, const char *includer, char *text,
                         const struct words *preprocessor) {
  for (char *at = text, *end; *at; at = end) {
    end = past_token(at);
    const char *quote = starts_with(at, "include") ? end + strspn(end, " \t") : "";
    if (*quote == '"')
      add_include(files, includer, formatted("%.*s", (int)strcspn(quote + 1, "\"\n"), quote + 1),
                  preprocessor);
  }
}

static bool substitute(const char *original, const char *text, struct words *flags) {
  const char *path = scratch_file("respelt.cu");
  FILE *copy = start_file(path);
  if (!copy) return false;
  fputs(text, copy);
  WORDS_ADD(flags, "-Xclang", "-remap-file", "-Xclang", formatted("%s;%s", original, path));
  return finish_file(copy, path);
}

bool respell_sources(const char *source, const struct words *preprocessor, struct words *flags) {
  struct words files = {0};
  add_file(&files, source);
  for (size_t i = 0; i < files.count; i++) {
    char *text = read_whole_file(files.at[i]);
    if (!text) return false;
    add_includes(&files, files.at[i], text, preprocessor);
    bool closed_up = close_up_launches(text);
    const char *mended = double_percents(text);
    if ((closed_up || mended != text) && !substitute(files.at[i], mended, flags)) return false;
  }
  return true;
}
