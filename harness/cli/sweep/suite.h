// A suite file, and the workloads and machines that it stands for. A point is one on the other.
#pragma once
#include "asm/base/command/words.h"
#include "isa/isa.h"

// What workloads and machines have in common: a line of the suite, with a value for each parameter
// that concerns it.
struct variant {
  const char *name;
  const char **values; // one for each of the suite's parameters, or NULL
  const char *label;   // the name and the values, as in "default l1_kib=8"
};

struct workload {
  struct variant is;
  struct words command; // for `heddle run`, its file first
};

struct machine {
  struct variant is;
  struct isa_config config;
  const char *settings; // the same, as a configuration file
};

struct suite {
  const char *path; // absolute
  struct words parameters;
  struct workload *workloads;
  struct machine *machines;
  size_t workload_count, machine_count;
};

// Reads the file, and moves into its folder, where its paths start. Says why if it fails.
bool suite_open(struct suite *suite, const char *path);
