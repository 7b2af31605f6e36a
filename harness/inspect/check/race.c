// The `race` checker: two threads touch a byte of shared memory, one writes, and nothing orders
// them.
//
// A clock ticks at each meeting of threads, and each access is stamped with it. A meeting gives
// those who were there a horizon: the others' accesses with an earlier stamp have happened for
// them.
#include <stdlib.h>
#include <string.h>

#include "harness/inspect/check/checkers.h"

enum manner {
  PLAIN,
  ATOMIC,
  SIGNAL, // on a lock or a flag, which a plain store may also set
};

struct touch {
  uint32_t time; // 0 for none
  uint32_t pc;
  uint16_t thread, manner;
};

// A word of shared memory; or less, for a kernel that has narrower accesses.
struct cell {
  struct touch write;
  struct touch reads[2]; // the latest, and one by another thread: of another warp, if any
  uint32_t value;
};

struct block_horizons {
  struct cell *cells;
  uint32_t everyone;
  uint32_t barriers[ISA_BARRIERS][MOST_BLOCK_WARPS]; // what the warps that have come there bring
};

struct warp_horizons {
  uint32_t warps[MOST_BLOCK_WARPS];
  uint32_t lanes[ISA_WARP_SIZE][ISA_WARP_SIZE]; // [who][of whom]
  uint32_t released, acquired;                  // its last atomic, and its last with a result
};

struct races {
  uint32_t now;
  uint32_t cell_shift;
  size_t cell_count, block_count, warp_count;
  struct cell *cells;
  struct block_horizons *blocks;
  struct warp_horizons *warps;
};

struct races *races_create(const struct isa_config *config) {
  struct races *races = calloc(1, sizeof *races);
  if (!races) return NULL;
  races->cell_count = (size_t)config->sms * config->shared_kib * 1024;
  races->block_count = (size_t)config->sms * config->blocks;
  races->warp_count = (size_t)config->sms * config->warps;
  races->cells = calloc(races->cell_count, sizeof *races->cells);
  races->blocks = calloc(races->block_count, sizeof *races->blocks);
  races->warps = calloc(races->warp_count, sizeof *races->warps);
  if (races->cells && races->blocks && races->warps) return races;
  races_destroy(races);
  return NULL;
}

void races_destroy(struct races *races) {
  if (!races) return;
  free(races->cells);
  free(races->blocks);
  free(races->warps);
  free(races);
}

// ---- Meetings ----

// When the clock runs out, all that has happened is forgotten.
static uint32_t tick(struct races *races) {
  if (++races->now) return races->now;
  memset(races->cells, 0, races->cell_count * sizeof *races->cells);
  memset(races->warps, 0, races->warp_count * sizeof *races->warps);
  for (size_t i = 0; i < races->block_count; i++)
    races->blocks[i] = (struct block_horizons){.cells = races->blocks[i].cells, .everyone = 1};
  return races->now = 1;
}

ALWAYS_INLINE void raise_to(uint32_t *restrict horizons, const uint32_t *restrict others) {
  EACH_THREAD(i) horizons[i] = horizons[i] > others[i] ? horizons[i] : others[i];
}

void race_start_block(struct checkers *self, const struct watched_block *block, uint32_t sm,
                      uint32_t slot) {
  struct races *races = self->races;
  races->cell_shift = lowest_bit(self->survey->least_shared_bytes);
  races->blocks[block->number].cells =
      &races->cells[(sm * self->gpu->config->shared_kib * 1024) +
                    (slot * self->launch->shared_bytes >> races->cell_shift)];
  races->blocks[block->number].everyone = tick(races);
}

ALSO_FOR("avx2")
static void join_lanes(struct warp_horizons *horizons, uint32_t lanes, uint32_t now) {
  uint32_t joined[ISA_WARP_SIZE];
  EACH_THREAD(t) joined[t] = now & ones_if(has_thread(lanes, t));
  EACH_BIT(lane, lanes) raise_to(joined, horizons->lanes[lane]);
  EACH_BIT(lane, lanes) memcpy(horizons->lanes[lane], joined, sizeof joined);
}

void race_lanes_meet(struct races *races, const struct watched_warp *warp, uint32_t lanes) {
  uint32_t now = tick(races);
  if (lanes == warp->live)
    races->warps[warp->number].warps[warp->index] = now;
  else
    join_lanes(&races->warps[warp->number], lanes, now);
}

void race_warp_arrives(struct races *races, const struct watched_warp *warp, uint32_t barrier) {
  race_lanes_meet(races, warp, warp->live);
  raise_to(races->blocks[warp->block->number].barriers[barrier], races->warps[warp->number].warps);
}

