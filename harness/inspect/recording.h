// A file that grows while a program runs, and that is whole after each launch. An older file stays
// until this one is closed. Trouble is said once on standard error; the program goes on, but fails.
#pragma once
#include "asm/base/replacement.h"
#include "harness/inspect/bytes.h"
#include "harness/inspect/selection.h"

struct recording {
  struct bytes pending; // add to this, and call recording_pause between one record and the next
  const char *trailer;  // or NULL: what ends the file, however long it is
  const char *what;     // "the waveform"
  char *path, *full_path;
  const struct selection *selection;
  int file;
  struct replacement replacement; // has a target while an older file is in the way
  uint64_t size;                  // without the trailer
  bool is_open, can_seek, has_failed;
};

// "-" is standard error. Fails only if memory runs out.
bool recording_init(struct recording *, const struct selection *, const char *path,
                    const char *what);
void recording_pause(struct recording *); // writes what is pending, if that is much
void recording_flush(struct recording *);
void recording_patch(struct recording *, uint64_t offset, const void *bytes, size_t size);
void recording_fail(struct recording *, int error);
void recording_close(struct recording *);
