// The commands. Each takes its own name as argv[0], and returns the process's exit status.
#pragma once
#include "asm/base/command/messages.h"

int command_as(int argc, char **argv);
int command_cc(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_dis(int argc, char **argv);
int command_env(int argc, char **argv);
int command_info(int argc, char **argv);
int command_run(int argc, char **argv);
int command_selftest(int argc, char **argv);
int command_sweep(int argc, char **argv);
int command_waves(int argc, char **argv);

// Replaces this process with argv[0], an executable or a .cu file that it builds first. It returns
// only if that fails.
int run_program(char **argv, bool nvcc);
