// thread_block_tile. One of more than 32 threads spans warps, which meet in shared memory.
#pragma once
#include "groups_of_lanes.h"

namespace cooperative_groups {
namespace details {
// Each tile's barrier has the place in a binary tree that its size and rank give it.
struct tile_memory {
  unsigned counters[32];
  unsigned words[32]; // one for each warp
};
__HEDDLE_GROUP tile_memory &shared_tile_memory() {
  __shared__ tile_memory memory;
  return memory;
}
__HEDDLE_GROUP unsigned *tile_counter(unsigned size) {
  return &shared_tile_memory().counters[(1024 + block_rank()) / size];
}

template <unsigned Size> class warp_tile : public thread_group {
public:
  __HEDDLE_GROUP warp_tile(unsigned parent_rank, unsigned parent_size)
      : thread_group(warps, Size, thread_rank()), meta_rank_(parent_rank / Size),
        meta_size_(parent_size / Size) {}

  static __HEDDLE_GROUP constexpr unsigned size() { return Size; }
  static __HEDDLE_GROUP constexpr unsigned num_threads() { return Size; }
  static __HEDDLE_GROUP unsigned thread_rank() { return block_rank() % Size; }
  __HEDDLE_GROUP unsigned meta_group_rank() const { return meta_rank_; }
  __HEDDLE_GROUP unsigned meta_group_size() const { return meta_size_; }

  // The value that one lane holds in the tile's warp number `warp`, which may differ by thread.
  template <class Value>
  __HEDDLE_GROUP Value from_warp(Value value, unsigned sending_lane, unsigned warp) const {
    volatile unsigned *words = shared_tile_memory().words + block_rank() / Size * (Size / 32);
    return move_words(value, [&](unsigned word) {
      if (lane() == sending_lane) words[thread_rank() / 32] = word;
      sync();
      word = words[warp];
      sync();
      return word;
    });
  }

  // Every thread must name the same rank.
  template <class Value> __HEDDLE_GROUP Value shfl(Value value, unsigned rank) const {
    return from_warp(value, rank % 32, rank % Size / 32);
  }
  __HEDDLE_GROUP int any(int predicate) const {
    return __any_sync(~0u, from_warp(__any_sync(~0u, predicate), 0, lane() % (Size / 32)));
  }
  __HEDDLE_GROUP int all(int predicate) const { return !any(!predicate); }

private:
  unsigned meta_rank_, meta_size_;
};

template <unsigned Size, bool InOneWarp = (Size <= 32)> struct tile {
  typedef lane_tile<Size> type;
};
template <unsigned Size> struct tile<Size, false> {
  typedef warp_tile<Size> type;
};
} // namespace details

__HEDDLE_GROUP void thread_group::sync_warps() const {
  __syncwarp();
  if (details::lane() == 0)
    details::meet(details::tile_counter((unsigned)size_), (unsigned)size_ / 32);
  __syncwarp();
}

template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size> class thread_block_tile<Size, void> : public details::tile<Size>::type {
  static_assert(Size >= 1 && Size <= 1024 && (Size & (Size - 1)) == 0,
                "a tile's size is a power of two, up to 1,024");

public:
  __HEDDLE_GROUP thread_block_tile(unsigned parent_rank, unsigned parent_size)
      : details::tile<Size>::type(parent_rank, parent_size) {}
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size, void> {
public:
  __HEDDLE_GROUP explicit thread_block_tile(const Parent &parent)
      : thread_block_tile<Size, void>(parent.thread_rank(), parent.size()) {}
};

// For tiles that span warps, the whole parent must make this call, which clears their barriers.
template <unsigned Size, class Parent>
__HEDDLE_GROUP thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
  if (Size > 32 && (Size < parent.size() || __is_same(Parent, thread_block))) {
    parent.sync();
    if (parent.thread_rank() % Size == 0) *details::tile_counter(Size) = 0;
    parent.sync();
  }
  return thread_block_tile<Size, Parent>(parent);
}

__HEDDLE_GROUP thread_block_tile<1> this_thread() { return {0, 1}; }
} // namespace cooperative_groups
