// Launches, in each of the ways that CUDA offers.
#include <stdlib.h>

#include "asm/base/array.h"
#include "asm/base/text.h"
#include "harness/api/cudart/compiler_interface.h"
#include "harness/api/cudart/stream.h"
#include "harness/driver/gpu.h"

// ---- <<< >>> ----

// A kernel's arguments are computed after the push, and may themselves launch kernels.
static _Thread_local cudaLaunchConfig_t pushed[16];
static _Thread_local size_t pushed_count;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  if (pushed_count == COUNT_OF(pushed))
    return raise_aloud(cudaErrorNotSupported,
                       "launches nest more than %zu deep in one another's arguments",
                       COUNT_OF(pushed));
  // The stub that clang writes calls cudaLaunchKernel by its plain name.
  if (!stream && null_stream_is_per_thread) stream = cudaStreamPerThread;
  pushed[pushed_count++] = (cudaLaunchConfig_t){grid, block, shared_bytes, stream, NULL, 0};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       void *stream) {
  REQUIRE(pushed_count > 0, cudaErrorMissingConfiguration);
  const cudaLaunchConfig_t *top = &pushed[--pushed_count];
  *grid = top->gridDim;
  *block = top->blockDim;
  *shared_bytes = top->dynamicSmemBytes;
  *(cudaStream_t *)stream = top->stream;
  return cudaSuccess;
}

// ---- Checks ----

static struct phrase name_of(const struct kernel_entry *entry) {
  return readable_name(heddle_kernel_name(entry->kernel));
}

static cudaError_t check_shared_memory(const struct kernel_entry *entry, size_t wanted) {
  if (wanted == 0) return cudaSuccess;
  size_t most;
  CHECK(kernel_dynamic_limit(entry, &most));
  if (wanted <= most) return cudaSuccess;
  if (wanted <= CUDA_SHARED_BYTES && default_shared_bytes() < CUDA_SHARED_BYTES)
    return raise_aloud(
        cudaErrorInvalidValue,
        "cannot launch %s: it asks for %s bytes of dynamic shared memory, and has room "
        "for %s with shared_kib = %zu",
        name_of(entry).text, with_commas(wanted).text, with_commas(most).text,
        (size_t)gpu_property("shared_kib"));
  return raise_for_launch(
      cudaErrorInvalidValue,
      "cannot launch %s: it asks for %s bytes of dynamic shared memory, and may "
      "have %s; cudaFuncSetAttribute raises that, to at most shared_kib = %zu",
      name_of(entry).text, with_commas(wanted).text, with_commas(most).text,
      (size_t)gpu_property("shared_kib"));
}

static uint64_t volume(dim3 size) { return (uint64_t)size.x * size.y * size.z; }

// Blocks that wait for one another must all be resident at once.
static cudaError_t check_cooperative(const struct kernel_entry *entry,
                                     const cudaLaunchConfig_t *launch) {
  uint32_t blocks;
  heddle_status status = heddle_occupancy(entry->kernel, (uint32_t)volume(launch->blockDim),
                                          launch->dynamicSmemBytes, &blocks);
  if (status != HEDDLE_OK) return cudaSuccess; // the launch itself will say why
  uint64_t most = blocks * gpu_property("sms");
  if (blocks == 0 || volume(launch->gridDim) <= most) return cudaSuccess;
  return raise_aloud(cudaErrorCooperativeLaunchTooLarge,
                     "cannot launch %s: a cooperative grid must be resident all at once, and this "
                     "configuration holds %s of its %s blocks: launch fewer, or add SMs",
                     name_of(entry).text, with_commas(most).text,
                     with_commas(volume(launch->gridDim)).text);
}

// Most attributes are hints about caches and scheduling, which change no result.
cudaError_t check_attribute(const struct kernel_entry *entry, const cudaLaunchConfig_t *launch,
                            const cudaLaunchAttribute *attribute) {
  const cudaLaunchAttributeValue *value = &attribute->val;
  switch (attribute->id) {
  case cudaLaunchAttributeCooperative:
    return value->cooperative ? check_cooperative(entry, launch) : cudaSuccess;
  case cudaLaunchAttributeClusterDimension:
    if (value->clusterDim.x <= 1 && value->clusterDim.y <= 1 && value->clusterDim.z <= 1)
      return cudaSuccess;
    return raise_aloud(cudaErrorNotSupported,
                       "cannot launch %s: clusters of blocks are not supported: launch without "
                       "cudaLaunchAttributeClusterDimension",
                       name_of(entry).text);
  default: return cudaSuccess;
  }
}

// ---- Launching ----

