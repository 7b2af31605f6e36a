#include "asm/base/command/messages.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static void print_message(const char *format, va_list arguments) {
  (void)fputs("heddle: ", stderr);
  (void)vfprintf(stderr, format, arguments);
  (void)fputc('\n', stderr);
}

int tell(int status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_message(format, arguments);
  va_end(arguments);
  return status;
}

bool complain(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_message(format, arguments);
  va_end(arguments);
  return false;
}

int finish_standard_output(void) {
  if (fflush(stdout) == 0 && !ferror(stdout)) return STATUS_OK;
  return tell(STATUS_WRONG_CALL, "cannot write to standard output: %s", strerror(errno));
}

int print_help(const char *text) {
  (void)fputs(text, stdout);
  return finish_standard_output();
}

int next_option(int argc, char **argv, const char *letters, const struct option *options) {
  int option = getopt_long(argc, argv, letters, options, NULL);
  if (option == ':') return tell('?', "%s needs a value", argv[optind - 1]);
  if (option != '?') return option;
  char letter[] = {'-', (char)optopt, '\0'};
  bool is_long = strncmp(argv[optind - 1], "--", 2) == 0;
  return tell('?', "%s does not take %s; see 'heddle %s --help'", argv[0],
              is_long ? argv[optind - 1] : letter, argv[0]);
}

bool has_extension(const char *path, const char *extension) {
  const char *dot = strrchr(path, '.');
  return dot && strcasecmp(dot, extension) == 0;
}

bool has_kernel_extension(const char *path) {
  return has_extension(path, ".s") || has_extension(path, ".ptx") || has_extension(path, ".elf");
}
