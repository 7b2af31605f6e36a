// nvcc accepts some spellings that clang does not, so clang reads copies in which they are mended:
//
//   kernel << <grid, block >> > (...)        as some editors format a launch
//   asm("mov.u32 %0, %laneid;" : "=r"(x))    with one % before a register's name
//   #pragma unroll                           before what is not a loop, or twice
//   __device__ __shared__ int n;             in a function
//   extern __shared__ int table[64];         with a size, which makes it static
//   __shared__ alignas(16) int table[64];
//   main() { ... }                           with no type
//
// Every line keeps its number.
#pragma once
#include "harness/cc/options.h"

// Adds the flags that make clang read such copies, of the source and of the headers that it
// includes in quotes from its own folder or one after -I. One more tells Heddle's headers if those
// files define their own fminf, abs or the like.
bool respell_sources(const char *source, const struct options *options, struct words *flags);
