// The common access, made quick: threads move whole words, all within one span of memory.
#pragma once
#include <string.h>

#include "harness/model/state.h"

// How the threads' addresses lie. Each field is zero unless it is true of some thread.
struct spread {
  uint32_t low_bits;  // of any offset
  uint32_t off_first; // at another address than the first thread
  uint32_t off_line;  // not at the word after the thread before
};

ALWAYS_INLINE struct spread spread_of(const uint32_t *offsets, uint32_t first) {
  struct spread spread = {0};
  EACH_THREAD(t) {
    spread.off_first |= offsets[t] ^ first;
    spread.off_line |= offsets[t] ^ (first + 4 * t);
  }
  spread.low_bits = spread.off_first | first;
  return spread;
}

// Returns where the piece of memory around the address lies, or NULL if rows may not move there.
ALWAYS_INLINE uint8_t *find_piece(const struct model *model, const struct warp *warp,
                                  const struct decoded *decoded, uint64_t address,
                                  struct span *piece) {
  const struct span dram = model->spaces[ISA_SPACE_GLOBAL];
  if (decoded->space != ISA_SPACE_GLOBAL && span_holds(model->spaces[ISA_SPACE_SHARED], address)) {
    *piece = model->spaces[ISA_SPACE_SHARED];
    return warp->block->shared;
  }
  if (decoded->space == ISA_SPACE_SHARED) return NULL;
  if (span_holds(dram, address)) {
    *piece = piece_around(dram, address);
    return model->next_block && decoded->could_tear ? NULL
                                                    : model->dram + (piece->start - dram.start);
  }
  if (decoded->could_tear || !may_be_hosts(model, address)) return NULL;
  struct span pages =
      host_memory_around(model->host_memory, address, decoded->access == ACCESS_STORE);
  *piece = piece_around(pages, address);
  return pages.size ? host_pointer(piece->start) : NULL;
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

// Returns false, having done nothing, if the threads do not lie so. Threads that do not execute
// load what the lowest that does loads.
ALWAYS_INLINE bool move_rows(const struct model *model, const struct warp *warp,
                             const struct decoded *decoded, const struct operands *operands,
                             uint32_t *restrict loaded) {
  const unsigned lowest = lowest_bit(operands->executing);
  const uint64_t first = thread_address(decoded->sum, operands->a, operands->b, lowest);
  struct span piece;
  uint8_t *memory = find_piece(model, warp, decoded, first, &piece);
  uint32_t offsets[ISA_WARP_SIZE];
  if (!memory || offsets_in_piece(decoded->sum, operands->a, operands->b, operands->executing,
                                  piece.start, (uint32_t)piece.size - 1, offsets))
    return false;
  struct spread spread = spread_of(offsets, (uint32_t)(first - piece.start));
  if (spread.low_bits & (decoded->access_bytes - 1)) return false;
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
