// The names that a program built with --default-stream per-thread calls, in both APIs. Each is the
// plain call, during which a null stream means cudaStreamPerThread.
#include "harness/api/cudart/cudart.h"

_Thread_local bool null_stream_is_per_thread;

// No call takes a floating-point argument, or more words than these in registers and on the stack.
// So passing them all on, as they came, serves every signature.
#define WORDS(type)                                                                                \
  type a, type b, type c, type d, type e, type f, type g, type h, type i, type j, type k, type l,  \
      type m, type n

#define __HEDDLE_PER_THREAD(name, ending)                                                          \
  int plain_##name(WORDS(uintptr_t)) __asm__(#name);                                               \
  int name##ending(WORDS(uintptr_t));                                                              \
  int name##ending(WORDS(uintptr_t)) {                                                             \
    null_stream_is_per_thread = true;                                                              \
    const int result = plain_##name(WORDS());                                                      \
    null_stream_is_per_thread = false;                                                             \
    return result;                                                                                 \
  }
#include "harness/cc/include/heddle/per_thread.def"
