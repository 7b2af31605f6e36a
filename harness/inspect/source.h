// The user's source files, by the line, and fit to quote.
#pragma once
#include <stddef.h>
#include <stdint.h>

struct source {
  char *text;
  char **lines;
  size_t line_count;
};

// Reads a file of at most 64 MiB, as valid UTF-8. One that cannot be read has no lines.
struct source source_read(const char *path);
void source_clear(struct source *);

// Lines count from 1, and have no line ending. NULL where there is no such line.
const char *source_line(const struct source *, uint32_t line);
