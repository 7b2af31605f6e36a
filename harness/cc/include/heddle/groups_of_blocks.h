// thread_group, which any group converts to; thread_block; and grid_group.
#pragma once
#include "../cuda_runtime.h"

#define __HEDDLE_GROUP __device__ __HEDDLE_INLINE

namespace cooperative_groups {
namespace details {
__HEDDLE_GROUP unsigned block_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__HEDDLE_GROUP unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__HEDDLE_GROUP unsigned long long grid_rank() {
  return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}
__HEDDLE_GROUP unsigned long long grid_size() {
  return (unsigned long long)gridDim.x * gridDim.y * gridDim.z;
}
__HEDDLE_GROUP unsigned lane() { return __nvvm_read_ptx_sreg_laneid(); }

// A barrier on a counter that only rises: each opening is a multiple of the number of parties.
__HEDDLE_GROUP void meet(unsigned *counter, unsigned parties) {
  unsigned opening = (atomicAdd(counter, 1) / parties + 1) * parties;
  while ((int)(*(volatile unsigned *)counter - opening) < 0) {
  }
}

// Kernels run one at a time, so they can all share one barrier, which each opening leaves empty.
static __device__ unsigned grid_arrivals, grid_openings;

__HEDDLE_DEVICE void sync_grid() {
  __syncthreads();
  if (block_rank() == 0) {
    unsigned openings = *(volatile unsigned *)&grid_openings, last = (unsigned)grid_size() - 1;
    __threadfence();
    if (atomicInc(&grid_arrivals, last) == last) atomicAdd(&grid_openings, 1);
    while (*(volatile unsigned *)&grid_openings == openings) {
    }
    __threadfence();
  }
  __syncthreads();
}
} // namespace details

class thread_group {
public:
  __HEDDLE_GROUP unsigned long long size() const { return size_; }
  __HEDDLE_GROUP unsigned long long num_threads() const { return size_; }
  __HEDDLE_GROUP unsigned long long thread_rank() const { return rank_; }
  __HEDDLE_GROUP void sync() const {
    if (kind_ == grid)
      details::sync_grid();
    else if (kind_ == block)
      __syncthreads();
    else if (kind_ == lanes)
      __syncwarp(mask_);
    else
      sync_warps();
  }

protected:
  enum kind { lanes, warps, block, grid };
  __HEDDLE_GROUP thread_group(kind which, unsigned long long size, unsigned long long rank,
                              unsigned mask = ~0u)
      : kind_(which), mask_(mask), size_(size), rank_(rank) {}
  __HEDDLE_GROUP void sync_warps() const;
  friend class coalesced_group;

  kind kind_;
  unsigned mask_; // its lanes in this warp
  unsigned long long size_, rank_;
};

class thread_block : public thread_group {
public:
  __HEDDLE_GROUP thread_block() : thread_group(block, size(), thread_rank()) {}
  static __HEDDLE_GROUP void sync() { __syncthreads(); }
  static __HEDDLE_GROUP unsigned size() { return details::block_size(); }
  static __HEDDLE_GROUP unsigned num_threads() { return size(); }
  static __HEDDLE_GROUP unsigned thread_rank() { return details::block_rank(); }
  static __HEDDLE_GROUP dim3 group_index() { return blockIdx; }
  static __HEDDLE_GROUP dim3 thread_index() { return threadIdx; }
  static __HEDDLE_GROUP dim3 group_dim() { return blockDim; }
  static __HEDDLE_GROUP dim3 dim_threads() { return blockDim; }
};

// Its sync needs every block to be resident, as cudaLaunchCooperativeKernel ensures.
class grid_group : public thread_group {
public:
  __HEDDLE_GROUP grid_group()
      : thread_group(grid, num_blocks() * details::block_size(),
                     block_rank() * details::block_size() + details::block_rank()) {}
  __HEDDLE_GROUP bool is_valid() const { return true; }
  static __HEDDLE_GROUP unsigned long long num_blocks() { return details::grid_size(); }
  static __HEDDLE_GROUP unsigned long long block_rank() { return details::grid_rank(); }
  static __HEDDLE_GROUP dim3 block_index() { return blockIdx; }
  static __HEDDLE_GROUP dim3 group_dim() { return gridDim; }
  static __HEDDLE_GROUP dim3 dim_blocks() { return gridDim; }
  static __HEDDLE_GROUP dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  static __HEDDLE_GROUP dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
};

// Large tiles keep their own shared memory, so this holds nothing.
template <unsigned MaxThreads = 1024> struct block_tile_memory {};

__HEDDLE_GROUP grid_group this_grid() { return {}; }
__HEDDLE_GROUP thread_block this_thread_block() { return {}; }
template <unsigned MaxThreads>
__HEDDLE_GROUP thread_block this_thread_block(block_tile_memory<MaxThreads> &) {
  return {};
}

__device__ thread_group this_cluster()
    __HEDDLE_REFUSED("clusters, which need compute capability 9.0: use blocks");
} // namespace cooperative_groups
