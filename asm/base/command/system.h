// What commands ask of the operating system: files, a scratch folder and other programs. A function
// that fails has said why on standard error.
#pragma once
#include <stdio.h>

#include "asm/base/command/messages.h"
#include "asm/base/command/words.h"

#define THIS_PROGRAM "/proc/self/exe"

bool file_exists(const char *path);
char *read_whole_file(const char *path); // with a NUL after it; NULL on failure
FILE *start_file(const char *path);
bool finish_file(FILE *file, const char *path);

// A path's last part, without its extension.
const char *file_stem(const char *path);

// A new path in a folder that goes away, with all that is in it, when this process ends in any way,
// or with scratch_remove.
const char *scratch_file(const char *name);
void scratch_remove(void);

// Puts the item first in a variable such as PATH.
void prepend_to_variable(const char *variable, const char *item);

// The folders that a variable such as PATH lists.
struct words folders_in(const char *variable);

// Each of these gives NULL, in silence, if there is no such program.
const char *find_on_path(const char *program);
const char *prefix_of(const char *program); // the folder above the one that really holds it

// Runs a program from the PATH, with no shell, and says whether it succeeded. Its own temporary
// files go in the scratch folder.
bool run_command(const struct words *command, bool verbose);