// The list holds keys and their values, and ends with a key of 0.
cudaError_t unpack_arguments(const void *function, void **arguments, void **extra,
                             void ***unpacked) {
  enum { KEY_BUFFER = 1, KEY_SIZE };
  *unpacked = NULL;
  char *buffer = NULL;
  const size_t *size = NULL;
  for (; extra && extra[0]; extra += 2) {
    REQUIRE((uintptr_t)extra[0] <= KEY_SIZE, cudaErrorInvalidValue);
    if ((uintptr_t)extra[0] == KEY_BUFFER)
      buffer = extra[1];
    else
      size = extra[1];
  }
  if (!buffer) return cudaSuccess;
  REQUIRE(!arguments && size, cudaErrorInvalidValue);
  struct kernel_entry *entry;
  CHECK(registry_find_kernel(function, &entry));
  const struct kernel *declared = entry->kernel->declared;
  if (*size < kernel_parameter_bytes(declared))
    return raise_aloud(cudaErrorInvalidValue,
                       "cannot launch %s: its arguments take %zu bytes, and their buffer has %zu",
                       name_of(entry).text, (size_t)kernel_parameter_bytes(declared), *size);
  enum { MOST_PADDING = 15 }; // at the end of a struct
  REQUIRE(*size <= kernel_parameter_bytes(declared) + MOST_PADDING, cudaErrorLaunchOutOfResources);
  *unpacked = (void **)calloc(declared->parameter_count + 1, sizeof **unpacked);
  REQUIRE(*unpacked, cudaErrorMemoryAllocation);
  for (size_t i = 0; i < declared->parameter_count; i++)
    (*unpacked)[i] = buffer + declared->parameters[i].offset;
  return cudaSuccess;
}

static size_t parameter_count(const heddle_kernel *kernel) {
  size_t count = 0;
  while (heddle_parameter_at(kernel, count)) count++;
  return count;
}

static heddle_dim3 to_heddle(dim3 size) { return (heddle_dim3){size.x, size.y, size.z}; }

cudaError_t describe_launch(struct work *work, const struct kernel_entry *entry,
                            const cudaLaunchConfig_t *launch, void **arguments) {
  CHECK(check_shared_memory(entry, launch->dynamicSmemBytes));
  for (unsigned i = 0; i < launch->numAttrs; i++)
    CHECK(check_attribute(entry, launch, &launch->attrs[i]));
  heddle_status status = work_describe_launch(work, entry->kernel, to_heddle(launch->gridDim),
                                              to_heddle(launch->blockDim), launch->dynamicSmemBytes,
                                              arguments, parameter_count(entry->kernel));
  if (status == HEDDLE_WRONG_CALL)
    return raise_for_launch(cudaErrorInvalidValue, "%s", heddle_error());
  for (unsigned i = 0; i < launch->numAttrs; i++)
    if (launch->attrs[i].id == cudaLaunchAttributePriority)
      work->launch.priority = nearest_priority(launch->attrs[i].val.priority);
  return from_status(status);
}

// An attribute's event may fire before the kernel ends. Here it fires at the end.
static cudaError_t follow_launch(const cudaLaunchConfig_t *launch) {
  cudaStream_t stream = launch->stream;
  if (find_stream(&stream) == cudaSuccess && queue_of(stream)->capture)
    CHECK(keep_captured_attributes(stream, launch));
  for (unsigned i = 0; i < launch->numAttrs; i++)
    if (launch->attrs[i].id == cudaLaunchAttributeProgrammaticEvent ||
        launch->attrs[i].id == cudaLaunchAttributeLaunchCompletionEvent)
      CHECK(cudaEventRecord(launch->attrs[i].val.launchCompletionEvent.event, launch->stream));
  return cudaSuccess;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *launch, const void *function,
                                void **arguments) {
  ENTER();
  if (!launch || (!launch->attrs && launch->numAttrs))
    return raise_for_launch(cudaErrorInvalidValue,
                            "a launch's configuration or attributes are null");
  struct kernel_entry *entry;
  CHECK(registry_find_kernel(function, &entry));
  if (check_stream(launch->stream) != cudaSuccess)
    return raise_for_launch(cudaErrorInvalidResourceHandle,
                            "cannot launch %s: its stream does not exist", name_of(entry).text);
  struct work work;
  cudaError_t error = describe_launch(&work, entry, launch, arguments);
  if (error != cudaSuccess) return spoil_capture(launch->stream, error);
  CHECK(submit(launch->stream, &work, NULL));
  return follow_launch(launch);
}

cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  cudaLaunchConfig_t launch = {grid, block, shared_bytes, stream, NULL, 0};
  return cudaLaunchKernelExC(&launch, function, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void *function, dim3 grid, dim3 block,
                                        void **arguments, size_t shared_bytes,
                                        cudaStream_t stream) {
  cudaLaunchAttribute cooperative = {cudaLaunchAttributeCooperative, {.cooperative = 1}};
  cudaLaunchConfig_t launch = {grid, block, shared_bytes, stream, &cooperative, 1};
  return cudaLaunchKernelExC(&launch, function, arguments);
}

// A kernel's handle is its function's address, so every call takes either.
cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *function) {
  *kernel = (cudaKernel_t)function;
  return cudaSuccess;
}

cudaError_t cudaGetKernel(cudaKernel_t *kernel, const void *function) {
  ENTER();
  REQUIRE(kernel, cudaErrorInvalidValue);
  struct kernel_entry *entry;
  CHECK(registry_find_kernel(function, &entry));
  return __cudaGetKernel(kernel, function);
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}
