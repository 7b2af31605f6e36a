// nvcc accepts two spellings that clang does not, so clang reads copies in which they are mended:
//
//   kernel << <grid, block >> > (...)        as some editors format a launch
//   asm("mov.u32 %0, %laneid;" : "=r"(x))    with one % before a register's name
//
// Every line keeps its number.
#pragma once
#include "harness/cli/words.h"

// Adds the flags that make clang read such copies, of the source and of the headers that it
// includes in quotes from its own folder or one after -I.
bool respell_sources(const char *source, const struct words *preprocessor, struct words *flags);
