// Arrays in binary files, raw or .npy. Their size is known before any element is read, so one that
// is too large for a buffer or for the device is refused at no cost.
#pragma once
#include "harness/cli/data/buffer.h"

struct binary_file {
  FILE *stream;
  size_t size;
  char *piped; // what the stream reads, where the file can be read only once

  // How its elements lie.
  size_t start;
  enum parameter_type type;
  struct shape shape;
  bool big_endian, by_columns;
};

struct binary_file *binary_open(const char *path, struct diagnostic *diagnostic);
void binary_close(struct binary_file *file);

// Reads exactly so many bytes, from that offset.
bool binary_read(const struct binary_file *file, size_t offset, void *bytes, size_t size,
                 struct diagnostic *diagnostic);

// Reads the elements into a buffer of the same shape, converting them to its type.
bool binary_load(const struct binary_file *file, struct buffer *buffer,
                 struct diagnostic *diagnostic);

bool npy_has_magic(const char *bytes, size_t size);
bool npy_read_header(struct binary_file *file, struct diagnostic *diagnostic);
