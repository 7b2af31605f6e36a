#include "harness/cli/arguments.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "asm/base/text.h"
#include "harness/cli/commands.h"

_Static_assert((int)HEDDLE_F64 == (int)PARAMETER_F64, "the two lists of types are in one order");

static enum parameter_type type_of(const heddle_parameter *parameter) {
  return (enum parameter_type)parameter->type;
}

// Adds what the kernel takes to the message, and returns false.
static bool append_signature(const struct arguments *arguments, struct diagnostic *diagnostic) {
  append(diagnostic, "\n  it takes%s", arguments->count ? "" : " no parameters");
  for (size_t i = 0; i < arguments->count; i++) {
    const heddle_parameter *parameter = arguments->at[i].parameter;
    append(diagnostic, "%s %zu: %s %s%s", i ? "," : "", i, number_types[parameter->type].name,
           parameter->is_pointer ? "*" : "", parameter->name);
  }
  return false;
}

struct argument *arguments_find(const struct arguments *arguments, const char *text,
                                struct diagnostic *diagnostic) {
  size_t length = strcspn(text, "=");
  if (length && strspn(text, "0123456789") == length && strtoull(text, NULL, 10) < arguments->count)
    return &arguments->at[strtoull(text, NULL, 10)];
  struct argument *loose = NULL; // the same name in another case
  size_t loose_count = 0;
  for (size_t i = 0; i < arguments->count; i++) {
    const char *name = arguments->at[i].parameter->name;
    if (strlen(name) != length || strncasecmp(name, text, length) != 0) continue;
    if (strncmp(name, text, length) == 0) return &arguments->at[i];
    loose = &arguments->at[i];
    loose_count++;
  }
  if (loose_count == 1) return loose;
  diagnose(diagnostic, "%s has no parameter '%.*s'", heddle_kernel_name(arguments->kernel),
           (int)length, text);
  append_signature(arguments, diagnostic);
  return NULL;
}

// Takes "TYPE:" off the front of the text, if it is there.
static bool take_type(const char **text, enum parameter_type *type) {
  const char *colon = strchr(*text, ':');
  if (!colon || !number_type_find(*text, (size_t)(colon - *text), type)) return false;
  *text = colon + 1;
  return true;
}

const char *file_of_value(const char *text) {
  enum parameter_type type;
  struct shape shape;
  if (take_type(&text, &type) && shape_parse(text, &shape)) return NULL;
  return access(text, F_OK) == 0 ? text : NULL;
}

bool read_buffer_value(const char *text, struct read_options options, struct buffer *buffer,
                       struct diagnostic *diagnostic) {
  enum parameter_type declared = options.type;
  bool has_type = take_type(&text, &options.type);
  if (has_type && options.type == PARAMETER_BYTES) options.type = PARAMETER_U8;
  if (has_type && declared != PARAMETER_BYTES && options.type != declared &&
      (number_types[declared].is_float || number_types[options.type].is_float ||
       number_types[declared].size != number_types[options.type].size))
    return diagnose(diagnostic, "its elements are %s, not %s", number_types[declared].name,
                    number_types[options.type].name);
  struct shape shape;
  if (has_type && shape_parse(text, &shape))
    return buffer_make(buffer, options.type, shape, diagnostic);
  char *end;
  (void)strtod(text, &end);
  if (access(text, F_OK) != 0 && (!*end || strchr(text, ':')))
    return diagnose(diagnostic, "a pointer takes a file, or zeros written like %s:1000",
                    declared == PARAMETER_BYTES ? "f32" : number_types[declared].name);
  return buffer_open_file(text, options, buffer, diagnostic);
}

// PTX calls every integer unsigned, so there a negative value is taken as signed.
static bool read_scalar(const char *text, const heddle_parameter *parameter, bool from_ptx,
                        struct buffer *value, struct diagnostic *diagnostic) {
  enum parameter_type type = type_of(parameter);
  const struct number_type *declared = &number_types[type];
  bool is_unsigned = !declared->is_signed && type != PARAMETER_BYTES;
  if (!take_type(&text, &type) && from_ptx && is_unsigned && text[0] == '-')
    type++; // each signed type follows its unsigned one
  if (number_types[type].size != parameter->size)
    return diagnose(diagnostic, "this parameter has %zu bytes", parameter->size);
  uint64_t bits;
  const char *problem = element_parse(text, type, &bits);
  if (problem)
    return diagnose(diagnostic, "this %s, and the parameter is %s%s", problem,
                    number_types[type].name,
                    strchr(text, ',') ? "; if the comma is a decimal point, write a point" : "");
  if (!buffer_make(value, type, (struct shape){1, {1}}, diagnostic)) return false;
  buffer_set(value, 0, bits);
  return true;
}

