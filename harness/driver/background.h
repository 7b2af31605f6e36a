// The two threads of the GPU that a CUDA program shares. One runs the device once the host has been
// silent for a while, and the other calls host functions. Each starts when needed, and ends when
// it has long been idle. Callers hold the lock.
#pragma once
#include "harness/driver/work.h"

// Work is coming. Returns false if a thread that it needs cannot start.
bool background_expect(heddle_gpu *, bool has_call);

// Has the function called, and then queue_call_returned.
void background_call(struct call);
bool background_is_calling(void); // whether this thread is within a host function

void background_close(const heddle_gpu *); // whose queue is empty
