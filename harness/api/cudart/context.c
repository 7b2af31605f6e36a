// The one GPU, and CUDA's rules for errors.
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "asm/base/array.h"
#include "harness/api/cudart/cudart.h"
#include "harness/api/heddle/cuda_gpu.h"
#include "harness/driver/background.h"
#include "harness/driver/gpu.h"
#include "harness/inspect/outputs.h"

enum { MESSAGE_BYTES = 4096 };

heddle_gpu *the_gpu;

static pid_t owner; // a forked child must not close its parent's recordings
static cudaError_t open_error;
static cudaError_t fault; // returned by every later call that needs the device
static _Thread_local cudaError_t last_error;

static struct {
  char why[MESSAGE_BYTES]; // empty if there is none
  pthread_t thread;
} unchecked_launch;

static char **said; // every message so far
static size_t said_count;

void context_unlock(const int *locked) {
  (void)locked;
  lock_give();
}

// ---- Messages ----

// A program may make one mistake a million times, in a loop.
void say_once(const char *message) {
  enum { MOST_MESSAGES = 64 };
  for (size_t i = 0; i < said_count; i++)
    if (!strcmp(said[i], message)) return;
  if (said_count == MOST_MESSAGES) return;
  (void)fflush(stdout);
  (void)fprintf(stderr, "heddle: %s\n", message);
  char *kept = strdup(message);
  if (kept && !ARRAY_APPEND(said, said_count, kept)) free(kept);
}

void context_report_unchecked(void) {
  if (unchecked_launch.why[0]) say_once(unchecked_launch.why);
  unchecked_launch.why[0] = '\0';
}

// ---- Errors ----

cudaError_t raise_error(cudaError_t error) {
  if (error != cudaSuccess && !driver_is_calling()) last_error = error;
  return error;
}

