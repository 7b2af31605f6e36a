// The `sync` checker: barriers that a block's threads do not all reach, and wrong masks.
//
// A thread that has exited holds up nobody, so an early return is no fault. One that skips a
// meeting and goes on with the work after it is.
#include "harness/inspect/check/checkers.h"
#include "harness/model/units.h"

// ---- Barriers of the whole block ----

void sync_check_arrival(const struct event *event, const struct watched_barrier *barrier) {
  unsigned lane = lowest_bit(event->issue->executing);
  uint32_t pc = actor_of(event, lane).pc;
  if (event->warp->barrier_operand >= ISA_WARP_SIZE || pc == barrier->first.pc) return;
  struct diagnostic *text =
      alarm_raise(event, FAULT_BARRIER, pc, barrier->first.pc, count_bits(event->issue->executing));
  if (!text) return;
  append(text, "has a divergent barrier: threads of one block wait at different __syncthreads");
  append_here(text, event, lane);
  append(text, "\n  the other waits ");
  append_actor(text, event, barrier->first);
}

void sync_check_opening(const struct event *event, const struct watched_barrier *barrier) {
  const struct checked_launch *self = event->launch;
  uint32_t pc = barrier->first.pc;
  for (uint32_t index = 0; !barrier->needed && index < self->block_warps; index++) {
    const struct watched_warp *warp = &event->warp->block->warps[index];
    if (!warp->has_leaver || !survey_is_beyond(self->survey, pc, warp->leaver.pc)) continue;
    struct diagnostic *text =
        alarm_raise(event, FAULT_BARRIER, pc, pc, count_bits(warp->started & ~warp->live));
    if (!text) continue;
    append(text, "has a divergent barrier: some threads of a block skip a __syncthreads\n  ");
    append_actor(text, event, barrier->first);
    append_when(text, event);
    append(text, "\n  another goes on without it ");
    append_actor(text, event, warp->leaver);
  }
}

// ---- Masks ----

static struct diagnostic *raise_mask(const struct event *event, uint32_t pc, uint32_t lanes,
                                     uint32_t mask) {
  struct diagnostic *text = alarm_raise(event, FAULT_MASK, pc, pc, count_bits(lanes));
  if (text) append(text, "has a wrong mask, 0x%08x: ", mask);
  return text;
}

// Lanes that meet in a shared routine may be there for different meetings.
void sync_check_masks(const struct event *event) {
  const uint32_t *masks = event->issue->b, here = event->issue->executing;
  for (uint32_t left = here, group; left; left &= ~group) {
    uint32_t mask = masks[lowest_bit(left)];
    group = threads_equal_to(masks, mask) & here;
    uint32_t unnamed = group & ~mask, others = event->site->in_library ? 0 : mask & here & ~group;
    if (!unnamed && !others) continue;
    uint32_t lanes = unnamed ? unnamed : group;
    unsigned lane = lowest_bit(lanes);
    struct diagnostic *text = raise_mask(event, actor_of(event, lane).pc, lanes, mask);
    if (!text) continue;
    if (unnamed)
      append(text, "it leaves out lane %u, which uses it", lane);
    else
      append(text, "it names lane %u, which gives 0x%08x", lowest_bit(others),
             masks[lowest_bit(others)]);
    append_here(text, event, lane);
  }
}

static void check_awaited(const struct event *event, unsigned waiter) {
  const struct watched_warp *warp = event->warp;
  uint32_t absent = warp->masks[waiter] & event->issue->executing, pc = warp->mask_pcs[waiter];
  if (!absent) return;
  struct actor skipper = actor_of(event, lowest_bit(absent));
  if (!survey_is_beyond(event->launch->survey, pc, skipper.pc)) return;
  struct diagnostic *text = raise_mask(event, pc, absent, warp->masks[waiter]);
  if (!text) return;
  append(text, "it names lane %u, which has taken another path\n  ", lowest_bit(absent));
  append_actor(text, event, (struct actor){pc, warp->index * ISA_WARP_SIZE + waiter});
  append_when(text, event);
  append(text, "\n  that lane goes on ");
  append_actor(text, event, skipper);
}

void sync_check_access(const struct event *event) {
  struct watched_warp *warp = event->warp;
  warp->heard->access_lanes = event->issue->executing;
  warp->heard->access_pc = actor_of(event, lowest_bit(event->issue->executing)).pc;
  for (uint32_t left = warp->at_warpsync; left;
       left &= ~threads_equal_to(warp->masks, warp->masks[lowest_bit(left)]))
    check_awaited(event, lowest_bit(left));
}

// A sum over some lanes commonly shuffles down from beyond its mask, and drops what it gets.
void sync_check_shuffle(const struct event *event) {
  const struct issue *issue = event->issue;
  enum isa_shuffle mode = event->site->in->shuffle;
  if (issue->executing == ALL_THREADS) return;
  EACH_BIT(lane, issue->executing) {
    int source = shuffle_source(mode, (int)lane, issue->b[lane], issue->c[lane]);
    uint32_t mask = event->warp->masks[lane];
    if (source < 0 || !has_thread(event->warp->started & ~issue->executing, (unsigned)source))
      continue;
    bool is_named = has_thread(mask, (unsigned)source);
    if (!is_named && (mode == ISA_SHUFFLE_UP || mode == ISA_SHUFFLE_DOWN)) continue;
    struct diagnostic *text = raise_mask(event, actor_of(event, lane).pc, 1, mask);
    if (!text) continue;
    append(text, "a shuffle reads lane %d, which %s", source,
           is_named ? "has exited" : "it leaves out");
    append_here(text, event, lane);
  }
}
