// What kernels print. A real GPU's output appears only when the host waits for it, after whatever
// the host has printed since the launch. So it is held back until then here too.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "asm/base/array.h"
#include "harness/api/cudart/cudart.h"

enum { MOST_HELD_BYTES = 8 << 20 };

static char *held;
static size_t held_size;

// The parent will print it.
static void forget_in_child(void) { held_size = 0; }

__attribute__((constructor)) static void watch_forks(void) {
  (void)pthread_atfork(NULL, NULL, forget_in_child);
}

void output_release(void) {
  LOCK();
  if (held_size == 0) return;
  (void)fwrite(held, 1, held_size, stdout);
  (void)fflush(stdout);
  free(held);
  held = NULL;
  held_size = 0;
}

void output_hold(void *context, const char *text, size_t size) {
  (void)context;
  if (size == 0) return;
  if (held_size + size <= MOST_HELD_BYTES && array_reserve((void *)&held, held_size, size, 1)) {
    memcpy(held + held_size, text, size);
    held_size += size;
    return;
  }
  output_release();
  (void)fwrite(text, 1, size, stdout);
}
