// Copies and fills. Each has a form that takes a stream, and one that may wait.
#include "harness/api/cuda/driver.h"

// ---- Plain copies ----

DRIVER_CALL(cuMemcpy, NEEDS_CONTEXT, (CUdeviceptr to, CUdeviceptr from, size_t size),
            cudaMemcpyAsync((void *)to, (void *)from, size, cudaMemcpyDefault, SYNCHRONOUS))
DRIVER_CALL(cuMemcpyAsync, need_of(stream),
            (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream),
            cudaMemcpyAsync((void *)to, (void *)from, size, cudaMemcpyDefault, stream))
DRIVER_CALL(cuMemcpyHtoD, NEEDS_CONTEXT, (CUdeviceptr to, const void *from, size_t size),
            cudaMemcpyAsync((void *)to, from, size, cudaMemcpyHostToDevice, SYNCHRONOUS))
DRIVER_CALL(cuMemcpyHtoDAsync, need_of(stream),
            (CUdeviceptr to, const void *from, size_t size, CUstream stream),
            cudaMemcpyAsync((void *)to, from, size, cudaMemcpyHostToDevice, stream))
DRIVER_CALL(cuMemcpyDtoH, NEEDS_CONTEXT, (void *to, CUdeviceptr from, size_t size),
            cudaMemcpyAsync(to, (void *)from, size, cudaMemcpyDeviceToHost, SYNCHRONOUS))
DRIVER_CALL(cuMemcpyDtoHAsync, need_of(stream),
            (void *to, CUdeviceptr from, size_t size, CUstream stream),
            cudaMemcpyAsync(to, (void *)from, size, cudaMemcpyDeviceToHost, stream))
DRIVER_CALL(cuMemcpyDtoD, NEEDS_CONTEXT, (CUdeviceptr to, CUdeviceptr from, size_t size),
            cudaMemcpyAsync((void *)to, (void *)from, size, cudaMemcpyDeviceToDevice, SYNCHRONOUS))
DRIVER_CALL(cuMemcpyDtoDAsync, need_of(stream),
            (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream),
            cudaMemcpyAsync((void *)to, (void *)from, size, cudaMemcpyDeviceToDevice, stream))
DRIVER_CALL(cuMemcpyPeer, NEEDS_CONTEXT,
            (CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
             size_t size),
            to_context &&from_context
                ? cudaMemcpyPeerAsync((void *)to, 0, (void *)from, 0, size, SYNCHRONOUS)
                : cudaErrorDeviceUninitialized)
DRIVER_CALL(cuMemcpyPeerAsync, need_of(stream),
            (CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
             size_t size, CUstream stream),
            to_context &&from_context
                ? cudaMemcpyPeerAsync((void *)to, 0, (void *)from, 0, size, stream)
                : cudaErrorDeviceUninitialized)

// ---- Boxes ----

static cudaError_t find_start(void **start, CUmemorytype type, const void *host,
                              CUdeviceptr device) {
  if (type == CU_MEMORYTYPE_ARRAY)
    return raise_aloud(cudaErrorNotSupported,
                       "the driver API's copies take no arrays: use cudaMemcpy3D");
  REQUIRE(type >= CU_MEMORYTYPE_HOST && type <= CU_MEMORYTYPE_UNIFIED, cudaErrorInvalidValue);
  *start = type == CU_MEMORYTYPE_HOST ? (void *)host : (void *)device;
  REQUIRE(type != CU_MEMORYTYPE_DEVICE || heddle_memory_at(the_gpu, *start) != HEDDLE_HOST_MEMORY,
          cudaErrorInvalidValue);
  return cudaSuccess;
}

cudaError_t convert_copy(struct cudaMemcpy3DParms *converted, const CUDA_MEMCPY3D *copy) {
  REQUIRE(copy, cudaErrorInvalidValue);
  const size_t width = copy->WidthInBytes;
  const bool is_one_row = copy->Height == 1 && copy->Depth == 1; // which needs no pitch
  *converted = (struct cudaMemcpy3DParms){
      .srcPos = {copy->srcXInBytes, copy->srcY, copy->srcZ},
      .dstPos = {copy->dstXInBytes, copy->dstY, copy->dstZ},
      .srcPtr = {NULL, is_one_row && !copy->srcPitch ? width : copy->srcPitch, width,
                 copy->srcHeight},
      .dstPtr = {NULL, is_one_row && !copy->dstPitch ? width : copy->dstPitch, width,
                 copy->dstHeight},
      .extent = {width, copy->Height, copy->Depth},
      .kind = cudaMemcpyDefault};
  CHECK(find_start(&converted->srcPtr.ptr, copy->srcMemoryType, copy->srcHost, copy->srcDevice));
  return find_start(&converted->dstPtr.ptr, copy->dstMemoryType, copy->dstHost, copy->dstDevice);
}

static cudaError_t copy_3d(const CUDA_MEMCPY3D *copy, CUstream stream) {
  struct cudaMemcpy3DParms converted;
  CHECK(convert_copy(&converted, copy));
  return cudaMemcpy3DAsync(&converted, stream);
}

