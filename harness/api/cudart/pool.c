// Memory pools. All draw on the one allocator and keep nothing back, so each is only an account.
#include "harness/api/cudart/graph.h"
#include "harness/driver/allocation_tags.h"

enum { REUSE_POLICIES = 3, SIZE_GRANULE = 32 << 20 };

struct CUmemPoolHandle_st {
  struct table_entry entry;
  bool is_destroyed; // the record stays, since its allocations may
  bool forbids_reuse[REUSE_POLICIES];
  uint64_t release_threshold;
  uint64_t used_bytes, most_used_bytes, most_reserved_bytes;
  uint64_t max_bytes; // or 0
};

static struct table pools;
static struct CUmemPoolHandle_st default_pool;
static cudaMemPool_t current_pool = &default_pool;

void pools_reset(void) {
  table_clear(&pools);
  default_pool = (struct CUmemPoolHandle_st){0};
  current_pool = &default_pool;
}

static cudaError_t check_pool(cudaMemPool_t pool) {
  ENTER();
  REQUIRE(pool == &default_pool ||
              (pool && table_find(&pools, pool) == pool && !pool->is_destroyed),
          cudaErrorInvalidValue);
  return cudaSuccess;
}

// ---- Making and choosing ----

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *wishes) {
  ENTER();
  REQUIRE(pool && wishes && wishes->allocType && wishes->location.type, cudaErrorInvalidValue);
  if (wishes->allocType != cudaMemAllocationTypePinned ||
      wishes->location.type != cudaMemLocationTypeDevice)
    return raise_aloud(cudaErrorNotSupported, "pools of host or managed memory are not supported: "
                                              "use cudaMallocHost or cudaMallocManaged");
  REQUIRE(wishes->location.id == 0, cudaErrorInvalidValue);
  *pool = table_add_handle(&pools, sizeof **pool);
  REQUIRE(*pool, cudaErrorMemoryAllocation);
  (*pool)->max_bytes = round_up(wishes->maxSize, SIZE_GRANULE);
  return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  LOCK();
  CHECK(check_pool(pool));
  REQUIRE(pool != &default_pool, cudaErrorInvalidValue);
  pool->is_destroyed = true;
  if (current_pool == pool) current_pool = &default_pool;
  if (!pool->used_bytes) table_remove(&pools, pool);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
  ENTER_QUERY();
  CHECK(check_device(device));
  REQUIRE(pool, cudaErrorInvalidValue);
  *pool = &default_pool;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device) {
  LOCK();
  CHECK(cudaDeviceGetDefaultMemPool(pool, device));
  *pool = current_pool;
  return cudaSuccess;
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  LOCK();
  CHECK(check_device(device));
  CHECK(check_pool(pool));
  current_pool = pool;
  return cudaSuccess;
}

// ---- Allocating ----

static cudaError_t allocate_now(void **pointer, size_t size, cudaMemPool_t pool) {
  if (pool->max_bytes) queue_settle(the_gpu, SETTLE_BUT_FOR_SPINNING); // for the queued frees
  CHECK(check_pool(pool));
  REQUIRE(!pool->max_bytes ||
              (size <= pool->max_bytes && pool->used_bytes <= pool->max_bytes - size),
          cudaErrorMemoryAllocation);
  CHECK(cudaMalloc(pointer, size));
  if (!size || check_pool(pool) != cudaSuccess) return cudaSuccess;
  *tags_of(allocation_at(the_gpu, (uintptr_t)*pointer)) =
      (struct allocation_tags){.pool = pool, .pool_bytes = &pool->used_bytes};
  const uint64_t bytes = pool->used_bytes += size;
  if (bytes > pool->most_used_bytes) pool->most_used_bytes = bytes;
  if (bytes > pool->most_reserved_bytes) pool->most_reserved_bytes = bytes;
  return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  LOCK();
  CHECK(check_pool(pool));
  CHECK(find_stream_for_work(&stream));
  if (!queue_of(stream)->capture) return allocate_now(pointer, size, pool);
  REQUIRE(pointer, cudaErrorInvalidValue);
  struct cudaGraphNodeParams node = allocation_node(size);
  if (size) CHECK(capture_node(queue_of(stream), &node));
  *pointer = node.alloc.dptr;
  return cudaSuccess;
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
  LOCK();
  return cudaMallocFromPoolAsync(pointer, size, current_pool, stream);
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t kept_bytes) {
  (void)kept_bytes;
  return check_pool(pool);
}

// ---- Attributes: the first three are flags, and the rest count bytes ----

static cudaError_t check_attribute_of(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                      const void *value) {
  CHECK(context_usable());
  if (attribute > cudaMemPoolAttrReleaseThreshold) queue_settle(the_gpu, SETTLE_BUT_FOR_SPINNING);
  CHECK(check_pool(pool));
  REQUIRE(value && attribute > 0 && attribute <= cudaMemPoolAttrUsedMemHigh, cudaErrorInvalidValue);
  return cudaSuccess;
}

static uint64_t *count_of(cudaMemPool_t pool, enum cudaMemPoolAttr attribute) {
  switch (attribute) {
  case cudaMemPoolAttrReleaseThreshold: return &pool->release_threshold;
  case cudaMemPoolAttrReservedMemHigh: return &pool->most_reserved_bytes;
  case cudaMemPoolAttrUsedMemHigh: return &pool->most_used_bytes;
  default: return &pool->used_bytes;
  }
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                    void *value) {
  LOCK();
  CHECK(check_attribute_of(pool, attribute, value));
  if (attribute < cudaMemPoolAttrReleaseThreshold)
    *(int *)value = !pool->forbids_reuse[attribute - 1];
  else
    *(uint64_t *)value = *count_of(pool, attribute);
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                    void *value) {
  LOCK();
  CHECK(check_attribute_of(pool, attribute, value));
  if (attribute < cudaMemPoolAttrReleaseThreshold) {
    pool->forbids_reuse[attribute - 1] = !*(int *)value;
  } else if (attribute == cudaMemPoolAttrReleaseThreshold) {
    pool->release_threshold = *(uint64_t *)value;
  } else {
    uint64_t *peak = count_of(pool, attribute);
    REQUIRE(peak != &pool->used_bytes && *(uint64_t *)value == 0, cudaErrorInvalidValue);
    *peak = pool->used_bytes;
  }
  return cudaSuccess;
}

// ---- Access, which the one device always has ----

static cudaError_t check_location(const struct cudaMemLocation *location) {
  REQUIRE(location && location->type == cudaMemLocationTypeDevice, cudaErrorInvalidValue);
  return check_device(location->id);
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const struct cudaMemAccessDesc *wishes,
                                 size_t count) {
  CHECK(check_pool(pool));
  REQUIRE(wishes || !count, cudaErrorInvalidValue);
  for (size_t i = 0; i < count; i++) {
    CHECK(check_location(&wishes[i].location));
    REQUIRE(wishes[i].flags == cudaMemAccessFlagsProtReadWrite, cudaErrorInvalidDevice);
  }
  return cudaSuccess;
}

cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags *flags, cudaMemPool_t pool,
                                 struct cudaMemLocation *location) {
  CHECK(check_pool(pool));
  CHECK(check_location(location));
  REQUIRE(flags, cudaErrorInvalidValue);
  *flags = cudaMemAccessFlagsProtReadWrite;
  return cudaSuccess;
}
