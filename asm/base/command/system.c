#include "asm/base/command/system.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "asm/base/array.h"
#include "asm/base/path.h"
#include "asm/base/text.h"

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

// A janitor process removes it, with whatever compilers left there, once this process has closed
// the pipe between them. So it goes even if this process is killed.
static const char *scratch_folder;
static size_t scratch_count;
static pid_t janitor;
static int janitor_pipe;
static volatile sig_atomic_t running_child; // or 0

static _Noreturn void be_janitor(int pipe_end) {
  enum { MOST_TRIES = 100, PAUSE_MICROSECONDS = 10000 };
  setsid(); // out of reach of Ctrl-C
  dup2(pipe_end, STDIN_FILENO);
  closefrom(STDOUT_FILENO);
  for (char byte; read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR;) continue;
  // A compiler that is still ending may add a file.
  for (int tries = 0; tries < MOST_TRIES && file_exists(scratch_folder); tries++) {
    if (tries) usleep(PAUSE_MICROSECONDS);
    remove_tree(scratch_folder);
  }
  _exit(EXIT_SUCCESS);
}

// Only makes calls that a signal handler may.
void scratch_remove(void) {
  if (!scratch_folder) return;
  close(janitor_pipe);
  janitor_pipe = -1;
  while (waitpid(janitor, NULL, 0) < 0 && errno == EINTR) continue;
  scratch_folder = NULL;
}

static void remove_and_end(int number) {
  if (running_child) kill(running_child, number);
  scratch_remove();
  raise(number);
}

// No signal may come between the folder and its janitor.
static void make_scratch_folder(void) {
  const char *parent = getenv("TMPDIR");
  if (!parent || !*parent) parent = "/tmp";
  sigset_t all, unblocked;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &unblocked);
  int ends[2];
  scratch_folder = mkdtemp(formatted("%s/heddle-XXXXXX", parent));
  janitor = scratch_folder && pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (janitor == 0) be_janitor(ends[0]);
  if (janitor < 0) {
    complain("cannot make a folder in %s: %s; set TMPDIR to another", parent, strerror(errno));
    if (scratch_folder) rmdir(scratch_folder);
    exit(EXIT_FAILURE);
  }
  close(ends[0]);
  janitor_pipe = ends[1];
  atexit(scratch_remove);
  const int endings[] = {SIGINT, SIGTERM, SIGHUP};
  for (size_t i = 0; i < COUNT_OF(endings); i++) {
    struct sigaction action = {.sa_handler = remove_and_end, .sa_flags = (int)SA_RESETHAND}, before;
    sigaction(endings[i], NULL, &before);
    if (before.sa_handler != SIG_IGN) sigaction(endings[i], &action, NULL);
  }
  sigprocmask(SIG_SETMASK, &unblocked, NULL);
}

const char *scratch_file(const char *name) {
  if (!scratch_folder) make_scratch_folder();
  return formatted("%s/%zu-%s", scratch_folder, scratch_count++, name);
}

// This process's variables, but with the scratch folder for temporary files.
static struct words scratch_environment(void) {
  if (!scratch_folder) make_scratch_folder();
  struct words variables = {0};
  words_add(&variables, formatted("TMPDIR=%s", scratch_folder));
  for (char **variable = environ; *variable; variable++)
    if (!starts_with(*variable, "TMPDIR=")) words_add(&variables, *variable);
  return variables;
}

// ---- Other programs ----

void prepend_to_variable(const char *variable, const char *item) {
  const char *old = getenv(variable);
  setenv(variable, old && *old ? formatted("%s:%s", item, old) : item, true);
}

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
  int error = posix_spawnp(&child, program, NULL, NULL, (char *const *)command->at,
                           (char *const *)scratch_environment().at);
  if (error)
    return complain("cannot run %s: %s%s", program, strerror(error),
                    error == ENOENT ? "; `make demo` installs the compilers that Heddle uses" : "");
  running_child = child;
  pid_t ended;
  while ((ended = waitpid(child, &status, 0)) < 0 && errno == EINTR) continue;
  running_child = 0;
  if (ended < 0) return complain("lost %s: %s", program, strerror(errno));
  if (WIFSIGNALED(status)) return complain("%s ended: %s", program, strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status) == 0;
}
