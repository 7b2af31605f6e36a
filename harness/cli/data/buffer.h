// Arrays of numbers on the host, and the files that hold them.
#pragma once
#include <stdio.h>

#include "asm/base/diagnostic.h"
#include "asm/numbers.h"

enum { MAX_RANK = 8 };
#define MAX_BUFFER_BYTES ((size_t)2 << 30)

struct shape {
  size_t rank;
  uint64_t sizes[MAX_RANK];
};

// Reads whole numbers with 'x' or ',' between them.
bool shape_parse(const char *text, struct shape *shape);

struct buffer {
  enum parameter_type type;
  struct shape shape;
  size_t count;
  uint8_t *data;              // row by row, little-endian
  struct binary_file *unread; // holds the elements until buffer_load, or is NULL
};

bool shape_count(const struct shape *shape, enum parameter_type type, size_t *count,
                 struct diagnostic *diagnostic); // unless no buffer could hold so many
bool buffer_make(struct buffer *buffer, enum parameter_type type, struct shape shape,
                 struct diagnostic *diagnostic); // of zeros
void buffer_clear(struct buffer *buffer);
size_t buffer_bytes(const struct buffer *buffer);
uint64_t buffer_get(const struct buffer *buffer, size_t index);
void buffer_set(struct buffer *buffer, size_t index, uint64_t bits);

// Such a buffer's file is checked in a pass of its own before any element is stored, so that
// refusing the file takes little memory.
bool buffer_is_large(const struct buffer *buffer);

// Returns NULL, or what is wrong with the text: "is not a number".
const char *element_parse(const char *text, enum parameter_type type, uint64_t *bits);
// Likewise. Floats round to nearest, and any other change of value is wrong.
const char *element_convert(uint64_t *bits, enum parameter_type from, enum parameter_type to);
void element_format(uint64_t bits, enum parameter_type id, char text[NUMBER_TEXT_BYTES]);

struct tolerance {
  double absolute, relative;
};

// The buffers have one count. Where they differ, it names the first wrong element.
bool buffer_compare(const char *name, const struct buffer *actual, const struct buffer *expected,
                    struct tolerance tolerance, struct diagnostic *diagnostic);

enum decimal_mark { DECIMAL_UNSTATED, DECIMAL_POINT, DECIMAL_COMMA };

struct read_options {
  enum parameter_type type; // PARAMETER_BYTES where the file must say
  enum decimal_mark decimal;
  size_t likely_count; // if not 0, it can settle what a comma means
  bool quiet;
};

// The format goes by the name's ending and the content, as docs/command.md says. Opening gives the
// buffer its type and shape; its elements are there once it has been loaded.
bool buffer_open_file(const char *path, struct read_options options, struct buffer *buffer,
                      struct diagnostic *diagnostic);
bool buffer_load(struct buffer *buffer, struct diagnostic *diagnostic);
bool buffer_write_file(const char *path, const struct buffer *buffer,
                       struct diagnostic *diagnostic);

// The formats.
void npy_write(const struct buffer *buffer, FILE *stream);
bool table_read(const char *path, const char *text, struct read_options options,
                struct buffer *buffer, struct diagnostic *diagnostic);
void table_write(const struct buffer *buffer, char separator, FILE *stream);
