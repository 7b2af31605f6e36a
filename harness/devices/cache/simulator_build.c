#include "harness/devices/cache/simulator_build.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "asm/base/array.h"
#include "asm/base/output.h"
#include "asm/base/progress.h"
#include "asm/base/text.h"
#include "harness/devices/cache/cache_folder.h"
#include "harness/devices/config.h"

// Several settings may name one file.
static bool link_own_modules(const char *scratch, const struct isa_config *config) {
  for (size_t i = 0; i < ISA_SETTING_COUNT; i++) {
    const char *path = config_module(config, &isa_settings[i]);
    if (path && symlink(path, path_of("%s/%s", scratch, basename(path)).text) != 0 &&
        errno != EEXIST)
      return false;
  }
  return true;
}

static bool prepare_scratch(const char *scratch, const char *root, const struct isa_config *config,
                            struct diagnostic *why) {
  remove_tree(scratch); // what a killed build left
  // make cannot take a path with a space, so it reaches the sources through a link.
  if (mkdir(scratch, 0777) != 0 || symlink(root, path_of("%s/root", scratch).text) != 0 ||
      !link_own_modules(scratch, config))
    return diagnose(why, "cannot write in %s: %s", scratch, strerror(errno));
  struct path path = path_of("%s/defines.f", scratch);
  struct output defines;
  if (!output_open(&defines, path.text, why)) return false;
  config_write_defines(config, defines.stream);
  return output_finish(&defines, why);
}

// A make that is running this program would pass these to ours, and no hash holds them. The
// last would have a sweep take what the build reads for a program's inputs.
static bool could_change_build(const char *variable) {
  static const char *const prefixes[] = {
      "MAKE", "MFLAGS=", "CPPFLAGS=", "CXXFLAGS=", "LDFLAGS=", "LDLIBS=", "HEDDLE_READS="};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (strncmp(variable, prefixes[i], strlen(prefixes[i])) == 0) return true;
  return false;
}

static char **fresh_environment(void) {
  size_t count = 0;
  while (environ[count]) count++;
  char **kept = (char **)calloc(count + 1, sizeof *kept);
  for (size_t i = 0, used = 0; kept && i < count; i++)
    if (!could_change_build(environ[i])) kept[used++] = environ[i];
  return kept;
}

// Of the bytes of C++ that Verilator has written.
static double fraction_compiled(const char *scratch) {
  double all = 0;
  double done = 0;
  DIR *folder = opendir(path_of("%s/objects", scratch).text);
  if (!folder) return 0;
  for (const struct dirent *entry; (entry = readdir(folder));) {
    const char *ending = strrchr(entry->d_name, '.');
    struct stat status;
    if (!ending || strcmp(ending, ".cpp") != 0 || fstatat(dirfd(folder), entry->d_name, &status, 0))
      continue;
    struct path object = path_of("%.*s.o", (int)(ending - entry->d_name), entry->d_name);
    all += (double)status.st_size;
    if (faccessat(dirfd(folder), object.text, F_OK, 0) == 0) done += (double)status.st_size;
  }
  (void)closedir(folder);
  return all > 0 ? done / all : 0;
}

// The status stays 0 in a program that ignores SIGCHLD; the missing file then tells.
static int await_make(pid_t child, const char *scratch) {
  struct progress progress = progress_begin();
  int flags = isatty(STDERR_FILENO) ? WNOHANG : 0;
  int status = 0;
  for (pid_t ended;
       (ended = waitpid(child, &status, flags)) == 0 || (ended < 0 && errno == EINTR);) {
    (void)usleep(100000);
    if (!progress_is_due(&progress)) continue;
    double fraction = fraction_compiled(scratch);
    double for_estimate = fraction < 0.1 ? 0 : fraction; // the first files say little of the rest
    progress_show(&progress, for_estimate, "building the simulator: %.0f%% compiled",
                  100 * fraction);
  }
  progress_end(&progress);
  return status;
}

static bool explain_failure(const char *log, struct diagnostic *why) {
  enum { MAX_LOG_BYTES = 64 << 20, TAIL_BYTES = 1200 };
  size_t size;
  char *text = load_file(log, MAX_LOG_BYTES, &size, why);
  if (!text) return diagnose(why, "the simulator did not build: see %s", log);
  while (size && text[size - 1] == '\n') text[--size] = '\0';
  const char *tail = text;
  if (size > TAIL_BYTES) {
    tail += size - TAIL_BYTES;
    const char *line_end = strchr(tail, '\n');
    if (line_end) tail = line_end + 1;
  }
  diagnose(why, "the simulator did not build. The end of %s:\n%s", log, tail);
  free(text);
  return false;
}

// A signal may end this program in the middle of a build, so a shell stays to tidy up. It holds the
// lock until it has.
static char MAKE_OR_TIDY[] =
    "trap : INT TERM HUP; make \"$@\" && kill -0 $PPID || { rm -rf \"$0\"; exit 1; }";

static bool run_make(const char *scratch, const struct simulator_recipe *recipe, const char *log,
                     int lock, struct diagnostic *why) {
  struct path makefile = path_of("%s/root/%s", scratch, recipe->makefile);
  struct path root = path_of("ROOT=%s/root", scratch);
  struct path generated = path_of("GENERATED=%s/root/generated/isa", scratch);
  struct path defines = path_of("DEFINES=%s/defines.f", scratch);
  struct path out = path_of("OUT=%s", scratch);
  struct path extra = path_of("%s", recipe->extra_makefile ? recipe->extra_makefile : "/dev/null");
  enum { FIXED_ARGUMENTS = 12 };
  char *arguments[FIXED_ARGUMENTS + COUNT_OF(recipe->variables)] = {
      "sh", "-c",       MAKE_OR_TIDY, (char *)scratch, "-f",         makefile.text,
      "-f", extra.text, root.text,    generated.text,  defines.text, out.text};
  memcpy((void *)(arguments + FIXED_ARGUMENTS), (const void *)recipe->variables,
         sizeof recipe->variables);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, lock, lock);
  posix_spawn_file_actions_addchdir_np(&actions, scratch);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                   0666);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  char **environment = fresh_environment();
  pid_t child = 0;
  int error =
      environment ? posix_spawn(&child, "/bin/sh", &actions, NULL, arguments, environment) : ENOMEM;
  free((void *)environment);
  posix_spawn_file_actions_destroy(&actions);
  if (error) return diagnose(why, "cannot run a shell to build the simulator: %s", strerror(error));

  return await_make(child, scratch) == 0 || explain_failure(log, why);
}

bool simulator_build(const char *scratch, const char *root, const struct isa_config *config,
                     const struct simulator_recipe *recipe, const char *log, int lock,
                     struct diagnostic *why) {
  return prepare_scratch(scratch, root, config, why) && run_make(scratch, recipe, log, lock, why);
}
