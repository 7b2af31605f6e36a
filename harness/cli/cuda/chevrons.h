// nvcc accepts a launch written `kernel << <grid, block >> > (...)`, which is how some editors
// format one. clang does not, so it reads a copy in which the chevrons are closed up.
#pragma once
#include "harness/cli/words.h"

// Adds the flags that make clang read such copies, of the source and of the headers that it
// includes in quotes from its own folder or one after -I.
bool close_up_chevrons(const char *source, const struct words *preprocessor, struct words *flags);
