#include "harness/inspect/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "asm/base/ending.h"
#include "asm/base/output.h"

bool recording_init(struct recording *self, const struct selection *selection, const char *path,
                    const char *what) {
  *self = (struct recording){
      .what = what, .path = strdup(path), .full_path = absolute_path(path), .selection = selection};
  return self->path && self->full_path;
}

static int open_descriptor(struct recording *self) {
  if (!strcmp(self->path, "-")) return fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
  if (!has_contents(self->full_path))
    return open(self->full_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  return replacement_open(&self->replacement, self->full_path) ? self->replacement.file : -1;
}

static void open_file(struct recording *self) {
  self->file = open_descriptor(self);
  self->is_open = self->file >= 0;
  if (!self->is_open)
    recording_fail(self, errno);
  else
    self->can_seek = strcmp(self->path, "-") != 0 && lseek(self->file, 0, SEEK_CUR) >= 0;
}

// Returns 0, or an errno.
static int write_at(const struct recording *self, uint64_t offset, const void *bytes, size_t size) {
  int error = 0;
  sigset_t held = hold_write_signals();
  for (size_t done = 0; done < size && !error;) {
    const char *rest = (const char *)bytes + done;
    ssize_t written = self->can_seek ? pwrite(self->file, rest, size - done, (off_t)(offset + done))
                                     : write(self->file, rest, size - done);
    if (written < 0 && errno != EINTR) error = errno;
    if (written > 0) done += (size_t)written;
  }
  release_write_signals(&held);
  return error;
}

static int write_trailer(const struct recording *self) {
  return self->trailer ? write_at(self, self->size, self->trailer, strlen(self->trailer)) : 0;
}

// What was whole before is left whole.
void recording_fail(struct recording *self, int error) {
  if (self->has_failed) return;
  self->has_failed = true;
  fail_at_exit(LOST_OUTPUT_STATUS);
  const char *outcome = "";
  if (self->replacement.target) {
    (void)!ftruncate(self->file, 0); // the program may need the room
    outcome = ". The old file stays";
  } else if (self->can_seek && ftruncate(self->file, (off_t)self->size) == 0 && self->size &&
             write_trailer(self) == 0) {
    outcome = ". It ends early";
  }
  (void)fprintf(stderr, "heddle: cannot write %s to %s: %s%s\n", self->what, self->path,
                strerror(error), outcome);
}

void recording_flush(struct recording *self) {
  size_t size = self->pending.size;
  if (self->trailer && size) bytes_add_text(&self->pending, self->trailer);
  size_t with_trailer = self->pending.size;
  self->pending.size = 0;
  if (self->pending.ran_out) recording_fail(self, ENOMEM);
  if (size && !self->is_open && !self->has_failed) open_file(self);
  if (!size || self->has_failed) return;
  int error = write_at(self, self->size, self->pending.at, self->can_seek ? with_trailer : size);
  if (error)
    recording_fail(self, error);
  else
    self->size += size;
}

void recording_pause(struct recording *self) {
  enum { MUCH = 1 << 16 };
  if (self->pending.size >= MUCH) recording_flush(self);
}

void recording_patch(struct recording *self, uint64_t offset, const void *bytes, size_t size) {
  if (self->has_failed || !self->can_seek) return;
  int error = write_at(self, offset, bytes, size);
  if (error) recording_fail(self, error);
}

static void finish_file(struct recording *self) {
  int error = self->can_seek || self->has_failed ? 0 : write_trailer(self);
  // Some file systems tell of a full disk only when a descriptor is closed.
  if (close(dup(self->file)) != 0) error = errno;
  bool replaces = self->replacement.target && !self->selection->is_empty;
  if (!error && !self->has_failed && replaces && !replacement_commit(&self->replacement))
    error = errno;
  self->can_seek = false;
  if (error) recording_fail(self, error);
  close(self->file);
  replacement_release(&self->replacement);
}

void recording_close(struct recording *self) {
  recording_flush(self);
  bool is_dropped = !self->is_open || (self->replacement.target && self->selection->is_empty);
  if (self->is_open) finish_file(self);
  if (is_dropped && self->path && !self->has_failed)
    (void)fprintf(stderr, "heddle: no launch had anything to put in %s, so %s is not written\n",
                  self->what, self->path);
  bytes_clear(&self->pending);
  free(self->path);
  free(self->full_path);
}
