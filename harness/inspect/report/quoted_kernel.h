// A kernel as the report quotes it: its code, and the source lines that the code came from.
#pragma once
#include <jansson.h>

#include "harness/inspect/listing.h"

struct quoted_line {
  const char *file; // NULL where the code has no line
  uint32_t line;
};

struct quoted_kernel {
  struct listing listing;
  uint32_t *line_of;         // by PC, an index into `lines`
  struct quoted_line *lines; // by file, then by line
  size_t line_count;
  json_t *json; // names, assembly and source text. It owns the files' names.
};

// Reads the source files now. False if memory runs out; it must be cleared either way.
bool quoted_kernel_make(struct quoted_kernel *, const struct kernel *);
void quoted_kernel_clear(struct quoted_kernel *);
