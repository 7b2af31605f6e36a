#include "harness/driver/address_space.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "harness/driver/crash.h"
#include "harness/driver/twin_pages.h"
#include "harness/model/host_memory.h"
#include "isa/isa.h"

enum { LAZY = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };
static const int READ_WRITE = PROT_READ | PROT_WRITE;

static bool map_zeros(void *place, uint64_t size, int protection) {
  return mmap(place, size, protection, LAZY | MAP_FIXED, -1, 0) != MAP_FAILED;
}

// Asking for the same place in every run makes pointers, and so traces, repeat.
static bool reserve(struct span *span) {
  const uint64_t favourite = UINT64_C(0x200000000000), alignment = UINT64_C(1) << 32;
  uint8_t *area = mmap(host_pointer(favourite), span->size + alignment, PROT_NONE, LAZY, -1, 0);
  if (area == MAP_FAILED) return false;
  span->start = round_up((uintptr_t)area, alignment);
  size_t before = span->start - (uintptr_t)area;
  if (before) (void)munmap(area, before);
  (void)munmap(area + before + span->size, alignment - before);
  return true;
}

bool address_space_open(struct address_space *space, uint64_t dram_bytes, struct diagnostic *why) {
  *space = (struct address_space){.all.size = ISA_GLOBAL_WINDOW + dram_bytes,
                                  .page_bytes = (uint64_t)sysconf(_SC_PAGESIZE)};
  if (reserve(&space->all)) {
    uint64_t start = space->all.start;
    space->pinned = (struct span){start + NULL_GUARD_BYTES, ISA_CONSTANT_WINDOW - NULL_GUARD_BYTES};
    space->dram = (struct span){start + ISA_GLOBAL_WINDOW, dram_bytes};
    void *bytes = mmap(NULL, dram_bytes, PROT_READ, LAZY, -1, 0);
    if (bytes != MAP_FAILED) space->dram_bytes = bytes;
  }
  if (!space->dram_bytes)
    return diagnose(why,
                    "cannot reserve %" PRIu64 " GiB of addresses (%s): raise `ulimit -v`, or lower "
                    "dram_kib",
                    (2 * dram_bytes >> 30) + 6, strerror(errno));
  crash_explain_within(space->dram);
  return true;
}

void address_space_close(struct address_space *space) {
  crash_forget(space->dram);
  if (space->all.start) (void)munmap(host_pointer(space->all.start), space->all.size);
  if (space->dram_bytes) (void)munmap(space->dram_bytes, space->dram.size);
  *space = (struct address_space){0};
}

static uint8_t *bytes_behind(const struct address_space *space, uint64_t address) {
  return span_holds(space->dram, address) ? space->dram_bytes + (address - space->dram.start)
                                          : host_pointer(address);
}

bool address_space_use(const struct address_space *space, struct span span,
                       struct diagnostic *why) {
  uint64_t first = span.start - span.start % space->page_bytes;
  return mprotect(bytes_behind(space, first), span_end(span) - first, READ_WRITE) == 0 ||
         diagnose(why, "the host refuses %" PRIu64 " more bytes of memory (%s): see `ulimit -d`",
                  span.size, strerror(errno));
}

bool address_space_share(const struct address_space *space, struct span pages,
                         struct diagnostic *why) {
  struct rlimit file_bytes;
  if (getrlimit(RLIMIT_FSIZE, &file_bytes) == 0 && pages.size > file_bytes.rlim_cur)
    return diagnose(why, "managed memory counts as a file of %" PRIu64 " bytes: raise `ulimit -f`",
                    pages.size);
  if (twin_pages_map(pages, bytes_behind(space, pages.start))) return true;
  diagnose(why, "cannot map managed memory: %s", strerror(errno));
  address_space_unshare(space, pages);
  return false;
}

void address_space_unshare(const struct address_space *space, struct span pages) {
  twin_pages_forget(pages);
  (void)map_zeros(host_pointer(pages.start), pages.size, PROT_NONE);
  (void)map_zeros(bytes_behind(space, pages.start), pages.size, READ_WRITE);
}

void address_space_forget(const struct address_space *space, struct span span, bool is_shared) {
  uint64_t first = round_up(span.start, space->page_bytes);
  uint64_t end = span_end(span) - span_end(span) % space->page_bytes;
  if (first < end)
    (void)madvise(bytes_behind(space, first), end - first, is_shared ? MADV_REMOVE : MADV_DONTNEED);
}

// Each line of the list opens like "55d0c000-55d0e000 rw-p", and they rise.
enum page_access page_access_of(struct span span) {
  FILE *maps = fopen("/proc/self/maps", "re");
  enum page_access access = PAGES_WRITABLE;
  uint64_t covered = span.start;
  char *line = NULL;
  size_t capacity = 0;
  while (maps && covered < span_end(span) && getline(&line, &capacity, maps) > 0) {
    char *rest;
    uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
    if (end <= covered) continue;
    if (start > covered || rest[1] != 'r') break;
    if (rest[2] != 'w') access = PAGES_READABLE;
    covered = end;
  }
  free(line);
  if (maps) (void)fclose(maps);
  return covered < span_end(span) ? PAGES_UNUSABLE : access;
}
