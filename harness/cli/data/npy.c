// NumPy's .npy files: a magic string, a Python dictionary that describes the array, and its bytes.
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "asm/base/text.h"
#include "harness/cli/data/binary.h"

static const char MAGIC[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof MAGIC - 1, HEADER_ALIGNMENT = 64, MAX_HEADER_BYTES = 1 << 20 };

bool npy_has_magic(const char *bytes, size_t size) {
  return size >= MAGIC_BYTES && memcmp(bytes, MAGIC, MAGIC_BYTES) == 0;
}

static char kind_of(const struct number_type *type) {
  if (type->is_float) return 'f';
  return type->is_signed ? 'i' : 'u';
}

// Where the key's value starts, past any opening quote.
static const char *find_value(const char *dictionary, const char *key) {
  const char *at = strstr(dictionary, key);
  return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static bool parse_type(const char *code, struct binary_file *file) {
  file->big_endian = *code == '>';
  if (*code && strchr("<>|=", *code)) code++;
  if (strncmp(code, "b1", 2) == 0) code = "u1";
  for (file->type = PARAMETER_U8; file->type <= PARAMETER_F64; file->type++) {
    const struct number_type *type = &number_types[file->type];
    if (*code == kind_of(type) && strtoul(code + 1, NULL, 10) == type->size) return true;
  }
  return false;
}

static bool parse_shape(const char *text, struct shape *shape) {
  if (*text++ != '(') return false;
  for (;;) {
    text += strspn(text, ", L");
    if (!isdigit((unsigned char)*text) || shape->rank == MAX_RANK) return *text == ')';
    char *end;
    shape->sizes[shape->rank++] = strtoull(text, &end, 10);
    text = end;
  }
}

static bool parse_header(const char *dictionary, struct binary_file *file,
                         struct diagnostic *diagnostic) {
  const char *code = find_value(dictionary, "descr");
  file->by_columns = strncmp(find_value(dictionary, "fortran_order"), "True", 4) == 0;
  if (!parse_type(code, file))
    return diagnose(diagnostic,
                    "its dtype, '%.*s', is not an integer, a float of up to 64 bits "
                    "or a bool",
                    (int)strcspn(code, "'\""), code);
  return parse_shape(find_value(dictionary, "shape"), &file->shape) ||
         diagnose(diagnostic, "its shape is damaged, or has more than %d dimensions", MAX_RANK);
}

static bool read_dictionary(struct binary_file *file, size_t offset, size_t length,
                            struct diagnostic *diagnostic) {
  if (offset + length > file->size) return diagnose(diagnostic, "the file is truncated");
  if (length > MAX_HEADER_BYTES)
    return diagnose(diagnostic, "its header is larger than %d MiB", MAX_HEADER_BYTES >> 20);
  char *dictionary = calloc(length + 1, 1);
  if (!dictionary) return diagnose(diagnostic, "the host is out of memory");
  bool parsed = binary_read(file, offset, dictionary, length, diagnostic) &&
                parse_header(dictionary, file, diagnostic);
  free(dictionary);
  file->start = offset + length;
  return parsed;
}

bool npy_read_header(struct binary_file *file, struct diagnostic *diagnostic) {
  char opening[MAGIC_BYTES + 6]; // then two bytes of version, and the dictionary's length
  if (!binary_read(file, 0, opening, MAGIC_BYTES, diagnostic) ||
      !npy_has_magic(opening, MAGIC_BYTES))
    return diagnose(diagnostic, "this is not a .npy file; numpy.save writes those");
  if (!binary_read(file, 0, opening, sizeof opening, diagnostic)) return false;
  size_t length_bytes = opening[MAGIC_BYTES] == 1 ? 2 : 4;
  size_t length = 0;
  memcpy(&length, opening + MAGIC_BYTES + 2, length_bytes);
  size_t count;
  if (!read_dictionary(file, MAGIC_BYTES + 2 + length_bytes, length, diagnostic) ||
      !shape_count(&file->shape, file->type, &count, diagnostic))
    return false;
  size_t needed = count * number_types[file->type].size;
  size_t held = file->size - file->start;
  return held == needed ||
         diagnose(diagnostic, "the file is %s: its shape needs %zu bytes of data, and it has %zu",
                  held < needed ? "truncated" : "too long", needed, held);
}

void npy_write(const struct buffer *buffer, FILE *stream) {
  const struct number_type *type = &number_types[buffer->type];
  struct diagnostic dictionary = {""};
  append(&dictionary, "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (",
         type->size == 1 ? '|' : '<', kind_of(type), type->size);
  for (size_t i = 0; i < buffer->shape.rank; i++)
    append(&dictionary, "%s%" PRIu64, i ? ", " : "", buffer->shape.sizes[i]);
  append(&dictionary, "%s), }", buffer->shape.rank == 1 ? "," : "");
  size_t opening = MAGIC_BYTES + 4;
  size_t padded = (opening + strlen(dictionary.text)) / HEADER_ALIGNMENT + 1;
  int length = (int)(padded * HEADER_ALIGNMENT - opening);
  (void)fprintf(stream, "%s%c%c%c%c%-*s\n", MAGIC, 1, 0, length & 0xff, length >> 8, length - 1,
                dictionary.text);
  (void)fwrite(buffer->data, 1, buffer_bytes(buffer), stream);
}
