// Compiles one source file: CUDA with clang, and anything else with the host's compiler.
#pragma once
#include "harness/cc/options.h"
#include "harness/cc/toolkit.h"

#define CLANG "clang++-19"

// "cu", "c++" or "c"; NULL for a file that goes straight to the linker.
const char *source_language(const struct options *options, const char *path);

const char *host_compiler(const struct options *options);

// The source's name with another extension, here or in the folder of -odir.
const char *default_output(const struct options *options, const char *source,
                           const char *extension);

// Writes an object; or PTX or preprocessed text, if that is the goal. "-" is standard output.
bool compile(const struct options *options, const struct toolkit *toolkit, const char *source,
             const char *output);
