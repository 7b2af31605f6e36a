#include "harness/driver/crash.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "asm/base/array.h"
#include "asm/base/ending.h"

// A signal handler can take no lock. GPUs beyond these crash without a word.
static struct {
  _Atomic uint64_t start, size;
} drams[16];

static void explain(int signal, siginfo_t *about, void *context) {
  (void)context;
  static const char why[] =
      "heddle: host code read or wrote device memory directly, which only a kernel can do\n"
      "  to mend it: copy the data with cudaMemcpy, or allocate it with cudaMallocManaged; memory "
      "that was freed is gone\n";
  bool was_sent = about->si_code <= 0;
  for (size_t i = 0; !was_sent && i < COUNT_OF(drams); i++)
    if (span_holds((struct span){drams[i].start, drams[i].size}, (uintptr_t)about->si_addr))
      (void)!write(STDERR_FILENO, why, sizeof why - 1);
  finish_before_ending(signal);
  // The handler is gone by now, so the access crashes again where it stands.
  if (was_sent) (void)raise(signal);
}

void crash_explain_within(struct span dram) {
  for (size_t i = 0; i < COUNT_OF(drams); i++) {
    if (!atomic_compare_exchange_strong(&drams[i].start, &(uint64_t){0}, dram.start)) continue;
    drams[i].size = dram.size;
    break;
  }
  struct sigaction old;
  struct sigaction ours = {.sa_sigaction = explain, .sa_flags = SA_SIGINFO | (int)SA_RESETHAND};
  if (sigaction(SIGSEGV, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
    (void)sigaction(SIGSEGV, &ours, NULL);
}

void crash_forget(struct span dram) {
  for (size_t i = 0; dram.size && i < COUNT_OF(drams); i++) {
    if (drams[i].start != dram.start) continue;
    drams[i].size = 0;
    drams[i].start = 0;
  }
}
