#include "harness/inspect/trace/buffers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "asm/base/array.h"
#include "asm/base/text.h"
#include "harness/inspect/declarations.h"

static const struct element_type element_types[] = {
    {"u8", PARAMETER_U8, 1},   {"s8", PARAMETER_S8, 1},   {"u16", PARAMETER_U16, 2},
    {"s16", PARAMETER_S16, 2}, {"u32", PARAMETER_U32, 4}, {"s32", PARAMETER_S32, 4},
    {"u64", PARAMETER_U64, 8}, {"s64", PARAMETER_S64, 8}, {"f16", PARAMETER_F16, 2},
    {"f32", PARAMETER_F32, 4}, {"f64", PARAMETER_F64, 8},
};

const struct element_type *element_type_named(const char *name) {
  for (size_t i = 0; i < COUNT_OF(element_types); i++)
    if (!strcmp(element_types[i].name, name)) return &element_types[i];
  return NULL;
}

// ---- Types ----

// The first row whose words the declaration has.
static const struct element_type *declared_type(const char *declaration) {
  static const char *const rows[][3] = {
      {"double", "", "f64"},       {"float", "", "f32"},         {"__half", "", "f16"},
      {"half", "", "f16"},         {"char", "unsigned", "u8"},   {"char", "", "s8"},
      {"bool", "", "u8"},          {"short", "unsigned", "u16"}, {"short", "", "s16"},
      {"long", "unsigned", "u64"}, {"long", "", "s64"},          {"unsigned", "", "u32"},
      {"int", "", "s32"},          {"uint8_t", "", "u8"},        {"int8_t", "", "s8"},
      {"uint16_t", "", "u16"},     {"int16_t", "", "s16"},       {"uint32_t", "", "u32"},
      {"int32_t", "", "s32"},      {"uint64_t", "", "u64"},      {"int64_t", "", "s64"},
      {"size_t", "", "u64"},
  };
  if (strchr(declaration, '<')) return NULL;
  if (strchr(declaration, '*') != strrchr(declaration, '*')) return element_type_named("u64");
  for (size_t i = 0; i < COUNT_OF(rows); i++)
    if (find_word(declaration, rows[i][0]) && (!*rows[i][1] || find_word(declaration, rows[i][1])))
      return element_type_named(rows[i][2]);
  return NULL;
}

// A mangled name has the types with templates and typedefs worked out.
static const struct element_type *mangled_type(const char *symbol, size_t position) {
  char *signature = demangled(symbol);
  const char *list = signature ? parameter_list_of(signature) : NULL;
  const struct element_type *type =
      list ? declared_type(declaration_at(list, position).text) : NULL;
  free(signature);
  return type;
}

// ---- Parameters and variables ----

static bool find_parameter(const struct observed_gpu *gpu, const struct observed_launch *launch,
                           struct code_text *code_text, const char *name,
                           struct named_buffer *buffer) {
  const struct kernel *code = launch->code;
  uint64_t wanted = UINT64_MAX;
  bool by_position = parse_count(name, &wanted);
  for (size_t i = 0; i < code->parameter_count; i++) {
    const struct parameter *parameter = &code->parameters[i];
    uint64_t pointer;
    if (parameter->size != sizeof pointer) continue;
    memcpy(&pointer, launch->parameters + parameter->offset, sizeof pointer);
    if (!launch_reaches(gpu, launch, pointer)) continue;
    struct phrase declaration = declaration_at(code_text_parameter_list(code_text), i);
    bool has_name =
        !strcmp(parameter->name, name) || !strcmp(declared_name(declaration.text).text, name);
    if (by_position ? i != wanted : !has_name) continue;
    *buffer = (struct named_buffer){pointer, mangled_type(code->name, i)};
    if (!buffer->element) buffer->element = declared_type(declaration.text);
    for (size_t type = 0; parameter->is_pointer && type < COUNT_OF(element_types); type++)
      if (element_types[type].type == parameter->type) buffer->element = &element_types[type];
    return true;
  }
  return false;
}

static const struct element_type *variable_type(struct code_text *code_text, const char *name) {
  for (size_t file = 0; file < code_text->code->file_count; file++) {
    const struct source *source = code_text_source(code_text, code_text->code->files[file]);
    for (size_t i = 0; i < source->line_count; i++) {
      const char *line = source->lines[i];
      const char *found = find_word(line, name);
      if (!found || (!find_word(line, "__device__") && !find_word(line, "__managed__"))) continue;
      struct phrase declaration;
      (void)snprintf(declaration.text, sizeof declaration.text, "%.*s", (int)(found - line), line);
      if (strchr(declaration.text, '(')) continue; // a function's
      return strchr(declaration.text, '*') ? element_type_named("u64")
                                           : declared_type(declaration.text);
    }
  }
  return NULL;
}

bool find_buffer(const struct observed_gpu *gpu, const struct observed_launch *launch,
                 struct code_text *code_text, const char *name, struct named_buffer *buffer) {
  if (find_parameter(gpu, launch, code_text, name, buffer)) return true;
  for (size_t i = 0; i < launch->module->variable_count; i++) {
    const struct variable *variable = &launch->module->variables[i];
    if (variable->segment != SEGMENT_GLOBAL || strcmp(bare_name(variable->name).text, name) != 0)
      continue;
    *buffer = (struct named_buffer){launch->segment_base[SEGMENT_GLOBAL] + variable->offset,
                                    variable_type(code_text, name)};
    return true;
  }
  return false;
}
