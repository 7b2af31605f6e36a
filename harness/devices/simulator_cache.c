// A simulator is cached under a hash of its settings and sources. Builders of one simulator take
// turns under a lock, and a finished file is renamed into place, so no reader sees half of one.
#include "harness/devices/simulator_cache.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "asm/array.h"
#include "harness/runtime/config.h"
#include "harness/runtime/hash.h"
#include "harness/runtime/output.h"
#include "harness/runtime/progress.h"
#include "harness/runtime/text.h"

enum { MAX_FILE_BYTES = 64 << 20, LOG_TAIL_BYTES = 1200 };

struct path {
  char text[PATH_MAX];
};

// One that is too long comes out empty, so that using it fails.
__attribute__((format(printf, 1, 2))) static struct path path_of(const char *format, ...) {
  struct path path;
  va_list arguments;
  va_start(arguments, format);
  if (vsnprintf(path.text, sizeof path.text, format, arguments) >= PATH_MAX) path.text[0] = '\0';
  va_end(arguments);
  return path;
}

// ---- Where things are ----

// The sources are in share/heddle, beside the folder of this library or of one above it.
static bool find_sources(struct path *root, struct diagnostic *why) {
  static const char anchor = 0;
  Dl_info self;
  struct path file;
  bool in_library = dladdr(&anchor, &self) && strstr(self.dli_fname, ".so");
  if (!realpath(in_library ? self.dli_fname : "/proc/self/exe", file.text))
    return diagnose(why, "cannot tell where Heddle is installed: %s", strerror(errno));
  struct path folder = file;
  for (char *slash; (slash = strrchr(folder.text, '/'));) {
    *slash = '\0';
    *root = path_of("%s/share/heddle", folder.text);
    if (access(path_of("%s/harness/devices/simulator.mk", root->text).text, R_OK) == 0) return true;
  }
  return diagnose(why, "cannot find the RTL in a share/heddle above %s: build or install again",
                  file.text);
}

static bool find_cache(struct path *cache, struct diagnostic *why) {
  const char *own = getenv("HEDDLE_CACHE");
  const char *shared = getenv("XDG_CACHE_HOME");
  const char *home = getenv("HOME");
  struct path wanted;
  if (own && *own)
    wanted = path_of("%s", own);
  else if (shared && *shared)
    wanted = path_of("%s/heddle", shared);
  else if (home && *home)
    wanted = path_of("%s/.cache/heddle", home);
  else
    return diagnose(why, "there is nowhere to keep simulators: set HOME or HEDDLE_CACHE");

  if (!make_folders(wanted.text))
    return diagnose(why, "cannot make %s (%s): set HEDDLE_CACHE to a folder for simulators",
                    wanted.text, strerror(errno));
  return realpath(wanted.text, cache->text) ||
         diagnose(why, "cannot keep simulators in %s: %s", wanted.text, strerror(errno));
}

// ---- The hash ----

static int by_name(const FTSENT **a, const FTSENT **b) {
  return strcmp((*a)->fts_name, (*b)->fts_name);
}

