// Choosing, configuring, waiting for and resetting the device. There is always exactly one.
#include <stdio.h>
#include <string.h>

#include "asm/base/array.h"
#include "harness/api/cudart/stream.h"

// Preferences that a program may set and read back, but that change nothing.
struct preferences {
  unsigned flags;
  enum cudaFuncCache cache;
  size_t limits[cudaLimitPersistingL2CacheSize + 1];
};

static struct preferences preferences;

static cudaError_t give(int *result, int value) {
  REQUIRE(result, cudaErrorInvalidValue);
  *result = value;
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version) { return give(version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int *version) { return give(version, CUDART_VERSION); }

// HEDDLE_STATS covers every launch, so there is nothing to turn on.
cudaError_t cudaProfilerStart(void) { return cudaSuccess; }
cudaError_t cudaProfilerStop(void) { return cudaSuccess; }

// ---- Choosing ----

cudaError_t cudaGetDeviceCount(int *count) {
  LOCK();
  CHECK(give(count, the_gpu ? 1 : 0));
  return context_opened();
}

cudaError_t cudaGetDevice(int *device) {
  ENTER_QUERY();
  return give(device, 0);
}

cudaError_t cudaSetDevice(int device) {
  ENTER_QUERY();
  CHECK(check_device(device));
  driver_follow_runtime(RUNTIME_CHOOSES_DEVICE);
  return cudaSuccess;
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  ENTER_QUERY();
  CHECK(check_device(device));
  return flags ? cudaSetDeviceFlags(device_flags) : cudaSuccess;
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted) {
  REQUIRE(wanted, cudaErrorInvalidValue);
  return cudaGetDevice(device);
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int device) {
  ENTER_QUERY();
  CHECK(check_device(device));
  REQUIRE(text && size > 0, cudaErrorInvalidValue);
  (void)snprintf(text, (size_t)size, "0000:00:00.0");
  return cudaSuccess;
}

// The device's address is all zeros, in any of the forms domain:bus:device.function, or without its
// first or last part.
cudaError_t cudaSetValidDevices(int *devices, int count) {
  ENTER_QUERY();
  REQUIRE(count == 0 || (devices && count > 0), cudaErrorInvalidValue);
  for (int i = 0; i < count; i++) CHECK(check_device(devices[i]));
  return cudaSuccess;
}

cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *text) {
  ENTER_QUERY();
  REQUIRE(text && strchr(text, ':') && !text[strspn(text, "0123456789abcdefABCDEF:.")],
          cudaErrorInvalidValue);
  REQUIRE(!text[strspn(text, "0:.")], cudaErrorInvalidDevice);
  return give(device, 0);
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
  ENTER_QUERY();
  CHECK(check_device(device));
  CHECK(check_device(peer));
  return give(can, 0);
}

// A device is not its own peer, and there is no other.
cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int device,
                                      int peer) {
  (void)attribute, (void)device, (void)peer;
  return raise_error(value ? cudaErrorInvalidDevice : cudaErrorInvalidValue);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  (void)peer;
  return raise_error(flags ? cudaErrorInvalidValue : cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  CHECK(check_device(peer));
  return raise_error(cudaErrorPeerAccessNotEnabled);
}

// ---- Preferences and limits ----

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
  ENTER_QUERY();
  REQUIRE(flags, cudaErrorInvalidValue);
  *flags = preferences.flags | cudaDeviceMapHost;
  return cudaSuccess;
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  ENTER_QUERY();
  REQUIRE(flags <= cudaDeviceMask, cudaErrorInvalidValue);
  preferences.flags = flags;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference) {
  ENTER();
  REQUIRE(preference, cudaErrorInvalidValue);
  *preference = preferences.cache;
  return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference) {
  ENTER();
  REQUIRE(preference <= cudaFuncCachePreferEqual, cudaErrorInvalidValue);
  preferences.cache = preference;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *banks) {
  ENTER();
  REQUIRE(banks, cudaErrorInvalidValue);
  *banks = cudaSharedMemBankSizeFourByte;
  return cudaSuccess;
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig banks) {
  ENTER();
  REQUIRE(banks <= cudaSharedMemBankSizeEightByte, cudaErrorInvalidValue);
  return cudaSuccess;
}

static const char *const limit_names[] = {
    [cudaLimitStackSize] = "stack_bytes",
    [cudaLimitPrintfFifoSize] = "print_bytes",
    [cudaLimitMallocHeapSize] = "heap_bytes",
    [cudaLimitDevRuntimePendingLaunchCount] = "pending_launches",
};

static bool is_drivers(enum cudaLimit limit) {
  return limit < COUNT_OF(limit_names) && limit_names[limit];
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
  ENTER();
  REQUIRE(value && limit < COUNT_OF(preferences.limits), cudaErrorInvalidValue);
  *value = is_drivers(limit) ? gpu_property(limit_names[limit]) : preferences.limits[limit];
  return cudaSuccess;
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
  ENTER();
  REQUIRE(limit < COUNT_OF(preferences.limits), cudaErrorInvalidValue);
  CHECK(cudaDeviceSynchronize());
  if (!is_drivers(limit))
    preferences.limits[limit] = value;
  else if (heddle_set_limit(the_gpu, limit_names[limit], value) != HEDDLE_OK)
    return raise_aloud(cudaErrorInvalidValue, "cudaDeviceSetLimit: %s", heddle_error());
  return cudaSuccess;
}

// ---- Waiting and resetting ----

cudaError_t cudaDeviceSynchronize(void) {
  ENTER();
  CHECK(from_capture(capture_check_device_wait(the_gpu)));
  return after_waiting(driver_wait());
}

cudaError_t cudaDeviceReset(void) {
  ENTER_QUERY();
  context_finish();
  context_report_unchecked();
  heddle_reset(the_gpu);
  context_forget_fault();
  preferences = (struct preferences){0};
  textures_reset();
  surfaces_reset();
  arrays_reset();
  pools_reset();
  streams_reset();
  events_reset();
  registry_reset();
  driver_reset();
  return cudaSuccess;
}

cudaError_t cudaThreadSynchronize(void) { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit(void) { return cudaDeviceReset(); }
