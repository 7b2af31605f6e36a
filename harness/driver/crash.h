// Says why host code crashed, if it followed a device pointer. The program dies as it would have,
// and one that handles SIGSEGV itself is left alone.
#pragma once
#include "asm/base/span.h"

void crash_explain_within(struct span dram);
void crash_forget(struct span dram);
