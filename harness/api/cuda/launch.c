// Launches, whose arguments come one by one or packed in a buffer.
#include <stdlib.h>

#include "harness/api/cuda/driver.h"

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
