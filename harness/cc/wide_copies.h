// clang copies or clears a float4, or any struct aligned to 16 bytes, 8 bytes at a time. nvcc moves
// all 16 at once, which takes half the accesses and writes whole sectors. PTX no longer shows the
// alignment, so this mends LLVM's text on the way there.
#pragma once
#include <stdbool.h>

bool widen_copies(const char *input, const char *output);
