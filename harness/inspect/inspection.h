// A GPU's observers: opens those that the options ask for, and passes each event to all of them.
#pragma once
#include <pthread.h>
#include <sys/types.h>

#include "harness/inspect/matches.h"
#include "harness/inspect/observer.h"

enum { MOST_OBSERVERS = 8 };

// Zeroed, it has no observers. Once open, it must not move.
struct inspection {
  struct observed_gpu gpu;
  struct port_tap tap;
  struct selection selection;
  struct matches matches;
  uint32_t seeking_match; // a bit for each slot in whose cycles the matches look
  struct observer *observers[MOST_OBSERVERS];
  size_t count;
  uint32_t wanted[MOST_OBSERVERS]; // a bit for each slot whose cycles that observer wants
  bool is_open;
  pthread_mutex_t lock; // a signal has another thread close it
  pid_t owner;
  struct inspection *next_open;
};

// Fails for options that are wrong. It touches no file: see outputs.h.
bool inspection_open(struct inspection *, struct observed_gpu, const struct inspection_options *,
                     struct diagnostic *);
void inspection_close(struct inspection *); // may be repeated

void inspection_allocated(struct inspection *, const struct allocation *);
void inspection_freed(struct inspection *, const struct allocation *);
void inspection_reset(struct inspection *);
void inspection_copied(struct inspection *, const struct observed_copy *);
void inspection_launch_begins(struct inspection *, const struct observed_launch *);
void inspection_launch_ends(struct inspection *, uint32_t slot, const struct observed_ending *);
