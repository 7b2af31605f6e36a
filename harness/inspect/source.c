#include "harness/inspect/source.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "asm/base/array.h"
#include "asm/base/source_text.h"
#include "asm/base/text.h"

enum { MAX_SOURCE_BYTES = 64 << 20 };

// A pipe or a terminal would block, or lose what the program was meant to read.
static char *read_text(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return NULL;
  struct diagnostic ignored;
  size_t size = 0;
  char *bytes = load_file(path, MAX_SOURCE_BYTES, &size, &ignored);
  char *plain = bytes ? text_normalize(path, bytes, size, &ignored) : NULL;
  char *text = plain ? valid_utf8(plain) : NULL;
  free(plain);
  free(bytes);
  return text;
}

struct source source_read(const char *path) {
  struct source source = {.text = read_text(path)};
  for (char *rest = source.text; rest && *rest;) {
    char *line = strsep(&rest, "\n");
    if (!ARRAY_APPEND(source.lines, source.line_count, line)) break;
  }
  return source;
}

void source_clear(struct source *source) {
  free(source->text);
  free((void *)source->lines);
  *source = (struct source){0};
}

const char *source_line(const struct source *source, uint32_t line) {
  return line && line <= source->line_count ? source->lines[line - 1] : NULL;
}
