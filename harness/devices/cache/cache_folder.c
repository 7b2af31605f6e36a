#include "harness/devices/cache/cache_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "asm/base/array.h"
#include "asm/base/output.h"

// A simulator is kept for a month after its last use, or for a day if newer ones fill the cache.
enum { HOUR = 60 * 60, DAY = 24 * HOUR, MONTH = 30 * DAY, FULL_BYTES = 1 << 30 };

bool cache_find(struct path *cache, struct diagnostic *why) {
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

// ---- Locks ----

// Whoever held the lock before may have removed its file, and then it keeps no one out.
static bool is_still_named(int lock) {
  struct stat status;
  return fstat(lock, &status) != 0 || status.st_nlink > 0;
}

int cache_lock(const char *stem, struct diagnostic *why) {
  struct path path = path_of("%s.lock", stem);
  for (int lock; (lock = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666)) >= 0;
       (void)close(lock)) {
    if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
      if (access(path_of("%s.so", stem).text, F_OK) != 0)
        (void)fputs("heddle: waiting for another program to build this simulator\n", stderr);
      while (flock(lock, LOCK_EX) != 0 && errno == EINTR) continue;
    }
    if (is_still_named(lock)) return lock;
  }
  diagnose(why, "cannot write %s (%s): set HEDDLE_CACHE to a folder for simulators", path.text,
           strerror(errno));
  return -1;
}

// ---- Use ----

bool cache_is_fresh(const char *stem) {
  struct stat status;
  return stat(path_of("%s.so", stem).text, &status) == 0 && time(NULL) - status.st_mtime < HOUR;
}

bool cache_use(const char *stem) {
  struct path simulator = path_of("%s.so", stem);
  (void)utimensat(AT_FDCWD, simulator.text, NULL, 0);
  return access(simulator.text, R_OK) == 0;
}

// ---- Pruning ----

enum { STEM_LENGTH = sizeof "simulator-0123456789abcdef" - 1 };
static const char *const endings[] = {".so", ".log", ".lock"}; // the lock goes last

struct entry {
  char name[STEM_LENGTH + 1];
  time_t last_use;
  off_t bytes;
};

static struct entry measure(const char *cache, const char *name) {
  struct entry entry = {.last_use = 0};
  memcpy(entry.name, name, STEM_LENGTH);
  for (size_t i = 0; i < COUNT_OF(endings); i++) {
    struct stat status;
    if (stat(path_of("%s/%s%s", cache, entry.name, endings[i]).text, &status) != 0) continue;
    if (status.st_mtime > entry.last_use) entry.last_use = status.st_mtime;
    entry.bytes += status.st_size;
  }
  return entry;
}

// It leaves alone one that is being built.
static void prune_one(const char *cache, const char *name, time_t seconds_kept) {
  struct path stem = path_of("%s/%s", cache, name);
  int lock = open(path_of("%s.lock", stem.text).text, O_RDWR | O_CLOEXEC);
  if (lock < 0) return;
  if (flock(lock, LOCK_EX | LOCK_NB) == 0 && is_still_named(lock)) {
    remove_tree(path_of("%s.build", stem.text).text);
    bool is_unused = time(NULL) - measure(cache, name).last_use > seconds_kept;
    for (size_t i = 0; is_unused && i < COUNT_OF(endings); i++)
      (void)remove(path_of("%s%s", stem.text, endings[i]).text);
  }
  (void)close(lock);
}

static bool is_lock(const char *name) {
  return strlen(name) > STEM_LENGTH && !strcmp(name + STEM_LENGTH, ".lock") &&
         !strncmp(name, "simulator-", strlen("simulator-"));
}

static int newest_first(const void *left, const void *right) {
  time_t a = ((const struct entry *)left)->last_use;
  time_t b = ((const struct entry *)right)->last_use;
  return (a < b) - (a > b);
}

void cache_prune(const char *cache) {
  DIR *folder = opendir(cache);
  if (!folder) return;
  struct entry *entries = NULL;
  size_t count = 0;
  for (const struct dirent *file; (file = readdir(folder));)
    if (is_lock(file->d_name) && !ARRAY_APPEND(entries, count, measure(cache, file->d_name))) break;
  (void)closedir(folder);

  if (count) qsort(entries, count, sizeof *entries, newest_first);
  off_t bytes = 0;
  for (size_t i = 0; i < count; i++) {
    bytes += entries[i].bytes;
    prune_one(cache, entries[i].name, bytes > FULL_BYTES ? DAY : MONTH);
  }
  free(entries);
}