static cudaError_t copy_2d(const CUDA_MEMCPY2D *copy, CUstream stream) {
  REQUIRE(copy, cudaErrorInvalidValue);
  const CUDA_MEMCPY3D box = {.srcXInBytes = copy->srcXInBytes,
                             .srcY = copy->srcY,
                             .srcMemoryType = copy->srcMemoryType,
                             .srcHost = copy->srcHost,
                             .srcDevice = copy->srcDevice,
                             .srcPitch = copy->srcPitch,
                             .dstXInBytes = copy->dstXInBytes,
                             .dstY = copy->dstY,
                             .dstMemoryType = copy->dstMemoryType,
                             .dstHost = copy->dstHost,
                             .dstDevice = copy->dstDevice,
                             .dstPitch = copy->dstPitch,
                             .WidthInBytes = copy->WidthInBytes,
                             .Height = copy->Height,
                             .Depth = 1};
  return copy_3d(&box, stream);
}

DRIVER_CALL(cuMemcpy2D, NEEDS_CONTEXT, (const CUDA_MEMCPY2D *copy), copy_2d(copy, SYNCHRONOUS))
DRIVER_CALL(cuMemcpy2DAsync, need_of(stream), (const CUDA_MEMCPY2D *copy, CUstream stream),
            copy_2d(copy, stream))
DRIVER_CALL(cuMemcpy3D, NEEDS_CONTEXT, (const CUDA_MEMCPY3D *copy), copy_3d(copy, SYNCHRONOUS))
DRIVER_CALL(cuMemcpy3DAsync, need_of(stream), (const CUDA_MEMCPY3D *copy, CUstream stream),
            copy_3d(copy, stream))
DRIVER_CALL(cuMemcpy2DUnaligned, NEEDS_CONTEXT, (const CUDA_MEMCPY2D *copy),
            copy_2d(copy, SYNCHRONOUS))

// ---- Fills, whose widths count elements ----

static cudaError_t fill(CUdeviceptr to, size_t pitch, uint32_t value, uint32_t value_bytes,
                        size_t width, size_t height, CUstream stream) {
  CHECK(check_stream(stream));
  REQUIRE(width <= SIZE_MAX / value_bytes, cudaErrorInvalidValue);
  struct work work;
  CHECK(describe_fill(&work, (struct cudaPitchedPtr){.ptr = (void *)to, .pitch = pitch},
                      (struct cudaExtent){width * value_bytes, height, 1}, value, value_bytes));
  return submit_transfer(stream, &work);
}

DRIVER_CALL(cuMemsetD8, NEEDS_CONTEXT, (CUdeviceptr to, unsigned char value, size_t count),
            fill(to, 0, value, sizeof value, count, 1, SYNCHRONOUS))
DRIVER_CALL(cuMemsetD8Async, need_of(stream),
            (CUdeviceptr to, unsigned char value, size_t count, CUstream stream),
            fill(to, 0, value, sizeof value, count, 1, stream))
DRIVER_CALL(cuMemsetD16, NEEDS_CONTEXT, (CUdeviceptr to, unsigned short value, size_t count),
            fill(to, 0, value, sizeof value, count, 1, SYNCHRONOUS))
DRIVER_CALL(cuMemsetD16Async, need_of(stream),
            (CUdeviceptr to, unsigned short value, size_t count, CUstream stream),
            fill(to, 0, value, sizeof value, count, 1, stream))
DRIVER_CALL(cuMemsetD32, NEEDS_CONTEXT, (CUdeviceptr to, unsigned value, size_t count),
            fill(to, 0, value, sizeof value, count, 1, SYNCHRONOUS))
DRIVER_CALL(cuMemsetD32Async, need_of(stream),
            (CUdeviceptr to, unsigned value, size_t count, CUstream stream),
            fill(to, 0, value, sizeof value, count, 1, stream))
DRIVER_CALL(cuMemsetD2D8, NEEDS_CONTEXT,
            (CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height),
            fill(to, pitch, value, sizeof value, width, height, SYNCHRONOUS))
DRIVER_CALL(cuMemsetD2D8Async, need_of(stream),
            (CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height,
             CUstream stream),
            fill(to, pitch, value, sizeof value, width, height, stream))
DRIVER_CALL(cuMemsetD2D16, NEEDS_CONTEXT,
            (CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height),
            fill(to, pitch, value, sizeof value, width, height, SYNCHRONOUS))
DRIVER_CALL(cuMemsetD2D16Async, need_of(stream),
            (CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height,
             CUstream stream),
            fill(to, pitch, value, sizeof value, width, height, stream))
DRIVER_CALL(cuMemsetD2D32, NEEDS_CONTEXT,
            (CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height),
            fill(to, pitch, value, sizeof value, width, height, SYNCHRONOUS))
DRIVER_CALL(cuMemsetD2D32Async, need_of(stream),
            (CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height,
             CUstream stream),
            fill(to, pitch, value, sizeof value, width, height, stream))
