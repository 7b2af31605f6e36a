// Tells the formats of data files apart.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "asm/base/output.h"
#include "asm/base/source_text.h"
#include "asm/base/text.h"
#include "harness/cli/commands.h"
#include "harness/cli/data/binary.h"

// Text is held whole, and twice over while it is made plain.
enum { MAX_TEXT_BYTES = 384 << 20 };

// The separator that a text file of this name has, or 0 for any other name.
static char separator_for(const char *path) {
  if (has_extension(path, ".csv")) return ',';
  if (has_extension(path, ".tsv")) return '\t';
  bool is_shown = strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
  return is_shown || has_extension(path, ".txt") ? ' ' : '\0';
}

static const char *path_to_read(const char *path) {
  return strcmp(path, "-") == 0 ? "/dev/stdin" : path;
}

static bool is_named_raw(const char *path) {
  return has_extension(path, ".bin") || has_extension(path, ".raw");
}

// How much the bytes so far look like text. Only a heading or a comment needs more than ASCII.
struct looks {
  bool is_ascii;
  bool line_has_digit, line_has_other; // other than numbers and separators
  bool has_line_end, ends_in_numbers;
};

// Returns false for a byte that no text has.
static bool look_at(struct looks *looks, unsigned char byte) {
  if (iscntrl(byte) && !isspace(byte)) return false;
  looks->is_ascii &= isascii(byte) != 0;
  if (byte == '\n' || byte == '\r') {
    looks->has_line_end = true;
    looks->line_has_digit = looks->line_has_other = false;
  } else if (!isspace(byte)) {
    looks->line_has_digit |= isdigit(byte) != 0;
    looks->line_has_other |= !isdigit(byte) && !strchr("+-.eE,;\"[]", byte);
    looks->ends_in_numbers = looks->line_has_digit && !looks->line_has_other;
  }
  return true;
}

// What lies past the limit on text is not looked at.
static bool is_text(const char *path, const struct binary_file *file) {
  if (separator_for(path)) return true;
  if (is_named_raw(path)) return false;
  char chunk[BUFSIZ];
  struct diagnostic ignored; // reading it as raw will meet the same error
  struct looks looks = {.is_ascii = true};
  bool is_utf16 = false;
  for (size_t offset = 0; offset < MIN(file->size, MAX_TEXT_BYTES); offset += sizeof chunk) {
    size_t size = MIN(sizeof chunk, file->size - offset);
    if (!binary_read(file, offset, chunk, size, &ignored)) return false;
    is_utf16 |= !offset && text_is_utf16(chunk, size);
    size_t mark = is_utf16 ? 2 : byte_order_mark_length(chunk, size);
    for (size_t i = offset ? 0 : mark; i < size; i++)
      if ((chunk[i] || !is_utf16) && !look_at(&looks, (unsigned char)chunk[i])) return false;
  }
  if (looks.is_ascii && !is_utf16) return true;
  return looks.ends_in_numbers && (looks.has_line_end || looks.is_ascii);
}

static bool describe_raw(struct binary_file *file, enum parameter_type type,
                         struct diagnostic *diagnostic) {
  size_t element = number_types[type].size;
  file->type = type;
  file->shape = (struct shape){1, {file->size / element}};
  return file->size % element == 0 ||
         diagnose(diagnostic, "as raw binary, its %zu bytes are no whole number of %s elements",
                  file->size, number_types[type].name);
}

// Returns the plain text, or NULL.
static char *read_text(const char *path, const struct binary_file *file,
                       struct diagnostic *diagnostic) {
  if (file->size > MAX_TEXT_BYTES) {
    diagnose(diagnostic, "as text, it is larger than %d MiB; save it as .npy",
             MAX_TEXT_BYTES >> 20);
    return NULL;
  }
  if (file->piped) return text_normalize(path, file->piped, file->size, diagnostic);
  size_t size;
  char *bytes = load_file(path_to_read(path), MAX_TEXT_BYTES, &size, diagnostic);
  char *text = bytes ? text_normalize(path, bytes, size, diagnostic) : NULL;
  free(bytes);
  return text;
}

// Gives the text of a text file, and for any other, says in `file` how its elements lie.
static bool examine(const char *path, enum parameter_type type, struct binary_file *file,
                    char **text, struct diagnostic *diagnostic) {
  char opening[8] = "";
  if (!binary_read(file, 0, opening, MIN(sizeof opening, file->size), diagnostic)) return false;
  if (npy_has_magic(opening, sizeof opening) || has_extension(path, ".npy"))
    return npy_read_header(file, diagnostic);
  if (!is_named_raw(path) &&
      (memcmp(opening, "PK\3\4", 4) == 0 || memcmp(opening, "\x1f\x8b\b", 3) == 0))
    return diagnose(diagnostic, "this is an archive or a spreadsheet; save it as .npy or .csv");
  if (type == PARAMETER_BYTES)
    return diagnose(diagnostic, "nothing says what type its elements have; write it like f32:%s",
                    path);
  if (!is_text(path, file)) return describe_raw(file, type, diagnostic);
  *text = read_text(path, file, diagnostic);
  return *text;
}

bool buffer_open_file(const char *path, struct read_options options, struct buffer *buffer,
                      struct diagnostic *diagnostic) {
  struct binary_file *file = binary_open(path_to_read(path), diagnostic);
  char *text = NULL;
  bool opened = file && examine(path, options.type, file, &text, diagnostic);
  if (opened && !text &&
      buffer_make(buffer, options.type == PARAMETER_BYTES ? file->type : options.type, file->shape,
                  diagnostic)) {
    buffer->unread = file;
    return true;
  }
  binary_close(file);
  opened = text && table_read(path, text, options, buffer, diagnostic);
  free(text);
  return opened;
}

bool buffer_load(struct buffer *buffer, struct diagnostic *diagnostic) {
  bool loaded = !buffer->unread || binary_load(buffer->unread, buffer, diagnostic);
  binary_close(buffer->unread);
  buffer->unread = NULL;
  return loaded;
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
