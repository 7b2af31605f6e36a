// Launches, whose arguments come one by one or packed in a buffer.
#include <stdlib.h>

#include "harness/api/cuda/driver.h"
#include "harness/driver/gpu.h"

cudaError_t unpack_arguments(CUfunction function, void **arguments, void **extra,
                             void ***unpacked) {
  *unpacked = NULL;
  char *buffer = NULL;
  const size_t *size = NULL;
  for (; extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
      buffer = extra[1];
    else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE)
      size = extra[1];
    else
      return cudaErrorInvalidValue;
  }
  if (!buffer) return cudaSuccess;
  REQUIRE(!arguments && size, cudaErrorInvalidValue);
  struct kernel_entry *entry;
  CHECK(registry_find_kernel(function, &entry));
  const struct kernel *declared = entry->kernel->declared;
  if (*size < kernel_parameter_bytes(declared))
    return raise_aloud(cudaErrorInvalidValue,
                       "cannot launch %s: its arguments take %zu bytes, and their buffer has %zu",
                       readable_name(declared->name).text, (size_t)kernel_parameter_bytes(declared),
                       *size);
  enum { MOST_PADDING = 15 }; // at the end of a struct
  REQUIRE(*size <= kernel_parameter_bytes(declared) + MOST_PADDING, cudaErrorLaunchOutOfResources);
  *unpacked = (void **)calloc(declared->parameter_count + 1, sizeof **unpacked);
  REQUIRE(*unpacked, cudaErrorMemoryAllocation);
  for (size_t i = 0; i < declared->parameter_count; i++)
    (*unpacked)[i] = buffer + declared->parameters[i].offset;
  return cudaSuccess;
}

static cudaError_t launch(const CUlaunchConfig *given, CUfunction function, void **arguments,
                          void **extra) {
  REQUIRE(given, cudaErrorInvalidValue);
  // The two APIs lay an attribute out alike.
  const cudaLaunchConfig_t config = {{given->gridDimX, given->gridDimY, given->gridDimZ},
                                     {given->blockDimX, given->blockDimY, given->blockDimZ},
                                     given->sharedMemBytes,
                                     given->hStream,
                                     (cudaLaunchAttribute *)given->attrs,
                                     given->numAttrs};
  void **unpacked;
  CHECK(unpack_arguments(function, arguments, extra, &unpacked));
  cudaError_t error = cudaLaunchKernelExC(&config, function, unpacked ? unpacked : arguments);
  free((void *)unpacked);
  return error;
}

DRIVER_CALL(cuLaunchKernelEx, need_of(config ? config->hStream : NULL),
            (const CUlaunchConfig *config, CUfunction function, void **arguments, void **extra),
            launch(config, function, arguments, extra))
DRIVER_CALL(cuLaunchKernel, need_of(stream),
            (CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
             unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
             CUstream stream, void **arguments, void **extra),
            launch(&(CUlaunchConfig){grid_x, grid_y, grid_z, block_x, block_y, block_z,
                                     shared_bytes, stream, NULL, 0},
                   function, arguments, extra))
DRIVER_CALL(cuLaunchCooperativeKernel, need_of(stream),
            (CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
             unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
             CUstream stream, void **arguments),
            cudaLaunchCooperativeKernel(function, (dim3){grid_x, grid_y, grid_z},
                                        (dim3){block_x, block_y, block_z}, arguments, shared_bytes,
                                        stream))
DRIVER_CALL(cuLaunchHostFunc, need_of(stream), (CUstream stream, CUhostFn function, void *data),
            cudaLaunchHostFunc(stream, function, data))
