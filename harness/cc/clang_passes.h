// Compiles a CUDA source with clang:
//
//   source --clang--> the device's LLVM code --+
//          \                                   +--finish/--> the host's, with PTX --clang--> object
//           --clang--> the host's LLVM code ---+
//
// If clang refuses the source, mend/ tries to respell it, and clang reads it again.
#pragma once
#include "harness/cc/compile.h"

// The newest that clang 19 writes, as one of LLVM's features.
#define PTX_VERSION "+ptx85"

bool compile_cuda(const struct options *options, const struct toolkit *toolkit, const char *source,
                  const char *output);
