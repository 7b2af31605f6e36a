// Loads modules, finds what is in them, and puts their variables in DRAM.
#include <stdlib.h>
#include <string.h>

#include "asm/assembler.h"
#include "asm/elf.h"
#include "asm/limits.h"
#include "asm/ptx/ptx.h"
#include "harness/driver/launch_buffer.h"

enum { SEGMENT_ALIGNMENT = 4096 };

static const heddle_type public_types[] = {
    [PARAMETER_BYTES] = HEDDLE_BYTES, [PARAMETER_U8] = HEDDLE_U8,   [PARAMETER_S8] = HEDDLE_S8,
    [PARAMETER_U16] = HEDDLE_U16,     [PARAMETER_S16] = HEDDLE_S16, [PARAMETER_U32] = HEDDLE_U32,
    [PARAMETER_S32] = HEDDLE_S32,     [PARAMETER_U64] = HEDDLE_U64, [PARAMETER_S64] = HEDDLE_S64,
    [PARAMETER_F16] = HEDDLE_F16,     [PARAMETER_F32] = HEDDLE_F32, [PARAMETER_F64] = HEDDLE_F64,
};

// ---- Loading ----

static bool ends_with(const char *text, const char *suffix) {
  return strlen(text) >= strlen(suffix) && !strcmp(text + strlen(text) - strlen(suffix), suffix);
}

static heddle_status make_kernels(heddle_module *module) {
  module->kernels = calloc(module->contents->kernel_count + 1, sizeof *module->kernels);
  if (!module->kernels) return fail_host_memory();
  for (size_t k = 0; k < module->contents->kernel_count; k++) {
    const struct kernel *declared = &module->contents->kernels[k];
    heddle_parameter *parameters = calloc(declared->parameter_count + 1, sizeof *parameters);
    if (!parameters) return fail_host_memory();
    if (kernel_parameter_bytes(declared) > ISA_BANK_PARAMETER_BYTES)
      module->has_large_parameters = true;
    module->kernels[k] = (heddle_kernel){module, declared, .parameters = parameters};
    for (size_t i = 0; i < declared->parameter_count; i++) {
      const struct parameter *p = &declared->parameters[i];
      parameters[i] = (heddle_parameter){p->name, public_types[p->type], p->is_pointer, p->size};
    }
  }
  return HEDDLE_OK;
}

// Takes over the program, or the assembled module where there is no program.
static heddle_status adopt(heddle_gpu *gpu, const char *name, struct ptx_program *program,
                           struct module *assembled, heddle_module **result) {
  heddle_module *module = malloc(sizeof *module);
  if (!module) {
    if (program) ptx_free(program);
    module_clear(assembled);
    return fail_host_memory();
  }
  *module = (heddle_module){.gpu = gpu,
                            .next = gpu->modules,
                            .name = strdup(name),
                            .program = program,
                            .assembled = *assembled};
  module->contents = program ? ptx_module(program) : &module->assembled;
  gpu->modules = module;
  heddle_status status = module->name ? make_kernels(module) : fail_host_memory();
  if (status == HEDDLE_OK)
    *result = module;
  else
    heddle_unload(module);
  return status;
}

static heddle_status load_ptx(heddle_gpu *gpu, const struct ptx_source *sources, size_t count,
                              heddle_module **module) {
  struct ptx_program *program = ptx_parse(sources, count, error_text());
  if (!program) return HEDDLE_BAD_MODULE;
  return adopt(gpu, sources[0].name, program, &(struct module){0}, module);
}

heddle_status heddle_load_bytes(heddle_gpu *gpu, const char *name, const void *bytes, size_t size,
                                heddle_module **module) {
  if (!gpu || !name || !bytes || !module) return fail_null(__func__);
  *module = NULL;
  // A name's ending counts too, so that a damaged file gets the right reader's complaint.
  bool is_elf = elf_has_magic(bytes, size) || ends_with(name, ".elf");
  if (!is_elf && (ptx_is_text(bytes, size) || ends_with(name, ".ptx")))
    return load_ptx(gpu, &(struct ptx_source){name, bytes, size}, 1, module);
  struct module assembled = {0};
  bool read = is_elf ? elf_read_module(name, bytes, size, &assembled, error_text())
                     : assemble(name, bytes, size, &assembled, error_text());
  return read ? adopt(gpu, name, NULL, &assembled, module) : HEDDLE_BAD_MODULE;
}

