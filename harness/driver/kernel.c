// Gets a kernel's code, translating it if it is PTX, and says what the kernel needs.
#include <stdlib.h>
#include <string.h>

#include "asm/base/array.h"
#include "asm/ptx/ptx.h"
#include "harness/devices/config.h"
#include "harness/driver/gpu.h"
#include "isa/occupancy.h"

const char *heddle_kernel_name(const heddle_kernel *kernel) {
  return kernel ? kernel->declared->name : NULL;
}

const heddle_parameter *heddle_parameter_at(const heddle_kernel *kernel, size_t index) {
  return kernel && index < kernel->declared->parameter_count ? &kernel->parameters[index] : NULL;
}

uint32_t gpu_max_block_threads(const heddle_gpu *gpu) {
  uint32_t threads = gpu->config.warps * ISA_WARP_SIZE;
  return threads < ISA_MAX_BLOCK_THREADS ? threads : ISA_MAX_BLOCK_THREADS;
}

static heddle_status check_units(const heddle_gpu *gpu, const struct kernel *code) {
  uint32_t missing = code->units & config_absent_units(&gpu->config);
  if (!missing) return HEDDLE_OK;
  bool tensor = missing >> ISA_UNIT_TENSOR & 1;
  return fail(HEDDLE_UNSUPPORTED,
              "%s needs the %s unit, which this configuration lacks: use one with %s = hardware",
              readable_name(code->name).text, tensor ? "tensor" : "double",
              tensor ? "tensor" : "fp64");
}

static heddle_status translate(heddle_kernel *kernel, uint32_t register_limit,
                               const struct kernel **code) {
  for (struct translation *old = kernel->translations; old; old = old->next)
    if (old->register_limit == register_limit) {
      *code = &old->kernel;
      return HEDDLE_OK;
    }
  heddle_module *module = kernel->module;
  struct ptx_options options = {.absent_units = config_absent_units(&module->gpu->config),
                                .max_registers = register_limit,
                                .sm_registers = module->gpu->config.registers};
  struct translation *fresh = calloc(1, sizeof *fresh);
  if (!fresh) return fail_host_memory();
  if (!ptx_translate_kernel(module->program, (size_t)(kernel - module->kernels), &options,
                            &fresh->kernel, error_text())) {
    free(fresh);
    return HEDDLE_BAD_MODULE;
  }
  fresh->register_limit = register_limit;
  fresh->next = kernel->translations;
  kernel->translations = fresh;
  *code = &fresh->kernel;
  return HEDDLE_OK;
}

static bool registers_fit(const heddle_gpu *gpu, uint32_t block_threads, uint32_t registers) {
  return isa_occupancy(&gpu->config, block_threads, registers, 0).by_registers > 0;
}

heddle_status kernel_code_for(heddle_kernel *kernel, uint32_t block_threads,
                              const struct kernel **code) {
  const heddle_gpu *gpu = kernel->module->gpu;
  *code = kernel->declared;
  if (kernel->module->program) {
    TRY(translate(kernel, 0, code));
    uint32_t limit = (*code)->registers;
    while (limit > PTX_MIN_REGISTERS && !registers_fit(gpu, block_threads, limit)) limit--;
    if (limit < (*code)->registers) TRY(translate(kernel, limit, code));
  }
  return check_units(gpu, *code);
}

heddle_status heddle_prepare(heddle_kernel *kernel) {
  if (!kernel) return fail_null(__func__);
  const struct kernel *code;
  return kernel_code_for(kernel, 1, &code);
}

static uint32_t largest_block(const heddle_kernel *kernel, const struct kernel *code) {
  const heddle_gpu *gpu = kernel->module->gpu;
  uint32_t registers = code->registers;
  if (kernel->module->program && registers > PTX_MIN_REGISTERS) registers = PTX_MIN_REGISTERS;
  uint32_t threads = gpu_max_block_threads(gpu);
  while (threads && !registers_fit(gpu, threads, registers)) threads -= ISA_WARP_SIZE;
  uint32_t bound = code->max_block_threads;
  return bound && bound < threads ? bound : threads;
}

heddle_status heddle_kernel_property(heddle_kernel *kernel, const char *name, uint64_t *value) {
  if (!kernel || !name || !value) return fail_null(__func__);
  const struct kernel *code;
  TRY(kernel_code_for(kernel, 1, &code));
  const struct {
    const char *name;
    uint64_t value;
  } properties[] = {
      {"parameters", code->parameter_count},
      {"instructions", code->code_length},
      {"registers", code->registers},
      {"shared_bytes", code->shared_bytes},
      {"local_bytes", code->local_bytes},
      {"constant_bytes", kernel->module->contents->segments[SEGMENT_CONSTANT].size},
      {"max_block_threads", largest_block(kernel, code)},
  };
  for (size_t i = 0; i < COUNT_OF(properties); i++)
    if (!strcmp(properties[i].name, name)) {
      *value = properties[i].value;
      return HEDDLE_OK;
    }
  return fail(HEDDLE_WRONG_CALL, "a kernel has no property '%s'", name);
}

heddle_status heddle_occupancy(heddle_kernel *kernel, uint32_t block_threads,
                               size_t dynamic_shared_bytes, uint32_t *blocks) {
  if (!kernel || !blocks) return fail_null(__func__);
  if (block_threads == 0) return fail(HEDDLE_WRONG_CALL, "a block has at least one thread");
  const struct kernel *code;
  TRY(kernel_code_for(kernel, 1, &code));
  *blocks = 0;
  if (block_threads > largest_block(kernel, code) || dynamic_shared_bytes > ISA_WINDOW_BYTES)
    return HEDDLE_OK;
  TRY(kernel_code_for(kernel, block_threads, &code));
  *blocks = isa_occupancy(&kernel->module->gpu->config, block_threads, code->registers,
                          code->shared_bytes + (uint32_t)dynamic_shared_bytes)
                .blocks;
  return HEDDLE_OK;
}
