// A GPU's observers: opens those that the options ask for, and passes each event to all of them.
#pragma once
#include <sys/types.h>

#include "harness/inspect/observer.h"
#include "harness/inspect/selection.h"

enum { MOST_OBSERVERS = 8 };

// Zeroed, it has no observers. Once open, it must not move.
struct inspection {
  struct observed_gpu gpu;
  struct port_tap tap;
  struct selection selection;
  struct observer *observers[MOST_OBSERVERS];
  size_t count;
  struct observer *watching[MOST_OBSERVERS]; // those that want this launch's cycles
  size_t watching_count;
  struct observed_launch launch;
  bool in_launch;
  pid_t owner;
  struct inspection *next_open;
};

// Fails for options that are wrong. A file that cannot be written is only a warning.
bool inspection_open(struct inspection *, struct observed_gpu, const struct inspection_options *,
                     struct diagnostic *);
void inspection_close(struct inspection *); // may be repeated

void inspection_allocated(struct inspection *, const struct allocation *);
void inspection_freed(struct inspection *, const struct allocation *);
void inspection_reset(struct inspection *);
void inspection_copied(struct inspection *, const struct observed_copy *);
void inspection_launch_begins(struct inspection *, const struct observed_launch *); // numbers it
void inspection_launch_ends(struct inspection *, const struct observed_ending *);
