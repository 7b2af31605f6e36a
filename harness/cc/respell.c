#include "harness/cc/respell.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/cc/tokens.h"
#include "harness/cli/system.h"

static char *next_token(char *at) { return past_blanks(past_token(at)); }

static const char *token_text(char *at) {
  return formatted("%.*s", (int)(past_token(at) - at), at);
}

static void blank_out(char *at, const char *end) {
  for (; at < end; at++)
    if (!isspace((unsigned char)*at)) *at = ' ';
}

// Puts the addition before each of the places, which point into the text in order.
static char *with_insertions(char *text, const struct words *places, const char *addition) {
  if (!places->count) return text;
  char *longer = kept(malloc(strlen(text) + places->count * strlen(addition) + 1)), *out = longer;
  const char *rest = text;
  for (size_t i = 0; i < places->count; rest = places->at[i++])
    out = stpcpy(mempcpy(out, rest, (size_t)(places->at[i] - rest)), addition);
  stpcpy(out, rest);
  return longer;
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

static void close_up(char *start, const char *end) {
  memset(start + 1, *start, 2);
  memset(start + 3, ' ', (size_t)(end - start - 3));
}

static void close_up_launches(char *text) {
  bool in_launch = false;
  int depth = 0;
  for (char *at = text, *end; *at; at = end) {
    if (!in_launch && (end = past_three(at, '<'))) {
      close_up(at, end);
      in_launch = true;
      depth = 0;
    } else if (in_launch && !depth && (end = past_closing(at))) {
      close_up(at, end);
      in_launch = false;
    } else {
      end = past_token(at);
      depth += (*at == '(') - (*at == ')');
      in_launch &= *at != ';';
    }
  }
}

// ---- Inline assembly ----

static bool is_asm_keyword(char *at) {
  return is_token(at, "asm") || is_token(at, "__asm") || is_token(at, "__asm__");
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

static char *double_percents(char *text) {
  struct words places = {0};
  for (char *at = text, *end, *template_end = text; *at; at = end) {
    end = past_token(at);
    if (is_asm_keyword(at)) template_end = end_of_template(end);
    if (at >= template_end || end[-1] != '"') continue;
    for (const char *c = at; c < end; c += starts_with(c, "%%") ? 2 : 1)
      if (starts_register(c)) words_add(&places, c);
  }
  return with_insertions(text, &places, "%");
}

// ---- Unrolling ----

static bool is_unroll_pragma(char *at) {
  if (*at != '#' || !is_token(at = next_token(at), "pragma")) return false;
  return is_token(next_token(at), "unroll") || is_token(next_token(at), "nounroll");
}

static bool could_be_loop(char *at, const struct words *macros) {
  return is_token(at, "for") || is_token(at, "while") || is_token(at, "do") ||
         words_contain(macros, token_text(at));
}

static void drop_stray_unrolls(char *text, const struct words *macros) {
  for (char *at = text; *at; at = past_token(at)) {
    if (!is_unroll_pragma(at)) continue;
    char *end = past_directive(at);
    if (is_unroll_pragma(past_blanks(end)) || !could_be_loop(next_code(end), macros))
      blank_out(at, end);
  }
}

// ---- Declarations ----

// On one line, since the first could otherwise be the end of a macro.
static bool are_neighbours(char *at, const char *word, const char *next_word) {
  if (!is_token(at, word)) return false;
  at += strlen(word);
  return is_token(at + strspn(at, " \t"), next_word);
}

static bool declares_sized_array(char *at) {
  while (*at && !strchr("[;\n", *at)) at = past_token(at);
  return *at == '[' && *next_token(at) != ']';
}

// Blanks out `word` if it is one of the two at `at`, and the other is __shared__.
static void drop_beside_shared(char *at, const char *word) {
  if (are_neighbours(at, "__shared__", word))
    at = next_token(at);
  else if (!are_neighbours(at, word, "__shared__"))
    return;
  blank_out(at, past_token(at));
}

static void simplify_shared(char *text, bool is_relocatable) {
  for (char *at = text; *at; at = past_token(at)) {
    drop_beside_shared(at, "__device__");
    bool could_be_extern = is_token(at, "extern") || is_token(at, "__shared__");
    if (could_be_extern && !is_relocatable && declares_sized_array(at))
      drop_beside_shared(at, "extern");
  }
}

// C's spelling may stand among the other words of a declaration.
static char *respell_alignas(char *text) {
  struct words places = {0};
  for (char *at = text; *at; at = past_token(at))
    if (are_neighbours(at, "__shared__", "alignas")) {
      *next_token(at) = 'A';
      words_add(&places, next_token(at));
    }
  return with_insertions(text, &places, "_");
}

static char *give_main_its_type(char *text) {
  struct words places = {0};
  char before = ';';
  for (char *at = next_code(text); *at; before = *at, at = next_code(past_token(at)))
    if ((before == ';' || before == '}') && are_neighbours(at, "main", "(")) words_add(&places, at);
  return with_insertions(text, &places, "int ");
}

// Whether a device function has the name of one in the C library, which this process has loaded.
static bool repeats_library(char *text) {
  bool is_for_device = false;
  for (char *at = text; *at; at = next_token(at)) {
    is_for_device = is_token(at, "__device__") || (is_for_device && !strchr(";={", *at));
    if (is_for_device && *next_token(at) == '(' && dlsym(RTLD_DEFAULT, token_text(at))) return true;
  }
  return false;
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

static void add_macros(struct words *macros, char *text) {
  for (char *at = text; *at; at = past_token(at))
    if (are_neighbours(at, "#", "define"))
      words_add(macros, token_text(next_token(next_token(at))));
}

static const char *respelt(const char *original, const struct words *macros, bool is_relocatable) {
  char *text = kept(strdup(original));
  close_up_launches(text);
  drop_stray_unrolls(text, macros);
  simplify_shared(text, is_relocatable);
  return double_percents(respell_alignas(give_main_its_type(text)));
}

static bool substitute(const char *original, const char *text, struct words *flags) {
  const char *path = scratch_file("respelt.cu");
  FILE *copy = start_file(path);
  if (!copy) return false;
  fputs(text, copy);
  WORDS_ADD(flags, "-Xclang", "-remap-file", "-Xclang", formatted("%s;%s", original, path));
  return finish_file(copy, path);
}

bool respell_sources(const char *source, const struct options *options, struct words *flags) {
  struct words files = {0}, texts = {0}, macros = {0};
  add_file(&files, source);
  for (size_t i = 0; i < files.count; i++) {
    char *text = read_whole_file(files.at[i]);
    if (!text) return false;
    words_add(&texts, text);
    add_includes(&files, files.at[i], text, &options->preprocessor);
    add_macros(&macros, text);
    if (repeats_library(text)) words_add(flags, "-D__HEDDLE_REPEATS_LIBRARY__");
  }
  for (size_t i = 0; i < texts.count; i++) {
    const char *text = respelt(texts.at[i], &macros, options->relocatable);
    if (strcmp(text, texts.at[i]) != 0 && !substitute(files.at[i], text, flags)) return false;
  }
  return true;
}
