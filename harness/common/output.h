// Writes a file so that its old contents stay until the new ones are whole.
#pragma once
#include <stdio.h>

#include "asm/diagnostic.h"

struct output {
  FILE *stream;
  const char *path;
  char *target, *temporary; // NULL for a pipe or a device, which is written directly
};

// "-" is standard output.
bool output_open(struct output *output, const char *path, struct diagnostic *diagnostic);

// Puts the file in place, unless some write to the stream failed.
bool output_finish(struct output *output, struct diagnostic *diagnostic);

// Says whether the file could be written, without changing it.
bool output_check(const char *path, struct diagnostic *diagnostic);

// As mkdir -p. Sets errno if it fails.
bool make_folders(const char *path);

// A copy that holds after the program changes its folder, for the caller to free; or NULL.
// "-" stays as it is.
char *absolute_path(const char *path);

bool is_same_file(const char *a, const char *b);
