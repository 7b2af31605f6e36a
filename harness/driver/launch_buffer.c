// Lays out a module's launch buffer, and fills in what the device runtime looks up there.
#include "harness/driver/launch_buffer.h"

#include <stdlib.h>

#include "asm/base/array.h"
#include "asm/ptx/ptx.h"

enum { CHILD_SHARED_BYTES = 48 * 1024 }; // static and dynamic together, as on an H100

// Those that the device runtime gives.
static const struct error_texts errors[] = {
    {0, "cudaSuccess", "no error"},
    {1, "cudaErrorInvalidValue", "invalid argument"},
    {2, "cudaErrorMemoryAllocation", "out of memory"},
    {9, "cudaErrorInvalidConfiguration", "invalid configuration argument"},
    {21, "cudaErrorInvalidMemcpyDirection", "invalid copy direction for memcpy"},
    {69, "cudaErrorLaunchPendingCountExceeded",
     "launch failed because launch would exceed cudaLimitDevRuntimePendingLaunchCount"},
    {-1, "not an error of the device runtime", "not an error of the device runtime"},
};

heddle_kernel *launch_buffer_kernel(const struct launch_buffer *buffer, uint64_t address) {
  return address < buffer->header.last_address ? buffer->kernels[address] : NULL;
}

static heddle_status find_kernels(heddle_module *module, struct launch_buffer *buffer) {
  const size_t count = module->contents->kernel_count;
  uint32_t *addresses = calloc(count, sizeof *addresses);
  if (!addresses) return fail_host_memory();
  const bool is_read = ptx_find_kernel_addresses(module->program, addresses, error_text());
  uint32_t *last = &buffer->header.last_address;
  for (size_t k = 0; k < count; k++)
    if (addresses[k] >= *last) *last = addresses[k] + 1;
  buffer->kernels = (heddle_kernel **)calloc(*last + 1, sizeof *buffer->kernels);
  for (size_t k = 0; buffer->kernels && k < count; k++)
    if (addresses[k]) buffer->kernels[addresses[k]] = &module->kernels[k];
  free(addresses);
  if (!is_read) return HEDDLE_BAD_MODULE;
  return buffer->kernels ? HEDDLE_OK : fail_host_memory();
}

static void lay_out(struct launch_buffer *buffer) {
  struct launch_header *header = &buffer->header;
  uint32_t most_bytes = 0;
  for (uint32_t address = 0; address < header->last_address; address++) {
    const heddle_kernel *kernel = buffer->kernels[address];
    if (kernel && kernel_parameter_bytes(kernel->declared) > most_bytes)
      most_bytes = kernel_parameter_bytes(kernel->declared);
  }
  header->first_bounds = sizeof *header + sizeof errors;
  header->first_record = (uint32_t)round_up(header->first_bounds + (header->last_address + 1) *
                                                                       sizeof(struct launch_bounds),
                                            LAUNCH_BUFFER_ALIGNMENT);
  header->record_stride =
      (uint32_t)round_up(sizeof(struct child_record) + most_bytes, LAUNCH_BUFFER_ALIGNMENT);
}

// These are CUDA's bounds. A launch that fails for another reason is reported in its turn.
static struct launch_bounds bounds_of(heddle_kernel *kernel) {
  struct launch_bounds bounds = {ISA_MAX_BLOCK_THREADS, CHILD_SHARED_BYTES};
  const struct kernel *code;
  if (!kernel || kernel_code_for(kernel, 1, &code) != HEDDLE_OK) return bounds;
  if (code->max_block_threads) bounds.block_threads = code->max_block_threads;
  bounds.dynamic_bytes =
      code->shared_bytes < CHILD_SHARED_BYTES ? CHILD_SHARED_BYTES - code->shared_bytes : 0;
  return bounds;
}

static heddle_status write_tables(heddle_gpu *gpu, const struct launch_buffer *buffer) {
  const struct launch_header *header = &buffer->header;
  const uint64_t start = buffer->memory->start;
  const size_t count = header->last_address + 1;
  TRY(memory_fill(gpu, start, 0, buffer->memory->size));
  TRY(memory_write(gpu, start + sizeof *header, errors, sizeof errors));
  struct launch_bounds *bounds = calloc(count, sizeof *bounds);
  if (!bounds) return fail_host_memory();
  for (size_t address = 0; address < count; address++)
    bounds[address] = bounds_of(buffer->kernels[address]);
  heddle_status status =
      memory_write(gpu, start + header->first_bounds, bounds, count * sizeof *bounds);
  free(bounds);
  return status;
}

static heddle_status make(heddle_module *module, struct launch_buffer *buffer) {
  heddle_gpu *gpu = module->gpu;
  struct launch_header *header = &buffer->header;
  TRY(find_kernels(module, buffer));
  lay_out(buffer);
  header->room = (uint32_t)gpu->pending_launches;
  TRY(memory_take(gpu, header->first_record + (uint64_t)header->room * header->record_stride,
                  ALLOCATION_RUNTIME, false, "a launch buffer", &buffer->memory));
  TRY(write_tables(gpu, buffer));
  void *variable = NULL;
  TRY(heddle_find_variable(module, LAUNCH_BUFFER_VARIABLE, &variable, NULL));
  return memory_write(gpu, (uintptr_t)variable, &buffer->memory->start, sizeof(uint64_t));
}

bool launch_buffer_is_current(const heddle_module *module) {
  const struct launch_buffer *buffer = module->launch_buffer;
  return buffer && buffer->header.room == module->gpu->pending_launches;
}

heddle_status launch_buffer_make(heddle_module *module) {
  launch_buffer_free(module);
  module->launch_buffer =
      aligned_alloc(_Alignof(struct launch_buffer), sizeof(struct launch_buffer));
  if (!module->launch_buffer) return fail_host_memory();
  *module->launch_buffer = (struct launch_buffer){0};
  heddle_status status = make(module, module->launch_buffer);
  if (status != HEDDLE_OK) launch_buffer_free(module);
  return status;
}

void launch_buffer_free(heddle_module *module) {
  struct launch_buffer *buffer = module->launch_buffer;
  if (!buffer) return;
  children_drop(buffer);
  memory_release(module->gpu, &buffer->memory);
  free((void *)buffer->kernels);
  free(buffer);
  module->launch_buffer = NULL;
}
