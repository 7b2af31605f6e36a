// NumPy's .npy files: a magic string, a Python dictionary that describes the array, and its bytes.
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "harness/cli/data/buffer.h"
#include "harness/common/text.h"

static const char MAGIC[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof MAGIC - 1, HEADER_ALIGNMENT = 64 };

struct header {
  enum parameter_type type;
  struct shape shape;
  bool big_endian, by_columns;
};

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

static bool parse_type(const char *code, struct header *header) {
  header->big_endian = *code == '>';
  if (*code && strchr("<>|=", *code)) code++;
  if (strncmp(code, "b1", 2) == 0) code = "u1";
  for (header->type = PARAMETER_U8; header->type <= PARAMETER_F64; header->type++) {
    const struct number_type *type = &number_types[header->type];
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

static bool parse_header(const char *dictionary, struct header *header,
                         struct diagnostic *diagnostic) {
  const char *code = find_value(dictionary, "descr");
  header->by_columns = strncmp(find_value(dictionary, "fortran_order"), "True", 4) == 0;
  if (!parse_type(code, header))
    return diagnose(diagnostic,
                    "its dtype, '%.*s', is not an integer, a float of up to 64 bits "
                    "or a bool",
                    (int)strcspn(code, "'\""), code);
  return parse_shape(find_value(dictionary, "shape"), &header->shape) ||
         diagnose(diagnostic, "its shape is damaged, or has more than %d dimensions", MAX_RANK);
}

// Where the element at this place in row order lies in column order.
static size_t place_by_columns(const struct shape *shape, size_t index) {
  size_t place = 0;
  for (size_t axis = shape->rank; axis-- > 0; index /= shape->sizes[axis])
    place = place * shape->sizes[axis] + index % shape->sizes[axis];
  return place;
}

bool npy_read(const char *bytes, size_t size, struct buffer *buffer,
              struct diagnostic *diagnostic) {
  if (!npy_has_magic(bytes, size))
    return diagnose(diagnostic, "this is not a .npy file; numpy.save writes those");
  if (size < MAGIC_BYTES + 6) return diagnose(diagnostic, "the file is truncated");
  size_t length_bytes = bytes[MAGIC_BYTES] == 1 ? 2 : 4;
  size_t length = 0;
  memcpy(&length, bytes + MAGIC_BYTES + 2, length_bytes);
  size_t start = MAGIC_BYTES + 2 + length_bytes + length;
  if (start > size) return diagnose(diagnostic, "the file is truncated");
  char *dictionary = strndup(bytes + start - length, length);
  if (!dictionary) return diagnose(diagnostic, "the host is out of memory");
  struct header header = {0};
  bool parsed = parse_header(dictionary, &header, diagnostic);
  free(dictionary);
  size_t count;
  if (!parsed || !shape_count(&header.shape, header.type, &count, diagnostic)) return false;
  size_t element = number_types[header.type].size;
  if (size - start != count * element)
    return diagnose(diagnostic, "the file is %s: its shape needs %zu bytes of data, and it has %zu",
                    size - start < count * element ? "truncated" : "too long", count * element,
                    size - start);

  if (!buffer_make(buffer, header.type, header.shape, diagnostic)) return false;
  for (size_t i = 0; i < buffer->count; i++) {
    size_t place = header.by_columns ? place_by_columns(&header.shape, i) : i;
    uint64_t bits = 0;
    memcpy(&bits, bytes + start + place * element, element);
    buffer_set(buffer, i, header.big_endian ? __builtin_bswap64(bits) >> (64 - 8 * element) : bits);
  }
  return true;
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
