// Hashes that tell whether a result still holds, and whether another computer has the same files.
#pragma once
#include <jansson.h>

#include "harness/cli/sweep/suite.h"

// The variables that a point obeys, up to a NULL.
extern const char *const point_variables[];

// Covers this build of Heddle, the file, and for a .cu file, what it includes in quotes.
const char *program_key(const char *path);

// Covers the program, its arguments, the machine, its RTL and those variables.
const char *point_key(const struct workload *, const struct machine *);

// Covers a file's bytes or a folder's names, as they were at the first call.
json_int_t file_key(const char *path);
