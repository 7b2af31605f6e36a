#include "harness/cli/sweep/reads.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "asm/base/command/system.h"
#include "harness/cli/sweep/key.h"
#include "harness/devices/cache/cache_folder.h"

const char *start_noting_reads(struct reads *reads) {
  reads->list = scratch_file("reads");
  clock_gettime(CLOCK_REALTIME_COARSE, &reads->start); // the clock that stamps files
  FILE *list = start_file(reads->list);
  if (!list || !finish_file(list, reads->list)) return formatted("cannot write %s", reads->list);

  const char *library = formatted("%s/lib/heddle/note_reads.so", prefix_of(THIS_PROGRAM));
  if (!file_exists(library)) return formatted("%s is missing; install Heddle again", library);
  if (strpbrk(library, " :")) { // which would end its name in LD_PRELOAD
    const char *link = scratch_file("note_reads.so");
    if (symlink(library, link) != 0) return formatted("cannot make %s: %s", link, strerror(errno));
    library = link;
  }
  setenv("HEDDLE_READS", reads->list, true);
  prepend_to_variable("LD_PRELOAD", library);
  // The address sanitizer would otherwise stop a program in which it is not the first library.
  prepend_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
  return NULL;
}

// The rest of the path after the folder; NULL if it lies elsewhere.
static const char *within(const char *path, const char *folder) {
  if (!starts_with(path, folder)) return NULL;
  const char *rest = path + strlen(folder);
  return !*rest ? "." : *rest == '/' ? rest + 1 : NULL;
}

// These differ from computer to computer, or from run to run, or are the simulator's sources.
static struct words folders_without_inputs(const struct reads *reads, const char *results_folder) {
  struct words folders = {0};
  WORDS_ADD(&folders, "/proc", "/sys", "/etc", "/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib",
            "/usr/lib64", "/usr/share/locale", "/dev/fd", "/dev/stdin");
  WORDS_ADD(&folders, results_folder, dirname(formatted("%s", reads->list)));
  const char *sources = formatted("%s/share/heddle", prefix_of(THIS_PROGRAM));
  WORDS_ADD(&folders, formatted("%s/rtl", sources), formatted("%s/generated", sources),
            formatted("%s/harness", sources));
  struct path cache;
  if (cache_find(&cache, &(struct diagnostic){0})) words_add(&folders, formatted("%s", cache.text));
  return folders;
}

static bool is_before(struct timespec a, struct timespec b) {
  return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

// One that is missing counts too, since it may appear. One that was written meanwhile is an output.
static bool is_input(const char *path, const struct reads *reads) {
  struct stat status;
  struct timespec now;
  if (stat(path, &status) != 0) return true;
  clock_gettime(CLOCK_REALTIME, &now);
  return (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) &&
         (is_before(status.st_mtim, reads->start) || is_before(now, status.st_mtim));
}

json_t *keys_of_reads(const struct reads *reads, const char *results_folder) {
  struct words left_out = folders_without_inputs(reads, results_folder);
  const char *suite_folder = kept(getcwd(NULL, 0));
  json_t *keys = json_object();
  FILE *list = fopen(reads->list, "re");
  char *path = NULL;
  for (size_t room = 0; list && getdelim(&path, &room, '\0', list) > 0;) {
    size_t i = 0;
    while (i < left_out.count && !within(path, left_out.at[i])) i++;
    if (i < left_out.count || !is_input(path, reads)) continue;
    const char *name = within(path, suite_folder) ? within(path, suite_folder) : path;
    // JSON has no name that is not UTF-8. An empty one matches no key, so the point runs again.
    if (json_object_set_new(keys, name, json_integer(file_key(name))) != 0)
      json_object_set_new(keys, "", json_integer(0));
  }
  free(path);
  if (list) fclose(list);
  return keys;
}
