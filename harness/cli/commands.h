// The commands. Each takes its own name as argv[0], and returns the process's exit status.
#pragma once
#include <getopt.h>
#include <stdbool.h>

#include "harness/cli/status.h"

int command_as(int argc, char **argv);
int command_dis(int argc, char **argv);
int command_run(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_info(int argc, char **argv);
int command_selftest(int argc, char **argv);
int command_sweep(int argc, char **argv);
int command_waves(int argc, char **argv);

// Prints "heddle: " and the message on standard error, and returns the status.
__attribute__((format(printf, 2, 3))) int tell(int status, const char *format, ...);

// Prints the text, and returns how that went.
int print_help(const char *text);
int finish_standard_output(void);

// As getopt_long, but it explains a wrong option itself, and then returns '?'. `letters` must have
// ':' before its first letter.
int next_option(int argc, char **argv, const char *letters, const struct option *options);

// Whether the path ends in this extension, in either case.
bool has_extension(const char *path, const char *extension);
