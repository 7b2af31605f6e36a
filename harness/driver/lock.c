#include "harness/driver/lock.h"

#include <time.h>

#include "asm/base/progress.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned held;

void lock_take(void) {
  if (held++ == 0) pthread_mutex_lock(&mutex);
}

void lock_give(void) {
  if (--held == 0) pthread_mutex_unlock(&mutex);
}

unsigned lock_leave(void) {
  unsigned depth = held;
  held = 0;
  if (depth) pthread_mutex_unlock(&mutex);
  return depth;
}

void lock_return(unsigned depth) {
  if (depth) pthread_mutex_lock(&mutex);
  held = depth;
}

void lock_await(pthread_cond_t *bell, double seconds) {
  if (!held) return;
  double until = seconds_of(CLOCK_MONOTONIC) + seconds;
  struct timespec time = {.tv_sec = (time_t)until};
  time.tv_nsec = (long)((until - (double)time.tv_sec) * 1e9);
  pthread_cond_clockwait(bell, &mutex, CLOCK_MONOTONIC, &time);
}