void race_barrier_opens(struct races *races, const struct watched_block *block, uint32_t barrier) {
  struct block_horizons *horizons = &races->blocks[block->number];
  uint32_t waiting = block->barriers[barrier].waiting;
  if (waiting == block->live_warps) {
    horizons->everyone = tick(races);
    return;
  }
  EACH_BIT(index, waiting)
  raise_to(races->warps[block->warps[index].number].warps, horizons->barriers[barrier]);
}

// Any atomic may hand over a lock, in shared memory or in global.
void race_release(const struct event *event) {
  struct races *races = event->checkers->races;
  races->warps[event->warp->number].released = tick(races);
}

void race_acquire(const struct event *event) {
  struct races *races = event->checkers->races;
  races->warps[event->warp->number].acquired = races->now;
}

// ---- Accesses ----

static bool has_happened(const struct event *event, struct touch earlier, uint32_t thread) {
  const struct races *races = event->checkers->races;
  const struct watched_warp *warp = event->warp;
  const struct warp_horizons *own = &races->warps[warp->number];
  uint32_t index = earlier.thread / ISA_WARP_SIZE;
  if (earlier.thread == thread || earlier.time < own->warps[index]) return true;
  if (index == warp->index &&
      earlier.time < own->lanes[thread % ISA_WARP_SIZE][earlier.thread % ISA_WARP_SIZE])
    return true;
  const struct warp_horizons *other = own - warp->index + index;
  return earlier.time < other->released && earlier.time < own->acquired;
}

static void report(const struct event *event, struct touch earlier, bool was_write, unsigned lane) {
  struct actor actor = actor_of(event, lane);
  struct diagnostic *text = alarm_raise(event, FAULT_RACE, actor.pc, earlier.pc, 1);
  if (!text) return;
  append(text, "has a race: it %s at offset %s of shared memory, which another thread %s",
         access_in_words(event->site->in).text, with_commas(event->offsets[lane]).text,
         was_write ? "wrote" : "read");
  append_here(text, event, lane);
  append(text, "\n  the other %s ", was_write ? "wrote" : "read");
  append_actor(text, event, (struct actor){earlier.pc, earlier.thread});
  append(text, "\n  to mend it: put %s between them",
         earlier.thread / ISA_WARP_SIZE == event->warp->index ? "__syncwarp() or __syncthreads()"
                                                              : "__syncthreads()");
}

// `earlier` is since the block's last barrier. Returns whether it races with `touch`.
static bool conflicts(const struct event *event, struct touch earlier, struct touch *touch) {
  const struct site *site = event->site;
  struct races *races = event->checkers->races;
  struct warp_horizons *own = &races->warps[event->warp->number];
  if (site->polls) { // it sees the flag, and so all that its writer did before
    uint32_t *horizon = &own->warps[earlier.thread / ISA_WARP_SIZE];
    if (*horizon <= earlier.time) *horizon = earlier.time + 1;
    if (earlier.time == races->now) tick(races);
    return false;
  }
  if (site->access == ACCESS_STORE && earlier.manner == SIGNAL) {
    touch->manner = SIGNAL;
    race_release(event);
  }
  return (earlier.manner == PLAIN || touch->manner == PLAIN) &&
         !has_happened(event, earlier, touch->thread);
}

ALWAYS_INLINE void note_read(struct cell *cell, struct touch touch, uint32_t everyone) {
  struct touch *reads = cell->reads;
  if (reads[0].time >= everyone && reads[0].thread != touch.thread) {
    uint32_t index = touch.thread / ISA_WARP_SIZE;
    bool keeps_other_warp = reads[0].thread / ISA_WARP_SIZE == index && reads[1].time >= everyone &&
                            reads[1].thread / ISA_WARP_SIZE != index;
    if (!keeps_other_warp) reads[1] = reads[0];
  }
  reads[0] = touch;
}

// Threads that store the same value do not race with each other.
static bool visit_cell(const struct event *event, struct cell *cell, struct touch touch,
                       uint32_t value, uint32_t everyone) {
  enum access_kind access = event->site->access;
  unsigned lane = touch.thread % ISA_WARP_SIZE;
  bool races = false;
  if (cell->write.time >= everyone &&
      (access != ACCESS_STORE || cell->write.manner != PLAIN || cell->value != value) &&
      conflicts(event, cell->write, &touch)) {
    report(event, cell->write, true, lane);
    races = true;
  }
  if (access == ACCESS_LOAD) {
    note_read(cell, touch, everyone);
    return races;
  }
  for (int i = 0; i < 2 && !races; i++)
    if (cell->reads[i].time >= everyone && conflicts(event, cell->reads[i], &touch)) {
      report(event, cell->reads[i], false, lane);
      races = true;
    }
  cell->write = touch;
  cell->value = value;
  return races;
}

