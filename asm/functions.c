// Appends functions to kernels, and finishes the instructions that waited for a place.
#include "asm/functions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "asm/base/array.h"
#include "asm/module_check.h"
#include "asm/symbols.h"

void function_clear(struct function *function) {
  for (size_t i = 0; i < function->label_count; i++) free(function->labels[i].name);
  free(function->name);
  free(function->path);
  free(function->code);
  free(function->fixups);
  free(function->lines);
  free(function->labels);
  *function = (struct function){0};
}

void function_library_clear(struct function_library *library) {
  for (size_t i = 0; i < library->function_count; i++) function_clear(&library->functions[i]);
  free(library->functions);
  *library = (struct function_library){0};
}

const struct function *function_library_find(const struct function_library *library,
                                             const char *name) {
  for (size_t i = 0; i < library->function_count; i++)
    if (strcmp(library->functions[i].name, name) == 0) return &library->functions[i];
  return NULL;
}

struct placed_function {
  const struct function *function;
  uint32_t start;
};

struct linker {
  struct kernel *kernel;
  const struct function_library *library;
  struct diagnostic *diagnostic;
  struct placed_function *placed; // appended, with their fixups still to apply
  size_t placed_count;
  struct symbol_table starts; // of the functions that the kernel has, by name
};

static bool out_of_memory(struct linker *linker) {
  return diagnose(linker->diagnostic, "out of memory");
}

static bool adopt_arrays(struct linker *linker) {
  struct kernel *kernel = linker->kernel;
  return (ARRAY_ADOPT(kernel->code, kernel->code_length) &&
          ARRAY_ADOPT(kernel->literals, kernel->literal_count) &&
          ARRAY_ADOPT(kernel->files, kernel->file_count) &&
          ARRAY_ADOPT(kernel->lines, kernel->line_count) &&
          ARRAY_ADOPT(kernel->labels, kernel->label_count)) ||
         out_of_memory(linker);
}

// The function's own label, or with `inner`, one of those inside it.
static bool add_label(struct kernel *kernel, const char *function, const char *inner, uint32_t pc) {
  struct label label = {.pc = pc};
  if (asprintf(&label.name, "%s%s%s", function, inner ? "." : "", inner ? inner : "") < 0)
    return false;
  if (ARRAY_APPEND(kernel->labels, kernel->label_count, label)) return true;
  free(label.name);
  return false;
}

static bool add_lines(struct kernel *kernel, const struct function *function, uint32_t start) {
  uint32_t file = 0;
  while (file < kernel->file_count && strcmp(kernel->files[file], function->path) != 0) file++;
  if (file == kernel->file_count) {
    char *path = strdup(function->path);
    if (!path || !ARRAY_APPEND(kernel->files, kernel->file_count, path)) {
      free(path);
      return false;
    }
  }
  for (size_t i = 0; i < function->line_count; i++) {
    struct source_line line = {start + function->lines[i].pc, file, function->lines[i].line};
    if (!ARRAY_APPEND(kernel->lines, kernel->line_count, line)) return false;
  }
  return true;
}

static bool append_function(struct kernel *kernel, const struct function *function) {
  uint32_t start = (uint32_t)kernel->code_length;
  for (size_t i = 0; i < function->code_length; i++)
    if (!ARRAY_APPEND(kernel->code, kernel->code_length, function->code[i])) return false;
  if (!add_label(kernel, function->name, NULL, start)) return false;
  for (size_t i = 0; i < function->label_count; i++) {
    const struct label *inner = &function->labels[i];
    if (!add_label(kernel, function->name, inner->name, start + inner->pc)) return false;
  }
  if (function->registers > kernel->registers) kernel->registers = function->registers;
  kernel->units |= function->units;
  return add_lines(kernel, function, start);
}

static bool note_start(struct linker *linker, const char *name, uint32_t pc) {
  return symbol_add(&linker->starts, (struct symbol){token_of_name(name), .number = pc}) ||
         out_of_memory(linker);
}

// Only its labels tell which functions an earlier call gave the kernel.
static bool note_labels(struct linker *linker) {
  const struct kernel *kernel = linker->kernel;
  for (size_t i = 0; i < kernel->label_count; i++)
    if (!note_start(linker, kernel->labels[i].name, kernel->labels[i].pc)) return false;
  return true;
}

