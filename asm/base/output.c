#include "asm/base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "asm/base/array.h"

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

bool is_stream(const char *path) {
  static const char *const open_files[] = {"/dev/std", "/dev/fd/", "/proc/self/fd/"};
  struct stat status;
  if (is_standard_output(path)) return true;
  if (stat(path, &status) != 0 || S_ISDIR(status.st_mode)) return false;
  for (size_t i = 0; i < COUNT_OF(open_files); i++)
    if (!strncmp(path, open_files[i], strlen(open_files[i]))) return true;
  return !S_ISREG(status.st_mode);
}

bool has_contents(const char *path) {
  struct stat status;
  return !is_stream(path) && stat(path, &status) == 0 && status.st_size > 0;
}

bool would_replace(const char *output, const char *other) {
  if (is_stream(output)) return false;
  if (is_same_file(output, other)) return true;
  char *first = final_path(output);
  char *second = final_path(other);
  bool same = first && second && !strcmp(first, second);
  free(first);
  free(second);
  return same;
}

static FILE *open_replacement(struct output *output) {
  if (!replacement_open(&output->replacement, output->path)) return NULL;
  int copy = fcntl(output->replacement.file, F_DUPFD_CLOEXEC, 0); // closing tells of late errors
  return copy < 0 ? NULL : fdopen(copy, "w");
}

static void release(struct output *output) {
  release_write_signals(&output->held);
  if (output->replacement.target) close(output->replacement.file);
  replacement_release(&output->replacement);
  *output = (struct output){0};
}

bool output_open(struct output *output, const char *path, struct diagnostic *diagnostic) {
  *output = (struct output){.path = path};
  if (!*path) return diagnose(diagnostic, "an output's file name is empty");
  if (is_standard_output(path)) {
    output->stream = stdout;
    sigemptyset(&output->held); // so that `heddle dis k.elf | head` ends quietly
    return true;
  }
  output->stream = is_stream(path) ? fopen(path, "we") : open_replacement(output);
  if (!output->stream) diagnose(diagnostic, "cannot write %s: %s", path, strerror(errno));
  output->held = hold_write_signals();
  if (output->stream) return true;
  release(output);
  return false;
}

bool output_finish(struct output *output, struct diagnostic *diagnostic) {
  bool written = fflush(output->stream) == 0 && !ferror(output->stream);
  if (output->stream != stdout && fclose(output->stream) != 0) written = false;
  if (written && output->replacement.target) written = replacement_commit(&output->replacement);
  if (!written) diagnose(diagnostic, "cannot write %s: %s", output->path, strerror(errno));
  release(output);
  return written;
}

bool output_check(const char *path, struct diagnostic *diagnostic) {
  if (is_standard_output(path)) return true;
  if (is_stream(path))
    return access(path, W_OK) == 0 ||
           diagnose(diagnostic, "cannot write %s: %s", path, strerror(errno));
  struct output output;
  if (!output_open(&output, path, diagnostic)) return false;
  (void)fclose(output.stream);
  release(&output);
  return true;
}
