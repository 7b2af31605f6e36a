// The runtime's C++ overloads, which take typed pointers, variables and kernels as they are.
#pragma once
#include "../cuda_runtime_api.h"

// Memory

template <class Item> __host__ __device__ cudaError_t cudaMalloc(Item **pointer, size_t bytes) {
  return cudaMalloc((void **)pointer, bytes);
}
template <class Item>
cudaError_t cudaMallocAsync(Item **pointer, size_t bytes, cudaStream_t stream) {
  return cudaMallocAsync((void **)pointer, bytes, stream);
}
template <class Item>
cudaError_t cudaMallocFromPoolAsync(Item **pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return cudaMallocFromPoolAsync((void **)pointer, bytes, pool, stream);
}
template <class Item>
cudaError_t cudaMallocAsync(Item **pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return cudaMallocFromPoolAsync(pointer, bytes, pool, stream);
}
template <class Item>
cudaError_t cudaMallocManaged(Item **pointer, size_t bytes, unsigned flags = cudaMemAttachGlobal) {
  return cudaMallocManaged((void **)pointer, bytes, flags);
}
template <class Item>
cudaError_t cudaMallocPitch(Item **pointer, size_t *pitch, size_t width, size_t height) {
  return cudaMallocPitch((void **)pointer, pitch, width, height);
}
template <class Item> cudaError_t cudaHostAlloc(Item **pointer, size_t bytes, unsigned flags) {
  return cudaHostAlloc((void **)pointer, bytes, flags);
}
template <class Item> cudaError_t cudaMallocHost(Item **pointer, size_t bytes, unsigned flags = 0) {
  return cudaHostAlloc((void **)pointer, bytes, flags);
}
template <class Item>
cudaError_t cudaHostGetDevicePointer(Item **device, void *host, unsigned flags) {
  return cudaHostGetDevicePointer((void **)device, host, flags);
}

// Variables

template <class Variable>
cudaError_t cudaMemcpyToSymbol(const Variable &symbol, const void *from, size_t bytes,
                               size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return cudaMemcpyToSymbol((const void *)&symbol, from, bytes, offset, kind);
}
template <class Variable>
cudaError_t cudaMemcpyToSymbolAsync(const Variable &symbol, const void *from, size_t bytes,
                                    size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                    cudaStream_t stream = 0) {
  return cudaMemcpyToSymbolAsync((const void *)&symbol, from, bytes, offset, kind, stream);
}
template <class Variable>
cudaError_t cudaMemcpyFromSymbol(void *to, const Variable &symbol, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return cudaMemcpyFromSymbol(to, (const void *)&symbol, bytes, offset, kind);
}
template <class Variable>
cudaError_t
cudaMemcpyFromSymbolAsync(void *to, const Variable &symbol, size_t bytes, size_t offset = 0,
                          cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0) {
  return cudaMemcpyFromSymbolAsync(to, (const void *)&symbol, bytes, offset, kind, stream);
}
template <class Variable> cudaError_t cudaGetSymbolAddress(void **pointer, const Variable &symbol) {
  return cudaGetSymbolAddress(pointer, (const void *)&symbol);
}
template <class Variable> cudaError_t cudaGetSymbolSize(size_t *bytes, const Variable &symbol) {
  return cudaGetSymbolSize(bytes, (const void *)&symbol);
}

// Events

inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags) {
  return cudaEventCreateWithFlags(event, flags);
}

// Kernels