ALWAYS_INLINE struct touch touch_of(const struct event *event, unsigned lane) {
  const struct site *site = event->site;
  struct actor actor = actor_of(event, lane);
  bool is_atomic = site->access == ACCESS_ATOMIC;
  enum manner manner = is_atomic ? ATOMIC : PLAIN;
  if (site->polls || site->swaps || (is_atomic && site->in->atomic == ISA_ATOMIC_EXCH))
    manner = SIGNAL;
  return (struct touch){event->checkers->races->now, actor.pc, (uint16_t)actor.thread,
                        (uint16_t)manner};
}

// What a store puts in the cell that holds that byte of it.
ALWAYS_INLINE uint32_t cell_value(const uint32_t *data, unsigned lane, uint32_t byte,
                                  uint32_t shift) {
  return data[row(byte / 4) + lane] >> 8 * (byte % 4) & UINT32_MAX >> (32 - (8U << shift));
}

static void visit_lanes(const struct event *event, const struct block_horizons *block,
                        uint32_t lanes) {
  const struct site *site = event->site;
  const uint32_t shift = event->checkers->races->cell_shift;
  EACH_BIT(lane, lanes) {
    struct touch touch = touch_of(event, lane);
    struct cell *cell = &block->cells[event->offsets[lane] >> shift];
    for (uint32_t byte = 0; byte < site->bytes; byte += 1U << shift, cell++) {
      uint32_t value =
          site->access == ACCESS_STORE ? cell_value(event->issue->c, lane, byte, shift) : 0;
      if (visit_cell(event, cell, touch, value, block->everyone)) break;
    }
  }
}

// Whether it is before the barrier, or the thread's own, or one of two atomics.
ALWAYS_INLINE bool is_harmless(const struct touch *earlier, struct touch touch, uint32_t everyone) {
  return earlier->time < everyone || (earlier->manner == touch.manner &&
                                      (touch.manner == ATOMIC || earlier->thread == touch.thread));
}

// The common case, made quick: each lane's `count` cells hold only what is harmless. Returns the
// lanes from the first for which that is not so.
ALWAYS_INLINE uint32_t visit_harmless(const struct event *event, const struct block_horizons *block,
                                      uint32_t lanes, enum access_kind access, uint32_t count) {
  struct touch touch = touch_of(event, 0);
  if (touch.manner == SIGNAL || event->site->in_library) return lanes;
  const uint32_t first_thread = touch.thread, shift = event->checkers->races->cell_shift;
  const uint32_t everyone = block->everyone, *data = event->issue->c;
  struct cell *cells = block->cells;
  for (; lanes; lanes &= lanes - 1) {
    const unsigned lane = lowest_bit(lanes);
    struct cell *cell = &cells[event->offsets[lane] >> shift];
    touch.thread = (uint16_t)(first_thread + lane);
    for (uint32_t i = 0; i < count; i++, cell++) {
      if (!is_harmless(&cell->write, touch, everyone)) return lanes;
      if (access == ACCESS_LOAD) {
        note_read(cell, touch, everyone);
        continue;
      }
      const struct touch *reads = cell->reads;
      if (reads[0].time >= everyone &&
          (!is_harmless(reads, touch, everyone) || reads[1].time >= everyone))
        return lanes;
      cell->write = touch;
      cell->value = access == ACCESS_STORE ? cell_value(data, lane, i << shift, shift) : 0;
    }
  }
  return 0;
}

// The calls with constants each become a tight loop.
void race_check(const struct event *event, uint32_t lanes) {
  const struct races *races = event->checkers->races;
  const struct block_horizons *block = &races->blocks[event->warp->block->number];
  const enum access_kind access = event->site->access;
  const uint32_t count = event->site->bytes >> races->cell_shift;
  if (count == 1 && access == ACCESS_LOAD)
    lanes = visit_harmless(event, block, lanes, ACCESS_LOAD, 1);
  else if (count == 1 && access == ACCESS_STORE)
    lanes = visit_harmless(event, block, lanes, ACCESS_STORE, 1);
  else
    lanes = visit_harmless(event, block, lanes, access, count);
  visit_lanes(event, block, lanes);
}
