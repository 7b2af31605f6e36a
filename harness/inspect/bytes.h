// Bytes, or text, that grow at their end. Adding never fails: look at `ran_out` once, afterwards.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Zeroed, there are none.
struct bytes {
  uint8_t *at;
  size_t size, capacity;
  bool ran_out; // of memory, so some are missing
};

void bytes_add(struct bytes *, const void *more, size_t size);
void bytes_add_text(struct bytes *, const char *);
void bytes_add_number(struct bytes *, uint64_t); // in decimal
__attribute__((format(printf, 2, 3))) void bytes_print(struct bytes *, const char *format, ...);
void bytes_clear(struct bytes *);
