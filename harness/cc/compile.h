// Compiles one source file: CUDA with clang, and anything else with the host's compiler.
#pragma once
#include "harness/cc/options.h"
#include "harness/cc/toolkit.h"

#define CLANG "clang++-19"

// "cu", "c++" or "c"; NULL for a file that goes straight to the linker.
const char *source_language(const struct options *options, const char *path);

bool wants_only_device_code(const struct options *options);

const char *host_compiler(const struct options *options);

// The source's name with another extension, here or in the folder of -odir.
const char *default_output(const struct options *options, const char *source,
                           const char *extension);

const char *standard_flag(const struct options *options);
void add_source_flags(struct words *command, const struct options *options,
                      const struct toolkit *toolkit);

// A compiler writes a draft of its output, so a dependency rule's target and file are named
// outright. The first adds only those names, and the second the options themselves too.
void name_dependency_files(struct words *command, const struct options *options, const char *source,
                           const char *output, const char *target_flag);
void add_dependency_flags(struct words *command, const struct options *options, const char *source,
                          const char *output);

// Writes an object; or PTX or preprocessed text, if that is the goal. "-" is standard output.
bool compile(const struct options *options, const struct toolkit *toolkit, const char *source,
             const char *output);