static bool place_function(struct linker *linker, const struct function *function, uint32_t *pc) {
  struct kernel *kernel = linker->kernel;
  const struct symbol *start = symbol_find(&linker->starts, token_of_name(function->name));
  if (start) {
    *pc = start->number;
    return true;
  }
  if (kernel->code_length + function->code_length > MAX_CODE_LENGTH)
    return diagnose(linker->diagnostic, "a kernel holds at most %d instructions", MAX_CODE_LENGTH);
  *pc = (uint32_t)kernel->code_length;
  if (!note_start(linker, function->name, *pc)) return false;
  struct placed_function placed = {function, *pc};
  return (append_function(kernel, function) &&
          ARRAY_APPEND(linker->placed, linker->placed_count, placed)) ||
         out_of_memory(linker);
}

// Finds or adds the value among the literals, and points the constant operand at it.
static bool use_literal(struct linker *linker, struct isa_instruction *instruction,
                        uint64_t value) {
  struct kernel *kernel = linker->kernel;
  const uint32_t halves[] = {(uint32_t)value, (uint32_t)(value >> 32)};
  size_t words = isa_constant_span(instruction).words == 2 ? 2 : 1;
  size_t at = 0;
  while (at < kernel->literal_count && (at + words > kernel->literal_count ||
                                        memcmp(kernel->literals + at, halves, 4 * words) != 0))
    at += words;
  if (at + words > MAX_LITERALS)
    return diagnose(linker->diagnostic,
                    "more than %d words of values fit no immediate; make some .constant variables",
                    MAX_LITERALS);
  while (kernel->literal_count < at + words) {
    uint32_t word = kernel->literal_count < at ? 0 : halves[kernel->literal_count - at];
    if (!ARRAY_APPEND(kernel->literals, kernel->literal_count, word)) return out_of_memory(linker);
  }
  uint32_t *operand = instruction->form == ISA_FORM_CONSTANT ? &instruction->b : &instruction->c;
  *operand = ISA_BANK_LITERALS / 4 + (uint32_t)at;
  return true;
}

static bool use_code_address(struct linker *linker, struct isa_instruction *instruction,
                             uint32_t target) {
  instruction->immediate = target;
  if (instruction->form == ISA_FORM_WIDE || isa_set_immediate(instruction, target)) return true;
  instruction->form = ISA_FORM_CONSTANT;
  return use_literal(linker, instruction, target);
}

static bool apply_fixup(struct linker *linker, struct fixup fixup, uint32_t start) {
  uint32_t target = start + (uint32_t)fixup.value;
  if (fixup.kind == FIXUP_FUNCTION &&
      !place_function(linker, &linker->library->functions[fixup.value], &target))
    return false;
  uint64_t *word = &linker->kernel->code[start + fixup.pc];
  struct isa_instruction instruction;
  const char *problem = isa_decode(*word, &instruction);
  if (!problem) {
    bool used = fixup.kind == FIXUP_LITERAL ? use_literal(linker, &instruction, fixup.value)
                                            : use_code_address(linker, &instruction, target);
    if (!used) return false;
    problem = isa_encode(&instruction, word);
  }
  return !problem || diagnose(linker->diagnostic, "instruction %u: %s", start + fixup.pc, problem);
}

static bool apply_fixups(struct linker *linker, const struct fixup *fixups, size_t count,
                         uint32_t start) {
  for (size_t i = 0; i < count; i++)
    if (!apply_fixup(linker, fixups[i], start)) return false;
  return true;
}

// Finishing one function may place more.
static bool finish_placed(struct linker *linker) {
  for (size_t i = 0; i < linker->placed_count; i++) {
    struct placed_function placed = linker->placed[i];
    if (!apply_fixups(linker, placed.function->fixups, placed.function->fixup_count, placed.start))
      return false;
  }
  return true;
}

static void linker_clear(struct linker *linker) {
  free(linker->placed);
  symbol_table_clear(&linker->starts);
}

bool kernel_link_function(struct kernel *kernel, const struct function_library *library,
                          const struct function *function, uint32_t *pc,
                          struct diagnostic *diagnostic) {
  struct linker linker = {.kernel = kernel, .library = library, .diagnostic = diagnostic};
  bool linked = adopt_arrays(&linker) && note_labels(&linker) &&
                place_function(&linker, function, pc) && finish_placed(&linker);
  linker_clear(&linker);
  return linked;
}

bool kernel_apply_fixups(struct kernel *kernel, const struct function_library *library,
                         const struct fixup *fixups, size_t count, struct diagnostic *diagnostic) {
  struct linker linker = {.kernel = kernel, .library = library, .diagnostic = diagnostic};
  bool linked =
      adopt_arrays(&linker) && apply_fixups(&linker, fixups, count, 0) && finish_placed(&linker);
  linker_clear(&linker);
  return linked;
}
