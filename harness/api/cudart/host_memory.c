// Pinned and registered host memory, which kernels use in place and at the host's own addresses.
#include "harness/api/cudart/cudart.h"
#include "harness/api/cudart/table.h"

struct range {
  struct table_entry entry;
  unsigned flags;
};

static struct table ranges;

static cudaError_t add_range(void *host, size_t size, unsigned flags) {
  struct range *range = table_add(&ranges, sizeof *range, host, size);
  if (!range) (void)heddle_free(the_gpu, host);
  REQUIRE(range, cudaErrorMemoryAllocation);
  range->flags = flags;
  return cudaSuccess;
}

static cudaError_t remove_range(void *host, heddle_memory kind) {
  REQUIRE(heddle_memory_at(the_gpu, host) == kind, cudaErrorInvalidValue);
  CHECK(from_status(heddle_free(the_gpu, host)));
  table_remove(&ranges, table_find(&ranges, host));
  return cudaSuccess;
}

void host_memory_reset(void) { table_clear(&ranges); }

bool host_memory_is_pinned(const void *pointer) { return table_find(&ranges, pointer) != NULL; }

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
  enum { ALL_FLAGS = cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined };
  ENTER();
  CHECK(check_unsafe_call());
  REQUIRE(pointer && flags <= ALL_FLAGS, cudaErrorInvalidValue);
  CHECK(allocation_result(heddle_allocate_pinned(the_gpu, pointer, size), size));
  return size ? add_range(*pointer, size, flags) : cudaSuccess;
}

cudaError_t cudaMallocHost(void **pointer, size_t size) {
  return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaFreeHost(void *pointer) {
  ENTER();
  return pointer ? remove_range(pointer, HEDDLE_PINNED_MEMORY) : cudaSuccess;
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
  ENTER();
  REQUIRE(pointer && size > 0 && flags < 2 * cudaHostRegisterReadOnly &&
              heddle_memory_at(the_gpu, pointer) != HEDDLE_PINNED_MEMORY,
          cudaErrorInvalidValue);
  REQUIRE(!table_find_range(&ranges, pointer, size), cudaErrorHostMemoryAlreadyRegistered);
  CHECK(from_status(heddle_register(the_gpu, pointer, size, !!(flags & cudaHostRegisterReadOnly))));
  return add_range(pointer, size, flags & cudaHostRegisterPortable);
}

cudaError_t cudaHostUnregister(void *pointer) {
  ENTER();
  REQUIRE(host_memory_is_pinned(pointer), cudaErrorHostMemoryNotRegistered);
  return remove_range(pointer, HEDDLE_REGISTERED_MEMORY);
}

cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned flags) {
  ENTER();
  REQUIRE(device && flags == 0 && host_memory_is_pinned(host), cudaErrorInvalidValue);
  *device = host;
  return cudaSuccess;
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *host) {
  ENTER();
  const struct range *range = table_find(&ranges, host);
  REQUIRE(flags && range, cudaErrorInvalidValue);
  *flags = range->flags | cudaHostAllocMapped;
  return cudaSuccess;
}
