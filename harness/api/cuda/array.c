// Arrays, and texture and surface objects. All are the runtime's, described in other words.
#include <string.h>

#include "asm/base/array.h"
#include "harness/api/cuda/driver.h"
#include "harness/api/cudart/image_object.h"

// ---- Formats ----

static const struct {
  CUarray_format name;
  enum cudaChannelFormatKind kind;
  int bits;
} formats[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8},
    {CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16},
    {CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32},
    {CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8},
    {CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16},
    {CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32},
    {CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16},
    {CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32},
};

static cudaError_t convert_format(struct cudaChannelFormatDesc *converted, CUarray_format name,
                                  unsigned channels) {
  if (name > CU_AD_FORMAT_FLOAT)
    return raise_aloud(cudaErrorNotSupported,
                       "array format %#x is not supported: use integer, half or float channels",
                       (unsigned)name);
  size_t i = 0;
  while (i < COUNT_OF(formats) && formats[i].name != name) i++;
  REQUIRE(i < COUNT_OF(formats) && (channels == 1 || channels == 2 || channels == 4),
          cudaErrorInvalidValue);
  const int bits = formats[i].bits, y = channels > 1 ? bits : 0, z_and_w = channels > 2 ? bits : 0;
  *converted = (struct cudaChannelFormatDesc){bits, y, z_and_w, z_and_w, formats[i].kind};
  return cudaSuccess;
}

static CUarray_format name_of(struct cudaChannelFormatDesc format) {
  for (size_t i = 0; i < COUNT_OF(formats); i++)
    if (formats[i].kind == format.f && formats[i].bits == format.x) return formats[i].name;
  return (CUarray_format)0;
}

static unsigned channels_of(struct cudaChannelFormatDesc format) {
  return (unsigned)((format.x + format.y + format.z + format.w) / format.x);
}

// ---- Arrays ----

static cudaError_t create_3d(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape) {
  REQUIRE(shape, cudaErrorInvalidValue);
  struct cudaChannelFormatDesc format;
  CHECK(convert_format(&format, shape->Format, shape->NumChannels));
  CHECK(cudaMalloc3DArray((cudaArray_t *)array, &format,
                          (struct cudaExtent){shape->Width, shape->Height, shape->Depth},
                          shape->Flags));
  return own_array((cudaArray_t)*array);
}

static cudaError_t create_2d(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *shape) {
  REQUIRE(shape, cudaErrorInvalidValue);
  return create_3d(array, &(CUDA_ARRAY3D_DESCRIPTOR){shape->Width, shape->Height, 0, shape->Format,
                                                     shape->NumChannels, 0});
}

static cudaError_t describe_3d(CUDA_ARRAY3D_DESCRIPTOR *result, CUarray array) {
  struct cudaChannelFormatDesc format;
  struct cudaExtent size;
  unsigned flags;
  CHECK(cudaArrayGetInfo(&format, &size, &flags, (cudaArray_t)array));
  const CUDA_ARRAY3D_DESCRIPTOR shape = {size.width,      size.height,         size.depth,
                                         name_of(format), channels_of(format), flags};
  return GIVE(result, shape);
}

static cudaError_t describe_2d(CUDA_ARRAY_DESCRIPTOR *result, CUarray array) {
  CUDA_ARRAY3D_DESCRIPTOR whole;
  CHECK(describe_3d(&whole, array));
  const CUDA_ARRAY_DESCRIPTOR shape = {whole.Width, whole.Height, whole.Format, whole.NumChannels};
  return GIVE(result, shape);
}

DRIVER_CALL(cuArrayCreate, NEEDS_CONTEXT, (CUarray * array, const CUDA_ARRAY_DESCRIPTOR *shape),
            create_2d(array, shape))
DRIVER_CALL(cuArray3DCreate, NEEDS_CONTEXT, (CUarray * array, const CUDA_ARRAY3D_DESCRIPTOR *shape),
            create_3d(array, shape))
DRIVER_CALL(cuArrayGetDescriptor, NEEDS_INIT, (CUDA_ARRAY_DESCRIPTOR * shape, CUarray array),
            describe_2d(shape, array))
DRIVER_CALL(cuArray3DGetDescriptor, NEEDS_INIT, (CUDA_ARRAY3D_DESCRIPTOR * shape, CUarray array),
            describe_3d(shape, array))
DRIVER_CALL(cuArrayDestroy, NEEDS_INIT, (CUarray array),
            array ? cudaFreeArray((cudaArray_t)array) : cudaErrorInvalidResourceHandle)

