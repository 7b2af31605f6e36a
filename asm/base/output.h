// Writes a file so that its old contents stay until the new ones are whole.
#pragma once
#include <signal.h>
#include <stdio.h>

#include "asm/base/diagnostic.h"
#include "asm/base/replacement.h"

// A write to a pipe that has lost its reader, or past the limit on a file's size, brings a signal
// that would end the program. Between these two calls, it only fails.
sigset_t hold_write_signals(void);
void release_write_signals(const sigset_t *held);

struct output {
  FILE *stream;
  const char *path;
  struct replacement replacement; // has no target for a stream, which is written directly
  sigset_t held;
};

// "-" is standard output. For any other file, those signals are held until output_finish.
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

// "-", a pipe, a device, or a file that is open already, such as /dev/stderr.
bool is_stream(const char *path);

// Whether writing the path would lose something.
bool has_contents(const char *path);

// Whether the output is the other file, through any links. Neither need exist yet.
bool would_replace(const char *output, const char *other);
