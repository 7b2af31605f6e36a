// Holds the options that choose what to record against what else was asked for, and against what
// the program then does, so that none is silently of no use.
#pragma once
#include "harness/inspect/selection.h"

// Zeroed, nothing has run.
struct matches {
  uint64_t launches, candidates; // all, and those of the chosen kernel
  uint64_t longest_cycles;       // of the chosen launches
  bool has_launch, has_thread;
  struct diagnostic kernels; // the names of the first few
};

// Fails for an option that none of the recordings would heed.
bool choices_have_use(const struct inspection_options *, const struct observed_gpu *,
                      struct diagnostic *);

// Returns whether the launch is chosen.
bool matches_launch_begins(struct matches *, const struct selection *,
                           const struct observed_launch *);

// While this holds, it needs the cycles of chosen launches.
static inline bool matches_lack_thread(const struct matches *self,
                                       const struct selection *selection) {
  return selection->narrows_threads && !self->has_thread;
}

void matches_cycle(struct matches *, const struct selection *, const struct observed_launch *,
                   const struct retirement *);
void matches_launch_ends(struct matches *, const struct observed_launch *,
                         const struct observed_ending *);

// False, with the reason, if the options chose nothing of what ran.
bool matches_any(const struct matches *, const struct selection *, struct diagnostic *);
