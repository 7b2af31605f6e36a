// The `init` checker: reads of global memory that nothing has written. It keeps a bit for each
// byte.
#include <stdlib.h>
#include <string.h>

#include "harness/inspect/check/checkers.h"

enum { RUN = 56 }; // the most bits that one unaligned 64-bit word is sure to hold

// The host writes managed, pinned and registered memory unseen.
bool init_track(struct region *region) {
  if (region->is.kind != ALLOCATION_DEVICE) return true;
  region->written = calloc(region->is.size / 8 + sizeof(uint64_t), 1);
  if (region->written) region->unwritten = region->is.size;
  return region->written;
}

// ---- Runs of bits ----

static uint64_t low_bits(uint32_t count) { return (UINT64_C(1) << count) - 1; }

static uint32_t next_run(size_t done, size_t size) {
  return size - done < RUN ? (uint32_t)(size - done) : RUN;
}

static uint64_t get_run(const struct region *region, uint64_t offset, uint32_t count) {
  uint64_t word = UINT64_MAX;
  if (region && region->unwritten) memcpy(&word, region->written + offset / 8, sizeof word);
  return word >> offset % 8 & low_bits(count);
}

static void put_run(struct region *region, uint64_t offset, uint32_t count, uint64_t bits) {
  uint64_t word;
  memcpy(&word, region->written + offset / 8, sizeof word);
  uint64_t old = word >> offset % 8 & low_bits(count);
  if (old == bits) return;
  region->unwritten += old ? (uint32_t)__builtin_popcountll(old) : 0;
  region->unwritten -= bits == low_bits(count) ? count : (uint32_t)__builtin_popcountll(bits);
  word ^= (old ^ bits) << offset % 8;
  memcpy(region->written + offset / 8, &word, sizeof word);
}

static void mark(struct region *region, uint64_t offset, size_t size) {
  for (size_t done = 0; done < size; done += RUN)
    put_run(region, offset + done, next_run(done, size), low_bits(next_run(done, size)));
}

static bool is_marked(const struct region *region, uint64_t offset, size_t size) {
  for (size_t done = 0; done < size; done += RUN)
    if (get_run(region, offset + done, next_run(done, size)) != low_bits(next_run(done, size)))
      return false;
  return true;
}

// ---- The host's copies ----

// A copy within the device carries what was unwritten along. `from` is NULL for the host.
static void carry_row(struct region *to, uint64_t to_offset, const struct region *from,
                      uint64_t from_offset, size_t width) {
  for (size_t done = 0; done < width; done += RUN) {
    uint32_t count = next_run(done, width);
    uint64_t at = to_offset < from_offset ? done : width - done - count; // may overlap
    put_run(to, to_offset + at, count, get_run(from, from_offset + at, count));
  }
}

void init_follow_copy(struct checkers *self, const struct observed_copy *copy) {
  struct region *to = region_at(self, copy->to.address);
  if (!to || !to->written) return;
  const struct region *from = region_at(self, copy->from.address);
  const bool was_written = !to->unwritten;
  for (size_t i = 0; i < copy->rows; i++)
    carry_row(to, copy->to.address - to->is.start + i * copy->to.pitch, from,
              from ? copy->from.address - from->is.start + i * copy->from.pitch : 0, copy->width);
  if (was_written && to->unwritten) launches_forget_region(self, to);
}

// ---- Kernels ----

// A wide load may take a struct's padding along, and a swap the other half of its word.
static bool matters(const struct event *event, uint64_t missing) {
  const struct site *site = event->site;
  if (missing == low_bits(site->bytes)) return true;
  if (site->access != ACCESS_LOAD || site->bytes <= sizeof(uint32_t)) return !site->swaps;
  for (uint32_t word = 0; word < site->d_words; word++)
    if ((missing >> 4 * word & 0xf) == 0xf &&
        survey_computes_with(event->launch->survey, event->issue->pc, site->in->d + word))
      return true;
  return false;
}

static void check_read(const struct event *event, const struct region *region, unsigned lane) {
  uint64_t offset = event->addresses[lane] - region->is.start;
  uint32_t bytes = event->site->bytes;
  uint64_t missing = get_run(region, offset, bytes) ^ low_bits(bytes);
  if (!missing || !matters(event, missing)) return;
  uint32_t pc = actor_of(event, lane).pc;
  struct diagnostic *text = alarm_raise(event, FAULT_UNWRITTEN, pc, pc, 1);
  if (!text) return;
  append(text, "%s of uninitialised memory: nothing has written offset %s of %s",
         access_in_words(event->site->in).text,
         with_commas(offset + lowest_bit((uint32_t)missing)).text, region_name(region).text);
  append_here(text, event, lane);
}

ALSO_FOR("avx2")
static bool is_one_range(const struct event *event) {
  const uint64_t first = event->addresses[0], bytes = event->site->bytes;
  uint64_t differences = 0;
  EACH_THREAD(t) differences |= event->addresses[t] ^ (first + t * bytes);
  return !differences;
}

void init_check(const struct event *event, struct region *region, uint32_t lanes) {
  const struct site *site = event->site;
  bool only_writes = site->access == ACCESS_STORE ||
                     (site->access == ACCESS_ATOMIC && site->in->atomic == ISA_ATOMIC_EXCH &&
                      site->in->d == ISA_RZ);
  if (lanes == ALL_THREADS && is_one_range(event)) {
    uint64_t offset = event->addresses[0] - region->is.start;
    if (only_writes) mark(region, offset, row(site->bytes));
    if (only_writes || is_marked(region, offset, row(site->bytes))) return;
  }
  EACH_BIT(lane, lanes) {
    if (!only_writes) check_read(event, region, lane);
    if (site->access != ACCESS_LOAD)
      mark(region, event->addresses[lane] - region->is.start, site->bytes);
  }
}
