// Texture objects: what a routine of the translator needs to know to fetch.
#include <math.h>
#include <string.h>

#include "asm/numbers.h"
#include "asm/ptx/device_library.h"
#include "harness/api/cudart/image_object.h"

static struct table textures;

void textures_reset(void) { table_clear(&textures); }

struct image_object *find_texture(cudaTextureObject_t handle) {
  return find_image_object(&textures, handle);
}

// The texels of any kind of resource.
struct texels {
  struct cudaChannelFormatDesc format;
  struct cudaExtent size;
  void *start;
  size_t row_bytes;
  bool is_cube;
};

static cudaError_t find_texels(const struct cudaResourceDesc *resource, struct texels *texels) {
  switch (resource->resType) {
  case cudaResourceTypeArray: {
    cudaArray_const_t array = resource->res.array.array;
    CHECK(check_array(array));
    *texels = (struct texels){array->format, array->size, array->rows.ptr, array->rows.pitch,
                              array->flags & cudaArrayCubemap};
    return cudaSuccess;
  }
  case cudaResourceTypeLinear: {
    const __typeof__(resource->res.linear) *linear = &resource->res.linear;
    CHECK(check_format(&linear->desc));
    size_t width = linear->sizeInBytes / texel_bytes(linear->desc);
    REQUIRE(width <= MAX_LINEAR_TEXELS, cudaErrorInvalidValue);
    *texels =
        (struct texels){linear->desc, {width, 1, 1}, linear->devPtr, linear->sizeInBytes, false};
    return cudaSuccess;
  }
  case cudaResourceTypePitch2D: {
    const __typeof__(resource->res.pitch2D) *pitched = &resource->res.pitch2D;
    CHECK(check_format(&pitched->desc));
    REQUIRE(pitched->width > 0 && pitched->width <= MAX_ARRAY_WIDTH && pitched->height > 0 &&
                pitched->height <= MAX_ARRAY_HEIGHT &&
                pitched->pitchInBytes % TEXTURE_PITCH_ALIGNMENT == 0 &&
                pitched->width * texel_bytes(pitched->desc) <= pitched->pitchInBytes,
            cudaErrorInvalidValue);
    *texels = (struct texels){pitched->desc,
                              {pitched->width, pitched->height, 1},
                              pitched->devPtr,
                              pitched->pitchInBytes,
                              false};
    return cudaSuccess;
  }
  default:
    return raise_aloud(cudaErrorNotSupported, "mipmapped textures are not supported: use an array");
  }
}

static cudaError_t check_sampling(const struct cudaTextureDesc *sampling,
                                  const struct texels *texels) {
  struct cudaChannelFormatDesc format = texels->format;
  if (texels->is_cube && sampling->seamlessCubemap)
    return raise_aloud(cudaErrorNotSupported,
                       "seamless cube maps are not supported: clear seamlessCubemap");
  if (sampling->sRGB)
    return raise_aloud(cudaErrorNotSupported,
                       "sRGB textures are not supported: convert in the kernel");
  bool is_float = format.f == cudaChannelFormatKindFloat;
  bool normalizes = sampling->readMode == cudaReadModeNormalizedFloat;
  REQUIRE(!normalizes || (!is_float && format.x < 32), cudaErrorInvalidNormSetting);
  REQUIRE(sampling->filterMode == cudaFilterModePoint || is_float || normalizes,
          cudaErrorInvalidFilterSetting);
  for (int axis = 0; axis < 3; axis++)
    REQUIRE(sampling->addressMode[axis] <= cudaAddressModeBorder, cudaErrorInvalidValue);
  return cudaSuccess;
}

// A colour is cut short to the texture's format. Plain integers take the float's low bits.
static uint32_t border_channel(const struct texture_descriptor *descriptor, float colour) {
  if (descriptor->read_normalized) {
    bool is_signed = descriptor->channel_kind == cudaChannelFormatKindSigned;
    double limit = (1U << (8 * descriptor->channel_bytes - is_signed)) - 1;
    return (uint32_t)(int32_t)(fmin(fmax(colour, is_signed ? -1 : 0), 1) * limit);
  }
  uint32_t bits;
  memcpy(&bits, &colour, sizeof bits);
  if (descriptor->channel_kind != cudaChannelFormatKindFloat || descriptor->channel_bytes == 4)
    return bits;
  const uint32_t beyond_f16 = 0x1fff;
  return (uint32_t)number_to_bits(number_from_bits(bits & ~beyond_f16, 4), 2);
}

