// The folder of simulators, which many programs use at once. A simulator's files share a stem:
// STEM.so, its lock STEM.lock, and from a build, STEM.log and the folder STEM.build.
#pragma once
#include "asm/base/diagnostic.h"
#include "asm/base/path.h"

// Makes the folder, if need be.
bool cache_find(struct path *cache, struct diagnostic *);

// Waits for the lock that building or removing a simulator needs. Returns its descriptor, or -1.
int cache_lock(const char *stem, struct diagnostic *);

// Whether the simulator was used so lately that nothing can be about to remove it.
bool cache_is_fresh(const char *stem);

// Whether the simulator is there. If so, it counts as used.
bool cache_use(const char *stem);

// Removes what killed builds left, and simulators that have lain unused.
void cache_prune(const char *cache);
