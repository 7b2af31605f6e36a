// How a library says why it failed. Functions that take a diagnostic return false or NULL, and fill
// it.
#pragma once
#include <stdbool.h>

struct diagnostic {
  char text[2048]; // where, what, and what to do about it; no final newline
};

// Sets the text, and returns false so that a caller can return the call.
__attribute__((format(printf, 2, 3))) bool diagnose(struct diagnostic *diagnostic,
                                                    const char *format, ...);
