// Gives each variable its place, and describes the program as a module.
#include <stdlib.h>

#include "asm/ptx/parse/syntax.h"
#include "isa/isa.h"

// Zeroed memory from malloc; NULL for a size of 0.
static void *export_zeros(struct workspace *workspace, size_t size) {
  void *zeros = size ? calloc(size, 1) : NULL;
  if (size && !zeros) refuse_for_memory(workspace);
  return zeros;
}

static char *export_name(struct workspace *workspace, struct text name) {
  return workspace_export_string(workspace, text_to_string(workspace, name));
}

static enum parameter_type parameter_type(const struct symbol *parameter) {
  if (parameter->is_array) return PARAMETER_BYTES;
  unsigned doublings = (unsigned)__builtin_ctz(parameter->size);
  if (parameter->type.kind == TYPE_FLOAT) return PARAMETER_F16 + doublings - 1;
  return PARAMETER_U8 + 2 * doublings + (parameter->type.kind == TYPE_SIGNED);
}

void describe_kernel(struct workspace *workspace, const struct symbol *function,
                     struct kernel *kernel) {
  const symbol_list *parameters = &function->definition->parameters;
  kernel->name = export_name(workspace, function->name);
  kernel->max_block_threads = function->definition->max_threads;
  kernel->parameters = export_zeros(workspace, parameters->count * sizeof(struct parameter));
  for (uint32_t i = 0; i < parameters->count; i++) {
    const struct symbol *parameter = parameters->at[i];
    kernel->parameters[i] = (struct parameter){.name = export_name(workspace, parameter->name),
                                               .type = parameter_type(parameter),
                                               .offset = parameter->offset,
                                               .size = parameter->size};
    kernel->parameter_count++;
  }
}

static bool is_in_segment(const struct symbol *symbol) {
  return symbol->defined && (symbol->kind == SYMBOL_GLOBAL || symbol->kind == SYMBOL_CONSTANT);
}

static enum segment_id segment_of(const struct symbol *variable) {
  return variable->kind == SYMBOL_GLOBAL ? SEGMENT_GLOBAL : SEGMENT_CONSTANT;
}

static void place_variable(struct ptx_program *program, struct symbol *variable) {
  struct module *module = &program->module;
  enum segment_id id = segment_of(variable);
  struct segment *segment = &module->segments[id];
  uint32_t limit = id == SEGMENT_GLOBAL ? INT32_MAX : ISA_MAX_CONSTANT_BYTES;
  variable->offset = align_up(segment->size, variable->alignment);
  if ((uint64_t)variable->offset + variable->size > limit)
    refuse(&program->workspace, variable->place, "with '%.*s', %s variables exceed their %u bytes",
           TEXT_ARGUMENT(variable->name), id == SEGMENT_GLOBAL ? "global" : "constant", limit);
  segment->size = variable->offset + variable->size;
  if (variable->initializer) { // an address may reach past the bytes that are given
    uint32_t given = variable->initializer->bytes.count + (uint32_t)sizeof(uint64_t);
    segment->initial_size = variable->offset + smaller(variable->size, given);
  }
  if (segment->initial_size > MAX_INITIAL_BYTES)
    refuse(&program->workspace, variable->place,
           "with '%.*s', variables that have initial values exceed %d MiB",
           TEXT_ARGUMENT(variable->name), MAX_INITIAL_BYTES >> 20);
  module->variables[module->variable_count] =
      (struct variable){export_name(&program->workspace, variable->name), id, variable->offset,
                        variable->size, variable->managed};
  module->variable_count++;
}

static void resolve_reference(struct ptx_program *program, const struct symbol *variable,
                              const struct reference *reference) {
  struct module *module = &program->module;
  const struct symbol *target = reference->target;
  uint64_t value = function_pointer(target);
  uint32_t offset = variable->offset + reference->offset;
  if (reference->offset + sizeof value > variable->size ||
      (target->kind != SYMBOL_FUNCTION && !is_in_segment(target)))
    refuse(&program->workspace, variable->place, "'%.*s' cannot hold the address of '%.*s'%s",
           TEXT_ARGUMENT(variable->name), TEXT_ARGUMENT(target->name),
           target->defined ? "" : ", which is not defined");
  if (target->kind == SYMBOL_CONSTANT && !reference->generic) {
    value = ISA_BANK_BYTES + target->offset + reference->addend;
  } else if (target->kind != SYMBOL_FUNCTION) {
    module->relocations[module->relocation_count++] = (struct relocation){
        segment_of(variable), segment_of(target), offset, target->offset + reference->addend};
    return;
  }
  memcpy(module->segments[segment_of(variable)].initial + offset, &value, sizeof value);
}

static void initialize_variable(struct ptx_program *program, const struct symbol *variable) {
  const struct initializer *initializer = variable->initializer;
  if (initializer->bytes.count)
    memcpy(program->module.segments[segment_of(variable)].initial + variable->offset,
           initializer->bytes.at, initializer->bytes.count);
  for (uint32_t i = 0; i < initializer->references.count; i++)
    resolve_reference(program, variable, &initializer->references.at[i]);
}

void lay_out_module(struct ptx_program *program) {
  struct workspace *workspace = &program->workspace;
  struct module *module = &program->module;
  const symbol_list *variables = &program->variables;
  module->variables = export_zeros(workspace, variables->count * sizeof(struct variable));

  // Initialised variables go first, so that no file stores a large array of zeros.
  size_t references = 0;
  for (uint32_t i = 0; i < variables->count; i++)
    if (is_in_segment(variables->at[i]) && variables->at[i]->initializer) {
      place_variable(program, variables->at[i]);
      references += variables->at[i]->initializer->references.count;
    }
  for (uint32_t i = 0; i < variables->count; i++)
    if (is_in_segment(variables->at[i]) && !variables->at[i]->initializer)
      place_variable(program, variables->at[i]);

  module->relocations = export_zeros(workspace, references * sizeof(struct relocation));
  for (int id = 0; id < SEGMENT_COUNT; id++)
    module->segments[id].initial = export_zeros(workspace, module->segments[id].initial_size);
  for (uint32_t i = 0; i < variables->count; i++)
    if (is_in_segment(variables->at[i]) && variables->at[i]->initializer)
      initialize_variable(program, variables->at[i]);

  module->kernels = export_zeros(workspace, program->kernels.count * sizeof(struct kernel));
  for (uint32_t i = 0; i < program->kernels.count; i++)
    describe_kernel(workspace, program->kernels.at[i], &module->kernels[module->kernel_count++]);
}
