// Functions and kernels, which are the same handles here: their attributes and occupancy.
#include "harness/api/cuda/driver.h"
#include "harness/driver/gpu.h"

static cudaError_t get_attribute(int *value, CUfunction_attribute attribute, const void *function) {
  struct cudaFuncAttributes all;
  CHECK(cudaFuncGetAttributes(&all, function));
  const int values[CU_FUNC_ATTRIBUTE_MAX] = {
      [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = all.maxThreadsPerBlock,
      [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = (int)all.sharedSizeBytes,
      [CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES] = (int)all.constSizeBytes,
      [CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = (int)all.localSizeBytes,
      [CU_FUNC_ATTRIBUTE_NUM_REGS] = all.numRegs,
      [CU_FUNC_ATTRIBUTE_PTX_VERSION] = all.ptxVersion,
      [CU_FUNC_ATTRIBUTE_BINARY_VERSION] = all.binaryVersion,
      [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = all.maxDynamicSharedSizeBytes,
      [CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = all.preferredShmemCarveout,
  };
  REQUIRE((unsigned)attribute < CU_FUNC_ATTRIBUTE_MAX, cudaErrorInvalidValue);
  return GIVE(value, values[attribute]);
}

static cudaError_t set_attribute(const void *function, CUfunction_attribute attribute, int value) {
  REQUIRE(attribute >= CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES &&
              attribute < CU_FUNC_ATTRIBUTE_MAX,
          cudaErrorInvalidValue);
  return cudaFuncSetAttribute(function, (enum cudaFuncAttribute)attribute, value);
}

static cudaError_t describe_parameter(const void *function, size_t index, size_t *offset,
                                      size_t *size) {
  struct kernel_entry *entry;
  CHECK(registry_find_kernel(function, &entry));
  const struct kernel *declared = entry->kernel->declared;
  REQUIRE(index < declared->parameter_count, cudaErrorInvalidValue);
  if (size) *size = declared->parameters[index].size;
  return GIVE(offset, declared->parameters[index].offset);
}

// Asking loads it.
static cudaError_t give_state(CUfunctionLoadingState *state, CUfunction function) {
  CHECK(cudaFuncGetAttributes(&(struct cudaFuncAttributes){0}, function));
  return GIVE(state, CU_FUNCTION_LOADING_STATE_LOADED);
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *function, const void *symbol) {
  return cudaGetKernel((cudaKernel_t *)function, symbol);
}

#define ON(device, deed) (check_device(device) == cudaSuccess ? (deed) : cudaErrorInvalidDevice)

DRIVER_CALL(cuFuncGetAttribute, NEEDS_INIT,
            (int *value, CUfunction_attribute attribute, CUfunction function),
            get_attribute(value, attribute, function))
DRIVER_CALL(cuFuncSetAttribute, NEEDS_INIT,
            (CUfunction function, CUfunction_attribute attribute, int value),
            set_attribute(function, attribute, value))
DRIVER_CALL(cuFuncSetCacheConfig, NEEDS_INIT, (CUfunction function, CUfunc_cache preference),
            cudaFuncSetCacheConfig(function, (enum cudaFuncCache)preference))
DRIVER_CALL(cuFuncGetName, NEEDS_INIT, (const char **name, CUfunction function),
            cudaFuncGetName(name, function))
DRIVER_CALL(cuFuncGetParamInfo, NEEDS_INIT,
            (CUfunction function, size_t index, size_t *offset, size_t *size),
            describe_parameter(function, index, offset, size))
DRIVER_CALL(cuFuncLoad, NEEDS_INIT, (CUfunction function),
            cudaFuncGetAttributes(&(struct cudaFuncAttributes){0}, function))
DRIVER_CALL(cuFuncIsLoaded, NEEDS_INIT, (CUfunctionLoadingState * state, CUfunction function),
            give_state(state, function))
DRIVER_CALL(cuFuncSetSharedMemConfig, NEEDS_INIT, (CUfunction function, CUsharedconfig banks),
            cudaFuncSetSharedMemConfig(function, (enum cudaSharedMemConfig)banks))
DRIVER_CALL(cuKernelGetFunction, NEEDS_CONTEXT, (CUfunction * function, CUkernel kernel),
            cudaGetFuncBySymbol(function, kernel))
DRIVER_CALL(cuKernelGetAttribute, NEEDS_INIT,
            (int *value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device),
            ON(device, get_attribute(value, attribute, kernel)))
DRIVER_CALL(cuKernelSetAttribute, NEEDS_INIT,
            (CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device),
            ON(device, set_attribute(kernel, attribute, value)))
DRIVER_CALL(cuKernelSetCacheConfig, NEEDS_INIT,
            (CUkernel kernel, CUfunc_cache preference, CUdevice device),
            ON(device, cudaFuncSetCacheConfig(kernel, (enum cudaFuncCache)preference)))
DRIVER_CALL(cuKernelGetName, NEEDS_INIT, (const char **name, CUkernel kernel),
            cudaFuncGetName(name, kernel))
DRIVER_CALL(cuKernelGetParamInfo, NEEDS_INIT,
            (CUkernel kernel, size_t index, size_t *offset, size_t *size),
            describe_parameter(kernel, index, offset, size))

// ---- Occupancy ----

// The largest block among those that put the most threads on an SM.
static cudaError_t suggest_block(int *grid, int *block, CUfunction function,
                                 CUoccupancyB2DSize shared_for, size_t shared_bytes, int limit,
                                 unsigned flags) {
  REQUIRE(grid && block && limit >= 0, cudaErrorInvalidValue);
  int largest = 0, most_threads = 0;
  CHECK(get_attribute(&largest, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
  if (limit && limit < largest) largest = limit;
  *grid = *block = 0;
  const int warp = ISA_WARP_SIZE;
  for (int threads = largest; threads > 0; threads = (threads - 1) / warp * warp) {
    int blocks;
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        &blocks, function, threads, shared_for ? shared_for(threads) : shared_bytes, flags));
    if (blocks * threads <= most_threads) continue;
    most_threads = blocks * threads;
    *grid = blocks * (int)gpu_property("sms");
    *block = threads;
  }
  return cudaSuccess;
}

DRIVER_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, NEEDS_INIT,
            (int *blocks, CUfunction function, int block_threads, size_t shared_bytes),
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, block_threads,
                                                          shared_bytes))
DRIVER_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, NEEDS_INIT,
            (int *blocks, CUfunction function, int block_threads, size_t shared_bytes,
             unsigned flags),
            cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, block_threads,
                                                                   shared_bytes, flags))
DRIVER_CALL(cuOccupancyAvailableDynamicSMemPerBlock, NEEDS_INIT,
            (size_t *shared_bytes, CUfunction function, int blocks, int block_threads),
            cudaOccupancyAvailableDynamicSMemPerBlock(shared_bytes, function, blocks,
                                                      block_threads))
DRIVER_CALL(cuOccupancyMaxPotentialBlockSize, NEEDS_INIT,
            (int *grid, int *block, CUfunction function, CUoccupancyB2DSize shared_for,
             size_t shared_bytes, int limit),
            suggest_block(grid, block, function, shared_for, shared_bytes, limit, 0))
DRIVER_CALL(cuOccupancyMaxPotentialBlockSizeWithFlags, NEEDS_INIT,
            (int *grid, int *block, CUfunction function, CUoccupancyB2DSize shared_for,
             size_t shared_bytes, int limit, unsigned flags),
            suggest_block(grid, block, function, shared_for, shared_bytes, limit, flags))
