// `heddle cc`.
#pragma once
#include <stdbool.h>

// Takes its own name as argv[0], and returns the process's exit status. For -run, it calls `run`.
int cc_main(int argc, char **argv, int (*run)(char **argv, bool nvcc));
