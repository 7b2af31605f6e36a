// Pinned and registered host memory, which kernels use in place and at the host's own addresses.
#include "harness/api/cudart/cudart.h"
#include "harness/driver/allocation_tags.h"
#include "harness/driver/gpu.h"

static unsigned *flags_at(const void *host) {
  return &tags_of(allocation_at(the_gpu, (uintptr_t)host))->host_flags;
}

static cudaError_t release(void *host, heddle_memory kind) {
  REQUIRE(heddle_memory_at(the_gpu, host) == kind, cudaErrorInvalidValue);
  return from_status(heddle_free(the_gpu, host));
}

static bool overlaps_pinned(const void *start, size_t size) {
  const struct allocation *found =
      span_find(&the_gpu->memory.allocations, (struct span){(uintptr_t)start, size});
  return found && (found->kind == ALLOCATION_PINNED || found->kind == ALLOCATION_REGISTERED);
}

bool host_memory_is_pinned(const void *pointer) { return overlaps_pinned(pointer, 1); }

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
  enum { ALL_FLAGS = cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined };
  ENTER();
  CHECK(check_unsafe_call());
  REQUIRE(pointer && flags <= ALL_FLAGS, cudaErrorInvalidValue);
  CHECK(allocation_result(heddle_allocate_pinned(the_gpu, pointer, size), size));
  if (size) *flags_at(*pointer) = flags;
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void **pointer, size_t size) {
  return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaFreeHost(void *pointer) {
  ENTER();
  return pointer ? release(pointer, HEDDLE_PINNED_MEMORY) : cudaSuccess;
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
  ENTER();
  REQUIRE(pointer && size > 0 && flags < 2 * cudaHostRegisterReadOnly &&
              heddle_memory_at(the_gpu, pointer) != HEDDLE_PINNED_MEMORY,
          cudaErrorInvalidValue);
  REQUIRE(!overlaps_pinned(pointer, size), cudaErrorHostMemoryAlreadyRegistered);
  CHECK(from_status(heddle_register(the_gpu, pointer, size, !!(flags & cudaHostRegisterReadOnly))));
  *flags_at(pointer) = flags & cudaHostRegisterPortable;
  return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *pointer) {
  ENTER();
  REQUIRE(host_memory_is_pinned(pointer), cudaErrorHostMemoryNotRegistered);
  return release(pointer, HEDDLE_REGISTERED_MEMORY);
}

cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned flags) {
  ENTER();
  REQUIRE(device && flags == 0 && host_memory_is_pinned(host), cudaErrorInvalidValue);
  *device = host;
  return cudaSuccess;
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *host) {
  ENTER();
  REQUIRE(flags && host_memory_is_pinned(host), cudaErrorInvalidValue);
  *flags = *flags_at(host) | cudaHostAllocMapped;
  return cudaSuccess;
}
