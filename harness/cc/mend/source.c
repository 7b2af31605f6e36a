#include "harness/cc/mend/source.h"

#include <clang-c/Index.h>
#include <stdlib.h>
#include <string.h>

#include "asm/base/command/system.h"

struct edit {
  size_t start, end;
  const char *text;
  struct edit *next; // in the order of the file
};

// ---- Reading ----

static size_t offset_of(CXSourceLocation location) {
  unsigned offset;
  clang_getFileLocation(location, NULL, NULL, NULL, &offset);
  return offset;
}

// Whether the white space between two tokens has a line break that no backslash escapes.
static bool breaks_line(const char *at, const char *end) {
  for (bool is_escaped = false; at < end; at++) {
    if (*at == '\n' && !is_escaped) return true;
    is_escaped = *at == '\\' || (is_escaped && *at != '\n');
  }
  return false;
}

static void take_tokens(struct source *source, CXTranslationUnit unit, const CXToken *found,
                        unsigned count) {
  struct token *next = kept(calloc((size_t)count + 2, sizeof *next));
  *next++ = (struct token){.text = ""};
  source->tokens = next;
  const struct token *directive = NULL;
  size_t end = 0;
  for (unsigned i = 0; i < count; i++) {
    CXSourceRange extent = clang_getTokenExtent(unit, found[i]);
    size_t start = offset_of(clang_getRangeStart(extent));
    if (breaks_line(source->text + end, source->text + start)) directive = NULL;
    end = offset_of(clang_getRangeEnd(extent));
    CXTokenKind kind = clang_getTokenKind(found[i]);
    if (kind == CXToken_Comment) continue;
    const char *text = formatted("%.*s", (int)(end - start), source->text + start);
    if (!directive && !strcmp(text, "#")) directive = next;
    *next++ = (struct token){text, start, end,
                             kind == CXToken_Punctuation  ? TOKEN_PUNCTUATION
                             : kind == CXToken_Keyword    ? TOKEN_KEYWORD
                             : kind == CXToken_Identifier ? TOKEN_NAME
                                                          : TOKEN_LITERAL,
                             directive};
  }
  *next = (struct token){.text = "", .start = end, .end = end};
}

struct source *source_read(const char *path, const char *copy) {
  const char *text = read_whole_file(copy);
  if (!text) return NULL;
  // libclang gives tokens only of a file that it has parsed, so it parses as little as it can.
  struct CXUnsavedFile file = {"source.cpp", text, strlen(text)};
  CXTranslationUnit unit = clang_parseTranslationUnit(
      clang_createIndex(false, false), file.Filename, NULL, 0, &file, 1,
      CXTranslationUnit_SingleFileParse | CXTranslationUnit_SkipFunctionBodies |
          CXTranslationUnit_Incomplete);
  if (!unit) {
    complain("libclang cannot read %s", path);
    return NULL;
  }
  CXFile parsed = clang_getFile(unit, file.Filename);
  CXToken *tokens;
  unsigned count;
  clang_tokenize(unit,
                 clang_getRange(clang_getLocationForOffset(unit, parsed, 0),
                                clang_getLocationForOffset(unit, parsed, (unsigned)file.Length)),
                 &tokens, &count);
  struct source *source = kept(calloc(1, sizeof *source));
  *source = (struct source){.path = path, .text = text};
  take_tokens(source, unit, tokens, count);
  return source;
}

// ---- Finding ----

const struct token *token_at(const struct source *source, size_t offset) {
  const struct token *token = source->tokens;
  while (token->kind && token->end <= offset) token++;
  return token;
}

bool is(const struct token *token, const char *text) { return !strcmp(token->text, text); }

bool is_one_of(const struct token *token, const char *texts) {
  for (size_t length; (length = strcspn(texts, " ")); texts += length + (texts[length] == ' '))
    if (strlen(token->text) == length && !strncmp(token->text, texts, length)) return true;
  return false;
}

bool is_word(const struct token *token) {
  return token->kind == TOKEN_NAME || token->kind == TOKEN_KEYWORD;
}

const struct token *partner(const struct token *bracket) {
  int step = is_one_of(bracket, "( [ {") ? 1 : -1;
  for (int depth = 0; bracket->kind; bracket += step) {
    depth += is_one_of(bracket, "( [ {") - is_one_of(bracket, ") ] }");
    if (depth == 0) break;
  }
  return bracket;
}

const struct token *before_arguments(const struct token *token) {
  int depth = 0;
  do depth += is(token, ">") + 2 * is(token, ">>") + 3 * is(token, ">>>") - is(token, "<");
  while (token->kind && (--token)->kind && depth);
  return token;
}

const struct token *start_of_statement(const struct token *token) {
  while (token[-1].kind && token[-1].directive == token->directive &&
         !is_one_of(token - 1, "; { } :"))
    token--;
  return token;
}

// ---- Editing ----

void replace_bytes(struct source *source, size_t start, size_t end, const char *text) {
  struct edit **link = &source->edits;
  for (; *link && (*link)->end <= start; link = &(*link)->next)
    if ((*link)->start == start && (*link)->end == end && !strcmp((*link)->text, text)) return;
  if (*link && (*link)->start < end) return;
  struct edit *edit = kept(malloc(sizeof *edit));
  *edit = (struct edit){start, end, text, *link};
  *link = edit;
}

void replace(struct source *source, const struct token *first, const struct token *last,
             const char *text) {
  replace_bytes(source, first->start, last->end, text);
}

void insert_before(struct source *source, const struct token *token, const char *text) {
  replace_bytes(source, token->start, token->start, text);
}

void insert_after(struct source *source, const struct token *token, const char *text) {
  replace_bytes(source, token->end, token->end, text);
}

bool source_write(const struct source *source, const char *copy) {
  FILE *file = start_file(copy);
  if (!file) return false;
  size_t done = 0;
  for (const struct edit *edit = source->edits; edit; edit = edit->next) {
    fwrite(source->text + done, 1, edit->start - done, file);
    fputs(edit->text, file);
    bool is_in_directive = token_at(source, edit->start)->directive != NULL;
    for (done = edit->start; done < edit->end; done++)
      if (source->text[done] == '\n') fputs(is_in_directive ? " \\\n" : "\n", file);
  }
  fputs(source->text + done, file);
  return finish_file(file, copy);
}
