// Each of Heddle's parsers, as a function of any bytes. It fails a cmocka assertion if what the
// parser accepts is unsound, or if it refuses without saying why.
#pragma once
#include <stddef.h>
#include <stdint.h>

struct target {
  const char *name; // also that of its folder of samples; NULL after the last target
  void (*read)(const char *bytes, size_t size);
};

extern const struct target targets[];

// Makes one small change, mostly to whole words or lines, and returns the new size.
size_t mutate(char *bytes, size_t size, size_t capacity, uint32_t seed);
