#include "harness/inspect/code_text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "asm/base/array.h"
#include "asm/base/text.h"
#include "asm/disassembler.h"
#include "harness/inspect/declarations.h"

struct listed_file {
  char *path;
  struct source source;
};

char *one_line(const char *text) {
  char *copy = valid_utf8(text);
  for (char *c = copy; c && *c; c++)
    if ((unsigned char)*c < ' ' || *c == '\x7f') *c = ' ';
  return copy;
}

static void clear_entry(struct listed *entry) {
  free(entry->assembly);
  free(entry->place);
  free(entry->source);
  *entry = (struct listed){0};
}

static void clear_entries(struct code_text *self) {
  for (size_t pc = 0; pc < self->count; pc++) clear_entry(&self->entries[pc]);
  free(self->entries);
  free(self->parameter_list);
  for (size_t i = 0; i < self->parameter_count; i++) free(self->parameters[i].name);
  free(self->parameters);
  *self = (struct code_text){.files = self->files, .file_count = self->file_count};
}

void code_text_begin(struct code_text *self, const struct kernel *code) {
  clear_entries(self);
  self->code = code;
  self->entries = calloc(code->code_length, sizeof *self->entries);
  self->count = self->entries ? code->code_length : 0;
}

void code_text_clear(struct code_text *self) {
  clear_entries(self);
  for (size_t i = 0; i < self->file_count; i++) {
    free(self->files[i].path);
    source_clear(&self->files[i].source);
  }
  free(self->files);
  *self = (struct code_text){0};
}

const struct source *code_text_source(struct code_text *self, const char *path) {
  static const struct source none;
  for (size_t i = 0; i < self->file_count; i++)
    if (!strcmp(self->files[i].path, path)) return &self->files[i].source;
  char *kept = strdup(path);
  if (kept &&
      ARRAY_APPEND(self->files, self->file_count, (struct listed_file){kept, source_read(path)}))
    return &self->files[self->file_count - 1].source;
  free(kept);
  return &none;
}

// The kernel's own lines may lie in any of its files.
const char *code_text_parameter_list(struct code_text *self) {
  const struct kernel *code = self->code;
  for (uint32_t file = 0; file < code->file_count && !self->parameter_list; file++) {
    uint32_t last_line = 0;
    for (size_t i = 0; i < code->line_count; i++)
      if (code->lines[i].file == file && code->lines[i].line > last_line)
        last_line = code->lines[i].line;
    if (last_line)
      self->parameter_list =
          find_parameter_list(code_text_source(self, code->files[file]), last_line, code->name);
  }
  if (!self->parameter_list) self->parameter_list = strdup("()");
  return self->parameter_list ? self->parameter_list : "()";
}

// PTX calls them such as _Z5scalePfi_param_0.
static char *readable_parameter(struct code_text *self, size_t position) {
  const char *name = self->code->parameters[position].name;
  const char *numbered = strstr(name, "_param_");
  if (!numbered) return strdup(name);
  struct phrase own = declared_name(declaration_at(code_text_parameter_list(self), position).text);
  return strdup(*own.text ? own.text : numbered + 1);
}

static struct kernel with_readable_parameters(struct code_text *self) {
  struct kernel code = *self->code;
  while (self->parameter_count < code.parameter_count) {
    struct parameter parameter = code.parameters[self->parameter_count];
    parameter.name = readable_parameter(self, self->parameter_count);
    if (parameter.name && ARRAY_APPEND(self->parameters, self->parameter_count, parameter))
      continue;
    free(parameter.name);
    return code;
  }
  code.parameters = self->parameters;
  return code;
}

static void list_line(struct code_text *self, struct listed *entry,
                      const struct source_line *line) {
  enum { MOST_SOURCE_BYTES = 160 };
  char place[4096] = "";
  char source[1024] = "";
  if (line && line->line) {
    const char *path = self->code->files[line->file];
    const char *text = source_line(code_text_source(self, path), line->line);
    text = text ? text + strspn(text, " \t") : "";
    size_t length = utf8_cut(text, MOST_SOURCE_BYTES);
    char *name = valid_utf8(basename(path));
    (void)snprintf(place, sizeof place, "%s:%u", path, line->line);
    (void)snprintf(source, sizeof source, "%s:%u%s%.*s", name ? name : "", line->line,
                   length ? "  " : "", (int)length, text);
    free(name);
  }
  entry->place = one_line(place);
  entry->source = one_line(source);
}

const struct listed *code_text_at(struct code_text *self, uint32_t pc) {
  static const struct listed nothing = {"(no instruction)", "", "", "?", {.op = ISA_OP_NOP}};
  if (pc >= self->count) return &nothing;
  struct listed *entry = &self->entries[pc];
  if (entry->assembly) return entry;

  char assembly[DISASSEMBLY_BYTES];
  struct kernel code = with_readable_parameters(self);
  disassemble_instruction(code.code[pc], &code, assembly, sizeof assembly);
  entry->assembly = one_line(assembly);
  bool is_legal = !isa_decode(self->code->code[pc], &entry->instruction);
  if (!is_legal) entry->instruction = isa_blank(ISA_OP_NOP);
  entry->name = is_legal ? isa_operations[entry->instruction.op].name : nothing.name;
  list_line(self, entry, kernel_line_at(self->code, pc));
  if (entry->assembly && entry->place && entry->source) return entry;
  clear_entry(entry);
  return &nothing;
}
