// Compute capabilities, written as in sm_75.
#pragma once
#include <stdbool.h>

enum { ARCHITECTURE = 75 }; // the one whose instructions Heddle has

// Of several, the best is the newest that is not newer than ours, or failing that the oldest.
static inline bool is_better_architecture(unsigned candidate, unsigned best) {
  if (best > ARCHITECTURE) return candidate < best;
  return candidate > best && candidate <= ARCHITECTURE;
}
