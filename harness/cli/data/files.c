// Tells the formats of data files apart.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "asm/text.h"
#include "harness/cli/commands.h"
#include "harness/cli/data/buffer.h"
#include "harness/common/output.h"
#include "harness/common/text.h"

// The separator that a text file of this name has, or 0 for any other name.
static char separator_for(const char *path) {
  if (has_extension(path, ".csv")) return ',';
  if (has_extension(path, ".tsv")) return '\t';
  bool is_shown = strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
  return is_shown || has_extension(path, ".txt") ? ' ' : '\0';
}

static bool is_text(const char *path, const char *bytes, size_t size) {
  if (separator_for(path)) return true;
  if (has_extension(path, ".bin") || has_extension(path, ".raw")) return false;
  for (size_t i = byte_order_mark_length(bytes, size); i < size; i++)
    if ((bytes[i] < ' ' || bytes[i] > '~') && !isspace((unsigned char)bytes[i])) return false;
  return true;
}

static bool read_raw(const char *bytes, size_t size, enum parameter_type type,
                     struct buffer *buffer, struct diagnostic *diagnostic) {
  size_t element = number_types[type].size;
  if (size % element)
    return diagnose(diagnostic, "as raw binary, its %zu bytes are no whole number of %s elements",
                    size, number_types[type].name);
  if (!buffer_make(buffer, type, (struct shape){1, {size / element}}, diagnostic)) return false;
  memcpy(buffer->data, bytes, size);
  return true;
}

static bool read_bytes(const char *path, const char *bytes, size_t size,
                       struct read_options options, struct buffer *buffer,
                       struct diagnostic *diagnostic) {
  bool has_type = options.type != PARAMETER_BYTES;
  if (!size) return diagnose(diagnostic, "the file is empty");
  if (npy_has_magic(bytes, size) || has_extension(path, ".npy"))
    return npy_read(bytes, size, buffer, diagnostic) &&
           (!has_type || buffer_convert(buffer, options.type, diagnostic));
  bool is_raw = has_extension(path, ".bin") || has_extension(path, ".raw");
  if (!is_raw && (strncmp(bytes, "PK\3\4", 4) == 0 || strncmp(bytes, "\x1f\x8b\b", 3) == 0))
    return diagnose(diagnostic, "this is an archive or a spreadsheet; save it as .npy or .csv");
  if (!has_type)
    return diagnose(diagnostic, "nothing says what type its elements have; write it like f32:%s",
                    path);
  if (!is_text(path, bytes, size)) return read_raw(bytes, size, options.type, buffer, diagnostic);
  char *text = text_normalize(path, bytes, size, diagnostic);
  bool read = text && table_read(path, text, options, buffer, diagnostic);
  free(text);
  return read;
}

bool buffer_read_file(const char *path, struct read_options options, struct buffer *buffer,
                      struct diagnostic *diagnostic) {
  size_t size;
  char *bytes =
      load_file(strcmp(path, "-") == 0 ? "/dev/stdin" : path, MAX_BUFFER_BYTES, &size, diagnostic);
  bool read = bytes && read_bytes(path, bytes, size, options, buffer, diagnostic);
  free(bytes);
  return read;
}

bool buffer_write_file(const char *path, const struct buffer *buffer,
                       struct diagnostic *diagnostic) {
  struct output output;
  if (!output_open(&output, path, diagnostic)) return false;
  if (separator_for(path))
    table_write(buffer, separator_for(path), output.stream);
  else if (has_extension(path, ".npy"))
    npy_write(buffer, output.stream);
  else
    (void)fwrite(buffer->data, 1, buffer_bytes(buffer), output.stream);
  return output_finish(&output, diagnostic);
}
