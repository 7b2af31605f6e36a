// Small helpers for the text that the host reads and writes.
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "asm/base/diagnostic.h"

// Adds to a diagnostic's text, and returns false as diagnose does.
__attribute__((format(printf, 2, 3))) bool append(struct diagnostic *, const char *format, ...);

// What goes before that item of a list: "a, b or c".
const char *separator(size_t index, size_t count);

// Values that hold their text, so that a call can stand among printf's arguments.
struct phrase {
  char text[200];
};
struct phrase with_commas(uint64_t number);      // 1,184
struct phrase readable_name(const char *symbol); // scale<float>, for _Z5scaleIfEvPT_

char *demangled(const char *symbol);      // for the caller to free; NULL if it is not mangled
char *parameter_list_of(char *signature); // its opening bracket, or NULL

// Reads a whole text as a decimal number.
bool parse_count(const char *text, uint64_t *count);

size_t edit_distance(const char *a, const char *b);
size_t byte_order_mark_length(const char *text, size_t size);

// A copy for the caller to free, or NULL. A byte that is not UTF-8 is read as Latin-1.
char *valid_utf8(const char *text);

// The length of as much of the text as fits in `most` bytes, without part of a character.
size_t utf8_cut(const char *text, size_t most);

// The file's bytes and a NUL, which the caller frees; or NULL, with errno set.
char *load_file(const char *path, size_t most, size_t *size, struct diagnostic *);
