// `heddle env`: the shell lines that make Heddle the CUDA toolkit.
#include <stdlib.h>
#include <string.h>

#include "asm/base/command/system.h"
#include "harness/cc/toolkit.h"
#include "harness/cli/commands.h"

static const char usage[] =
    "Usage: eval \"$(heddle env)\"\n\n"
    "Prints the lines that make Heddle the CUDA toolkit of a POSIX shell, so that\n"
    "Makefile and CMake projects build as they are.\n";

static void set(const char *variable, const char *value) {
  printf("export %s=%s\n", variable, shell_quoted(value));
}

static void prepend(const char *variable, const char *folder) {
  printf("export %s=%s\"${%s:+:$%s}\"\n", variable, shell_quoted(folder), variable, variable);
}

int command_env(int argc, char **argv) {
  if (argc > 1) {
    bool asked = !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h");
    fputs(usage, asked ? stdout : stderr);
    return asked ? EXIT_SUCCESS : STATUS_WRONG_CALL;
  }
  struct toolkit toolkit;
  if (!toolkit_find(&toolkit)) return EXIT_FAILURE;
  set("CUDA_HOME", toolkit.top);
  set("CUDA_PATH", toolkit.top);
  set("CUDACXX", formatted("%s/bin/nvcc", toolkit.top));
  prepend("PATH", formatted("%s/bin", toolkit.top));
  // These serve a host compiler that was told to look in /usr/local/cuda.
  prepend("C_INCLUDE_PATH", formatted("%s/include", toolkit.top));
  prepend("CPLUS_INCLUDE_PATH", formatted("%s/include", toolkit.top));
  prepend("LIBRARY_PATH", formatted("%s/lib64", toolkit.top));
  // The linker records LD_RUN_PATH in a program that names no folder of its own.
  prepend("LD_RUN_PATH", toolkit.libraries);
  prepend("LD_LIBRARY_PATH", toolkit.libraries);
  return EXIT_SUCCESS;
}
