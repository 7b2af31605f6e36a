// A program's kernels, each with the sum of its launches and a few of them in full. What is kept
// shrinks as the report grows, so that no number of launches makes it large.
#pragma once
#include "harness/inspect/report/profile.h"
#include "harness/inspect/report/quoted_kernel.h"

enum { KEPT_LAUNCHES = 8, MAX_KERNELS = 200 };

struct catalogued_kernel {
  struct quoted_kernel quoted;
  struct profile *sum;
  struct profile *kept[KEPT_LAUNCHES]; // the first few, and the longest of the others
  size_t kept_count;
};

struct catalogue {
  struct catalogued_kernel kernels[MAX_KERNELS];
  size_t kernel_count;
  size_t bytes; // about how large the report is
};

// Adds it if it is new. NULL if there is no room for it.
struct catalogued_kernel *catalogue_find(struct catalogue *, const struct kernel *);

// How much the history of the kernel's next launch may take.
size_t catalogue_history_budget(const struct catalogue *, const struct catalogued_kernel *);

void catalogue_add(struct catalogue *, struct catalogued_kernel *, struct profile *); // takes it
json_t *catalogue_describe(const struct catalogue *, const struct isa_config *);
void catalogue_clear(struct catalogue *);
