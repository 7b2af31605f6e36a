// Reads PTX texts, and the translator's own library after them, into a program.
#include <stdlib.h>
#include <string.h>

#include "asm/ptx/parse/syntax.h"

// The files of asm/ptx/library/, joined by the build; and the device runtime.
__asm__(".pushsection .rodata\n"
        "ptx_library_text: .incbin \"" PTX_LIBRARY_PATH "\"\n"
        ".byte 0\n"
        "ptx_runtime_text: .incbin \"asm/ptx/device_runtime.ptx\"\n"
        ".byte 0\n"
        ".popsection\n");
extern const char ptx_library_text[] __attribute__((visibility("hidden")));
extern const char ptx_runtime_text[] __attribute__((visibility("hidden")));

static void add_text(struct ptx_program *program, struct ptx_source source, bool is_library) {
  struct workspace *workspace = &program->workspace;
  while (source.length && !source.text[source.length - 1]) source.length--; // padding
  if (source.length > MAX_SOURCE_BYTES)
    refuse(workspace, NOWHERE, "%s: it is larger than %d MiB", source.name, MAX_SOURCE_BYTES >> 20);
  source.name = text_to_string(workspace, text_of(source.name));
  source.text = source.length
                    ? text_to_string(workspace, (struct text){source.text, (uint32_t)source.length})
                    : "";
  struct text_unit *unit = &program->units[program->unit_count++];
  *unit = (struct text_unit){source, (uint32_t)program->unit_count, .is_library = is_library};
  parse_text_unit(program, unit);
}

static bool declares_device_runtime(const struct ptx_program *program) {
  for (uint32_t i = 0; i < program->functions.count; i++)
    if (is_runtime_call(program->functions.at[i])) return true;
  return false;
}

static bool read_program(struct ptx_program *program, const struct ptx_source *sources,
                         size_t count) {
  if (setjmp(program->workspace.escape)) return false;
  program->units = NEW(&program->workspace, struct text_unit, count + 2);
  for (size_t i = 0; i < count; i++) add_text(program, sources[i], false);
  if (declares_device_runtime(program))
    add_text(program,
             (struct ptx_source){"device_runtime.ptx", ptx_runtime_text, strlen(ptx_runtime_text)},
             true);
  add_text(program, (struct ptx_source){"library.ptx", ptx_library_text, strlen(ptx_library_text)},
           true);
  lay_out_module(program);
  return true;
}

struct ptx_program *ptx_parse(const struct ptx_source *sources, size_t count,
                              struct diagnostic *diagnostic) {
  struct ptx_program *program = calloc(1, sizeof *program);
  if (!program) {
    diagnose(diagnostic, "out of memory while reading PTX");
    return NULL;
  }
  program->workspace.diagnostic = diagnostic;
  if (read_program(program, sources, count)) return program;
  ptx_free(program);
  return NULL;
}

void ptx_free(struct ptx_program *program) {
  if (!program) return;
  module_clear(&program->module);
  workspace_release(&program->workspace);
  free(program);
}

const struct module *ptx_module(const struct ptx_program *program) { return &program->module; }

static void list_addresses(const struct ptx_program *program, const bool *is_taken,
                           uint32_t *addresses) {
  for (uint32_t i = 0; i < program->kernels.count; i++) {
    const struct symbol *kernel = program->kernels.at[i];
    addresses[i] = is_taken[kernel->index] ? function_pointer(kernel) : 0;
  }
}

static bool find_addresses(struct workspace *workspace, const struct ptx_program *program,
                           uint32_t *addresses) {
  if (setjmp(workspace->escape)) return false;
  list_addresses(program, find_address_taken(workspace, program), addresses);
  return true;
}

bool ptx_find_kernel_addresses(const struct ptx_program *program, uint32_t *addresses,
                               struct diagnostic *diagnostic) {
  struct workspace workspace = {.diagnostic = diagnostic};
  bool is_read = find_addresses(&workspace, program, addresses);
  workspace_release(&workspace);
  return is_read;
}

static bool opens_with_version(struct workspace *workspace, const struct ptx_source *source) {
  if (setjmp(workspace->escape)) return false;
  struct lexer lexer = lexer_open_text(workspace, source);
  return lexer_accept_dotted(&lexer, "version");
}

bool ptx_is_text(const char *text, size_t length) {
  struct diagnostic ignored;
  struct workspace workspace = {.diagnostic = &ignored};
  char *ended = strndup(text, length);
  bool is_ptx =
      ended && opens_with_version(&workspace, &(struct ptx_source){"", ended, strlen(ended)});
  workspace_release(&workspace);
  free(ended);
  return is_ptx;
}

bool ptx_check_variable(const struct ptx_program *program, const char *name,
                        struct diagnostic *diagnostic) {
  struct workspace workspace = {.diagnostic = diagnostic};
  if (setjmp(workspace.escape)) return false;
  for (uint32_t i = 0; i < program->variables.count; i++) {
    const struct symbol *variable = program->variables.at[i];
    bool is_stored = variable->kind == SYMBOL_GLOBAL || variable->kind == SYMBOL_CONSTANT;
    if (is_stored && variable->defined && (!name || text_is(variable->name, name)))
      check_usable(&workspace, variable);
  }
  return true;
}
