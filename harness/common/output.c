#include "harness/common/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "asm/array.h"

// Returns those of them that the program had not blocked itself.
sigset_t hold_write_signals(void) {
  static const int signals[] = {SIGPIPE, SIGXFSZ};
  sigset_t held, blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  sigemptyset(&held);
  for (size_t i = 0; i < COUNT_OF(signals); i++)
    if (!sigismember(&blocked, signals[i])) sigaddset(&held, signals[i]);
  pthread_sigmask(SIG_BLOCK, &held, NULL);
  return held;
}

void release_write_signals(const sigset_t *held) {
  while (sigtimedwait(held, NULL, &(struct timespec){0}) > 0) continue;
  pthread_sigmask(SIG_UNBLOCK, held, NULL);
}

bool is_same_file(const char *a, const char *b) {
  struct stat first;
  struct stat second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

bool make_folders(const char *path) {
  bool made = true;
  for (const char *end = path; made && *end;) {
    end = strchrnul(end + 1, '/');
    char *folder = strndup(path, (size_t)(end - path));
    made = folder && (access(folder, F_OK) == 0 || mkdir(folder, 0777) == 0 || errno == EEXIST);
    free(folder);
  }
  return made;
}

char *absolute_path(const char *path) {
  char *folder = *path == '/' || !strcmp(path, "-") ? NULL : getcwd(NULL, 0);
  char *absolute = NULL;
  if (!folder) return strdup(path);
  if (asprintf(&absolute, "%s/%s", folder, path) < 0) absolute = NULL;
  free(folder);
  return absolute;
}

static bool is_standard_output(const char *path) {
  return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static bool is_pipe_or_device(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

static void release(struct output *output) {
  release_write_signals(&output->held);
  free(output->target);
  free(output->temporary);
  *output = (struct output){0};
}

// Opens a new file beside the one that the path, through any links, names.
static FILE *open_temporary(struct output *output) {
  struct stat old;
  bool exists = stat(output->path, &old) == 0;
  if (exists && S_ISDIR(old.st_mode)) errno = EISDIR;
  if (exists && (S_ISDIR(old.st_mode) || access(output->path, W_OK) != 0)) return NULL;
  output->target = exists ? realpath(output->path, NULL) : strdup(output->path);
  if (!output->target || asprintf(&output->temporary, "%s.XXXXXX", output->target) < 0) {
    output->temporary = NULL;
    return NULL;
  }
  int file = mkstemp(output->temporary);
  if (file < 0) return NULL;
  mode_t mask = umask(0);
  umask(mask);
  fchmod(file, exists ? old.st_mode & 0777 : 0666 & ~mask);
  return fdopen(file, "w");
}

bool output_open(struct output *output, const char *path, struct diagnostic *diagnostic) {
  *output = (struct output){.path = path};
  if (!*path) return diagnose(diagnostic, "an output's file name is empty");
  if (is_standard_output(path)) {
    output->stream = stdout;
    sigemptyset(&output->held); // so that `heddle dis k.elf | head` ends quietly
    return true;
  }
  output->stream = is_pipe_or_device(path) ? fopen(path, "w") : open_temporary(output);
  if (!output->stream) diagnose(diagnostic, "cannot write %s: %s", path, strerror(errno));
  output->held = hold_write_signals();
  if (output->stream) return true;
  release(output);
  return false;
}

bool output_finish(struct output *output, struct diagnostic *diagnostic) {
  bool written = fflush(output->stream) == 0 && !ferror(output->stream);
  if (output->stream != stdout && fclose(output->stream) != 0) written = false;
  if (written && output->temporary) written = rename(output->temporary, output->target) == 0;
  if (!written) diagnose(diagnostic, "cannot write %s: %s", output->path, strerror(errno));
  if (!written && output->temporary) unlink(output->temporary);
  release(output);
  return written;
}

bool output_check(const char *path, struct diagnostic *diagnostic) {
  if (is_standard_output(path) || is_pipe_or_device(path)) return true;
  struct output output;
  if (!output_open(&output, path, diagnostic)) return false;
  (void)fclose(output.stream);
  if (output.temporary) unlink(output.temporary);
  release(&output);
  return true;
}
