// Texture and surface objects. A handle is the address of a descriptor in device memory, which
// translated code reads to find the texels.
#pragma once
#include "harness/api/cudart/array.h"

struct image_object {
  struct table_entry entry;
  void *descriptor;
  struct cudaResourceDesc resource;
  struct cudaTextureDesc sampling; // of a texture
  bool has_integer_flag;           // from the driver API, which hands it back
};

struct image_object *find_texture(cudaTextureObject_t handle); // or NULL

// Copies the descriptor to the device, and adds a copy of `object` that points at it.
cudaError_t add_image_object(struct table *objects, const struct image_object *object,
                             const void *descriptor, size_t size, unsigned long long *handle);
struct image_object *find_image_object(const struct table *objects, unsigned long long handle);
cudaError_t remove_image_object(struct table *objects, struct image_object *object);
cudaError_t get_image_resource(const struct table *objects, unsigned long long handle,
                               struct cudaResourceDesc *resource);
