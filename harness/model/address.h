// Where a load, a store or an atomic goes. This is the only place in C that forms an address.
#pragma once
#include "harness/common/span.h"
#include "harness/model/access_kind.h"
#include "harness/model/lanes.h"

// The low word of the generic address at which a space starts.
static const uint32_t space_windows[ISA_SPACE_COUNT] = {[ISA_SPACE_GLOBAL] = ISA_GLOBAL_WINDOW,
                                                        [ISA_SPACE_SHARED] = ISA_SHARED_WINDOW,
                                                        [ISA_SPACE_LOCAL] = ISA_LOCAL_WINDOW,
                                                        [ISA_SPACE_CONSTANT] = ISA_CONSTANT_WINDOW};

ALWAYS_INLINE uint64_t space_start(enum isa_space space, uint32_t pointer_high) {
  return (uint64_t)pointer_high << 32 | space_windows[space];
}

// An instruction's share of its addresses, as masks, so that a loop over threads has no branch.
struct address_sum {
  uint32_t scale;
  int32_t offset;
  uint32_t sign;       // the index's top bit, if that is a sign
  uint32_t sum_high;   // all ones if the upper word comes from the sum
  uint32_t fixed_high; // the upper word if it does not
};

static inline struct address_sum address_sum_of(const struct isa_instruction *in,
                                                uint32_t pointer_high) {
  enum isa_space space = isa_operations[in->op].space;
  bool is_wide = in->addressing != ISA_ADDRESSING_A32;
  // Global instructions name generic addresses already; the others name offsets.
  int32_t window = space == ISA_SPACE_GLOBAL ? 0 : (int32_t)space_windows[space];
  return (struct address_sum){.scale = in->scale,
                              .offset = in->offset + window,
                              .sign = in->addressing == ISA_ADDRESSING_A64S ? 1U << 31 : 0,
                              .sum_high = ones_if(is_wide),
                              .fixed_high = is_wide ? 0 : pointer_high};
}

// The generic address: base + index * 2^scale + offset.
ALWAYS_INLINE uint64_t address_from(struct address_sum sum, uint32_t index, uint32_t base,
                                    uint32_t base_high) {
  uint64_t extended = (uint64_t)(index ^ sum.sign) - sum.sign;
  uint64_t whole =
      ((uint64_t)base_high << 32 | base) + (extended << sum.scale) + (uint64_t)sum.offset;
  uint32_t high = ((uint32_t)(whole >> 32) & sum.sum_high) | sum.fixed_high;
  return (uint64_t)high << 32 | (uint32_t)whole;
}

// The same for thread t, from the rows of operands a and b. There must be two rows at b.
ALWAYS_INLINE uint64_t thread_address(struct address_sum sum, const uint32_t *a, const uint32_t *b,
                                      unsigned t) {
  return address_from(sum, a[t], b[t], b[row(1) + t]);
}

// ---- The quick way, for a warp whose threads all go to one span ----
//
// Vectors of 64-bit sums are slow. But threads whose operands differ only in their low bits lie
// within 1 GiB of one another, and then the low words of their addresses tell the rest.

// The part of the span that lies in the same aligned 2 GiB as an address that it holds.
ALWAYS_INLINE struct span piece_around(struct span span, uint64_t address) {
  const uint64_t piece_bytes = UINT64_C(1) << 31, first = address - address % piece_bytes;
  uint64_t start = span.start > first ? span.start : first;
  uint64_t end = span_end(span) < first + piece_bytes ? span_end(span) : first + piece_bytes;
  return (struct span){start, end - start};
}

// Gives each executing thread's offset in a piece that holds the lowest one's address; the others
// get the lowest's. Returns nonzero if some thread may lie past `last`, or outside the piece.
ALWAYS_INLINE uint32_t offsets_in_piece(struct address_sum sum, const uint32_t *a,
                                        const uint32_t *b, uint32_t executing, uint64_t start,
                                        uint32_t last, uint32_t *restrict offsets) {
  enum { NEAR_BASE_BITS = 29, NEAR_INDEX_BITS = 25 };
  const unsigned lowest = lowest_bit(executing);
  const struct address_sum low = {sum.scale, (int32_t)((uint32_t)sum.offset - (uint32_t)start), 0,
                                  0, 0};
  const uint32_t first = (uint32_t)address_from(low, a[lowest], b[lowest], 0);
  uint32_t doubts = 0;
  EACH_THREAD(t) {
    uint32_t own = (uint32_t)address_from(low, a[t], b[t], 0);
    offsets[t] = first ^ ((own ^ first) & ones_if(has_thread(executing, t)));
    doubts |= ones_if(offsets[t] > last);
  }
  if (!sum.sum_high) return doubts;
  const uint32_t *b_high = b + row(1);
  EACH_THREAD(t) {
    uint32_t apart = (b_high[t] ^ b_high[lowest]) | (b[t] ^ b[lowest]) >> NEAR_BASE_BITS |
                     (a[t] ^ a[lowest]) >> NEAR_INDEX_BITS;
    doubts |= apart & ones_if(has_thread(executing, t));
  }
  return doubts;
}