// ---- What an object refers to ----

static cudaError_t convert_resource(struct cudaResourceDesc *to, const CUDA_RESOURCE_DESC *from) {
  REQUIRE(from && from->resType <= CU_RESOURCE_TYPE_PITCH2D, cudaErrorInvalidValue);
  *to = (struct cudaResourceDesc){.resType = (enum cudaResourceType)from->resType};
  switch (from->resType) {
  case CU_RESOURCE_TYPE_LINEAR:
    to->res.linear.devPtr = (void *)from->res.linear.devPtr;
    to->res.linear.sizeInBytes = from->res.linear.sizeInBytes;
    return convert_format(&to->res.linear.desc, from->res.linear.format,
                          from->res.linear.numChannels);
  case CU_RESOURCE_TYPE_PITCH2D:
    to->res.pitch2D.devPtr = (void *)from->res.pitch2D.devPtr;
    to->res.pitch2D.width = from->res.pitch2D.width;
    to->res.pitch2D.height = from->res.pitch2D.height;
    to->res.pitch2D.pitchInBytes = from->res.pitch2D.pitchInBytes;
    return convert_format(&to->res.pitch2D.desc, from->res.pitch2D.format,
                          from->res.pitch2D.numChannels);
  default:
    to->res.array.array = (cudaArray_t)from->res.array.hArray;
    return to->res.array.array ? cudaSuccess : cudaErrorInvalidValue;
  }
}

typedef cudaError_t resource_getter(struct cudaResourceDesc *, unsigned long long);

static cudaError_t describe_resource(CUDA_RESOURCE_DESC *to, resource_getter *get,
                                     unsigned long long object) {
  struct cudaResourceDesc from;
  CHECK(get(&from, object));
  CHECK(GIVE(to, (CUDA_RESOURCE_DESC){.resType = (CUresourcetype)from.resType}));
  switch (from.resType) {
  case cudaResourceTypeLinear:
    to->res.linear = (__typeof__(to->res.linear)){
        (uintptr_t)from.res.linear.devPtr, name_of(from.res.linear.desc),
        channels_of(from.res.linear.desc), from.res.linear.sizeInBytes};
    break;
  case cudaResourceTypePitch2D:
    to->res.pitch2D = (__typeof__(to->res.pitch2D)){(uintptr_t)from.res.pitch2D.devPtr,
                                                    name_of(from.res.pitch2D.desc),
                                                    channels_of(from.res.pitch2D.desc),
                                                    from.res.pitch2D.width,
                                                    from.res.pitch2D.height,
                                                    from.res.pitch2D.pitchInBytes};
    break;
  default: to->res.array.hArray = (CUarray)from.res.array.array;
  }
  return cudaSuccess;
}

// ---- Textures ----

// Unless a flag says otherwise, integers of 8 and 16 bits are read as fractions.
static bool has_fractions(const struct cudaResourceDesc *resource) {
  struct cudaChannelFormatDesc format = {0};
  if (resource->resType == cudaResourceTypeLinear) format = resource->res.linear.desc;
  if (resource->resType == cudaResourceTypePitch2D) format = resource->res.pitch2D.desc;
  if (resource->resType == cudaResourceTypeArray)
    (void)cudaGetChannelDesc(&format, resource->res.array.array);
  return format.f != cudaChannelFormatKindFloat && format.x < 32;
}

