// The parts of `heddle sweep`. It has GNU parallel run `heddle sweep --point KEY` for each point
// that lacks a result, and each of those answers with one line of JSON:
//
//   key      the point's
//   error    why it failed; or else
//   counts   the sums of its launches' statistics,
//   inputs   the key of each file that its arguments name and that it left unchanged, and
//   reads    the same of all that it read, which another point may have written
#pragma once
#include <jansson.h>

#include "harness/cli/sweep/suite.h"

struct point {
  const struct workload *workload;
  const struct machine *machine;
  const char *key;
};

struct sweep {
  struct suite suite;
  const char *heddle, *folder; // this command, and the results; both absolute
  unsigned time_limit;         // seconds a point, or 0
  struct words parallel_options;
  struct point *points; // each workload in turn, on each machine in turn
  size_t point_count;
  size_t baseline; // among the machines
  json_t *answers; // by key
};

// ---- point.c ----

// Runs the point here, and prints its answer. Returns the exit status for GNU parallel.
int run_point(const struct sweep *, const char *key);

// ---- jobs.c ----

// Fills in the answers: from earlier sweeps where those still hold, and else by running the points.
// A signal ends it early, and is left in `interruption`. It returns false if it could not start.
bool gather_answers(struct sweep *, int *interruption);

// ---- figures.c ----

// The names of a point's counts.
struct words summed_statistics(void);

// A number from a point's counts; 0 if it has none.
double point_statistic(const struct sweep *, const struct point *, const char *name);

// Why a point has no counts; NULL if it has.
const char *point_error(const struct sweep *, const struct point *);

// The baseline's cycles over the machine's; 0 if either is missing.
double speedup(const struct sweep *, size_t workload, size_t machine);

// Means are over the same workloads on every machine: those that ran wherever any did.
struct means {
  double *of_machine; // 0 where there is none
  size_t workload_count;
};
struct means geometric_means(const struct sweep *);

// ---- table.c, plot.c ----

void write_table(const struct sweep *, FILE *);
void write_means(const struct sweep *, FILE *);
void write_plot(const struct sweep *, FILE *);
