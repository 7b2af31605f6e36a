// Finds the PTX that a compiler embedded in a program.
#pragma once
#include <stddef.h>

#include "asm/diagnostic.h"

// One text for each source file. Each ends in a NUL, and comes from malloc.
struct ptx_texts {
  char **texts;
  size_t count;
};

// `wrapper` is what the program passes to __cudaRegisterFatBinary. On failure there are no texts.
bool fat_binary_read(const void *wrapper, struct ptx_texts *ptx, struct diagnostic *);

// Adds the PTX of one file's part of that, which lies within `size` bytes.
bool fat_binary_read_part(const char *data, size_t size, struct ptx_texts *ptx,
                          struct diagnostic *);

void ptx_texts_clear(struct ptx_texts *ptx);
