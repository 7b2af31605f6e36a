// Where a load, a store or an atomic goes. This is the only place in C that forms an address.
#pragma once
#include "asm/base/span.h"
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

// A macro, since it serves both 64-bit numbers and vectors of their low words.
#define ADDRESS_SUM(base, index, scale, offset) ((base) + ((index) << (scale)) + (offset))

// The generic address.
ALWAYS_INLINE uint64_t address_from(struct address_sum sum, uint32_t index, uint32_t base,
                                    uint32_t base_high) {
  uint64_t extended = (uint64_t)(index ^ sum.sign) - sum.sign;
  uint64_t whole =
      ADDRESS_SUM((uint64_t)base_high << 32 | base, extended, sum.scale, (uint64_t)sum.offset);
  uint32_t high = ((uint32_t)(whole >> 32) & sum.sum_high) | sum.fixed_high;
  return (uint64_t)high << 32 | (uint32_t)whole;
}

// The same for thread t, from the rows of operands a and b. There must be two rows at b.
ALWAYS_INLINE uint64_t thread_address(struct address_sum sum, const uint32_t *a, const uint32_t *b,
                                      unsigned t) {
  return address_from(sum, a[t], b[t], b[row(1) + t]);
}

// ---- The quick way, for a warp whose threads lie near one another ----
//
// Vectors of 64-bit sums are slow. But if two threads' operands differ only in their low bits, so
// do their addresses, and then the addresses' low words tell how they lie.

// Each mask is zero unless what it says is true of some executing thread.
struct spread {
  uint64_t first;     // the lowest executing thread's address
  uint32_t apart;     // it may differ from that in its upper word
  uint32_t off_first; // it is at another address
  uint32_t off_line;  // it is not at the word after the thread before
};

typedef uint32_t eight_words __attribute__((vector_size(32), aligned(4), may_alias));

ALWAYS_INLINE uint32_t any_bits(const eight_words *words) {
  uint32_t bits = 0;
  for (unsigned i = 0; i < 8; i++) bits |= (*words)[i];
  return bits;
}

// Gives the low word of each thread's address; one that does not execute gets the first's.
ALWAYS_INLINE struct spread spread_of(const struct address_sum *sum, const uint32_t *a,
                                      const uint32_t *b, uint32_t executing,
                                      uint32_t *restrict lows) {
  enum { NEAR_BITS = 29, NEAR_INDEX_BITS = NEAR_BITS - 4 };
  const unsigned lowest = lowest_bit(executing);
  const uint64_t first = thread_address(*sum, a, b, lowest);
  const uint32_t low = (uint32_t)first, *b_high = b + row(1);
  eight_words off_first = {0}, off_line = {0}, apart = {0}, line = {0, 4, 8, 12, 16, 20, 24, 28};
#pragma GCC unroll 4
  for (unsigned t = 0; t < ISA_WARP_SIZE; t += 8, line += 32) {
    const eight_words index = *(const eight_words *)&a[t], base = *(const eight_words *)&b[t];
    const eight_words executes =
        (eight_words)((*(const eight_words *)&thread_bit[t] & executing) != 0);
    const eight_words off =
        (ADDRESS_SUM(base, index, sum->scale, (uint32_t)sum->offset) ^ low) & executes;
    *(eight_words *)&lows[t] = off ^ low;
    off_first |= off;
    off_line |= (off ^ low) - line - low;
    if (sum->sum_high)
      apart |=
          executes & ((*(const eight_words *)&b_high[t] ^ b_high[lowest]) |
                      (base ^ b[lowest]) >> NEAR_BITS | (index ^ a[lowest]) >> NEAR_INDEX_BITS);
  }
  struct spread spread = {first, 0, any_bits(&off_first), any_bits(&off_line)};
  spread.apart = spread.off_first >> NEAR_BITS | (sum->sum_high ? any_bits(&apart) : 0);
  return spread;
}

// Whether every thread's address is sure to lie in the span.
ALWAYS_INLINE bool spread_is_within(struct spread spread, const uint32_t *lows, struct span span) {
  if (spread.apart || !span_holds(span, spread.first)) return false;
  if (!spread.off_first) return true;
  uint32_t least = lows[0], most = lows[ISA_WARP_SIZE - 1];
  if (spread.off_line) {
    EACH_THREAD(t) least = lows[t] < least ? lows[t] : least;
    EACH_THREAD(t) most = lows[t] > most ? lows[t] : most;
  }
  uint64_t high = spread.first >> 32 << 32;
  return span_holds(span, high | least) && span_holds(span, high | most);
}