template <class Kernel>
cudaError_t cudaLaunchKernel(Kernel *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes = 0, cudaStream_t stream = 0) {
  return cudaLaunchKernel((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}
template <class Kernel>
cudaError_t cudaLaunchCooperativeKernel(Kernel *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes = 0, cudaStream_t stream = 0) {
  return cudaLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, shared_bytes,
                                     stream);
}
template <class Kernel> cudaError_t cudaGetKernel(cudaKernel_t *handle, Kernel *kernel) {
  return cudaGetKernel(handle, (const void *)kernel);
}
template <class Kernel> cudaError_t cudaFuncGetName(const char **name, Kernel *kernel) {
  return cudaFuncGetName(name, (const void *)kernel);
}
template <class Kernel>
__host__ __device__ cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes,
                                                      Kernel *kernel) {
  return cudaFuncGetAttributes(attributes, (const void *)kernel);
}
template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel *kernel, cudaFuncAttribute attribute, int value) {
  return cudaFuncSetAttribute((const void *)kernel, attribute, value);
}
template <class Kernel>
cudaError_t cudaFuncSetCacheConfig(Kernel *kernel, cudaFuncCache preference) {
  return cudaFuncSetCacheConfig((const void *)kernel, preference);
}
template <class Kernel>
cudaError_t cudaFuncSetSharedMemConfig(Kernel *kernel, cudaSharedMemConfig banks) {
  return cudaFuncSetSharedMemConfig((const void *)kernel, banks);
}

#if __cplusplus >= 201103L
// Converts each argument to its parameter's type, so that the runtime finds the bytes it expects.
template <class... Parameters>
cudaError_t __heddle_launch(const cudaLaunchConfig_t *configuration, const void *kernel,
                            Parameters... arguments) {
  void *addresses[] = {(void *)&arguments..., nullptr};
  return cudaLaunchKernelExC(configuration, kernel, addresses);
}
template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *configuration,
                               void (*kernel)(Parameters...), Arguments &&...arguments) {
  return __heddle_launch<Parameters...>(configuration, (const void *)kernel,
                                        static_cast<Arguments &&>(arguments)...);
}
#endif

// Occupancy

template <class Kernel>
__host__ __device__ cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, Kernel kernel, int threads, size_t shared_bytes, unsigned flags) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void *)kernel,
                                                                threads, shared_bytes, flags);
}
template <class Kernel>
__host__ __device__ cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks,
                                                                              Kernel kernel,
                                                                              int threads,
                                                                              size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads,
                                                                shared_bytes, 0);
}
template <class Kernel>
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, Kernel *kernel,
                                                      int blocks, int threads) {
  return cudaOccupancyAvailableDynamicSMemPerBlock(shared_bytes, (const void *)kernel, blocks,
                                                   threads);
}

// Finds the largest block that keeps the most threads on an SM, and how many of those fill the GPU.
template <class Kernel, class SharedBytes>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *grid, int *block, Kernel kernel,
                                                           SharedBytes shared_bytes_for,
                                                           int limit = 0) {
  if (!grid || !block || limit < 0) return cudaErrorInvalidValue;
  cudaFuncAttributes attributes;
  int device, sms;
  cudaError_t error = cudaFuncGetAttributes(&attributes, (const void *)kernel);
  if (!error) error = cudaGetDevice(&device);
  if (!error) error = cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device);
  if (error) return error;
  if (!limit || limit > attributes.maxThreadsPerBlock) limit = attributes.maxThreadsPerBlock;
  *grid = *block = 0;
  for (int threads = limit; threads > 0; threads = (threads - 1) / 32 * 32) {
    int blocks;
    error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads,
                                                          (size_t)shared_bytes_for(threads));
    if (error) return error;
    if (blocks * sms * threads > *grid * *block) *grid = blocks * sms, *block = threads;
  }
  return cudaSuccess;
}

template <class Kernel, class SharedBytes>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int *grid, int *block,
                                                                    Kernel kernel,
                                                                    SharedBytes shared_bytes_for,
                                                                    int limit = 0, unsigned = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMem(grid, block, kernel, shared_bytes_for,
                                                        limit);
}

struct __heddle_fixed_size {
  size_t bytes;
  size_t operator()(int) const { return bytes; }
};
template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid, int *block, Kernel kernel,
                                               size_t shared_bytes = 0, int limit = 0) {
  __heddle_fixed_size size = {shared_bytes};
  return cudaOccupancyMaxPotentialBlockSizeVariableSMem(grid, block, kernel, size, limit);
}
template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int *grid, int *block, Kernel kernel,
                                                        size_t shared_bytes = 0, int limit = 0,
                                                        unsigned = 0) {
  return cudaOccupancyMaxPotentialBlockSize(grid, block, kernel, shared_bytes, limit);
}
