// The names and descriptions of errors.
#include "harness/api/cudart/cudart.h"

const char *cudaGetErrorName(cudaError_t error) {
  switch (error) {
#define __HEDDLE_ERROR(name, value)                                                                \
  case name: return #name;
#include "harness/cc/include/heddle/errors.def"
  }
  return "unrecognized error code";
}

// Programs print these and scripts match them, so each error that Heddle can give reads as in CUDA.
const char *cudaGetErrorString(cudaError_t error) {
  switch (error) {
  case cudaSuccess: return "no error";
  case cudaErrorInvalidValue: return "invalid argument";
  case cudaErrorMemoryAllocation: return "out of memory";
  case cudaErrorInitializationError: return "initialization error";
  case cudaErrorCudartUnloading: return "driver shutting down";
  case cudaErrorInvalidConfiguration: return "invalid configuration argument";
  case cudaErrorInvalidPitchValue: return "invalid pitch argument";
  case cudaErrorInvalidSymbol: return "invalid device symbol";
  case cudaErrorInvalidDevicePointer: return "invalid device pointer";
  case cudaErrorInvalidChannelDescriptor: return "invalid channel descriptor";
  case cudaErrorInvalidMemcpyDirection: return "invalid copy direction for memcpy";
  case cudaErrorInvalidFilterSetting: return "linear filtering not supported for non-float type";
  case cudaErrorInvalidNormSetting: return "read as normalized float not supported for data type";
  case cudaErrorMissingConfiguration: return "__global__ function call is not configured";
  case cudaErrorInvalidDeviceFunction: return "invalid device function";
  case cudaErrorNoDevice: return "no CUDA-capable device is detected";
  case cudaErrorInvalidDevice: return "invalid device ordinal";
  case cudaErrorInvalidKernelImage: return "device kernel image is invalid";
  case cudaErrorNoKernelImageForDevice:
    return "no kernel image is available for execution on the device";
  case cudaErrorUnsupportedLimit: return "limit is not supported on this architecture";
  case cudaErrorInvalidPtx: return "a PTX JIT compilation failed";
  case cudaErrorInvalidResourceHandle: return "invalid resource handle";
  case cudaErrorNotReady: return "device not ready";
  case cudaErrorIllegalAddress: return "an illegal memory access was encountered";
  case cudaErrorLaunchOutOfResources: return "too many resources requested for launch";
  case cudaErrorLaunchTimeout: return "the launch timed out and was terminated";
  case cudaErrorPeerAccessNotEnabled: return "peer access has not been enabled";
  case cudaErrorAssert: return "device-side assert triggered";
  case cudaErrorHostMemoryAlreadyRegistered:
    return "part or all of the requested memory range is already mapped";
  case cudaErrorHostMemoryNotRegistered:
    return "pointer does not correspond to a registered memory region";
  case cudaErrorIllegalInstruction: return "an illegal instruction was encountered";
  case cudaErrorMisalignedAddress: return "misaligned address";
  case cudaErrorInvalidPc: return "invalid program counter";
  case cudaErrorLaunchFailure: return "unspecified launch failure";
  case cudaErrorCooperativeLaunchTooLarge: return "too many blocks in cooperative launch";
  case cudaErrorNotSupported: return "operation not supported";
  case cudaErrorUnknown: return "unknown error";
  default: return cudaGetErrorName(error);
  }
}
