// A file that grows while a program runs, and that can be read whenever the program stops. It is
// replaced at its first write. Trouble with it is said once on standard error, and ends only it.
#pragma once
#include "harness/inspect/bytes.h"

struct recording {
  struct bytes pending; // add to this, and call recording_pause between one record and the next
  const char *trailer;  // or NULL: what ends the file, however long it is
  const char *what;     // "the waveform"
  char *path, *full_path;
  int file;
  uint64_t size; // without the trailer
  bool is_open, can_seek, has_failed;
};

// "-" is standard error. Fails only if memory runs out.
bool recording_init(struct recording *, const char *path, const char *what);
void recording_pause(struct recording *); // writes what is pending, if that is much
void recording_flush(struct recording *);
void recording_patch(struct recording *, uint64_t offset, const void *bytes, size_t size);
void recording_fail(struct recording *, int error);
void recording_close(struct recording *);
