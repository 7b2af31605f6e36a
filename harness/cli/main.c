// The heddle command: finds the subcommand.
#include <stdio.h>
#include <string.h>

#include "asm/base/array.h"
#include "harness/cli/commands.h"
#include "harness/heddle.h"

static const struct {
  const char *name, *summary;
  int (*run)(int argc, char **argv);
} commands[] = {
    {"run", "Run a kernel, a CUDA source file or a program", command_run},
    {"cc", "Build a CUDA program, with nvcc's options", command_cc},
    {"as", "Assemble a .s file, or translate a .ptx file, into ELF", command_as},
    {"dis", "Print a file of kernels as assembly", command_dis},
    {"compare", "Compare the reports of two runs", command_compare},
    {"sweep", "Run a suite of programs on many configurations", command_sweep},
    {"waves", "Open a recorded waveform in GTKWave", command_waves},
    {"info", "Describe the GPU's configuration", command_info},
    {"selftest", "Check a board's link, its memory and one kernel", command_selftest},
    {"env", "Print shell lines that make Heddle the CUDA toolkit", command_env},
};

static void list_commands(FILE *stream) {
  (void)fputs("Usage: heddle COMMAND [OPTIONS] ...\n\n"
              "Heddle is an open GPU that runs CUDA programs.\n\n",
              stream);
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    (void)fprintf(stream, "  %-10s%s\n", commands[i].name, commands[i].summary);
  (void)fputs("\n'heddle COMMAND --help' tells more, and 'heddle --version' gives the version.\n",
              stream);
}

int main(int argc, char **argv) {
  if (argc < 2) {
    list_commands(stderr);
    return STATUS_WRONG_CALL;
  }
  bool wants_help =
      !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help");
  if (wants_help && argc == 2) {
    list_commands(stdout);
    return finish_standard_output();
  }
  if (!strcmp(argv[1], "--version")) return print_help("heddle " HEDDLE_VERSION "\n");
  if (wants_help) {
    argv[1] = argv[2];
    argv[2] = "--help";
  }
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    if (!strcmp(argv[1], commands[i].name)) return commands[i].run(argc - 1, argv + 1);
  return tell(STATUS_WRONG_CALL, "there is no command '%s'; see 'heddle --help'", argv[1]);
}
