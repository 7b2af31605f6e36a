// The device, and the names of errors.
#include <stdio.h>

#include "harness/api/cuda/driver.h"

// ---- Errors ----

static const char *name_of(CUresult result) {
  switch (result) {
#define __HEDDLE_RESULT(name, value)                                                               \
  case name: return #name;
#include "harness/cc/include/heddle/driver_results.def"
  }
  return NULL;
}

static const char *description_of(CUresult result) {
  switch (result) {
  case CUDA_ERROR_INVALID_CONTEXT: return "invalid device context";
  case CUDA_ERROR_CONTEXT_IS_DESTROYED: return "context is destroyed";
  case CUDA_ERROR_FILE_NOT_FOUND: return "file not found";
  case CUDA_ERROR_NOT_FOUND: return "named symbol not found";
  case CUDA_ERROR_NOT_PERMITTED: return "operation not permitted";
  case CUDA_ERROR_CONTEXT_ALREADY_CURRENT:
  case CUDA_ERROR_KEY_ROTATION: return name_of(result); // the runtime has neither
  default: return name_of(result) ? cudaGetErrorString((cudaError_t)result) : NULL;
  }
}

static cudaError_t give_text(const char **result, const char *text) {
  CHECK(GIVE(result, text));
  return text ? cudaSuccess : cudaErrorInvalidValue;
}

DRIVER_CALL(cuGetErrorName, NEEDS_NOTHING, (CUresult result, const char **name),
            give_text(name, name_of(result)))
DRIVER_CALL(cuGetErrorString, NEEDS_NOTHING, (CUresult result, const char **text),
            give_text(text, description_of(result)))

// ---- The device ----

// A deed that needs the device's `properties`.
static cudaDeviceProp properties;
#define DESCRIBED(device, deed)                                                                    \
  (cudaGetDeviceProperties(&properties, device) == cudaSuccess ? (deed) : cudaErrorInvalidDevice)

static cudaError_t give_name(char *name, int size) {
  REQUIRE(name && size > 0, cudaErrorInvalidValue);
  (void)snprintf(name, (size_t)size, "%s", properties.name);
  return cudaSuccess;
}

static cudaError_t give_capability(int *major, int *minor) {
  CHECK(GIVE(major, properties.major));
  return GIVE(minor, properties.minor);
}

static cudaError_t get_attribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  CHECK(cudaDeviceGetAttribute(value, (enum cudaDeviceAttr)attribute, device));
  if (attribute == CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED ||
      attribute == CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS ||
      attribute == CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR)
    *value = 1;
  return cudaSuccess;
}

DRIVER_CALL(cuDriverGetVersion, NEEDS_NOTHING, (int *version), cudaDriverGetVersion(version))
DRIVER_CALL(cuDeviceGetCount, NEEDS_INIT, (int *count), cudaGetDeviceCount(count))
DRIVER_CALL(cuDeviceGet, NEEDS_INIT, (CUdevice * device, int ordinal),
            DESCRIBED(ordinal, GIVE(device, ordinal)))
DRIVER_CALL(cuDeviceGetName, NEEDS_INIT, (char *name, int size, CUdevice device),
            DESCRIBED(device, give_name(name, size)))
DRIVER_CALL(cuDeviceGetUuid, NEEDS_INIT, (CUuuid * uuid, CUdevice device),
            DESCRIBED(device, GIVE(uuid, properties.uuid)))
DRIVER_CALL(cuDeviceTotalMem, NEEDS_INIT, (size_t *bytes, CUdevice device),
            DESCRIBED(device, GIVE(bytes, properties.totalGlobalMem)))
DRIVER_CALL(cuDeviceComputeCapability, NEEDS_INIT, (int *major, int *minor, CUdevice device),
            DESCRIBED(device, give_capability(major, minor)))
DRIVER_CALL(cuDeviceGetAttribute, NEEDS_INIT,
            (int *value, CUdevice_attribute attribute, CUdevice device),
            get_attribute(value, attribute, device))
DRIVER_CALL(cuDeviceGetPCIBusId, NEEDS_INIT, (char *text, int size, CUdevice device),
            cudaDeviceGetPCIBusId(text, size, device))
DRIVER_CALL(cuDeviceGetByPCIBusId, NEEDS_INIT, (CUdevice * device, const char *text),
            cudaDeviceGetByPCIBusId(device, text))
DRIVER_CALL(cuDeviceCanAccessPeer, NEEDS_INIT, (int *can, CUdevice device, CUdevice peer),
            cudaDeviceCanAccessPeer(can, device, peer))
DRIVER_CALL(cuProfilerStart, NEEDS_CONTEXT, (void), cudaProfilerStart())
DRIVER_CALL(cuProfilerStop, NEEDS_CONTEXT, (void), cudaProfilerStop())
