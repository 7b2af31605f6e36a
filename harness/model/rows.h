// The common access, made quick: threads move whole words, all within one span of memory.
#pragma once
#include <string.h>

#include "harness/model/state.h"

// Returns where the first thread's bytes lie, or NULL if rows may not move there.
ALWAYS_INLINE uint8_t *find_rows(const struct model *model, const struct warp *warp,
                                 const struct decoded *decoded, struct spread spread,
                                 const uint32_t *lows) {
  const struct span shared = model->spaces[ISA_SPACE_SHARED],
                    dram = model->spaces[ISA_SPACE_GLOBAL];
  if (decoded->space != ISA_SPACE_GLOBAL && spread_is_within(spread, lows, shared))
    return warp->block->shared + (spread.first - shared.start);
  if (decoded->space == ISA_SPACE_SHARED || (decoded->could_tear && model->next_block)) return NULL;
  if (spread_is_within(spread, lows, dram)) return model->dram + (spread.first - dram.start);
  if (decoded->could_tear || span_holds(dram, spread.first) || !may_be_hosts(model, spread.first))
    return NULL;
  struct span pages =
      host_memory_around(model->host_memory, spread.first, decoded->access == ACCESS_STORE);
  return spread_is_within(spread, lows, pages) ? host_pointer(spread.first) : NULL;
}

ALWAYS_INLINE ptrdiff_t from_first(struct spread spread, uint32_t low) {
  return (ptrdiff_t)low - (uint32_t)spread.first;
}

ALWAYS_INLINE void load_row(uint32_t *restrict to, const uint8_t *restrict first,
                            const uint32_t *restrict lows, struct spread spread) {
  if (!spread.off_line) {
    copy_row(to, first);
  } else if (!spread.off_first) {
    uint32_t word;
    memcpy(&word, first, sizeof word);
    EACH_THREAD(t) to[t] = word;
  } else {
#pragma GCC unroll 8
    EACH_THREAD(t) memcpy(&to[t], first + from_first(spread, lows[t]), sizeof *to);
  }
}

// Returns false, having done nothing, if the threads do not lie so. Threads that do not execute
// load what the lowest that does loads.
ALWAYS_INLINE bool move_rows(const struct model *model, const struct warp *warp,
                             const struct decoded *decoded, const struct operands *operands,
                             uint32_t *restrict loaded) {
  uint32_t lows[ISA_WARP_SIZE];
  struct spread spread =
      spread_of(&decoded->sum, operands->a, operands->b, operands->executing, lows);
  if ((spread.first | spread.off_first) & (decoded->access_bytes - 1)) return false;
  uint8_t *first = find_rows(model, warp, decoded, spread, lows);
  if (!first) return false;
  for (unsigned word = 0; word < decoded->access_bytes / 4; word++, first += sizeof(uint32_t)) {
    const uint32_t *data = operands->c + row(word);
    if (decoded->access == ACCESS_LOAD) {
      load_row(loaded + row(word), first, lows, spread);
    } else if (!spread.off_line) {
      copy_row(first, data);
    } else {
      EACH_BIT(t, operands->executing)
      memcpy(first + from_first(spread, lows[t]), &data[t], sizeof *data);
    }
  }
  return true;
}
