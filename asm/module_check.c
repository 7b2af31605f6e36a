#include "asm/module_check.h"

#include "asm/limits.h"
#include "asm/numbers.h"
#include "asm/symbols.h"

const char *const segment_names[SEGMENT_COUNT] = {"global", "constant"};

uint32_t segment_limit(enum segment_id id) {
  return id == SEGMENT_CONSTANT ? ISA_MAX_CONSTANT_BYTES : 0U - ISA_GLOBAL_WINDOW;
}

static bool lies_within(uint32_t offset, uint32_t size, uint32_t limit) {
  return size <= limit && offset <= limit - size;
}

static const char *check_parameters(const struct kernel *kernel) {
  for (size_t i = 0; i < kernel->parameter_count; i++) {
    const struct parameter *parameter = &kernel->parameters[i];
    if ((unsigned)parameter->type >= NUMBER_TYPE_COUNT) return "a parameter has an unknown type";
    if (!lies_within(parameter->offset, parameter->size, ISA_MAX_PARAMETER_BYTES))
      return "its parameters take more than 32,764 bytes";
    if (parameter->is_pointer ? parameter->size != 8
                              : parameter->size % number_types[parameter->type].size != 0)
      return "a parameter's size does not suit its type";
  }
  for (size_t i = 0; i < kernel->narrowed_count; i++)
    if (!lies_within(kernel->narrowed[i].offset, 8, ISA_MAX_PARAMETER_BYTES))
      return "a narrowed pointer lies outside the parameters";
  return NULL;
}

static const char *check_lines_and_labels(const struct kernel *kernel) {
  for (size_t i = 0; i < kernel->line_count; i++) {
    const struct source_line *line = &kernel->lines[i];
    if (line->pc > kernel->code_length || (i && line->pc < kernel->lines[i - 1].pc))
      return "its line numbers are out of order, or outside the code";
    if (line->line && line->file >= kernel->file_count) return "a line number names no file";
  }
  for (size_t i = 0; i < kernel->label_count; i++)
    if (kernel->labels[i].pc > kernel->code_length) return "a label lies outside the code";
  return NULL;
}

static const char *check_kernel(const struct kernel *kernel) {
  if (!kernel->code_length) return "it has no instructions";
  if (kernel->code_length > MAX_CODE_LENGTH) return "it has too many instructions";
  if (kernel->literal_count > MAX_LITERALS) return "it has too many literals";
  if (kernel->registers > MAX_STATED_REGISTERS) return "it has too many registers";
  if (kernel->shared_bytes > ISA_WINDOW_BYTES) return "it has too much shared memory";
  if (kernel->local_bytes > ISA_MAX_LOCAL_BYTES) return "it has too much local memory";
  if (kernel->units >> ISA_UNIT_COUNT) return "it needs an unknown unit";
  const char *problem = check_parameters(kernel);
  return problem ? problem : check_lines_and_labels(kernel);
}

static bool lies_in_segment(const struct module *module, enum segment_id id, uint32_t offset,
                            uint32_t size) {
  return (unsigned)id < SEGMENT_COUNT && lies_within(offset, size, module->segments[id].size);
}

static bool check_kernels(const struct module *module, struct diagnostic *diagnostic) {
  if (module->kernel_count > MAX_KERNELS)
    return diagnose(diagnostic, "a file holds at most %d kernels", MAX_KERNELS);
  struct symbol_table names = {0};
  const char *problem = NULL;
  for (size_t i = 0; i < module->kernel_count && !problem; i++) {
    const struct kernel *kernel = &module->kernels[i];
    const struct symbol *first =
        symbol_add(&names, (struct symbol){token_of_name(kernel->name), .number = (uint32_t)i});
    problem = !first               ? "out of memory"
              : first->number != i ? "it appears twice"
                                   : check_kernel(kernel);
    if (problem) diagnose(diagnostic, "kernel %s: %s", kernel->name, problem);
  }
  symbol_table_clear(&names);
  return !problem;
}

bool module_check(const struct module *module, struct diagnostic *diagnostic) {
  if (!check_kernels(module, diagnostic)) return false;
  for (enum segment_id id = 0; id < SEGMENT_COUNT; id++) {
    const struct segment *segment = &module->segments[id];
    if (segment->size > segment_limit(id) || segment->initial_size > segment->size)
      return diagnose(diagnostic, "the %s variables are too large", segment_names[id]);
  }
  for (size_t i = 0; i < module->variable_count; i++) {
    const struct variable *variable = &module->variables[i];
    if (!lies_in_segment(module, variable->segment, variable->offset, variable->size))
      return diagnose(diagnostic, "variable %s lies outside its segment", variable->name);
  }
  for (size_t i = 0; i < module->relocation_count; i++) {
    const struct relocation *relocation = &module->relocations[i];
    if (!lies_in_segment(module, relocation->segment, relocation->offset, 8) ||
        (unsigned)relocation->target >= SEGMENT_COUNT)
      return diagnose(diagnostic, "a pointer among the variables lies outside its segment");
  }
  return true;
}
