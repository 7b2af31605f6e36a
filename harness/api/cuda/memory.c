// Allocation. The runtime does it, and this file notes which context owns the result.
#include "harness/api/cuda/driver.h"
#include "harness/api/cudart/array.h"
#include "harness/driver/gpu.h"

// The runtime may free an allocation and use its address again, so a note holds its number too.
struct note {
  struct table_entry entry;
  uint64_t number;
  CUcontext owner;
};

static struct table notes;

static bool still_holds(const struct note *note) {
  const struct allocation *allocation = allocation_at(the_gpu, note->entry.start);
  return allocation && allocation_number(allocation) == note->number;
}

CUcontext allocation_owner(const void *pointer) {
  const struct note *note = table_find(&notes, pointer);
  return note && still_holds(note) ? note->owner : primary_context();
}

// Follows a call that has set the pointer, unless it failed.
static cudaError_t own(cudaError_t error, void *const *pointer) {
  CHECK(error);
  const struct allocation *allocation = allocation_at(the_gpu, (uintptr_t)*pointer);
  if (!allocation) return cudaSuccess;
  for (struct note *old; (old = table_find_range(&notes, *pointer, allocation->size));)
    table_remove(&notes, old);
  struct note *note = table_add(&notes, sizeof *note, *pointer, allocation->size);
  REQUIRE(note, cudaErrorMemoryAllocation);
  note->number = allocation_number(allocation);
  note->owner = current_context();
  return cudaSuccess;
}

cudaError_t own_array(cudaArray_t array) { return own(cudaSuccess, &array->rows.ptr); }

static void release(void *pointer) {
  cudaArray_t array = array_with_rows(pointer);
  switch (heddle_memory_at(the_gpu, pointer)) {
  case HEDDLE_PINNED_MEMORY: (void)cudaFreeHost(pointer); break;
  case HEDDLE_REGISTERED_MEMORY: (void)cudaHostUnregister(pointer); break;
  default: (void)(array ? cudaFreeArray(array) : cudaFree(pointer));
  }
}

// Freeing gives the lock up, so the notes leave the table first.
void allocations_free(CUcontext owner) {
  struct table owned = {0};
  for (struct note *note = (struct note *)notes.first, *next; note; note = next) {
    next = (struct note *)note->entry.next;
    if (note->owner != owner) continue;
    if (still_holds(note)) table_add(&owned, sizeof note->entry, (void *)note->entry.start, 1);
    table_remove(&notes, note);
  }
  for (struct table_entry *entry = owned.first; entry; entry = entry->next)
    release((void *)entry->start);
  table_clear(&owned);
}

// ---- Device and managed memory ----

static cudaError_t allocate_rows(void **pointer, size_t *pitch, size_t width, size_t height,
                                 unsigned element_bytes) {
  REQUIRE(width && height && (element_bytes == 4 || element_bytes == 8 || element_bytes == 16),
          cudaErrorInvalidValue);
  return own(cudaMallocPitch(pointer, pitch, width, height), pointer);
}

DRIVER_CALL(cuMemGetInfo, NEEDS_CONTEXT, (size_t *free_bytes, size_t *total_bytes),
            cudaMemGetInfo(free_bytes, total_bytes))
DRIVER_CALL(cuMemAlloc, NEEDS_CONTEXT, (CUdeviceptr * pointer, size_t size),
            size ? own(cudaMalloc((void **)pointer, size), (void **)pointer)
                 : cudaErrorInvalidValue)
DRIVER_CALL(cuMemAllocPitch, NEEDS_CONTEXT,
            (CUdeviceptr * pointer, size_t *pitch, size_t width, size_t height,
             unsigned element_bytes),
            allocate_rows((void **)pointer, pitch, width, height, element_bytes))
DRIVER_CALL(cuMemAllocManaged, NEEDS_CONTEXT, (CUdeviceptr * pointer, size_t size, unsigned flags),
            size ? own(cudaMallocManaged((void **)pointer, size, flags), (void **)pointer)
                 : cudaErrorInvalidValue)
DRIVER_CALL(cuMemFree, NEEDS_INIT, (CUdeviceptr pointer),
            is_reserved(pointer) ? cudaErrorInvalidValue : cudaFree((void *)pointer))

// ---- Host memory ----

DRIVER_CALL(cuMemAllocHost, NEEDS_CONTEXT, (void **pointer, size_t size),
            own(cudaMallocHost(pointer, size), pointer))
DRIVER_CALL(cuMemHostAlloc, NEEDS_CONTEXT, (void **pointer, size_t size, unsigned flags),
            own(cudaHostAlloc(pointer, size, flags), pointer))
