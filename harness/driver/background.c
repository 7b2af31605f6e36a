#include "harness/driver/background.h"

#include <signal.h>

#include "asm/base/array.h"
#include "asm/base/signals.h"
#include "harness/driver/gpu.h"
#include "harness/driver/interrupts.h"
#include "harness/driver/lock.h"

static const double NAP_SECONDS = 0.001, IDLE_SECONDS = 1;

struct helper {
  bool exists, is_asleep;
  pthread_cond_t bell;
};

static heddle_gpu *shared;
static struct helper runner = {.bell = PTHREAD_COND_INITIALIZER};
static struct helper caller = {.bell = PTHREAD_COND_INITIALIZER};
static struct call next_call; // with no `run` if there is none
static _Thread_local bool is_calling;

static bool has_work(void) { return shared && !TAILQ_EMPTY(&shared->queue.pending); }
static uint64_t calls(void) { return shared ? shared->queue.calls : 0; }

// Returns whether the thread is still wanted.
static bool sleep_until_needed(struct helper *helper) {
  const uint64_t before = calls();
  helper->is_asleep = true;
  lock_await(&helper->bell, IDLE_SECONDS);
  helper->is_asleep = false;
  return helper->exists = has_work() || calls() != before;
}

// ---- Running the device ----

// Silence is counted in this thread's own naps, so a process that was stopped or starved has none.
static bool host_stays_silent(double seconds) {
  const uint64_t before = calls();
  for (unsigned naps = 0; naps * NAP_SECONDS < seconds; naps++) {
    lock_await(&runner.bell, NAP_SECONDS);
    if (interrupt_arrived()) break;
    if (calls() != before || !has_work() || shared->queue.waiters) return false;
  }
  return true;
}

static void run_until_host_returns(void) {
  const uint64_t before = calls();
  while (has_work() && !shared->queue.waiters && calls() == before) {
    if (queue_step(shared, FOR_SILENT_HOST) && !shared->memory.chunks) continue;
    lock_await(&runner.bell, NAP_SECONDS); // the host's turn, at managed memory too
    if (shared) shared->queue.epoch += !shared->chip.running;
  }
}

// A host that waits runs the device itself, and most wait at once. That spares them a handover.
static void *run_in_silence(void *unused) {
  static unsigned silences;
  static double last_ran;
  lock_take();
  while (has_work() || sleep_until_needed(&runner)) {
    // A host that was watching for the device would have come back at once.
    if (seconds_of(CLOCK_MONOTONIC) - last_ran > patience_after(0)) silences = 0;
    if (!host_stays_silent(patience_after(silences))) continue;
    silences++;
    run_until_host_returns();
    last_ran = seconds_of(CLOCK_MONOTONIC);
  }
  lock_give();
  return unused;
}

// ---- Host functions ----

static void make_call(void) {
  const struct call call = next_call;
  struct command *command = command_hold(shared->queue.calling);
  const heddle_status status = gpu_failure(shared);
  next_call.run = NULL;
  is_calling = true;
  lock_give();
  call.run(&call, status);
  lock_take();
  is_calling = false;
  if (!command_is_done(command)) queue_call_returned(shared); // unless it was given up
  command_drop(command);
}

static void *make_calls(void *unused) {
  lock_take();
  do
    while (next_call.run && shared && shared->queue.calling) make_call();
  while (sleep_until_needed(&caller));
  lock_give();
  return unused;
}

void background_call(struct call call) {
  next_call = call;
  pthread_cond_signal(&caller.bell);
}

bool background_is_calling(void) { return is_calling; }

// ---- Forks ----

static void before_fork(void) {
  lock_take();
  if (shared) queue_settle(shared, SETTLE_BUT_FOR_SPINNING);
}

static void in_child(void) {
  runner = caller = (struct helper){.bell = PTHREAD_COND_INITIALIZER};
  next_call.run = NULL;
  if (shared) queue_forget(shared);
  lock_give();
}

static void watch_forks(void) { (void)pthread_atfork(before_fork, lock_give, in_child); }

// ---- Starting ----

// The program's signals go to its own threads.
static bool start(struct helper *helper, void *(*body)(void *)) {
  static const int own_faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
  if (helper->exists) return true;
  sigset_t blocked;
  sigfillset(&blocked);
  for (size_t i = 0; i < COUNT_OF(own_faults); i++) sigdelset(&blocked, own_faults[i]);
  helper->exists = start_thread_blocking(&blocked, body);
  return helper->exists;
}

bool background_expect(heddle_gpu *gpu, bool has_call) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_forks);
  shared = gpu;
  if (runner.is_asleep) pthread_cond_signal(&runner.bell);
  return start(&runner, run_in_silence) && (!has_call || start(&caller, make_calls));
}

void background_close(const heddle_gpu *gpu) {
  if (gpu->is_shared) shared = NULL;
}
