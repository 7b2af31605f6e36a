// The PTX that clang wrote for a source: what it shares with others, and what clang cannot say.
#pragma once
#include "harness/cc/options.h"

struct device_code {
  const char *path;
  bool has_managed;
  struct words defined, weak, needed; // names of functions and variables that files share
};

// Copies clang's PTX to `code->path`, adding marks for -G, -maxrregcount and managed variables.
bool device_code_finish(struct device_code *code, const char *from_clang,
                        const struct options *options);
