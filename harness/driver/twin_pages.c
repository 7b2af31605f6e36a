// Both places are shared mappings of one file in memory. A child would go on sharing that file, so
// that what it wrote or freed would change its parent's data. So a fork gives it another.
#include "harness/driver/twin_pages.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "harness/model/host_memory.h"

struct twins {
  struct span pages; // first, for span_compare
  void *twin;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *all_twins; // a tree
static int copying[2];  // a pipe, which the child closes once it has its copies

static bool map_file(void *place, uint64_t size, int file) {
  return mmap(place, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED;
}

// To read a page that was never touched would commit it. But one that is absent may be in swap.
static bool copy_touched_pages(const struct twins *twins, int file) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE), count = twins->pages.size / page;
  uint8_t *is_present = malloc(count);
  struct sysinfo host;
  bool copied =
      is_present && mincore(twins->twin, twins->pages.size, is_present) == 0 && sysinfo(&host) == 0;
  for (size_t i = 0; copied && i < count; i++)
    if (is_present[i] & 1 || host.freeswap != host.totalswap)
      copied =
          pwrite(file, (char *)twins->twin + i * page, page, (off_t)(i * page)) == (ssize_t)page;
  free(is_present);
  return copied;
}

static bool map_new_file(const struct twins *twins, bool keeps_contents) {
  const uint64_t size = twins->pages.size;
  int file = memfd_create("heddle-managed", MFD_CLOEXEC);
  if (file < 0) return false;
  bool mapped =
      ftruncate(file, (off_t)size) == 0 && (!keeps_contents || copy_touched_pages(twins, file)) &&
      map_file(twins->twin, size, file) && map_file(host_pointer(twins->pages.start), size, file);
  (void)close(file);
  return mapped;
}

// ---- Forking ----

static void before_fork(void) {
  pthread_mutex_lock(&lock);
  if (!all_twins || pipe2(copying, O_CLOEXEC) != 0) copying[0] = copying[1] = -1;
}

// A child that can have no copy loses the pages, and crashes if it uses them.
static void take_own_copy(const void *node, VISIT visit, int depth) {
  (void)depth;
  const struct twins *twins = *(struct twins *const *)node;
  if ((visit != postorder && visit != leaf) || (copying[0] >= 0 && map_new_file(twins, true)))
    return;
  (void)munmap(twins->twin, twins->pages.size);
  (void)munmap(host_pointer(twins->pages.start), twins->pages.size);
}

static void end_fork(bool is_parent) {
  if (copying[0] >= 0) {
    (void)close(copying[1]);
    char nothing;
    while (is_parent && read(copying[0], &nothing, 1) < 0 && errno == EINTR) continue;
    (void)close(copying[0]);
  }
  pthread_mutex_unlock(&lock);
}

// The parent waits, or the child would copy what it writes next.
static void in_parent(void) { end_fork(true); }

static void in_child(void) {
  twalk(all_twins, take_own_copy);
  end_fork(false);
}

__attribute__((constructor)) static void watch_forks(void) {
  (void)pthread_atfork(before_fork, in_parent, in_child);
}

// ---- Mapping ----

bool twin_pages_map(struct span pages, void *twin) {
  struct twins *twins = malloc(sizeof *twins);
  if (!twins) return false;
  *twins = (struct twins){pages, twin};
  pthread_mutex_lock(&lock);
  bool mapped = map_new_file(twins, false) && tsearch(twins, &all_twins, span_compare);
  pthread_mutex_unlock(&lock);
  if (!mapped) free(twins);
  return mapped;
}

void twin_pages_forget(struct span pages) {
  pthread_mutex_lock(&lock);
  struct twins *twins = span_find(&all_twins, pages);
  if (twins) tdelete(twins, &all_twins, span_compare);
  pthread_mutex_unlock(&lock);
  free(twins);
}
