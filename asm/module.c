#include "asm/module.h"

#include <stdlib.h>
#include <string.h>

#include "isa/isa.h"

void kernel_clear(struct kernel *kernel) {
  for (size_t i = 0; i < kernel->parameter_count; i++) free(kernel->parameters[i].name);
  for (size_t i = 0; i < kernel->file_count; i++) free(kernel->files[i]);
  for (size_t i = 0; i < kernel->label_count; i++) free(kernel->labels[i].name);
  free(kernel->name);
  free(kernel->parameters);
  free(kernel->narrowed);
  free(kernel->code);
  free(kernel->literals);
  free((void *)kernel->files);
  free(kernel->lines);
  free(kernel->labels);
  *kernel = (struct kernel){0};
}

void module_clear(struct module *module) {
  for (size_t i = 0; i < module->kernel_count; i++) kernel_clear(&module->kernels[i]);
  for (size_t i = 0; i < SEGMENT_COUNT; i++) free(module->segments[i].initial);
  for (size_t i = 0; i < module->variable_count; i++) free(module->variables[i].name);
  free(module->kernels);
  free(module->variables);
  free(module->relocations);
  *module = (struct module){0};
}

const struct kernel *module_find_kernel(const struct module *module, const char *name) {
  for (size_t i = 0; i < module->kernel_count; i++)
    if (strcmp(module->kernels[i].name, name) == 0) return &module->kernels[i];
  return NULL;
}

const struct source_line *kernel_line_at(const struct kernel *kernel, uint32_t pc) {
  size_t low = 0;
  size_t high = kernel->line_count; // ends as the number of entries at or before pc
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (kernel->lines[middle].pc <= pc)
      low = middle + 1;
    else
      high = middle;
  }
  if (high == 0 || pc >= kernel->code_length || kernel->lines[high - 1].line == 0) return NULL;
  return &kernel->lines[high - 1];
}

bool parameter_is_in_bank(const struct parameter *parameter) {
  return parameter->offset + parameter->size <= ISA_BANK_PARAMETER_BYTES;
}

uint32_t kernel_parameter_bytes(const struct kernel *kernel) {
  uint32_t end = 0;
  for (size_t i = 0; i < kernel->parameter_count; i++) {
    const struct parameter *parameter = &kernel->parameters[i];
    if (parameter->offset + parameter->size > end) end = parameter->offset + parameter->size;
  }
  return end;
}
