// Groups within one warp: coalesced_group, and tiles of up to 32 threads.
#pragma once
#include "groups_of_blocks.h"

namespace cooperative_groups {
namespace details {
// Moves a value of any type, a word at a time.
template <class Value, class Move> __HEDDLE_GROUP Value move_words(Value value, Move move) {
  unsigned words[(sizeof(Value) + 3) / 4] = {};
  memcpy(words, &value, sizeof value);
#pragma unroll
  for (unsigned &word : words) word = move(word);
  memcpy(&value, words, sizeof value);
  return value;
}
} // namespace details

// Any set of a warp's lanes. Their ranks follow the order of the lanes.
class coalesced_group : public thread_group {
public:
  __HEDDLE_GROUP explicit coalesced_group(unsigned mask, unsigned meta_rank = 0,
                                          unsigned meta_size = 1)
      : coalesced_group(mask, __popc(mask), __popc(mask & __nvvm_read_ptx_sreg_lanemask_lt()),
                        meta_rank, meta_size) {}

  __HEDDLE_GROUP void sync() const { __syncwarp(mask_); }
  __HEDDLE_GROUP unsigned size() const { return (unsigned)size_; }
  __HEDDLE_GROUP unsigned num_threads() const { return size(); }
  __HEDDLE_GROUP unsigned thread_rank() const { return (unsigned)rank_; }
  __HEDDLE_GROUP unsigned meta_group_rank() const { return meta_rank_; }
  __HEDDLE_GROUP unsigned meta_group_size() const { return meta_size_; }
  __HEDDLE_GROUP unsigned lane_mask() const { return mask_; }

  template <class Value> __HEDDLE_GROUP Value shfl(Value value, unsigned rank) const {
    unsigned source = lane_of(rank % size()), mask = mask_;
    return details::move_words(value,
                               [=](unsigned word) { return __shfl_sync(mask, word, source); });
  }
  template <class Value> __HEDDLE_GROUP Value shfl_up(Value value, unsigned step) const {
    return shfl(value, thread_rank() - (step <= thread_rank() ? step : 0));
  }
  template <class Value> __HEDDLE_GROUP Value shfl_down(Value value, unsigned step) const {
    return shfl(value, thread_rank() + (step < size() - thread_rank() ? step : 0));
  }

  __HEDDLE_GROUP int any(int predicate) const { return __any_sync(mask_, predicate); }
  __HEDDLE_GROUP int all(int predicate) const { return __all_sync(mask_, predicate); }
  __HEDDLE_GROUP unsigned ballot(int predicate) const {
    return ranks_of(__ballot_sync(mask_, predicate));
  }
  template <class Value> __HEDDLE_GROUP unsigned match_any(Value value) const {
    return ranks_of(__match_any_sync(mask_, value));
  }
  template <class Value> __HEDDLE_GROUP unsigned match_all(Value value, int &same) const {
    return ranks_of(__match_all_sync(mask_, value, &same));
  }

  // The run of `size` ranks in `parent` that holds this thread.
  static __HEDDLE_GROUP coalesced_group tile_of(const thread_group &parent, unsigned size) {
    unsigned rank = (unsigned)parent.rank_, mask = parent.mask_;
    for (unsigned skipped = rank % 32 / size * size; skipped; skipped--) mask &= mask - 1;
    unsigned later = mask;
    for (unsigned taken = 0; taken < size; taken++) later &= later - 1;
    return coalesced_group(mask ^ later, rank / size, ((unsigned)parent.size_ + size - 1) / size);
  }

protected:
  __HEDDLE_GROUP coalesced_group(unsigned mask, unsigned size, unsigned rank, unsigned meta_rank,
                                 unsigned meta_size)
      : thread_group(lanes, size, rank, mask), meta_rank_(meta_rank), meta_size_(meta_size) {}

private:
  __HEDDLE_GROUP unsigned lane_of(unsigned rank) const {
    unsigned lane = 0;
#pragma unroll
    for (unsigned step = 16; step; step /= 2)
      if ((unsigned)__popc(mask_ & ((1u << (lane + step)) - 1)) <= rank) lane += step;
    return lane;
  }
  __HEDDLE_GROUP unsigned ranks_of(unsigned lane_bits) const {
    unsigned ranks = 0, rank = 0;
    for (unsigned rest = mask_; rest; rest &= rest - 1)
      ranks |= (unsigned)((lane_bits & rest & -rest) != 0) << rank++;
    return ranks;
  }

  unsigned meta_rank_, meta_size_;
};

namespace details {
// A tile's lanes are neighbours, so a shuffle's width does the work of finding them.
template <unsigned Size> class lane_tile : public coalesced_group {
public:
  __HEDDLE_GROUP lane_tile(unsigned parent_rank, unsigned parent_size)
      : coalesced_group(~0u >> (32 - Size) << first_lane(), Size, thread_rank(), parent_rank / Size,
                        (parent_size + Size - 1) / Size) {}

  static __HEDDLE_GROUP constexpr unsigned size() { return Size; }
  static __HEDDLE_GROUP constexpr unsigned num_threads() { return Size; }
  static __HEDDLE_GROUP unsigned thread_rank() { return lane() % Size; }

#define __HEDDLE_TILE_SHUFFLE(name)                                                                \
  template <class Value> __HEDDLE_GROUP Value name(Value value, unsigned operand) const {          \
    unsigned mask = mask_;                                                                         \
    return move_words(value,                                                                       \
                      [=](unsigned word) { return __##name##_sync(mask, word, operand, Size); });  \
  }
  __HEDDLE_TILE_SHUFFLE(shfl)
  __HEDDLE_TILE_SHUFFLE(shfl_up)
  __HEDDLE_TILE_SHUFFLE(shfl_down)
  __HEDDLE_TILE_SHUFFLE(shfl_xor)

  __HEDDLE_GROUP unsigned ballot(int predicate) const {
    return (__ballot_sync(mask_, predicate) & mask_) >> first_lane();
  }

private:
  static __HEDDLE_GROUP unsigned first_lane() { return lane() % 32 / Size * Size; }
};
} // namespace details

__HEDDLE_GROUP coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

__HEDDLE_GROUP coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
  assert(size >= 1 && size <= 32 && (size & (size - 1)) == 0);
  return coalesced_group::tile_of(parent, size);
}

template <class Label>
__HEDDLE_GROUP coalesced_group labeled_partition(const coalesced_group &parent, Label label) {
  unsigned mask = __match_any_sync(parent.lane_mask(), (unsigned long long)label),
           leader = mask & -mask;
  unsigned leaders =
      __ballot_sync(parent.lane_mask(), leader >> details::lane() & 1) & parent.lane_mask();
  return coalesced_group(mask, __popc(leaders & (leader - 1)), __popc(leaders));
}

__HEDDLE_GROUP coalesced_group binary_partition(const coalesced_group &parent, bool side) {
  unsigned all = parent.lane_mask(), chosen = __ballot_sync(all, side) & all;
  bool split = chosen != 0 && chosen != all;
  return coalesced_group(side ? chosen : all ^ chosen, split && side, split ? 2 : 1);
}
} // namespace cooperative_groups