static bool read_argument(struct argument *argument, const struct kernel_request *request,
                          struct diagnostic *diagnostic) {
  const heddle_parameter *parameter = argument->parameter;
  enum parameter_type type = type_of(parameter);
  char *end;
  (void)strtod(argument->text, &end);
  // PTX declares a pointer as any 64-bit integer.
  bool may_be_pointer = (type == PARAMETER_U64 || type == PARAMETER_S64) && parameter->size == 8;
  argument->is_buffer = parameter->is_pointer || (may_be_pointer && *end);
  bool is_aggregate = type == PARAMETER_BYTES || parameter->size != number_types[type].size;
  if (!argument->is_buffer && !is_aggregate) {
    bool from_ptx = has_extension(request->path, ".ptx") || strstr(parameter->name, "_param_");
    return read_scalar(argument->text, parameter, from_ptx, &argument->buffer, diagnostic);
  }
  struct read_options options = {.type = parameter->is_pointer ? type : PARAMETER_BYTES,
                                 .decimal = request->decimal,
                                 .quiet = request->quiet};
  if (!read_buffer_value(argument->text, options, &argument->buffer, diagnostic)) return false;
  if (argument->is_buffer || buffer_bytes(&argument->buffer) == parameter->size) return true;
  return diagnose(diagnostic, "this has %zu bytes, and the parameter has %zu",
                  buffer_bytes(&argument->buffer), parameter->size);
}

static bool assign_words(const struct kernel_request *request, struct arguments *arguments,
                         struct diagnostic *diagnostic) {
  for (size_t i = 0; i < request->argument_count; i++) {
    const char *word = request->arguments[i];
    if (!strchr(word, '=')) {
      diagnose(diagnostic, "'%s' names no parameter; write NAME=%s, or POSITION=%s", word, word,
               word);
      return append_signature(arguments, diagnostic);
    }
    struct argument *argument = arguments_find(arguments, word, diagnostic);
    if (!argument) return false;
    if (argument->text)
      return diagnose(diagnostic, "parameter %s is given twice", argument->parameter->name);
    argument->text = strchr(word, '=') + 1;
  }
  for (size_t i = 0; i < arguments->count; i++) {
    if (arguments->at[i].text) continue;
    diagnose(diagnostic, "%s is missing a value for parameter %s",
             heddle_kernel_name(arguments->kernel), arguments->at[i].parameter->name);
    return append_signature(arguments, diagnostic);
  }
  return true;
}

static bool blame(const struct argument *argument, struct diagnostic *diagnostic) {
  return diagnose(diagnostic, "%s=%s: %s", argument->parameter->name, argument->text,
                  diagnostic->text);
}

bool arguments_read(const heddle_kernel *kernel, const struct kernel_request *request,
                    struct arguments *arguments, struct diagnostic *diagnostic) {
  size_t count = 0;
  while (heddle_parameter_at(kernel, count)) count++;
  *arguments = (struct arguments){kernel, calloc(count + 1, sizeof *arguments->at), 0};
  if (!arguments->at) return diagnose(diagnostic, "out of memory");
  arguments->count = count;
  for (size_t i = 0; i < count; i++) arguments->at[i].parameter = heddle_parameter_at(kernel, i);
  if (!assign_words(request, arguments, diagnostic)) return false;
  for (size_t i = 0; i < count; i++)
    if (!read_argument(&arguments->at[i], request, diagnostic))
      return blame(&arguments->at[i], diagnostic);
  return true;
}

bool arguments_load(struct arguments *arguments, struct diagnostic *diagnostic) {
  for (size_t i = 0; i < arguments->count; i++)
    if (!buffer_load(&arguments->at[i].buffer, diagnostic))
      return blame(&arguments->at[i], diagnostic);
  return true;
}

void arguments_clear(struct arguments *arguments) {
  for (size_t i = 0; i < arguments->count; i++) buffer_clear(&arguments->at[i].buffer);
  free(arguments->at);
  *arguments = (struct arguments){0};
}
