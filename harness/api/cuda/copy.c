// Copies and fills. Each has a form that takes a stream, and one that may wait.
#include "harness/api/cuda/driver.h"
#include "harness/api/cudart/array.h"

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

// An array stands for its rows, since these copies count bytes and the runtime's count texels.
static cudaError_t find_end(struct cudaPitchedPtr *end, CUmemorytype type, const void *host,
                            CUdeviceptr device, CUarray array, struct cudaPos at,
                            struct cudaExtent box) {
  REQUIRE(type >= CU_MEMORYTYPE_HOST && type <= CU_MEMORYTYPE_UNIFIED, cudaErrorInvalidValue);
  if (type == CU_MEMORYTYPE_ARRAY)
    return array ? rows_of((cudaArray_t)array, at, box, end) : cudaErrorInvalidValue;
  end->ptr = type == CU_MEMORYTYPE_HOST ? (void *)host : (void *)device;
  if (!end->pitch && box.height == 1 && box.depth == 1)
    end->pitch = box.width; // one row needs none
  REQUIRE(type != CU_MEMORYTYPE_DEVICE || heddle_memory_at(the_gpu, end->ptr) != HEDDLE_HOST_MEMORY,
          cudaErrorInvalidValue);
  return cudaSuccess;
}

cudaError_t convert_copy(struct cudaMemcpy3DParms *converted, const CUDA_MEMCPY3D *copy) {
  REQUIRE(copy, cudaErrorInvalidValue);
  const struct cudaExtent box = {copy->WidthInBytes, copy->Height, copy->Depth};
  *converted =
      (struct cudaMemcpy3DParms){.srcPos = {copy->srcXInBytes, copy->srcY, copy->srcZ},
                                 .dstPos = {copy->dstXInBytes, copy->dstY, copy->dstZ},
                                 .srcPtr = {NULL, copy->srcPitch, box.width, copy->srcHeight},
                                 .dstPtr = {NULL, copy->dstPitch, box.width, copy->dstHeight},
                                 .extent = box,
                                 .kind = cudaMemcpyDefault};
  CHECK(find_end(&converted->srcPtr, copy->srcMemoryType, copy->srcHost, copy->srcDevice,
                 copy->srcArray, converted->srcPos, box));
  return find_end(&converted->dstPtr, copy->dstMemoryType, copy->dstHost, copy->dstDevice,
                  copy->dstArray, converted->dstPos, box);
}

static CUmemorytype type_of(cudaArray_const_t array, const void *start) {
  if (array) return CU_MEMORYTYPE_ARRAY;
  const bool is_host =
      heddle_memory_at(the_gpu, start) == HEDDLE_HOST_MEMORY || host_memory_is_pinned(start);
  return is_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
}

cudaError_t convert_copy_back(CUDA_MEMCPY3D *converted, struct cudaMemcpy3DParms copy) {
  CHECK(count_in_bytes(&copy));
  cudaArray_t from = array_with_rows(copy.srcPtr.ptr), to = array_with_rows(copy.dstPtr.ptr);
  *converted = (CUDA_MEMCPY3D){.srcXInBytes = copy.srcPos.x,
                               .srcY = copy.srcPos.y,
                               .srcZ = copy.srcPos.z,
                               .srcMemoryType = type_of(from, copy.srcPtr.ptr),
                               .srcHost = copy.srcPtr.ptr,
                               .srcDevice = (uintptr_t)copy.srcPtr.ptr,
                               .srcArray = (CUarray)from,
                               .srcPitch = copy.srcPtr.pitch,
                               .srcHeight = copy.srcPtr.ysize,
                               .dstXInBytes = copy.dstPos.x,
                               .dstY = copy.dstPos.y,
                               .dstZ = copy.dstPos.z,
                               .dstMemoryType = type_of(to, copy.dstPtr.ptr),
                               .dstHost = copy.dstPtr.ptr,
                               .dstDevice = (uintptr_t)copy.dstPtr.ptr,
                               .dstArray = (CUarray)to,
                               .dstPitch = copy.dstPtr.pitch,
                               .dstHeight = copy.dstPtr.ysize,
                               .WidthInBytes = copy.extent.width,
                               .Height = copy.extent.height,
                               .Depth = copy.extent.depth};
  return cudaSuccess;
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
                             .srcArray = copy->srcArray,
                             .srcPitch = copy->srcPitch,
                             .dstXInBytes = copy->dstXInBytes,
                             .dstY = copy->dstY,
                             .dstMemoryType = copy->dstMemoryType,
                             .dstHost = copy->dstHost,
                             .dstDevice = copy->dstDevice,
                             .dstArray = copy->dstArray,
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

// ---- Bytes within an array's first row ----

static cudaError_t find_run(CUarray array, size_t offset, size_t size, char **start) {
  struct cudaPitchedPtr rows = {0};
  CHECK(rows_of((cudaArray_t)array, (struct cudaPos){offset, 0, 0}, (struct cudaExtent){size, 1, 1},
                &rows));
  *start = (char *)rows.ptr + offset;
  return cudaSuccess;
}

static cudaError_t write_run(CUarray to, size_t offset, const void *from, size_t size,
                             enum cudaMemcpyKind kind, CUstream stream) {
  char *start;
  CHECK(find_run(to, offset, size, &start));
  return cudaMemcpyAsync(start, from, size, kind, stream);
}

static cudaError_t read_run(void *to, CUarray from, size_t offset, size_t size,
                            enum cudaMemcpyKind kind, CUstream stream) {
  char *start;
  CHECK(find_run(from, offset, size, &start));
  return cudaMemcpyAsync(to, start, size, kind, stream);
}

static cudaError_t copy_run(CUarray to, size_t to_offset, CUarray from, size_t from_offset,
                            size_t size) {
  char *start;
  CHECK(find_run(from, from_offset, size, &start));
  return write_run(to, to_offset, start, size, cudaMemcpyDeviceToDevice, SYNCHRONOUS);
}

DRIVER_CALL(cuMemcpyHtoA, NEEDS_CONTEXT, (CUarray to, size_t offset, const void *from, size_t size),
            write_run(to, offset, from, size, cudaMemcpyHostToDevice, SYNCHRONOUS))
DRIVER_CALL(cuMemcpyHtoAAsync, need_of(stream),
            (CUarray to, size_t offset, const void *from, size_t size, CUstream stream),
            write_run(to, offset, from, size, cudaMemcpyHostToDevice, stream))
DRIVER_CALL(cuMemcpyDtoA, NEEDS_CONTEXT, (CUarray to, size_t offset, CUdeviceptr from, size_t size),
            write_run(to, offset, (void *)from, size, cudaMemcpyDeviceToDevice, SYNCHRONOUS))
DRIVER_CALL(cuMemcpyAtoH, NEEDS_CONTEXT, (void *to, CUarray from, size_t offset, size_t size),
            read_run(to, from, offset, size, cudaMemcpyDeviceToHost, SYNCHRONOUS))
DRIVER_CALL(cuMemcpyAtoHAsync, need_of(stream),
            (void *to, CUarray from, size_t offset, size_t size, CUstream stream),
            read_run(to, from, offset, size, cudaMemcpyDeviceToHost, stream))
DRIVER_CALL(cuMemcpyAtoD, NEEDS_CONTEXT, (CUdeviceptr to, CUarray from, size_t offset, size_t size),
            read_run((void *)to, from, offset, size, cudaMemcpyDeviceToDevice, SYNCHRONOUS))
DRIVER_CALL(cuMemcpyAtoA, NEEDS_CONTEXT,
            (CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t size),
            copy_run(to, to_offset, from, from_offset, size))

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