static cudaError_t create_texture(CUtexObject *texture, const CUDA_RESOURCE_DESC *source,
                                  const CUDA_TEXTURE_DESC *given,
                                  const CUDA_RESOURCE_VIEW_DESC *view) {
  REQUIRE(given && given->flags < 2 * CU_TRSF_SEAMLESS_CUBEMAP, cudaErrorInvalidValue);
  struct cudaResourceDesc resource;
  CHECK(convert_resource(&resource, source));
  const bool is_integer = given->flags & CU_TRSF_READ_AS_INTEGER;
  struct cudaTextureDesc sampling = {
      .filterMode = (enum cudaTextureFilterMode)given->filterMode,
      .readMode = !is_integer && has_fractions(&resource) ? cudaReadModeNormalizedFloat
                                                          : cudaReadModeElementType,
      .sRGB = !!(given->flags & CU_TRSF_SRGB),
      .normalizedCoords = !!(given->flags & CU_TRSF_NORMALIZED_COORDINATES),
      .maxAnisotropy = given->maxAnisotropy,
      .mipmapFilterMode = (enum cudaTextureFilterMode)given->mipmapFilterMode,
      .mipmapLevelBias = given->mipmapLevelBias,
      .minMipmapLevelClamp = given->minMipmapLevelClamp,
      .maxMipmapLevelClamp = given->maxMipmapLevelClamp,
      .disableTrilinearOptimization = !!(given->flags & CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
      .seamlessCubemap = !!(given->flags & CU_TRSF_SEAMLESS_CUBEMAP)};
  memcpy(sampling.addressMode, given->addressMode, sizeof sampling.addressMode);
  memcpy(sampling.borderColor, given->borderColor, sizeof sampling.borderColor);
  const cudaError_t error = cudaCreateTextureObject(texture, &resource, &sampling,
                                                    (const struct cudaResourceViewDesc *)view);
  if (error == cudaErrorInvalidFilterSetting)
    return raise_aloud(cudaErrorNotSupported, "a linear filter on texels that are read as integers "
                                              "is not supported: use CU_TR_FILTER_MODE_POINT");
  CHECK(error);
  find_texture(*texture)->has_integer_flag = is_integer;
  return cudaSuccess;
}

static cudaError_t describe_sampling(CUDA_TEXTURE_DESC *result, CUtexObject handle) {
  const struct image_object *texture = find_texture(handle);
  REQUIRE(result && texture, cudaErrorInvalidValue);
  const struct cudaTextureDesc *kept = &texture->sampling;
  const bool is_integer = texture->has_integer_flag || (kept->readMode == cudaReadModeElementType &&
                                                        has_fractions(&texture->resource));
  *result = (CUDA_TEXTURE_DESC){
      .filterMode = (CUfilter_mode)kept->filterMode,
      .flags = (is_integer ? CU_TRSF_READ_AS_INTEGER : 0U) |
               (kept->normalizedCoords ? CU_TRSF_NORMALIZED_COORDINATES : 0U) |
               (kept->disableTrilinearOptimization ? CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION : 0U) |
               (kept->seamlessCubemap ? CU_TRSF_SEAMLESS_CUBEMAP : 0U),
      .maxAnisotropy = kept->maxAnisotropy,
      .mipmapFilterMode = (CUfilter_mode)kept->mipmapFilterMode,
      .mipmapLevelBias = kept->mipmapLevelBias,
      .minMipmapLevelClamp = kept->minMipmapLevelClamp,
      .maxMipmapLevelClamp = kept->maxMipmapLevelClamp};
  memcpy(result->addressMode, kept->addressMode, sizeof result->addressMode);
  memcpy(result->borderColor, kept->borderColor, sizeof result->borderColor);
  return cudaSuccess;
}

DRIVER_CALL(cuTexObjectCreate, NEEDS_CONTEXT,
            (CUtexObject * texture, const CUDA_RESOURCE_DESC *resource,
             const CUDA_TEXTURE_DESC *sampling, const CUDA_RESOURCE_VIEW_DESC *view),
            create_texture(texture, resource, sampling, view))
DRIVER_CALL(cuTexObjectDestroy, NEEDS_CONTEXT, (CUtexObject texture),
            cudaDestroyTextureObject(texture))
DRIVER_CALL(cuTexObjectGetResourceDesc, NEEDS_CONTEXT,
            (CUDA_RESOURCE_DESC * resource, CUtexObject texture),
            describe_resource(resource, cudaGetTextureObjectResourceDesc, texture))
DRIVER_CALL(cuTexObjectGetTextureDesc, NEEDS_CONTEXT,
            (CUDA_TEXTURE_DESC * sampling, CUtexObject texture),
            describe_sampling(sampling, texture))

// ---- Surfaces ----

static cudaError_t create_surface(CUsurfObject *surface, const CUDA_RESOURCE_DESC *source) {
  struct cudaResourceDesc resource;
  CHECK(convert_resource(&resource, source));
  return cudaCreateSurfaceObject(surface, &resource);
}

DRIVER_CALL(cuSurfObjectCreate, NEEDS_CONTEXT,
            (CUsurfObject * surface, const CUDA_RESOURCE_DESC *resource),
            create_surface(surface, resource))
DRIVER_CALL(cuSurfObjectDestroy, NEEDS_CONTEXT, (CUsurfObject surface),
            cudaDestroySurfaceObject(surface))
DRIVER_CALL(cuSurfObjectGetResourceDesc, NEEDS_CONTEXT,
            (CUDA_RESOURCE_DESC * resource, CUsurfObject surface),
            describe_resource(resource, cudaGetSurfaceObjectResourceDesc, surface))