static struct texture_descriptor describe(const struct texels *texels,
                                          const struct cudaTextureDesc *sampling) {
  struct texture_descriptor descriptor = {
      .data = (uint32_t)(uintptr_t)texels->start,
      .data_high = (uint32_t)((uintptr_t)texels->start >> 32),
      .size = {(uint32_t)texels->size.width, (uint32_t)texels->size.height,
               (uint32_t)texels->size.depth},
      .row_bytes = (uint32_t)texels->row_bytes,
      .slice_bytes = (uint32_t)(texels->row_bytes * texels->size.height),
      .channels = (uint32_t)(8 * texel_bytes(texels->format) / (size_t)texels->format.x),
      .channel_bytes = (uint32_t)texels->format.x / 8,
      .channel_kind = texels->format.f,
      .read_normalized = sampling->readMode == cudaReadModeNormalizedFloat,
      .linear_filter = sampling->filterMode == cudaFilterModeLinear,
      .normalized_coordinates = sampling->normalizedCoords || texels->is_cube,
  };
  for (int axis = 0; axis < 3; axis++) {
    enum cudaTextureAddressMode mode = sampling->addressMode[axis];
    bool repeats = mode == cudaAddressModeWrap || mode == cudaAddressModeMirror;
    descriptor.address_mode[axis] =
        repeats && !descriptor.normalized_coordinates ? cudaAddressModeClamp : mode;
  }
  for (size_t i = 0; i < descriptor.channels; i++) {
    uint32_t channel = border_channel(&descriptor, sampling->borderColor[i]);
    memcpy(&descriptor.border[i * descriptor.channel_bytes], &channel, descriptor.channel_bytes);
  }
  return descriptor;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *handle,
                                    const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *sampling,
                                    const struct cudaResourceViewDesc *view) {
  ENTER();
  REQUIRE(handle && resource && sampling, cudaErrorInvalidValue);
  if (view)
    return raise_aloud(
        cudaErrorNotSupported,
        "texture resource views are not supported: pass a null cudaResourceViewDesc");
  struct texels texels = {0};
  CHECK(find_texels(resource, &texels));
  CHECK(check_sampling(sampling, &texels));
  heddle_memory memory = heddle_memory_at(the_gpu, texels.start);
  REQUIRE(memory != HEDDLE_HOST_MEMORY && memory != HEDDLE_UNALLOCATED &&
              (uintptr_t)texels.start % texel_bytes(texels.format) == 0,
          cudaErrorInvalidValue);

  // Linear memory is fetched by index, and gives zeros outside.
  struct cudaTextureDesc by_index = {.addressMode = {cudaAddressModeBorder},
                                     .readMode = sampling->readMode};
  struct texture_descriptor descriptor =
      describe(&texels, resource->resType == cudaResourceTypeLinear ? &by_index : sampling);
  struct image_object texture = {.resource = *resource, .sampling = *sampling};
  return add_image_object(&textures, &texture, &descriptor, sizeof descriptor, handle);
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle) {
  ENTER();
  if (handle == 0) return cudaSuccess;
  struct image_object *texture = find_texture(handle);
  REQUIRE(texture, cudaErrorInvalidValue);
  return remove_image_object(&textures, texture);
}

cudaError_t cudaGetTextureObjectResourceDesc(struct cudaResourceDesc *resource,
                                             cudaTextureObject_t handle) {
  return get_image_resource(&textures, handle, resource);
}

cudaError_t cudaGetTextureObjectTextureDesc(struct cudaTextureDesc *sampling,
                                            cudaTextureObject_t handle) {
  ENTER();
  const struct image_object *texture = find_texture(handle);
  REQUIRE(sampling && texture, cudaErrorInvalidValue);
  *sampling = texture->sampling;
  return cudaSuccess;
}
