// The lock around the GPU that a CUDA program's threads share. A thread may take it again while it
// holds it. A GPU from heddle_open has one caller at a time and no threads, and so goes without.
#pragma once
#include <pthread.h>

void lock_take(void);
void lock_give(void);

// Gives the lock up however often this thread holds it, which may be never; and undoes that.
unsigned lock_leave(void);
void lock_return(unsigned depth);

// Gives the lock up until the bell rings or the time has passed.
void lock_await(pthread_cond_t *bell, double seconds);
