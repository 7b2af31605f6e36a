#include "harness/cli/system.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "asm/array.h"
#include "harness/common/text.h"

// ---- Files ----

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

char *read_whole_file(const char *path) {
  enum { MAX_BYTES = 512 << 20 };
  struct diagnostic why;
  size_t size;
  char *text = load_file(path, MAX_BYTES, &size, &why);
  if (!text) complain("%s", why.text);
  return text ? kept(text) : NULL;
}

FILE *start_file(const char *path) {
  FILE *file = fopen(path, "w");
  if (!file) complain("cannot write %s: %s", path, strerror(errno));
  return file;
}

bool finish_file(FILE *file, const char *path) {
  bool written = !ferror(file);
  return (fclose(file) == 0 && written) || complain("cannot write %s: %s", path, strerror(errno));
}

const char *file_stem(const char *path) {
  char *stem = formatted("%s", basename(path)), *dot = strrchr(stem, '.');
  if (dot && dot != stem) *dot = 0;
  return stem;
}

// ---- The scratch folder ----

static const char *scratch_folder;
static struct words scratch_files;

void scratch_remove(void) {
  for (size_t i = 0; i < scratch_files.count; i++) unlink(scratch_files.at[i]);
  if (scratch_folder) rmdir(scratch_folder);
  scratch_folder = NULL;
}

static void remove_and_end(int number) {
  scratch_remove();
  raise(number);
}

static void make_scratch_folder(void) {
  const char *parent = getenv("TMPDIR");
  if (!parent || !*parent) parent = "/tmp";
  scratch_folder = mkdtemp(formatted("%s/heddle-XXXXXX", parent));
  if (!scratch_folder) {
    complain("cannot make a folder in %s: %s; set TMPDIR to another", parent, strerror(errno));
    exit(EXIT_FAILURE);
  }
  atexit(scratch_remove);
  const int endings[] = {SIGINT, SIGTERM, SIGHUP};
  for (size_t i = 0; i < COUNT_OF(endings); i++) {
    struct sigaction action = {.sa_handler = remove_and_end, .sa_flags = (int)SA_RESETHAND}, before;
    sigaction(endings[i], NULL, &before);
    if (before.sa_handler != SIG_IGN) sigaction(endings[i], &action, NULL);
  }
}

const char *scratch_file(const char *name) {
  if (!scratch_folder) make_scratch_folder();
  const char *path = formatted("%s/%zu-%s", scratch_folder, scratch_files.count, name);
  words_add(&scratch_files, path);
  return path;
}

// ---- Other programs ----

struct words folders_in(const char *variable) {
  struct words folders = {0};
  const char *list = getenv(variable);
  if (list) words_split(&folders, list, ":", false);
  return folders;
}

const char *find_on_path(const char *program) {
  struct words folders = folders_in("PATH");
  for (size_t i = 0; i < folders.count; i++) {
    const char *path = formatted("%s/%s", folders.at[i], program);
    if (file_exists(path)) return path;
  }
  return NULL;
}

const char *prefix_of(const char *program) {
  char *path = access(program, X_OK) == 0 ? realpath(program, NULL) : NULL;
  if (!path) return NULL;
  for (int parts = 0; parts < 2 && *path; parts++) *strrchr(path, '/') = '\0';
  return kept(path);
}

static void show_command(const struct words *command) {
  fputs("#$", stderr);
  for (size_t i = 0; i < command->count; i++) fprintf(stderr, " %s", shell_quoted(command->at[i]));
  fputc('\n', stderr);
}

bool run_command(const struct words *command, bool verbose) {
  if (verbose) show_command(command);
  const char *program = command->at[0];
  pid_t child;
  int status;
  int error = posix_spawnp(&child, program, NULL, NULL, (char *const *)command->at, environ);
  if (error)
    return complain("cannot run %s: %s%s", program, strerror(error),
                    error == ENOENT ? "; `make demo` installs the compilers that Heddle uses" : "");
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR) return complain("lost %s: %s", program, strerror(errno));
  if (WIFSIGNALED(status)) return complain("%s ended: %s", program, strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status) == 0;
}
