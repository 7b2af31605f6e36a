// Asynchronous copies from global to shared memory. As on any GPU of compute capability 7.5, each
// is done at once, so there is never one to wait for.
#pragma once
#include "cuda_awbarrier_primitives.h"

#ifdef __CUDA__
// `bytes` is 4, 8 or 16, and the alignment of both addresses. The last `zeros` of them are not
// read.
__HEDDLE_DEVICE void __pipeline_memcpy_async(void *to, const void *from, size_t bytes,
                                             size_t zeros = 0) {
  if (zeros) {
    memcpy(to, from, bytes - zeros);
    memset((char *)to + bytes - zeros, 0, zeros);
  } else if (bytes == 16) {
    *(uint4 *)to = *(const uint4 *)from;
  } else if (bytes == 8) {
    *(uint64_t *)to = *(const uint64_t *)from;
  } else {
    assert(bytes == 4);
    *(uint32_t *)to = *(const uint32_t *)from;
  }
}

__HEDDLE_DEVICE void __pipeline_commit() {}
__HEDDLE_DEVICE void __pipeline_wait_prior(size_t) {}

// It adds one to the arrivals that the barrier awaits, and arrives when the copies are done.
__HEDDLE_DEVICE void __pipeline_arrive_on(__mbarrier_t *) {}

namespace nvcuda {
namespace experimental {
class pipeline {
  size_t batches = 0;

public:
  pipeline() = default;
  pipeline(const pipeline &) = delete;
  pipeline &operator=(const pipeline &) = delete;

  __device__ size_t commit() { return batches++; }
  __device__ void commit_and_wait() { commit(); }
  __device__ void wait(size_t) {}
  template <unsigned Batches> __device__ void wait_prior() {}
};

template <class Item> __device__ void memcpy_async(Item &to, const Item &from, pipeline &) {
  __builtin_memcpy(&to, &from, sizeof to);
}

template <class Item, size_t Room, size_t Count>
__device__ void memcpy_async(Item (*to)[Room], const Item (*from)[Count], pipeline &) {
  __pipeline_memcpy_async(to, from, sizeof *to, sizeof *to - sizeof *from);
}
} // namespace experimental
} // namespace nvcuda
#endif
