// A report as a file: the JSON of one or more runs, alone or inside the page that shows it.
#pragma once
#include <jansson.h>

#include "asm/base/diagnostic.h"

// A path that ends in .json gets just the JSON. The file is replaced only by a whole one.
bool document_write(const char *path, json_t *runs, struct diagnostic *);

// The runs in either kind of file, for the caller to release; or NULL.
json_t *document_read(const char *path, struct diagnostic *);

// Of a kernel in a run: the cycles of all its launches, and what limits it, with the line.
json_int_t document_cycles(const json_t *kernel);
struct diagnostic document_verdict(const json_t *kernel);