DRIVER_CALL(cuMemFreeHost, NEEDS_INIT, (void *pointer), cudaFreeHost(pointer))
DRIVER_CALL(cuMemHostRegister, NEEDS_CONTEXT, (void *pointer, size_t size, unsigned flags),
            own(cudaHostRegister(pointer, size, flags), &pointer))
DRIVER_CALL(cuMemHostUnregister, NEEDS_INIT, (void *pointer), cudaHostUnregister(pointer))
DRIVER_CALL(cuMemHostGetDevicePointer, NEEDS_CONTEXT,
            (CUdeviceptr * device, void *host, unsigned flags),
            cudaHostGetDevicePointer((void **)device, host, flags))
DRIVER_CALL(cuMemHostGetFlags, NEEDS_CONTEXT, (unsigned *flags, void *host),
            cudaHostGetFlags(flags, host))

// ---- Allocation in a stream ----

DRIVER_CALL(cuMemAllocAsync, need_of(stream), (CUdeviceptr * pointer, size_t size, CUstream stream),
            cudaMallocAsync((void **)pointer, size, stream))
DRIVER_CALL(cuMemAllocFromPoolAsync, need_of(stream),
            (CUdeviceptr * pointer, size_t size, CUmemoryPool pool, CUstream stream),
            cudaMallocFromPoolAsync((void **)pointer, size, pool, stream))
DRIVER_CALL(cuMemFreeAsync, need_of(stream), (CUdeviceptr pointer, CUstream stream),
            is_reserved(pointer) ? cudaErrorInvalidValue : cudaFreeAsync((void *)pointer, stream))
DRIVER_CALL(cuDeviceGetDefaultMemPool, NEEDS_INIT, (CUmemoryPool * pool, CUdevice device),
            cudaDeviceGetDefaultMemPool(pool, device))
DRIVER_CALL(cuDeviceGetMemPool, NEEDS_INIT, (CUmemoryPool * pool, CUdevice device),
            cudaDeviceGetMemPool(pool, device))
DRIVER_CALL(cuDeviceSetMemPool, NEEDS_INIT, (CUdevice device, CUmemoryPool pool),
            cudaDeviceSetMemPool(device, pool))
DRIVER_CALL(cuMemPoolCreate, NEEDS_INIT, (CUmemoryPool * pool, const CUmemPoolProps *wishes),
            cudaMemPoolCreate(pool, (const struct cudaMemPoolProps *)wishes))
DRIVER_CALL(cuMemPoolDestroy, NEEDS_INIT, (CUmemoryPool pool), cudaMemPoolDestroy(pool))
DRIVER_CALL(cuMemPoolSetAccess, NEEDS_INIT,
            (CUmemoryPool pool, const CUmemAccessDesc *wishes, size_t count),
            cudaMemPoolSetAccess(pool, (const struct cudaMemAccessDesc *)wishes, count))
DRIVER_CALL(cuMemPoolGetAccess, NEEDS_INIT,
            (CUmemAccess_flags * flags, CUmemoryPool pool, CUmemLocation *location),
            cudaMemPoolGetAccess((enum cudaMemAccessFlags *)flags, pool,
                                 (struct cudaMemLocation *)location))
DRIVER_CALL(cuMemPoolGetAttribute, NEEDS_INIT,
            (CUmemoryPool pool, CUmemPool_attribute attribute, void *value),
            cudaMemPoolGetAttribute(pool, (enum cudaMemPoolAttr)attribute, value))
DRIVER_CALL(cuMemPoolSetAttribute, NEEDS_INIT,
            (CUmemoryPool pool, CUmemPool_attribute attribute, void *value),
            cudaMemPoolSetAttribute(pool, (enum cudaMemPoolAttr)attribute, value))
DRIVER_CALL(cuMemPoolTrimTo, NEEDS_INIT, (CUmemoryPool pool, size_t kept_bytes),
            cudaMemPoolTrimTo(pool, kept_bytes))

// ---- Hints about managed memory ----

static struct cudaMemLocation place_of(CUmemLocation location) {
  return (struct cudaMemLocation){(enum cudaMemLocationType)location.type, location.id};
}

DRIVER_CALL(cuMemPrefetchAsync, need_of(stream),
            (CUdeviceptr pointer, size_t size, CUmemLocation location, unsigned flags,
             CUstream stream),
            cudaMemPrefetchAsync((void *)pointer, size, place_of(location), flags, stream))
DRIVER_CALL(cuMemAdvise, NEEDS_CONTEXT,
            (CUdeviceptr pointer, size_t size, CUmem_advise advice, CUmemLocation location),
            cudaMemAdvise((void *)pointer, size, (enum cudaMemoryAdvise)advice, place_of(location)))
DRIVER_CALL(cuStreamAttachMemAsync, need_of(stream),
            (CUstream stream, CUdeviceptr pointer, size_t size, unsigned flags),
            cudaStreamAttachMemAsync(stream, (void *)pointer, size, flags))
