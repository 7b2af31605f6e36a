// Paths as values, and folders.
#pragma once
#include <limits.h>

struct path {
  char text[PATH_MAX];
};

// One that is too long comes out empty, so that using it fails.
__attribute__((format(printf, 1, 2))) struct path path_of(const char *format, ...);
void remove_tree(const char *path);
