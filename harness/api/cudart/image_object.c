#include "harness/api/cudart/image_object.h"

#include <string.h>

#include "harness/api/cudart/stream.h"
#include "harness/driver/gpu.h"

// As on an H100, making and destroying an object waits for no stream.
static heddle_status write_descriptor(void *address, const void *descriptor, size_t size) {
  struct work work = {WORK_COPY, .copy = {.to = {address, size, size, true},
                                          .from = {descriptor, size, size, false},
                                          .width = size,
                                          .rows = 1,
                                          .slices = 1}};
  struct command *copy = NULL;
  TRY(work_provide(the_gpu, &work));
  TRY(command_extend(the_gpu, &copy, &work, NULL));
  const heddle_status status = queue_wait(the_gpu, copy);
  command_drop(copy);
  return status;
}

cudaError_t add_image_object(struct table *objects, const struct image_object *object,
                             const void *descriptor, size_t size, unsigned long long *handle) {
  void *address;
  CHECK(cudaMalloc(&address, size));
  CHECK(after_waiting(write_descriptor(address, descriptor, size)));
  struct image_object *added = table_add(objects, sizeof *added, address, 1);
  if (!added) (void)cudaFree(address);
  REQUIRE(added, cudaErrorMemoryAllocation);
  *added = (struct image_object){added->entry, address, object->resource, object->sampling, false};
  *handle = (uintptr_t)address;
  return cudaSuccess;
}

struct image_object *find_image_object(const struct table *objects, unsigned long long handle) {
  void *address;
  memcpy((void *)&address, &handle, sizeof address);
  return table_find(objects, address);
}

cudaError_t remove_image_object(struct table *objects, struct image_object *object) {
  CHECK(check_unsafe_call());
  struct work ending = {WORK_FREE, .freed = object->descriptor};
  CHECK(from_status(work_provide(the_gpu, &ending)));
  CHECK(from_status(queue_submit_last(the_gpu, &ending)));
  table_remove(objects, object);
  return cudaSuccess;
}

cudaError_t get_image_resource(const struct table *objects, unsigned long long handle,
                               struct cudaResourceDesc *resource) {
  ENTER();
  const struct image_object *object = find_image_object(objects, handle);
  REQUIRE(resource && object, cudaErrorInvalidValue);
  *resource = object->resource;
  return cudaSuccess;
}
