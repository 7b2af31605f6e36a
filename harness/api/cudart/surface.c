// Surface objects, through which a kernel reads and writes an array's rows in place.
#include "asm/ptx/device_library.h"
#include "harness/api/cudart/image_object.h"

static struct table surfaces;

void surfaces_reset(void) { table_clear(&surfaces); }

static struct surface_descriptor describe(cudaArray_const_t array) {
  bool is_volume = array->declared.depth && !(array->flags & (cudaArrayLayered | cudaArrayCubemap));
  uint32_t slices = (uint32_t)array->size.depth;
  return (struct surface_descriptor){
      .data = (uint32_t)(uintptr_t)array->rows.ptr,
      .data_high = (uint32_t)((uintptr_t)array->rows.ptr >> 32),
      .row_bytes = (uint32_t)array->rows.xsize,
      .row_pitch = (uint32_t)array->rows.pitch,
      .height = (uint32_t)array->size.height,
      .slices = slices,
      .axes = (array->declared.height ? 2U : 1U) + is_volume,
      .width = (uint32_t)array->size.width,
      .rows = (uint32_t)(array->declared.height ? array->declared.height : array->declared.depth),
      .depth = array->declared.height ? (uint32_t)array->declared.depth : 0,
  };
}

// As on an H100, the array need not have the flag cudaArraySurfaceLoadStore.
cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *handle,
                                    const struct cudaResourceDesc *resource) {
  ENTER();
  REQUIRE(handle && resource && resource->resType == cudaResourceTypeArray, cudaErrorInvalidValue);
  CHECK(check_array(resource->res.array.array));
  struct surface_descriptor descriptor = describe(resource->res.array.array);
  return add_image_object(&surfaces, &(struct image_object){.resource = *resource}, &descriptor,
                          sizeof descriptor, handle);
}

// An H100 also takes a surface that is destroyed already.
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t handle) {
  ENTER();
  struct image_object *surface = find_image_object(&surfaces, handle);
  return surface ? remove_image_object(&surfaces, surface) : cudaSuccess;
}

cudaError_t cudaGetSurfaceObjectResourceDesc(struct cudaResourceDesc *resource,
                                             cudaSurfaceObject_t handle) {
  return get_image_resource(&surfaces, handle, resource);
}
