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
  if (parameter->extents.count || parameter->size > sizeof(uint64_t)) return PARAMETER_BYTES;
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
  return symbol->defined && !symbol->refusal &&
         (symbol->kind == SYMBOL_GLOBAL || symbol->kind == SYMBOL_CONSTANT);
}

static enum segment_id segment_of(const struct symbol *variable) {
  return variable->kind == SYMBOL_GLOBAL ? SEGMENT_GLOBAL : SEGMENT_CONSTANT;
}

// Whether the address is a number that is known now, which needs no relocation.
static bool is_fixed(const struct reference *reference) {
  return reference->target->kind == SYMBOL_FUNCTION ||
         (reference->target->kind == SYMBOL_CONSTANT && !reference->generic);
}

static void check_reference(struct workspace *workspace, const struct symbol *variable,
                            const struct reference *reference) {
  const struct symbol *target = reference->target;
  if (target->kind == SYMBOL_FUNCTION || target->refusal) return;
  const char *reason = NULL;
  if (!target->defined)
    reason = "is not defined";
  else if (!is_in_segment(target))
    reason = "is neither .global nor .const";
  else if (!is_fixed(reference) && reference->byte_count < sizeof(uint64_t))
    reason = "needs all of 8 bytes, in order";
  else if (reference->addend + INT32_MAX > UINT32_MAX)
    reason = "has too large an offset";
  if (reason)
    refuse(workspace, variable->place, "it cannot hold the address of '%.*s', which %s",
           TEXT_ARGUMENT(target->name), reason);
}

struct placing {
  struct ptx_program *program;
  struct symbol *variable;
};

static void place_variable(void *context) {
  struct ptx_program *program = ((struct placing *)context)->program;
  struct symbol *variable = ((struct placing *)context)->variable;
  const struct initializer *initializer = variable->initializer;
  for (uint32_t i = 0; initializer && i < initializer->references.count; i++)
    check_reference(&program->workspace, variable, &initializer->references.at[i]);
  enum segment_id id = segment_of(variable);
  struct segment *segment = &program->module.segments[id];
  uint32_t limit = id == SEGMENT_GLOBAL ? INT32_MAX : ISA_MAX_CONSTANT_BYTES;
  variable->offset = align_up(larger(segment->size, variable->offset), variable->alignment);
  if ((uint64_t)variable->offset + variable->size > limit)
    refuse(&program->workspace, variable->place, "with it, %s variables exceed their %u bytes",
           id == SEGMENT_GLOBAL ? "global" : "constant", limit);
  if (initializer && variable->offset + initializer->bytes.count > MAX_INITIAL_BYTES)
    refuse(&program->workspace, variable->place,
           "with it, variables that have initial values exceed %d MiB", MAX_INITIAL_BYTES >> 20);
  segment->size = variable->offset + variable->size;
  if (initializer) segment->initial_size = variable->offset + initializer->bytes.count;
}

// A relocation cannot point before its segment, so the `table` of `table - 1` starts far enough in.
static void set_least_offsets(const struct initializer *initializer) {
  for (uint32_t i = 0; i < initializer->references.count; i++) {
    const struct reference *reference = &initializer->references.at[i];
    if (!is_fixed(reference) && -reference->addend <= INT32_MAX)
      reference->target->offset = larger(reference->target->offset, (uint32_t)-reference->addend);
  }
}

static void place_variables(struct ptx_program *program, bool initialised) {
  for (uint32_t i = 0; i < program->variables.count; i++) {
    struct symbol *variable = program->variables.at[i];
    if (is_in_segment(variable) && (variable->initializer != NULL) == initialised)
      variable->refusal =
          workspace_try(&program->workspace, place_variable, &(struct placing){program, variable});
  }
}