// Mixes in the folder's files, at any depth, whose names start with the prefix.
static bool hash_folder(uint64_t *hash, const char *root, const char *folder, const char *prefix,
                        struct diagnostic *why) {
  struct path top = path_of("%s/%s", root, folder);
  FTS *walk = fts_open((char *[]){top.text, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
  if (!walk) return diagnose(why, "cannot read %s: %s", top.text, strerror(errno));
  bool sound = true;
  for (const FTSENT *entry; sound && (entry = fts_read(walk));) {
    if (entry->fts_errno)
      sound = diagnose(why, "cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
    if (entry->fts_info != FTS_F || entry->fts_name[0] == '.' ||
        strncmp(entry->fts_name, prefix, strlen(prefix)) != 0)
      continue;
    size_t size;
    char *text = load_file(entry->fts_path, MAX_FILE_BYTES, &size, why);
    sound = text != NULL;
    const char *name = entry->fts_path + strlen(root);
    hash_mix(hash, name, strlen(name) + 1);
    if (text) hash_mix(hash, text, size + 1);
    free(text);
  }
  fts_close(walk);
  return sound;
}

// A simulator may use every instruction of the processor that built it, and machines share homes.
static void hash_processor(uint64_t *hash) {
  FILE *file = fopen("/proc/cpuinfo", "re");
  if (!file) return;
  char line[8192];
  while (fgets(line, sizeof line, file) && line[0] != '\n')
    if (!strncmp(line, "flags", 5) || !strncmp(line, "Features", 8))
      hash_mix(hash, line, strlen(line));
  (void)fclose(file);
}

bool simulator_source_hash(uint64_t *hash, struct diagnostic *why) {
  struct path root;
  *hash = EMPTY_HASH;
  return find_sources(&root, why) && hash_folder(hash, root.text, "rtl", "", why) &&
         hash_folder(hash, root.text, "generated/isa", "isa_pkg.sv", why);
}

static bool hash_own_modules(uint64_t *hash, const struct isa_config *config,
                             struct diagnostic *why) {
  for (size_t i = 0; i < ISA_SETTING_COUNT; i++) {
    const char *path = config_module(config, &isa_settings[i]);
    if (!path) continue;
    size_t size;
    char *text = load_file(path, MAX_FILE_BYTES, &size, why);
    if (!text) return false;
    hash_mix(hash, text, size + 1);
    free(text);
  }
  return true;
}

// The files beside NAME.mk that are called NAME.anything count as parts of it.
static bool hash_extra_makefile(uint64_t *hash, const char *path, struct diagnostic *why) {
  if (!path) return true;
  const char *name = strrchr(path, '/') + 1;
  struct path folder = path_of("%.*s", (int)(name - path), path);
  struct path prefix = path_of("%.*s.", (int)strcspn(name, "."), name);
  return hash_folder(hash, folder.text, ".", prefix.text, why);
}

static bool hash_simulator(uint64_t *hash, const char *root, const struct isa_config *config,
                           const struct simulator_recipe *recipe, struct diagnostic *why) {
  struct isa_config hardware = *config;
  hardware.host_link_latency = hardware.host_link_bytes = 0; // the runtime alone uses these
  *hash = EMPTY_HASH;
  hash_mix(hash, &hardware, sizeof hardware);
  for (const char *const *variable = recipe->variables; *variable; variable++)
    hash_mix(hash, *variable, strlen(*variable) + 1);
  for (size_t i = 0; recipe->sources[i].folder; i++)
    if (!hash_folder(hash, root, recipe->sources[i].folder, recipe->sources[i].prefix, why))
      return false;
  if (!recipe->is_portable) hash_processor(hash);
  return hash_own_modules(hash, config, why) &&
         hash_extra_makefile(hash, recipe->extra_makefile, why) &&
         hash_folder(hash, root, "rtl", "", why) &&
         hash_folder(hash, root, "generated/isa", "", why) &&
         hash_folder(hash, root, "harness/devices", "simulator.", why) &&
         hash_folder(hash, root, "harness/devices", "retirement.h", why);
}

// ---- Building ----

static void remove_tree(const char *path) {
  FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
  if (!walk) return;
  for (const FTSENT *entry; (entry = fts_read(walk));)
    if (entry->fts_info != FTS_D) (void)remove(entry->fts_path);
  fts_close(walk);
}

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
  FILE *defines = NULL;
  // make cannot take a path with a space, so it reaches the sources through a link.
  if (mkdir(scratch, 0777) == 0 && symlink(root, path_of("%s/root", scratch).text) == 0 &&
      link_own_modules(scratch, config))
    defines = fopen(path_of("%s/defines.f", scratch).text, "we");
  if (defines) config_write_defines(config, defines);
  return (defines && fclose(defines) == 0) ||
         diagnose(why, "cannot write in %s: %s", scratch, strerror(errno));
}

// The environment, less what a make that is running this program would pass to ours.
static char **fresh_environment(void) {
  size_t count = 0;
  while (environ[count]) count++;
  char **kept = (char **)calloc(count + 1, sizeof *kept);
  for (size_t i = 0, used = 0; kept && i < count; i++)
    if (strncmp(environ[i], "MAKE", 4) != 0 && strncmp(environ[i], "MFLAGS=", 7) != 0)
      kept[used++] = environ[i];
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

// make inherits the lock, so if this process is killed, the next one waits for that make to end.
static bool run_make(const char *scratch, const struct simulator_recipe *recipe, const char *log,
                     int lock, struct diagnostic *why) {
  struct path makefile = path_of("%s/root/%s", scratch, recipe->makefile);
  struct path root = path_of("ROOT=%s/root", scratch);
  struct path generated = path_of("GENERATED=%s/root/generated/isa", scratch);
  struct path defines = path_of("DEFINES=%s/defines.f", scratch);
  struct path out = path_of("OUT=%s", scratch);
  struct path extra = path_of("%s", recipe->extra_makefile ? recipe->extra_makefile : "/dev/null");
  enum { FIXED_ARGUMENTS = 9 };
  char *arguments[FIXED_ARGUMENTS + COUNT_OF(recipe->variables)] = {
      "make",    "-f",           makefile.text, "-f",    extra.text,
      root.text, generated.text, defines.text,  out.text};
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
      environment ? posix_spawnp(&child, "make", &actions, NULL, arguments, environment) : ENOMEM;
  free((void *)environment);
  posix_spawn_file_actions_destroy(&actions);
  if (error) return diagnose(why, "cannot run make to build the simulator: %s", strerror(error));

  if (await_make(child, scratch) == 0) return true;

  size_t size = 0;
  char *text = load_file(log, MAX_FILE_BYTES, &size, why);
  while (text && size && text[size - 1] == '\n') text[--size] = '\0';
  const char *tail = text && size > LOG_TAIL_BYTES ? strchr(text + size - LOG_TAIL_BYTES, '\n') : 0;
  diagnose(why, "the simulator did not build. The end of %s:\n%s", log,
           tail ? tail + 1 : (text ? text : ""));
  free(text);
  return false;
}

// `stem` is the simulator's path, without an ending.
static bool build(const char *stem, const char *root, const struct isa_config *config,
                  const struct simulator_recipe *recipe, int lock, struct diagnostic *why) {
  if (isatty(STDERR_FILENO))
    (void)fprintf(stderr, "heddle: building the simulator of %s, for later runs too\n",
                  recipe->title);
  struct path scratch = path_of("%s.build", stem);
  struct path log = path_of("%s.log", stem);
  struct path made = path_of("%s/simulator.so", scratch.text);
  bool built = prepare_scratch(scratch.text, root, config, why) &&
               run_make(scratch.text, recipe, log.text, lock, why);
  if (built && rename(made.text, path_of("%s.so", stem).text) != 0)
    built = diagnose(why, "the build left no %s: see %s", made.text, log.text);
  if (built) (void)remove(log.text);
  remove_tree(scratch.text);
  return built;
}

static bool build_once(const char *stem, const char *root, const struct isa_config *config,
                       const struct simulator_recipe *recipe, struct diagnostic *why) {
  struct path lock_path = path_of("%s.lock", stem);
  int lock = open(lock_path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock < 0)
    return diagnose(why, "cannot write %s (%s): set HEDDLE_CACHE to a folder for simulators",
                    lock_path.text, strerror(errno));
  if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
    (void)fputs("heddle: waiting for another program to build this simulator\n", stderr);
    while (flock(lock, LOCK_EX) != 0 && errno == EINTR) continue;
  }
  bool built = access(path_of("%s.so", stem).text, R_OK) == 0 ||
               build(stem, root, config, recipe, lock, why);
  (void)flock(lock, LOCK_UN);
  (void)close(lock);
  return built;
}

// ---- Pruning ----

static bool is_recent(const char *stem, const char *ending) {
  enum { DAYS_KEPT = 30 };
  struct stat status;
  return stat(path_of("%s%s", stem, ending).text, &status) == 0 &&
         time(NULL) - status.st_mtime < (time_t)DAYS_KEPT * 24 * 60 * 60;
}

// Unless it is being built: removes what a killed build left, and the rest if it has lain unused.
static void prune_one(const char *stem) {
  static const char *const endings[] = {".so", ".log", ".lock"};
  int lock = open(path_of("%s.lock", stem).text, O_RDWR | O_CLOEXEC);
  if (lock < 0) return;
  if (flock(lock, LOCK_EX | LOCK_NB) == 0) {
    remove_tree(path_of("%s.build", stem).text);
    bool is_wanted = false;
    for (size_t i = 0; i < COUNT_OF(endings); i++) is_wanted |= is_recent(stem, endings[i]);
    for (size_t i = 0; !is_wanted && i < COUNT_OF(endings); i++)
      (void)remove(path_of("%s%s", stem, endings[i]).text);
  }
  (void)close(lock);
}

static void prune(const char *cache) {
  enum { STEM_LENGTH = sizeof "simulator-0123456789abcdef" - 1 };
  DIR *folder = opendir(cache);
  if (!folder) return;
  for (const struct dirent *entry; (entry = readdir(folder));)
    if (strlen(entry->d_name) > STEM_LENGTH && !strcmp(entry->d_name + STEM_LENGTH, ".lock") &&
        !strncmp(entry->d_name, "simulator-", strlen("simulator-")))
      prune_one(path_of("%s/%.*s", cache, STEM_LENGTH, entry->d_name).text);
  (void)closedir(folder);
}

// ---- Finding ----

char *simulator_cache_find_recipe(const struct isa_config *config,
                                  const struct simulator_recipe *recipe, struct diagnostic *why) {
  struct path root;
  struct path cache;
  uint64_t hash;
  if (!config_check(config, why) || !find_sources(&root, why) || !find_cache(&cache, why) ||
      !hash_simulator(&hash, root.text, config, recipe, why))
    return NULL;
  struct path stem = path_of("%s/simulator-%016" PRIx64, cache.text, hash);
  struct path simulator = path_of("%s.so", stem.text);
  if (access(simulator.text, R_OK) != 0) {
    if (!build_once(stem.text, root.text, config, recipe, why)) return NULL;
    prune(cache.text);
  }
  (void)utimensat(AT_FDCWD, simulator.text, NULL, 0); // so that it counts as used
  char *path = strdup(simulator.text);
  if (!path) diagnose(why, "the host is out of memory");
  return path;
}

static const struct simulator_recipe portable = {.title = "this configuration for any processor",
                                                 .makefile = "harness/devices/simulator.mk",
                                                 .variables = {"WAVES=0", "NATIVE="},
                                                 .is_portable = true};

char *simulator_cache_find_portable(const struct isa_config *config, struct diagnostic *why) {
  return simulator_cache_find_recipe(config, &portable, why);
}

// A release brings portable simulators along. NULL if it has none of these settings and sources.
static char *find_prebuilt(const struct isa_config *config) {
  struct diagnostic ignored;
  struct path root;
  uint64_t hash;
  if (!find_sources(&root, &ignored) || access(path_of("%s/prebuilt", root.text).text, F_OK) != 0 ||
      !hash_simulator(&hash, root.text, config, &portable, &ignored))
    return NULL;
  return realpath(path_of("%s/prebuilt/simulator-%016" PRIx64 ".so", root.text, hash).text, NULL);
}

char *simulator_cache_find(const struct isa_config *config, bool waves, struct diagnostic *why) {
  struct simulator_recipe recipe = {.title = waves ? "this configuration with every signal"
                                                   : "this configuration",
                                    .makefile = "harness/devices/simulator.mk",
                                    .variables = {waves ? "WAVES=1" : "WAVES=0"}};
  const char *extra = getenv("HEDDLE_SIMULATOR_MAKEFILE");
  struct path whole;
  if (extra && *extra) {
    if (!realpath(extra, whole.text)) {
      diagnose(why, "HEDDLE_SIMULATOR_MAKEFILE: cannot read %s: %s", extra, strerror(errno));
      return NULL;
    }
    recipe.extra_makefile = whole.text;
  }
  char *prebuilt = waves || recipe.extra_makefile ? NULL : find_prebuilt(config);
  return prebuilt ? prebuilt : simulator_cache_find_recipe(config, &recipe, why);
}
