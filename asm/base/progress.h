// One line on a terminal for work that takes long. Where standard error is no terminal, nothing.
#pragma once
#include <stdbool.h>
#include <time.h>

struct progress {
  double started, due;
  bool is_shown;
};

struct progress progress_begin(void);

// True twice a second, once two have passed.
bool progress_is_due(struct progress *);

// Adds the time spent, and unless the fraction that is done is 0, the time left.
__attribute__((format(printf, 3, 4))) void progress_show(struct progress *, double fraction,
                                                         const char *format, ...);
void progress_end(struct progress *);

double seconds_of(clockid_t);
