// What `heddle run` refuses before anything is built, run or written. Each says why.
#pragma once
#include "harness/cli/run.h"

// No output would replace an input, or another output.
bool check_kernel_files(const struct kernel_request *request);

// The same for a program and its arguments; and the device can serve the options. Returns a status.
int check_program_options(char **argv);
