// Device and managed memory.
#include "harness/api/cudart/graph.h"

enum { PITCH_ALIGNMENT = 512 };

// A size that no GPU has is the program's mistake, or its test. Any other met Heddle's own limit.
cudaError_t allocation_result(heddle_status status, size_t size) {
  static const size_t largest_gpu_bytes = 1ULL << 38;
  CHECK(from_status(gpu_failure(the_gpu))); // the queue has caught up meanwhile
  REQUIRE(status != HEDDLE_OUT_OF_MEMORY || size < largest_gpu_bytes, cudaErrorMemoryAllocation);
  return from_status(status);
}

cudaError_t cudaMalloc(void **pointer, size_t size) {
  ENTER();
  CHECK(check_unsafe_call());
  return allocation_result(heddle_allocate(the_gpu, pointer, size), size);
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
  ENTER();
  CHECK(check_unsafe_call());
  REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost, cudaErrorInvalidValue);
  return allocation_result(heddle_allocate_managed(the_gpu, pointer, size), size);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
  REQUIRE(pitch && width <= SIZE_MAX - PITCH_ALIGNMENT, cudaErrorInvalidValue);
  *pitch = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
  size_t size;
  return cudaMalloc(pointer, __builtin_mul_overflow(*pitch, height, &size) ? SIZE_MAX : size);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pitched, struct cudaExtent extent) {
  REQUIRE(pitched, cudaErrorInvalidValue);
  size_t rows;
  REQUIRE(!__builtin_mul_overflow(extent.height, extent.depth, &rows), cudaErrorMemoryAllocation);
  *pitched = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
  return cudaMallocPitch(&pitched->ptr, &pitched->pitch, extent.width, rows);
}

// Its room stays for as long as a graph may allocate it again.
static cudaError_t free_graph_memory(struct graph_memory *memory, struct command *after) {
  REQUIRE(memory && memory->is_allocated, cudaErrorInvalidValue);
  graph_memory_free(the_gpu, memory, after);
  return cudaSuccess;
}

cudaError_t cudaFree(void *pointer) {
  ENTER();
  CHECK(check_unsafe_call());
  if (graph_memory_at(the_gpu, pointer)) {
    CHECK(after_waiting(heddle_wait(the_gpu)));
    return free_graph_memory(graph_memory_at(the_gpu, pointer), NULL);
  }
  REQUIRE(!host_memory_is_pinned(pointer), cudaErrorInvalidValue);
  return after_waiting(heddle_free(the_gpu, pointer));
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
  ENTER();
  queue_settle(the_gpu, SETTLE_BUT_FOR_SPINNING); // for the frees that are queued
  if (free_bytes) *free_bytes = gpu_property("free_bytes");
  if (total_bytes) *total_bytes = gpu_property("memory_bytes");
  return cudaSuccess;
}

bool memory_is_managed(const void *pointer) {
  return heddle_memory_at(the_gpu, pointer) == HEDDLE_MANAGED_MEMORY ||
         registry_is_managed(pointer);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes,
                                     const void *pointer) {
  ENTER();
  REQUIRE(attributes, cudaErrorInvalidValue);
  void *address = (void *)pointer;
  *attributes = (struct cudaPointerAttributes){.devicePointer = address, .hostPointer = address};
  if (host_memory_is_pinned(address)) {
    attributes->type = cudaMemoryTypeHost;
  } else if (memory_is_managed(address)) {
    attributes->type = cudaMemoryTypeManaged;
  } else if (heddle_memory_at(the_gpu, address) == HEDDLE_DEVICE_MEMORY) {
    attributes->type = cudaMemoryTypeDevice;
    attributes->hostPointer = NULL;
  } else {
    attributes->device = cudaInvalidDeviceId;
    attributes->devicePointer = NULL;
  }
  return cudaSuccess;
}

// ---- Freeing in a stream. pool.c allocates in one. ----

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
  ENTER();
  if (!pointer) return check_stream(stream);
  REQUIRE(!host_memory_is_pinned(pointer), cudaErrorInvalidValue);
  CHECK(find_stream_for_work(&stream));
  struct stream *own = queue_of(stream);
  if (own->capture)
    return capture_node(own,
                        &(struct cudaGraphNodeParams){cudaGraphNodeTypeMemFree, .free = {pointer}});
  CHECK(check_unsafe_call());
  struct graph_memory *memory = graph_memory_at(the_gpu, pointer);
  if (!memory) return submit(stream, &(struct work){WORK_FREE, .freed = pointer}, NULL);
  CHECK(from_status(stream_submit(the_gpu, own, &(struct work){0}, NULL)));
  return free_graph_memory(memory, own->last);
}

// ---- Hints about managed memory, which never has to move ----

static cudaError_t check_hint(const void *pointer, struct cudaMemLocation location) {
  ENTER();
  REQUIRE(memory_is_managed(pointer), cudaErrorInvalidValue);
  return location.type == cudaMemLocationTypeDevice ? check_device(location.id) : cudaSuccess;
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, struct cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream) {
  REQUIRE(size > 0 && flags == 0, cudaErrorInvalidValue);
  CHECK(check_stream(stream));
  return check_hint(pointer, location);
}

cudaError_t cudaMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation location) {
  REQUIRE(size > 0 && advice > 0 && advice <= cudaMemAdviseUnsetAccessedBy, cudaErrorInvalidValue);
  return check_hint(pointer, location);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size,
                                     unsigned flags) {
  (void)size;
  REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
              flags == cudaMemAttachSingle,
          cudaErrorInvalidValue);
  CHECK(check_stream(stream));
  return check_hint(pointer, (struct cudaMemLocation){0});
}
