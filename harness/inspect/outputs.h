// Checks the files that a run is to write, before it starts.
#pragma once
#include "harness/inspect/options.h"

enum { OUTPUT_STATISTICS, OUTPUT_COUNT = 5 };

struct outputs {
  struct named_output {
    const char *variable;
    const char *path; // NULL where it was not given
  } at[OUTPUT_COUNT];
};

struct outputs outputs_of(const struct inspection_options *, const char *statistics);
struct outputs outputs_from_variables(void);

// Each can be written, and would replace neither another nor a file that the program is known to
// use. `config` may be NULL.
bool outputs_check(const struct outputs *, const char *config, struct diagnostic *);

// None would replace this file. `role` says what it is: "the kernel's file".
bool outputs_spare(const struct outputs *, const char *path, const char *role, struct diagnostic *);

// The same, for a file that a word of a command line names, as a whole or as in --in=x.csv.
bool outputs_spare_argument(const struct outputs *, const char *word, struct diagnostic *);

// For a GPU that did not open. If variables asked for any recording, statistics or checker, the
// program cannot end with status 0, even if it checks no errors.
void outputs_give_up(void);
