// Text as people save it, made plain.
#pragma once
#include <stddef.h>

#include "asm/base/diagnostic.h"

// Whether it opens with UTF-16's byte-order mark.
bool text_is_utf16(const void *bytes, size_t size);

// Returns a NUL-terminated copy, for the caller to free, with '\n' for each line ending, plain
// spaces, and no byte-order mark. UTF-16 becomes UTF-8; other bytes stay as they are.
char *text_normalize(const char *path, const void *bytes, size_t size,
                     struct diagnostic *diagnostic);

// Sets "path:line:column: message", then the line, and a caret under `at`. Returns false.
bool text_error(struct diagnostic *diagnostic, const char *path, const char *text, const char *at,
                const char *message);
