// Follows barriers, warpsyncs and exits by the rules of isa/instructions.def, to learn who has met
// whom.
#include <string.h>

#include "harness/inspect/check/checkers.h"

void meetings_start_block(const struct checked_launch *self, struct watched_block *block) {
  block->live_warps = first_bits(self->block_warps);
  memset(block->barriers, 0, sizeof block->barriers);
  for (uint32_t index = 0; index < self->block_warps; index++) {
    struct watched_warp *warp = &block->warps[index];
    warp->started = warp->live = first_bits(self->block_threads - index * ISA_WARP_SIZE);
    warp->at_barrier = warp->at_warpsync = warp->heard->access_lanes = 0;
    warp->has_leaver = false;
    if (self->checkers->on.sync) memset(warp->masks, 0, sizeof warp->masks);
  }
}

// ---- Lanes of a warp ----

static void release_lanes(const struct event *event) {
  struct watched_warp *warp = event->warp;
  for (uint32_t left = warp->at_warpsync; left;) {
    uint32_t mask = warp->masks[lowest_bit(left)];
    uint32_t arrived = threads_equal_to(warp->masks, mask) & left;
    left &= ~arrived;
    if (mask & warp->live & ~arrived) continue;
    warp->at_warpsync &= ~arrived;
    if (event->checkers->on.race) race_lanes_meet(event->launch->races, warp, arrived);
  }
}

ALSO_FOR("avx2")
static void reach_warpsync(const struct event *event) {
  struct watched_warp *warp = event->warp;
  const struct checkers *self = event->checkers;
  const uint32_t *masks = event->issue->b, here = event->issue->executing;
  uint32_t named = 0;
  EACH_THREAD(t) named |= masks[t] & ones_if(has_thread(here, t));
  if (self->on.sync) sync_check_masks(event);

  if (!(named & warp->live & ~here)) { // nobody waits
    copy_threads(warp->masks, masks, here);
    for (uint32_t left = here, group; self->on.race && left; left &= ~group) {
      group = threads_equal_to(masks, masks[lowest_bit(left)]) & left;
      race_lanes_meet(event->launch->races, warp, group);
    }
    return;
  }
  uint32_t arriving = threads_equal_to(masks, masks[lowest_bit(here)]) & here;
  copy_threads(warp->masks, masks, arriving);
  EACH_BIT(lane, arriving) warp->mask_pcs[lane] = actor_of(event, lane).pc;
  warp->at_warpsync |= arriving;
  release_lanes(event);
}

// ---- Warps of a block ----

static void open_if_complete(const struct event *event, uint32_t id) {
  struct checkers *self = event->checkers;
  struct watched_block *block = event->warp->block;
  struct watched_barrier *barrier = &block->barriers[id];
  uint32_t needed = barrier->needed ? barrier->needed : count_bits(block->live_warps);
  if (!barrier->arrivals || (barrier->arrivals < needed && barrier->waiting != block->live_warps))
    return;
  if (self->on.sync) sync_check_opening(event, barrier);
  if (self->on.race) race_barrier_opens(event->launch->races, block, id);
  *barrier = (struct watched_barrier){0};
}

static void arrive_if_whole(const struct event *event) {
  struct watched_warp *warp = event->warp;
  if (warp->at_barrier != warp->live) return;
  uint32_t id = warp->barrier_operand % ISA_BARRIERS;
  struct watched_barrier *barrier = &warp->block->barriers[id];
  warp->at_barrier = 0;
  barrier->needed = warp->barrier_operand / ISA_WARP_SIZE;
  barrier->arrivals++;
  if (warp->barrier_sleeps) barrier->waiting |= 1U << warp->index;
  if (event->checkers->on.race) race_warp_arrives(event->launch->races, warp, id);
  open_if_complete(event, id);
}

static void reach_barrier(const struct event *event) {
  struct watched_warp *warp = event->warp;
  unsigned lane = lowest_bit(event->issue->executing);
  warp->barrier_operand = event->issue->b[lane];
  warp->barrier_sleeps = event->site->in->op != ISA_OP_BAR_ARRIVE;
  warp->at_barrier |= event->issue->executing;

  struct watched_barrier *barrier = &warp->block->barriers[warp->barrier_operand % ISA_BARRIERS];
  if (!barrier->in_use) barrier->first = actor_of(event, lane);
  barrier->in_use = true;
  if (barrier->first.pc != event->issue->pc)
    launches_forget_phases(event->checkers, event->launch->survey);
  if (event->checkers->on.sync) sync_check_arrival(event, barrier);
  arrive_if_whole(event);
}

static void leave(const struct event *event) {
  struct watched_warp *warp = event->warp;
  struct watched_block *block = warp->block;
  uint32_t leavers = event->issue->executing & warp->heard->access_lanes;
  if (leavers) {
    warp->has_leaver = true;
    warp->leaver =
        (struct actor){warp->heard->access_pc, warp->index * ISA_WARP_SIZE + lowest_bit(leavers)};
  }
  warp->live &= ~event->issue->executing;
  if (warp->live) {
    release_lanes(event);
    arrive_if_whole(event);
    return;
  }
  block->live_warps &= ~(1U << warp->index);
  for (uint32_t id = 0; block->live_warps && id < ISA_BARRIERS; id++)
    if (block->barriers[id].in_use) open_if_complete(event, id);
}

void meetings_follow(const struct event *event) {
  switch (event->site->in->op) {
  case ISA_OP_EXIT: leave(event); break;
  case ISA_OP_WARPSYNC: reach_warpsync(event); break;
  default: reach_barrier(event); break;
  }
}
