// heddle selftest: checks a board's link, its memory and a kernel, each standing on the one before.
#include "harness/cli/selftest/selftest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/cli/commands.h"
#include "harness/devices/config.h"

static const char HELP[] =
    "Usage: heddle selftest [PORT]\n\n"
    "Checks a board's link, its memory and one kernel, and says what to change if one fails.\n"
    "PORT is as in /dev/ttyUSB0 or /dev/ttyUSB0,baud=115200; sim is the simulated board.\n"
    "Without it, HEDDLE_DEVICE names the board.\n";

static const char prefix[] = "board:";

static bool report(const char *check, bool passed, const struct diagnostic *finding) {
  printf("%-7s %-7s %s\n", check, passed ? "ok" : "FAILED", finding->text);
  (void)fflush(stdout);
  return passed;
}

static int test_board(const char *name) {
  struct diagnostic finding;
  struct board_options options;
  struct isa_config config;
  const char *config_name = getenv("HEDDLE_CONFIG");
  bool has_config = config_name && *config_name;
  if (!board_options_parse(name, &options, &finding) ||
      (has_config && !config_resolve(config_name, &config, &finding)))
    return tell(STATUS_WRONG_CALL, "%s", finding.text);

  struct connection *board = connection_open(name, has_config ? &config : NULL, &finding);
  bool passed = report("link", board && check_link(board, &finding), &finding) &&
                report("memory", check_memory(board, &finding), &finding);
  connection_close(board);

  char device[sizeof prefix + sizeof options.port];
  (void)snprintf(device, sizeof device, "%s%s", prefix, name);
  passed = passed && report("kernel", check_kernel(device, &finding), &finding);
  return passed ? finish_standard_output() : STATUS_DEVICE_ERROR;
}

static const char *after_prefix(const char *name) {
  return name && !strncmp(name, prefix, strlen(prefix)) ? name + strlen(prefix) : NULL;
}

int command_selftest(int argc, char **argv) {
  static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
  int option = next_option(argc, argv, ":h", options);
  if (option != -1) return option == 'h' ? print_help(HELP) : STATUS_WRONG_CALL;
  if (argc - optind > 1) return tell(STATUS_WRONG_CALL, "selftest takes one port");
  const char *given = argv[optind];
  const char *name = after_prefix(given ? given : getenv("HEDDLE_DEVICE"));
  if (name || given) return test_board(name ? name : given);
  return tell(
      STATUS_WRONG_CALL,
      "name the board's port, as in 'heddle selftest /dev/ttyUSB0', or 'sim' to simulate it");
}