heddle_status heddle_load(heddle_gpu *gpu, const char *path, heddle_module **module) {
  if (!gpu || !path || !module) return fail_null(__func__);
  *module = NULL;
  size_t size;
  char *bytes = load_file(path, MAX_SOURCE_BYTES, &size, error_text());
  if (!bytes) return HEDDLE_BAD_MODULE;
  heddle_status status = heddle_load_bytes(gpu, path, bytes, size, module);
  free(bytes);
  return status;
}

heddle_status heddle_link(heddle_gpu *gpu, const char *const *names, const char *const *texts,
                          size_t count, heddle_module **module) {
  if (!gpu || !names || !texts || !module) return fail_null(__func__);
  *module = NULL;
  if (count == 0) return fail(HEDDLE_WRONG_CALL, "heddle_link needs at least one text");
  for (size_t i = 0; i < count; i++)
    if (!names[i] || !texts[i]) return fail_null(__func__);
  struct ptx_source *sources = calloc(count, sizeof *sources);
  if (!sources) return fail_host_memory();
  for (size_t i = 0; i < count; i++)
    sources[i] = (struct ptx_source){names[i], texts[i], strlen(texts[i])};
  heddle_status status = load_ptx(gpu, sources, count, module);
  free(sources);
  return status;
}

static void free_kernel(heddle_kernel *kernel) {
  while (kernel->translations) {
    struct translation *translation = kernel->translations;
    kernel->translations = translation->next;
    kernel_clear(&translation->kernel);
    free(translation);
  }
  free(kernel->parameters);
}

void heddle_unload(heddle_module *module) {
  if (!module) return;
  heddle_gpu *gpu = module->gpu;
  // A fault lasts, so the next call reports it.
  if (module->storage && !TAILQ_EMPTY(&gpu->queue.pending)) (void)heddle_wait(gpu);
  if (module->storage) queue_settle(gpu, SETTLE_WHOLLY);
  heddle_module **link = &gpu->modules;
  while (*link != module) link = &(*link)->next;
  *link = module->next;
  gpu->chip.resident_code = NULL;
  graphs_forget(gpu, module);

  launch_buffer_free(module);
  memory_release(gpu, &module->storage);
  for (size_t k = 0; module->kernels && k < module->contents->kernel_count; k++)
    free_kernel(&module->kernels[k]);
  free(module->kernels);
  if (module->program) ptx_free(module->program);
  module_clear(&module->assembled);
  free(module->name);
  free(module);
}

// ---- Kernels ----

heddle_kernel *heddle_kernel_at(heddle_module *module, size_t index) {
  return module && index < module->contents->kernel_count ? &module->kernels[index] : NULL;
}

// The one kernel that the name fits, as a symbol or as C++ spells it; otherwise NULL.
static heddle_kernel *match_kernel(heddle_module *module, const char *name) {
  size_t count = module->contents->kernel_count;
  if (!name) return count == 1 ? module->kernels : NULL;
  const struct kernel *exact = module_find_kernel(module->contents, name);
  if (exact) return &module->kernels[exact - module->contents->kernels];
  heddle_kernel *found = NULL;
  for (size_t k = 0; k < count; k++) {
    if (strcmp(readable_name(module->kernels[k].declared->name).text, name) != 0) continue;
    if (found) return NULL;
    found = &module->kernels[k];
  }
  return found;
}

heddle_status heddle_find_kernel(heddle_module *module, const char *name, heddle_kernel **kernel) {
  if (!module || !kernel) return fail_null(__func__);
  *kernel = match_kernel(module, name);
  if (*kernel) return HEDDLE_OK;
  size_t count = module->contents->kernel_count;
  if (count == 0) return fail(HEDDLE_WRONG_CALL, "%s has no kernels", module->name);
  if (name)
    fail(HEDDLE_WRONG_CALL, "%s has no kernel '%s': choose ", module->name, name);
  else
    fail(HEDDLE_WRONG_CALL, "%s has %zu kernels: choose ", module->name, count);
  for (size_t k = 0; k < count; k++)
    append(error_text(), "%s%s", separator(k, count), module->kernels[k].declared->name);
  return HEDDLE_WRONG_CALL;
}

