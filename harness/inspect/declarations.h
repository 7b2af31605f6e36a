// Reads just enough C++ to give a kernel's parameters their names, which PTX drops. It does not
// preprocess, so a kernel that a macro defines keeps its numbers.
#pragma once
#include "asm/base/text.h"
#include "harness/inspect/source.h"

const char *find_word(const char *text, const char *word); // or NULL
struct phrase bare_name(const char *symbol);               // scale, for image::scale<float>

// Finds the kernel's heading above the last line of its code. Returns the text from the opening
// bracket on, for the caller to free; or NULL.
char *find_parameter_list(const struct source *, uint32_t last_line, const char *symbol);

// These give empty text where there is nothing.
struct phrase declaration_at(const char *list, size_t position); // const float *x
struct phrase declared_name(const char *declaration);            // x
