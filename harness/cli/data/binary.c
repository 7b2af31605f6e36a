#include "harness/cli/data/binary.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "asm/base/text.h"

enum { CHUNK_ELEMENTS = 4096 };

static bool open_stream(const char *path, struct binary_file *file, struct diagnostic *diagnostic) {
  struct stat status;
  if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
      (uint64_t)status.st_size <= MAX_BUFFER_BYTES) {
    file->size = (size_t)status.st_size;
    file->stream = fopen(path, "rbe");
  } else { // it is a pipe, or else this says what is wrong with it
    file->piped = load_file(path, MAX_BUFFER_BYTES, &file->size, diagnostic);
    if (!file->piped) return false;
    if (!file->size) return diagnose(diagnostic, "the file is empty");
    file->stream = fmemopen(file->piped, file->size, "rb");
  }
  return file->stream || diagnose(diagnostic, "cannot read %s: %s", path, strerror(errno));
}

struct binary_file *binary_open(const char *path, struct diagnostic *diagnostic) {
  struct binary_file *file = calloc(1, sizeof *file);
  if (file ? open_stream(path, file, diagnostic) : diagnose(diagnostic, "out of memory"))
    return file;
  binary_close(file);
  return NULL;
}

void binary_close(struct binary_file *file) {
  if (!file) return;
  if (file->stream) (void)fclose(file->stream);
  free(file->piped);
  free(file);
}

bool binary_read(const struct binary_file *file, size_t offset, void *bytes, size_t size,
                 struct diagnostic *diagnostic) {
  bool sought = fseeko(file->stream, (off_t)offset, SEEK_SET) == 0;
  if (sought && fread(bytes, 1, size, file->stream) == size) return true;
  if (ferror(file->stream)) return diagnose(diagnostic, "cannot read it: %s", strerror(errno));
  return diagnose(diagnostic, "the file is truncated");
}

// Where the element at this place in column order lies in row order.
static size_t place_by_rows(const struct shape *shape, size_t index) {
  size_t place = 0;
  for (size_t axis = 0; axis < shape->rank; index /= shape->sizes[axis++])
    place = place * shape->sizes[axis] + index % shape->sizes[axis];
  return place;
}

static bool convert_elements(const struct binary_file *file, struct buffer *buffer, bool store,
                             struct diagnostic *diagnostic) {
  size_t size = number_types[file->type].size;
  uint8_t chunk[CHUNK_ELEMENTS * sizeof(uint64_t)];
  for (size_t i = 0; i < buffer->count; i++) {
    if (i % CHUNK_ELEMENTS == 0 &&
        !binary_read(file, file->start + i * size, chunk,
                     MIN(CHUNK_ELEMENTS, buffer->count - i) * size, diagnostic))
      return false;
    uint64_t bits = 0;
    memcpy(&bits, chunk + i % CHUNK_ELEMENTS * size, size);
    if (file->big_endian) bits = __builtin_bswap64(bits) >> (64 - 8 * size);
    size_t place = file->by_columns ? place_by_rows(&file->shape, i) : i;
    uint64_t converted = bits;
    const char *problem = element_convert(&converted, file->type, buffer->type);
    if (problem) {
      char text[NUMBER_TEXT_BYTES];
      element_format(bits, file->type, text);
      return diagnose(diagnostic, "element %zu, %s, %s, and the buffer holds %s", place, text,
                      problem, number_types[buffer->type].name);
    }
    if (store) buffer_set(buffer, place, converted);
  }
  return true;
}

bool binary_load(const struct binary_file *file, struct buffer *buffer,
                 struct diagnostic *diagnostic) {
  bool converts = file->type != buffer->type;
  if (!converts && !file->big_endian && !file->by_columns)
    return binary_read(file, file->start, buffer->data, buffer_bytes(buffer), diagnostic);
  if (converts && buffer_is_large(buffer) && !convert_elements(file, buffer, false, diagnostic))
    return false;
  return convert_elements(file, buffer, true, diagnostic);
}