// ---- Variables ----

uint32_t module_constant_bytes(const heddle_module *module) {
  if (module->has_large_parameters)
    return ISA_LARGE_PARAMETERS + (uint32_t)round_up(ISA_MAX_PARAMETER_BYTES, ISA_SHARED_GRANULE);
  uint32_t variables = module->contents->segments[SEGMENT_CONSTANT].size;
  return ISA_BANK_BYTES + (uint32_t)round_up(variables, ISA_SHARED_GRANULE);
}

static heddle_status write_segments(heddle_module *module) {
  heddle_gpu *gpu = module->gpu;
  const struct module *contents = module->contents;
  TRY(memory_fill(gpu, module->storage->start, 0, module->storage->size));
  for (int id = 0; id < SEGMENT_COUNT; id++)
    TRY(memory_write(gpu, module->segment_base[id], contents->segments[id].initial,
                     contents->segments[id].initial_size));

  const uint64_t targets[] = {
      [SEGMENT_GLOBAL] = module->segment_base[SEGMENT_GLOBAL],
      [SEGMENT_CONSTANT] = gpu->memory.space.all.start + ISA_CONSTANT_WINDOW + ISA_BANK_BYTES,
  };
  for (size_t i = 0; i < contents->relocation_count; i++) {
    const struct relocation *r = &contents->relocations[i];
    uint64_t pointer = targets[r->target] + r->target_offset;
    TRY(memory_write(gpu, module->segment_base[r->segment] + r->offset, &pointer, sizeof pointer));
  }
  return HEDDLE_OK;
}

static bool has_managed_variable(const struct module *contents) {
  for (size_t i = 0; i < contents->variable_count; i++)
    if (contents->variables[i].managed) return true;
  return false;
}

// One allocation holds constant memory, which opens with the bank's copy, and then the global
// variables.
heddle_status module_place(heddle_module *module) {
  if (!module->storage) TRY(gpu_ready(module->gpu));
  if (module->storage) return HEDDLE_OK; // another thread may have placed it meanwhile
  uint32_t constant_bytes = module_constant_bytes(module);
  uint64_t size = (uint64_t)constant_bytes + SEGMENT_ALIGNMENT +
                  module->contents->segments[SEGMENT_GLOBAL].size;
  TRY(memory_take(module->gpu, size, ALLOCATION_RUNTIME, has_managed_variable(module->contents),
                  "a module's variables", &module->storage));
  uint64_t start = module->storage->start;
  module->segment_base[SEGMENT_CONSTANT] = start + ISA_BANK_BYTES;
  module->segment_base[SEGMENT_GLOBAL] = round_up(start + constant_bytes, SEGMENT_ALIGNMENT);
  for (size_t i = 0; i < module->contents->variable_count; i++) {
    const struct variable *variable = &module->contents->variables[i];
    struct span span = {module->segment_base[variable->segment] + variable->offset, variable->size};
    if (variable->managed) TRY(memory_show_to_host(module->gpu, span));
  }
  return write_segments(module);
}

heddle_status heddle_find_variable(heddle_module *module, const char *name, void **address,
                                   size_t *size) {
  if (!module || !name || !address) return fail_null(__func__);
  for (size_t i = 0; i < module->contents->variable_count; i++) {
    const struct variable *variable = &module->contents->variables[i];
    if (strcmp(variable->name, name) != 0) continue;
    TRY(module_place(module));
    *address = host_pointer(module->segment_base[variable->segment] + variable->offset);
    if (size) *size = variable->size;
    return HEDDLE_OK;
  }
  if (module->program && !ptx_check_variable(module->program, name, error_text()))
    return HEDDLE_BAD_MODULE;
  return fail(HEDDLE_WRONG_CALL, "%s has no variable '%s'", module->name, name);
}
