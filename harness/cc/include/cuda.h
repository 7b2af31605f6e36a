// Many programs include the driver API's header and use only the runtime. This serves those.
// Heddle has no driver API: a call of it is an error that names the runtime's call for the same
// job.
#pragma once
#include <stdint.h>
#include <stdlib.h>

#include "host_defines.h"

#define CUDA_VERSION 13000

typedef enum { CUDA_SUCCESS } CUresult;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;

#define __HEDDLE_DRIVER_CALL(name, instead)                                                        \
  CUresult name(__HEDDLE_ANY_ARGUMENTS) __HEDDLE_REFUSED("the CUDA driver API: " instead);

__HEDDLE_DRIVER_CALL(cuInit, "the runtime API needs no such call")
__HEDDLE_DRIVER_CALL(cuCtxCreate, "the runtime API needs no such call")
__HEDDLE_DRIVER_CALL(cuCtxSynchronize, "use cudaDeviceSynchronize")
__HEDDLE_DRIVER_CALL(cuDeviceGet, "use cudaGetDevice")
__HEDDLE_DRIVER_CALL(cuDeviceGetAttribute, "use cudaDeviceGetAttribute")
__HEDDLE_DRIVER_CALL(cuDeviceGetCount, "use cudaGetDeviceCount")
__HEDDLE_DRIVER_CALL(cuDeviceGetName, "use cudaGetDeviceProperties")
__HEDDLE_DRIVER_CALL(cuDriverGetVersion, "use cudaDriverGetVersion")
__HEDDLE_DRIVER_CALL(cuGetErrorString, "use cudaGetErrorString")
__HEDDLE_DRIVER_CALL(cuLaunchKernel, "use cudaLaunchKernel")
__HEDDLE_DRIVER_CALL(cuMemAlloc, "use cudaMalloc")
__HEDDLE_DRIVER_CALL(cuMemFree, "use cudaFree")
__HEDDLE_DRIVER_CALL(cuMemGetInfo, "use cudaMemGetInfo")
__HEDDLE_DRIVER_CALL(cuMemcpyDtoH, "use cudaMemcpy")
__HEDDLE_DRIVER_CALL(cuMemcpyHtoD, "use cudaMemcpy")
__HEDDLE_DRIVER_CALL(cuModuleLoad, "link the kernel in, or run its PTX with `heddle run`")
__HEDDLE_DRIVER_CALL(cuModuleLoadData, "link the kernel in, or run its PTX with `heddle run`")
