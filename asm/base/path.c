#include "asm/base/path.h"

#include <fts.h>
#include <stdarg.h>
#include <stdio.h>

struct path path_of(const char *format, ...) {
  struct path path;
  va_list arguments;
  va_start(arguments, format);
  if (vsnprintf(path.text, sizeof path.text, format, arguments) >= PATH_MAX) path.text[0] = '\0';
  va_end(arguments);
  return path;
}

void remove_tree(const char *path) {
  FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
  if (!walk) return;
  for (const FTSENT *entry; (entry = fts_read(walk));)
    if (entry->fts_info != FTS_D) (void)remove(entry->fts_path);
  fts_close(walk);
}
