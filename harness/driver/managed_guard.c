#include "harness/driver/managed_guard.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>

#include "harness/driver/gpu.h"

static _Atomic uint64_t changes; // odd while the guard is up
static _Atomic uint64_t guarded_start, guarded_size;
static struct sigaction earlier;

// A fault is the program's own only if it comes again, and the guard has not been up in between.
static bool may_be_guarded(uint64_t address) {
  static _Thread_local uint64_t last_address, last_changes;
  if (!span_holds((struct span){guarded_start, guarded_size}, address)) return false;
  while (changes % 2) nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
  const uint64_t now = changes;
  const bool is_repeated = address == last_address && now == last_changes;
  last_address = address;
  last_changes = now;
  return !is_repeated;
}

// Returning tries the access again.
static void wait_or_pass_on(int signal, siginfo_t *about, void *context) {
  (void)context;
  const bool was_sent = about->si_code <= 0;
  if (!was_sent && may_be_guarded((uintptr_t)about->si_addr)) return;
  sigaction(signal, &earlier, NULL);
  if (was_sent) (void)raise(signal);
}

// The program may have put its own handler there since the last time.
static void catch_faults(void) {
  const struct sigaction ours = {.sa_sigaction = wait_or_pass_on,
                                 .sa_flags = SA_SIGINFO | SA_ONSTACK};
  struct sigaction now;
  if (sigaction(SIGSEGV, NULL, &now) != 0 || now.sa_sigaction == wait_or_pass_on) return;
  earlier = now;
  sigaction(SIGSEGV, &ours, NULL);
}

static void protect_chunk(const void *node, VISIT visit, void *protection) {
  const struct span *pages = *(const struct span *const *)node;
  if (visit == postorder || visit == leaf)
    (void)mprotect(host_pointer(pages->start), pages->size, *(const int *)protection);
}

void managed_guard_raise(const heddle_gpu *gpu) {
  catch_faults();
  guarded_start = gpu->memory.space.dram.start;
  guarded_size = gpu->memory.space.dram.size;
  changes++;
  twalk_r(gpu->memory.chunks, protect_chunk, &(int){PROT_NONE});
}

void managed_guard_lower(const heddle_gpu *gpu) {
  twalk_r(gpu->memory.chunks, protect_chunk, &(int){PROT_READ | PROT_WRITE});
  changes++;
}
