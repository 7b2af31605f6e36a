// A launch as a stream of events: blocks that start, and instructions that issue. The model makes
// them itself; for the RTL, harness/inspect/check/port.c draws them from the retirement port.
#pragma once
#include "harness/model/address.h"

struct issue {
  uint32_t warp; // SM * warps + slot
  uint32_t pc;
  uint32_t active, executing, ps;
  const uint32_t *a, *b, *c; // a row of 32 for each word, before the instruction has any effect
  uint64_t cycle;
};

// Telling an instruction costs about as much as the model takes to run it. So the listener says
// when each is worth it, and may change its mind whenever it is told.
enum heed {
  HEED_NEVER,
  HEED_ALWAYS,
  HEED_STRAYS,     // if a thread's address may lie outside `allowed`
  HEED_NON_FINITE, // if that `word` of an operand has an FP32 exponent of all ones
};

struct interest {
  enum heed heed;
  struct address_sum sum;
  struct span allowed;
  uint32_t word;
};

struct heard_warp {
  bool is_followed;                 // every instruction is told, even if no guard holds
  uint32_t access_pc, access_lanes; // the last under HEED_STRAYS, though it was not told
};

struct listener {
  const struct interest *interests; // by PC
  struct heard_warp *warps;
  void (*block_starts)(struct listener *, uint32_t sm, uint32_t slot, const uint32_t place[3]);
  void (*issues)(struct listener *, const struct issue *);
};

ALWAYS_INLINE bool has_stray(const struct interest *interest, const struct issue *issue) {
  uint32_t lows[ISA_WARP_SIZE];
  struct spread spread = spread_of(&interest->sum, issue->a, issue->b, issue->executing, lows);
  return !spread_is_within(spread, lows, interest->allowed);
}

ALWAYS_INLINE bool has_non_finite(const struct interest *interest, const struct issue *issue) {
  const uint32_t exponent = 0x7f800000, one = 0x00800000;
  const size_t first = row(interest->word);
  uint32_t carries = 0; // into the sign
  EACH_THREAD(t) {
    carries |= ((issue->a[first + t] & exponent) + one) | ((issue->b[first + t] & exponent) + one) |
               ((issue->c[first + t] & exponent) + one);
  }
  return carries > INT32_MAX;
}

// Tells the listener, if it wants to know.
ALWAYS_INLINE void listener_offer(struct listener *listener, struct issue issue) {
  const struct interest *interest = &listener->interests[issue.pc];
  struct heard_warp *warp = &listener->warps[issue.warp];
  if (!warp->is_followed) {
    if (interest->heed == HEED_NEVER || !issue.executing) return;
    if (interest->heed == HEED_NON_FINITE && !has_non_finite(interest, &issue)) return;
    if (interest->heed == HEED_STRAYS && !has_stray(interest, &issue)) {
      warp->access_pc = issue.pc;
      warp->access_lanes = issue.executing;
      return;
    }
  }
  struct issue told = issue; // only now need it be in memory
  listener->issues(listener, &told);
}
