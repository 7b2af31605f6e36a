// Usage: mend DIAGNOSTICS FLAGS TOOLKIT
// DIAGNOSTICS is what clang serialized. FLAGS is a file of options for clang's next try, which this
// adds to, and beside which it keeps the copies. It fails if it found nothing to mend.
#include <clang-c/Index.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "asm/base/command/system.h"
#include "asm/base/hash.h"
#include "harness/cc/mend/mend.h"

static const char *flags_path, *toolkit;
static struct source *sources;

static const char *text_of(CXString string) {
  const char *text = clang_getCString(string);
  text = formatted("%s", text ? text : "");
  clang_disposeString(string);
  return text;
}

// ---- Files ----

static const char *copy_of(const char *path) {
  uint64_t hash = EMPTY_HASH;
  hash_mix(&hash, path, strlen(path));
  return formatted("%s-%" PRIx64, flags_path, hash);
}

static struct source *find_source(const char *path) {
  for (struct source *source = sources; source; source = source->next)
    if (!strcmp(source->path, path)) return source;
  struct source *source = source_read(path, file_exists(copy_of(path)) ? copy_of(path) : path);
  if (!source) return NULL;
  source->next = sources;
  return sources = source;
}

static bool is_users(const char *path) {
  return !starts_with(path, toolkit) && !starts_with(path, "/usr/include/") &&
         !starts_with(path, "/usr/lib/");
}

// ---- Errors ----

static struct place place_of(CXDiagnostic diagnostic) {
  CXFile file;
  unsigned offset;
  clang_getFileLocation(clang_getDiagnosticLocation(diagnostic), &file, NULL, NULL, &offset);
  char *path = realpath(text_of(clang_getFileName(file)), NULL);
  struct place place = {0};
  if (path && is_users(kept(path))) place.source = find_source(path);
  if (place.source) place.token = token_at(place.source, offset);
  return place;
}

static struct error read_error(CXDiagnostic diagnostic) {
  CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
  struct error error = {text_of(clang_getDiagnosticSpelling(diagnostic)), place_of(diagnostic),
                        NULL, clang_getNumDiagnosticsInSet(notes)};
  error.notes = kept(calloc(error.note_count + 1, sizeof *error.notes));
  for (unsigned i = 0; i < error.note_count; i++) {
    CXDiagnostic note = clang_getDiagnosticInSet(notes, i);
    error.notes[i] = (struct note){text_of(clang_getDiagnosticSpelling(note)), place_of(note)};
  }
  return error;
}

static void each_error(CXDiagnosticSet all, void (*mend)(const struct error *, struct words *),
                       struct words *flags) {
  for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
    CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
    if (clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error) continue;
    struct error error = read_error(diagnostic);
    if (error.place.source) mend(&error, flags);
  }
}

// ---- Clang's next try ----

// Each goes on a line of its own, with a backslash before every byte that could mean something
// else.
static bool add_flags(const struct words *flags, bool *changed) {
  const char *all = read_whole_file(flags_path);
  FILE *file = all ? start_file(flags_path) : NULL;
  if (!file) return false;
  for (size_t i = 0; i < flags->count; i++) {
    char *line = kept(calloc(2 * strlen(flags->at[i]) + 2, 1)), *end = line;
    for (const char *byte = flags->at[i]; *byte; *end++ = *byte++)
      if (strchr(" \t\r\n\"'\\", *byte)) *end++ = '\\';
    *end = '\n';
    if (strstr(all, line) && strcmp(flags->at[i], "-Xclang=-remap-file") != 0) continue;
    all = formatted("%s%s", all, line);
    *changed = true;
  }
  fputs(all, file);
  return finish_file(file, flags_path);
}

static bool write_copies(struct words *flags, bool *changed) {
  for (const struct source *source = sources; source; source = source->next) {
    if (!source->edits) continue;
    const char *copy = copy_of(source->path);
    if (!file_exists(copy))
      WORDS_ADD(flags, "-Xclang=-remap-file", formatted("-Xclang=%s;%s", source->path, copy));
    if (!source_write(source, copy)) return false;
    *changed = true;
  }
  return true;
}

// Says whether clang should try again.
static bool mend(const char *diagnostics) {
  CXDiagnosticSet all = clang_loadDiagnostics(diagnostics, NULL, NULL);
  if (!all) return false; // clang crashed

  struct words flags = {0};
  bool changed = false;
  each_error(all, mend_error, &flags);
  for (struct source *source = sources; source; source = source->next) mend_spellings(source);
  if (!write_copies(&flags, &changed) || !add_flags(&flags, &changed)) return false;
  if (changed) return true;

  each_error(all, mend_template, &flags);
  return add_flags(&flags, &changed) && changed;
}

int main(int argc, char **argv) {
  if (argc != 4) return tell(STATUS_WRONG_CALL, "%s is a part of `heddle cc`", argv[0]);
  flags_path = argv[2];
  toolkit = argv[3];
  // Taking clang's structures apart would only cost time.
  _Exit(mend(argv[1]) ? EXIT_SUCCESS : EXIT_FAILURE);
}
