// What every command needs: exit statuses, messages and options.
#pragma once
#include <getopt.h>
#include <stdbool.h>

// A program that `heddle run` starts exits with a status of its own.
enum exit_status {
  STATUS_OK = 0,
  STATUS_WRONG_RESULT = 1, // a buffer differs from what --expect gave
  STATUS_WRONG_CALL = 2,   // a wrong option or argument, or a file that cannot be read or written
  STATUS_FAULT = 3,
  STATUS_TIMEOUT = 4,
  STATUS_BAD_KERNEL = 5,   // it cannot be assembled, translated or loaded
  STATUS_DOES_NOT_FIT = 6, // it needs more room, or another unit, than the configuration has
  STATUS_DEVICE_ERROR = 7, // the device failed, or lockstep found a difference
};

// Prints "heddle: " and the message on standard error, and returns the status.
__attribute__((format(printf, 2, 3))) int tell(int status, const char *format, ...);

// The same, but it returns false.
__attribute__((format(printf, 1, 2))) bool complain(const char *format, ...);

// Prints the text, and returns how that went.
int print_help(const char *text);
int finish_standard_output(void);

// As getopt_long, but it explains a wrong option itself, and then returns '?'. `letters` must have
// ':' before its first letter.
int next_option(int argc, char **argv, const char *letters, const struct option *options);

// Whether the path ends in this extension, in either case.
bool has_extension(const char *path, const char *extension);
bool has_kernel_extension(const char *path); // .s, .ptx or .elf
