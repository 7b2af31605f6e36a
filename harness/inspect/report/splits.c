// Charges idle lanes to the branch that left them behind. The hardware does not remember which that
// was, so this keeps the textbook's stack of nested splits beside it.
#include "harness/inspect/report/collector.h"

void splits_push(struct followed_warp *warp) {
  bool loops = warp->depth && warp->splits[warp->depth - 1].pc == warp->pc;
  if (loops || warp->depth == ISA_WARP_SIZE) return;
  warp->splits[warp->depth++] = (struct split){warp->pc, warp->threads, count_bits(warp->threads)};
}

static bool runs_within(const struct split *split, uint32_t threads) {
  return threads != split->threads && !(threads & ~split->threads);
}

void splits_charge_issue(struct collector *collector, struct followed_warp *warp) {
  while (warp->depth && !runs_within(&warp->splits[warp->depth - 1], warp->threads)) warp->depth--;
  uint32_t inner = count_bits(warp->threads);
  for (uint32_t level = warp->depth; level-- > 0;) {
    const struct split *split = &warp->splits[level];
    uint64_t *figures = figures_at(collector, split->pc);
    figures[FIGURE_IDLED_LANES] += split->thread_count - inner;
    figures[FIGURE_IDLED_LANE_CYCLES] += (split->thread_count - inner) * warp->own_cycles;
    inner = split->thread_count;
  }
}
