#include "harness/api/cudart/image_object.h"

#include <string.h>

cudaError_t add_image_object(struct table *objects, const struct image_object *object,
                             const void *descriptor, size_t size, unsigned long long *handle) {
  void *address;
  CHECK(cudaMalloc(&address, size));
  CHECK(cudaMemcpy(address, descriptor, size, cudaMemcpyHostToDevice));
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
  CHECK(cudaFree(object->descriptor));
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
