// The common access, made quick: threads move whole words, all in global memory or all in shared.
#pragma once
#include <string.h>

#include "harness/model/state.h"

// How the threads' addresses lie. Each field is zero unless it is true of some thread.
struct spread {
  uint32_t at_fault;
  uint32_t off_first; // at another address than the first thread
  uint32_t off_line;  // not at the word after the thread before
};

ALWAYS_INLINE struct spread spread_of(const struct model *model, const struct decoded *decoded,
                                      const struct operands *operands, uint32_t *restrict offsets) {
  const uint32_t *index = operands->a, *base = operands->b;
  const uint32_t scale = decoded->in.scale, low_bits = decoded->access_bytes - 1;
  const uint32_t size = model->space_bytes[decoded->space];
  const uint32_t offset =
      (uint32_t)decoded->in.offset - (decoded->space == ISA_SPACE_GLOBAL ? ISA_GLOBAL_WINDOW : 0);
  const unsigned lowest = lowest_bit(operands->executing);
  const uint32_t first = base[lowest] + (index[lowest] << scale) + offset;
  struct spread spread = {0};
  EACH_THREAD(t) {
    uint32_t own = base[t] + (index[t] << scale) + offset;
    offsets[t] = first ^ ((own ^ first) & ones_if(has_thread(operands->executing, t)));
    spread.at_fault |= (offsets[t] & low_bits) | ones_if(offsets[t] >= size);
    spread.off_first |= offsets[t] ^ first;
    spread.off_line |= offsets[t] ^ (first + 4 * t);
  }
  return spread;
}

ALWAYS_INLINE void load_row(uint32_t *restrict to, const uint8_t *restrict memory,
                            const uint32_t *restrict offsets, struct spread spread) {
  if (!spread.off_line) {
    copy_row(to, memory + offsets[0]);
  } else if (!spread.off_first) {
    uint32_t word;
    memcpy(&word, memory + offsets[0], sizeof word);
    EACH_THREAD(t) to[t] = word;
  } else {
#pragma GCC unroll 8
    EACH_THREAD(t) memcpy(&to[t], memory + offsets[t], sizeof *to);
  }
}

// Returns false, having done nothing, if a thread is at fault. Threads that do not execute load
// what the lowest that does loads.
ALWAYS_INLINE bool move_rows(const struct model *model, const struct warp *warp,
                             const struct decoded *decoded, const struct operands *operands,
                             uint32_t *restrict loaded) {
  uint32_t offsets[ISA_WARP_SIZE];
  struct spread spread = spread_of(model, decoded, operands, offsets);
  if (spread.at_fault) return false;
  uint8_t *memory = decoded->space == ISA_SPACE_SHARED ? warp->block->shared : model->dram;
  for (unsigned word = 0; word < decoded->access_bytes / 4; word++, memory += sizeof(uint32_t)) {
    const uint32_t *data = operands->c + row(word);
    if (decoded->access == ACCESS_LOAD) {
      load_row(loaded + row(word), memory, offsets, spread);
    } else if (!spread.off_line && operands->executing == ALL_THREADS) {
      copy_row(memory + offsets[0], data);
    } else {
      EACH_BIT(t, operands->executing) memcpy(memory + offsets[t], &data[t], sizeof *data);
    }
  }
  return true;
}