cudaError_t raise_aloud(cudaError_t error, const char *format, ...) {
  char message[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  LOCK();
  say_once(message);
  return raise_error(error);
}

// For a launch that any GPU would refuse: a program that checks for that needs no message.
cudaError_t raise_for_launch(cudaError_t error, const char *format, ...) {
  if (unchecked_launch.why[0] || driver_is_calling()) return raise_error(error);
  char message[MESSAGE_BYTES / 2];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  (void)snprintf(unchecked_launch.why, sizeof unchecked_launch.why,
                 "%s\n  the kernel did not run, and the program has not called cudaGetLastError, "
                 "which gives %s",
                 message, cudaGetErrorName(error));
  unchecked_launch.thread = pthread_self();
  return raise_error(error);
}

cudaError_t error_of(heddle_status status) {
  static const cudaError_t by_status[] = {
      [HEDDLE_OK] = cudaSuccess,
      [HEDDLE_WRONG_CALL] = cudaErrorInvalidValue,
      [HEDDLE_BAD_MODULE] = cudaErrorInvalidPtx,
      [HEDDLE_UNSUPPORTED] = cudaErrorNoKernelImageForDevice,
      [HEDDLE_NO_ROOM] = cudaErrorLaunchOutOfResources,
      [HEDDLE_OUT_OF_MEMORY] = cudaErrorMemoryAllocation,
      [HEDDLE_TIMEOUT] = cudaErrorLaunchTimeout,
      [HEDDLE_DEVICE_ERROR] = cudaErrorUnknown,
  };
  static const cudaError_t by_fault[] = {
      [HEDDLE_ILLEGAL_INSTRUCTION] = cudaErrorIllegalInstruction,
      [HEDDLE_ILLEGAL_PC] = cudaErrorInvalidPc,
      [HEDDLE_ILLEGAL_ADDRESS] = cudaErrorIllegalAddress,
      [HEDDLE_MISALIGNED_ADDRESS] = cudaErrorMisalignedAddress,
      [HEDDLE_TRAP] = cudaErrorLaunchFailure,
      [HEDDLE_FAILED_ASSERTION] = cudaErrorAssert,
      [HEDDLE_DEADLOCK] = cudaErrorLaunchFailure,
  };
  LOCK();
  return status == HEDDLE_FAULT ? by_fault[the_gpu->fault.kind] : by_status[status];
}

static void keep_fault(heddle_status status) {
  if (fault != cudaSuccess) return;
  fault = error_of(status);
  output_release();
  context_report_unchecked();
  (void)fflush(stdout);
  (void)fprintf(stderr, "heddle: %s\n", heddle_error());
}

// A wrong call gets CUDA's error alone. The rest are Heddle's own limits, so it explains them.
cudaError_t from_status(heddle_status status) {
  if (status != HEDDLE_OK && the_gpu->failure != HEDDLE_OK) {
    status = gpu_failure(the_gpu);
    keep_fault(status);
    return context_usable();
  }
  if (status != HEDDLE_OK && status != HEDDLE_WRONG_CALL) say_once(heddle_error());
  return raise_error(error_of(status));
}

void context_finish(void) {
  LOCK();
  if (!the_gpu) return;
  conditions_finish(the_gpu);
  output_release();
  if (getpid() == owner && gpu_failure(the_gpu) != HEDDLE_OK) keep_fault(the_gpu->failure);
}

void context_expect_exit(void) {
  static bool is_expected;
  if (!is_expected) is_expected = atexit(context_finish) == 0;
}

void context_forget_fault(void) {
  fault = cudaSuccess;
  if (!driver_is_calling()) last_error = cudaSuccess;
}

cudaError_t cudaPeekAtLastError(void) {
  LOCK();
  if (pthread_equal(unchecked_launch.thread, pthread_self())) unchecked_launch.why[0] = '\0';
  return last_error;
}

cudaError_t cudaGetLastError(void) {
  cudaError_t error = cudaPeekAtLastError();
  last_error = cudaSuccess;
  return error;
}

// ---- The GPU ----

// `heddle run` may preload this library. A command that the program runs must not inherit that, or
// it would open a GPU too, and replace the program's recordings.
static void undo_preload(void) {
  const char *before = getenv("HEDDLE_PRELOAD_BEFORE");
  if (!before) return;
  (void)(*before ? setenv("LD_PRELOAD", before, true) : unsetenv("LD_PRELOAD"));
  (void)unsetenv("HEDDLE_PRELOAD_BEFORE");
}

static void reset_for_libheddle(void) { (void)cudaDeviceReset(); }

// Opening is cheap, and replaces the statistics file even of a program that launches nothing.
__attribute__((constructor)) static void open_gpu(void) {
  undo_preload();
  owner = getpid();
  heddle_status status = heddle_open(&the_gpu, NULL);
  heddle_set_printer(the_gpu, output_hold, NULL);
  if (status == HEDDLE_OK) {
    the_gpu->is_shared = true;
    the_gpu->before_interrupt = output_release;
    LOCK();
    cuda_gpu = (struct cuda_gpu){the_gpu, output_hold, output_release, context_expect_exit,
                                 reset_for_libheddle};
    return;
  }
  open_error = cudaErrorInitializationError;
  outputs_give_up();
  say_once(heddle_error());
}

__attribute__((destructor)) static void close_gpu(void) {
  if (getpid() != owner) return;
  LOCK();
  context_finish();
  context_report_unchecked();
  if (the_gpu && the_gpu->queue.waiters) return; // some thread is still within a call
  heddle_close(the_gpu);
  the_gpu = cuda_gpu.gpu = NULL;
  open_error = cudaErrorCudartUnloading;
}

cudaError_t context_opened(void) {
  driver_follow_runtime(RUNTIME_ASKS);
  return raise_error(open_error);
}

cudaError_t context_usable(void) {
  CHECK(context_opened());
  if (background_is_calling())
    return raise_aloud(cudaErrorNotPermitted, "a stream's host function may make no CUDA call");
  driver_follow_runtime(RUNTIME_WORKS);
  return raise_error(fault);
}

uint64_t gpu_property(const char *name) {
  uint64_t value = 0;
  (void)heddle_property(the_gpu, name, &value);
  return value;
}

cudaError_t check_device(int device) {
  return raise_error(device == 0 ? cudaSuccess : cudaErrorInvalidDevice);
}
