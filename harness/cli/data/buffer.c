// Buffers and their elements. Values pass through long double, which holds any 64-bit integer.
#include "harness/cli/data/buffer.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "asm/base/text.h"
#include "harness/cli/data/binary.h"

enum { LARGE_BUFFER_BYTES = 256 << 20 };

bool shape_parse(const char *text, struct shape *shape) {
  *shape = (struct shape){0};
  for (char *end;; text = end + 1) {
    if (shape->rank == MAX_RANK || !isdigit((unsigned char)*text)) return false;
    shape->sizes[shape->rank++] = strtoull(text, &end, 10);
    if (!*end) return true;
    if (!strchr("xX,", *end)) return false;
  }
}

bool shape_count(const struct shape *shape, enum parameter_type type, size_t *count,
                 struct diagnostic *diagnostic) {
  *count = 1;
  for (size_t i = 0; i < shape->rank; i++)
    if (__builtin_mul_overflow(*count, shape->sizes[i], count) ||
        *count > MAX_BUFFER_BYTES / number_types[type].size)
      return diagnose(diagnostic, "a buffer holds at most %zu GiB", MAX_BUFFER_BYTES >> 30);
  return true;
}

bool buffer_make(struct buffer *buffer, enum parameter_type type, struct shape shape,
                 struct diagnostic *diagnostic) {
  size_t count;
  if (!shape_count(&shape, type, &count, diagnostic)) return false;
  *buffer = (struct buffer){type, shape, count, .data = calloc(count + 1, number_types[type].size)};
  return buffer->data || diagnose(diagnostic, "the host is out of memory");
}

void buffer_clear(struct buffer *buffer) {
  free(buffer->data);
  binary_close(buffer->unread);
  *buffer = (struct buffer){0};
}

size_t buffer_bytes(const struct buffer *buffer) {
  return buffer->count * number_types[buffer->type].size;
}

bool buffer_is_large(const struct buffer *buffer) {
  return buffer_bytes(buffer) > LARGE_BUFFER_BYTES;
}

uint64_t buffer_get(const struct buffer *buffer, size_t index) {
  size_t size = number_types[buffer->type].size;
  uint64_t bits = 0;
  memcpy(&bits, buffer->data + index * size, size);
  return bits;
}

void buffer_set(struct buffer *buffer, size_t index, uint64_t bits) {
  size_t size = number_types[buffer->type].size;
  memcpy(buffer->data + index * size, &bits, size);
}

static int64_t sign_extended(uint64_t bits, uint32_t size) {
  uint64_t sign = UINT64_C(1) << (8 * size - 1);
  return (int64_t)((bits ^ sign) - sign);
}

static long double element_value(uint64_t bits, enum parameter_type id) {
  const struct number_type *type = &number_types[id];
  if (type->is_float) return number_from_bits(bits, type->size);
  return type->is_signed ? (long double)sign_extended(bits, type->size) : (long double)bits;
}

static const char *element_from_value(long double value, enum parameter_type id, uint64_t *bits) {
  const struct number_type *type = &number_types[id];
  if (type->is_float) {
    *bits = number_to_bits(type->size == 4 ? (float)value : (double)value, type->size);
    return isinf(number_from_bits(*bits, type->size)) && !isinf(value) ? "is out of range" : NULL;
  }
  if (value != truncl(value)) return "is not a whole number";
  long double limit = 2.0L * (long double)(UINT64_C(1) << (8 * type->size - 1 - type->is_signed));
  if (value >= limit || value < (type->is_signed ? -limit : 0)) return "is out of range";
  *bits = type->is_signed ? (uint64_t)(int64_t)value : (uint64_t)value;
  return NULL;
}

const char *element_parse(const char *text, enum parameter_type type, uint64_t *bits) {
  char *end;
  long double value = strtold(text, &end);
  if (end == text || *end) return "is not a number";
  if (isinf(value) && !strpbrk(text, "iI")) return "is out of range";
  const char *problem = element_from_value(value, type, bits);
  // Straight from the text, so that it is rounded only once.
  if (type == PARAMETER_F32) *bits = number_to_bits(strtof(text, NULL), 4);
  if (type == PARAMETER_F64) *bits = number_to_bits(strtod(text, NULL), 8);
  return problem;
}

const char *element_convert(uint64_t *bits, enum parameter_type from, enum parameter_type to) {
  return from == to ? NULL : element_from_value(element_value(*bits, from), to, bits);
}

void element_format(uint64_t bits, enum parameter_type id, char text[NUMBER_TEXT_BYTES]) {
  const struct number_type *type = &number_types[id];
  if (type->is_float)
    number_format_float(bits, type->size, text);
  else if (type->is_signed)
    (void)snprintf(text, NUMBER_TEXT_BYTES, "%" PRId64, sign_extended(bits, type->size));
  else
    (void)snprintf(text, NUMBER_TEXT_BYTES, "%" PRIu64, bits);
}

static bool is_close(long double actual, long double expected, struct tolerance tolerance) {
  if (actual == expected || (isnan(actual) && isnan(expected))) return true;
  return isfinite(expected) &&
         fabsl(actual - expected) <= tolerance.absolute + tolerance.relative * fabsl(expected);
}

bool buffer_compare(const char *name, const struct buffer *actual, const struct buffer *expected,
                    struct tolerance tolerance, struct diagnostic *diagnostic) {
  size_t wrong = 0;
  size_t first = 0;
  for (size_t i = 0; i < actual->count; i++) {
    if (is_close(element_value(buffer_get(actual, i), actual->type),
                 element_value(buffer_get(expected, i), expected->type), tolerance))
      continue;
    if (!wrong++) first = i;
  }
  if (!wrong) return true;
  char got[NUMBER_TEXT_BYTES];
  char wanted[NUMBER_TEXT_BYTES];
  element_format(buffer_get(actual, first), actual->type, got);
  element_format(buffer_get(expected, first), expected->type, wanted);
  diagnose(diagnostic, "%s[%zu] is %s, and should be %s", name, first, got, wanted);
  const struct shape *shape = actual->shape.rank == 2 ? &actual->shape : &expected->shape;
  if (shape->rank == 2)
    append(diagnostic, " (row %" PRIu64 ", column %" PRIu64 ", from 0)", first / shape->sizes[1],
           first % shape->sizes[1]);
  append(diagnostic, "\n  wrong elements: %s of %s", with_commas(wrong).text,
         with_commas(actual->count).text);
  if (number_types[actual->type].is_float && tolerance.absolute == 0 && tolerance.relative == 0)
    append(diagnostic, "; --rtol and --atol allow for rounding");
  return false;
}
