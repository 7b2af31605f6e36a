#include "asm/base/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *folder_of(const char *path) {
  const char *name = basename(path);
  return name == path ? strdup(".") : strndup(path, (size_t)(name - path));
}

// The name, as seen from the folder that holds `path`.
static char *beside(const char *path, const char *name) {
  if (*name == '/') return strdup(name);
  char *folder = folder_of(path);
  char *real_folder = folder ? realpath(folder, NULL) : NULL;
  char *joined = NULL;
  if (real_folder && asprintf(&joined, "%s/%s", real_folder, name) < 0) joined = NULL;
  free(folder);
  free(real_folder);
  return joined;
}

// realpath would not do, since neither the file nor a link's target need exist.
char *final_path(const char *path) {
  enum { MOST_LINKS = 40 };
  char *reached = strdup(path);
  for (int links = 0; reached && links < MOST_LINKS; links++) {
    char link[PATH_MAX] = "";
    bool is_link = readlink(reached, link, sizeof link - 1) > 0;
    char *next = beside(reached, is_link ? link : basename(reached));
    free(reached);
    reached = next;
    if (!is_link) return reached;
  }
  if (reached) errno = ELOOP;
  free(reached);
  return NULL;
}

static bool create(struct replacement *self) {
  static atomic_uint count;
  char name[64];
  (void)snprintf(name, sizeof name, ".heddle-%d-%u", getpid(), count++);
  char *folder = folder_of(self->target);
  self->temporary = folder ? beside(self->target, name) : NULL;
  if (self->temporary) self->file = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  free(folder);
  if (!self->temporary || self->file >= 0) return self->file >= 0;
  self->file = open(self->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  self->has_name = self->file >= 0;
  return self->has_name;
}

bool replacement_open(struct replacement *self, const char *path) {
  *self = (struct replacement){.file = -1};
  struct stat old;
  bool exists = stat(path, &old) == 0;
  if (exists && S_ISDIR(old.st_mode)) errno = EISDIR;
  if (exists ? S_ISDIR(old.st_mode) || access(path, W_OK) != 0 : errno != ENOENT) return false;
  self->target = final_path(path);
  if (!self->target || !create(self)) {
    replacement_release(self);
    return false;
  }
  if (exists) fchmod(self->file, old.st_mode & 0777);
  return true;
}

// A link cannot replace a file, so that takes a rename as well.
bool replacement_commit(struct replacement *self) {
  char open_file[32];
  (void)snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", self->file);
  self->has_name = self->has_name ||
                   linkat(AT_FDCWD, open_file, AT_FDCWD, self->temporary, AT_SYMLINK_FOLLOW) == 0;
  if (!self->has_name || rename(self->temporary, self->target) != 0) return false;
  self->has_name = false;
  return true;
}

void replacement_release(struct replacement *self) {
  int error = errno;
  if (self->has_name) unlink(self->temporary);
  free(self->target);
  free(self->temporary);
  *self = (struct replacement){.file = -1};
  errno = error;
}