// A variable that holds the address of a refused one is refused for the same reason.
static void spread_refusals(struct ptx_program *program) {
  struct workspace *workspace = &program->workspace;
  symbol_list *holders = NEW(workspace, symbol_list, program->variables.count);
  symbol_list pending = {0};
  for (uint32_t i = 0; i < program->variables.count; i++) {
    struct symbol *variable = program->variables.at[i];
    if (variable->refusal) PUSH(workspace, pending, variable);
    if (variable->refusal || !variable->initializer) continue;
    for (uint32_t j = 0; j < variable->initializer->references.count; j++) {
      const struct symbol *target = variable->initializer->references.at[j].target;
      if (target->kind != SYMBOL_FUNCTION) PUSH(workspace, holders[target->index], variable);
    }
  }
  while (pending.count) {
    const struct symbol *refused = pending.at[--pending.count];
    for (uint32_t i = 0; i < holders[refused->index].count; i++) {
      struct symbol *holder = holders[refused->index].at[i];
      if (holder->refusal) continue;
      holder->refusal = refused->refusal;
      PUSH(workspace, pending, holder);
    }
  }
}

static void write_reference(struct module *module, const struct symbol *variable,
                            const struct reference *reference) {
  const struct symbol *target = reference->target;
  uint32_t offset = variable->offset + reference->offset;
  if (!is_fixed(reference)) {
    module->relocations[module->relocation_count++] =
        (struct relocation){segment_of(variable), segment_of(target), offset,
                            target->offset + (uint32_t)reference->addend};
    return;
  }
  uint64_t address =
      reference->addend + (target->kind == SYMBOL_FUNCTION ? function_pointer(target)
                                                           : ISA_BANK_BYTES + target->offset);
  memcpy(module->segments[segment_of(variable)].initial + offset,
         (const uint8_t *)&address + reference->first_byte, reference->byte_count);
}

static void export_variable(struct ptx_program *program, const struct symbol *variable) {
  struct module *module = &program->module;
  module->variables[module->variable_count] =
      (struct variable){export_name(&program->workspace, variable->name), segment_of(variable),
                        variable->offset, variable->size, variable->managed};
  module->variable_count++;
  const struct initializer *initializer = variable->initializer;
  if (!initializer || !initializer->bytes.count) return;
  memcpy(module->segments[segment_of(variable)].initial + variable->offset, initializer->bytes.at,
         initializer->bytes.count);
  for (uint32_t i = 0; i < initializer->references.count; i++)
    write_reference(module, variable, &initializer->references.at[i]);
}

void lay_out_module(struct ptx_program *program) {
  struct workspace *workspace = &program->workspace;
  struct module *module = &program->module;
  const symbol_list *variables = &program->variables;

  for (uint32_t i = 0; i < variables->count; i++)
    if (is_in_segment(variables->at[i]) && variables->at[i]->initializer)
      set_least_offsets(variables->at[i]->initializer);
  // Initialised variables go first, so that no file stores a large array of zeros.
  place_variables(program, true);
  place_variables(program, false);
  spread_refusals(program);

  size_t references = 0;
  for (uint32_t i = 0; i < variables->count; i++)
    if (variables->at[i]->initializer)
      references += variables->at[i]->initializer->references.count;
  module->relocations = export_zeros(workspace, references * sizeof(struct relocation));
  module->variables = export_zeros(workspace, variables->count * sizeof(struct variable));
  for (int id = 0; id < SEGMENT_COUNT; id++)
    module->segments[id].initial = export_zeros(workspace, module->segments[id].initial_size);
  for (int initialised = 1; initialised >= 0; initialised--)
    for (uint32_t i = 0; i < variables->count; i++)
      if (is_in_segment(variables->at[i]) && (variables->at[i]->initializer != NULL) == initialised)
        export_variable(program, variables->at[i]);

  module->kernels = export_zeros(workspace, program->kernels.count * sizeof(struct kernel));
  for (uint32_t i = 0; i < program->kernels.count; i++)
    describe_kernel(workspace, program->kernels.at[i], &module->kernels[module->kernel_count++]);
}
