#include "asm/base/ending.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "asm/base/array.h"
#include "asm/base/signals.h"

// ---- The exit status ----

static _Atomic pid_t failed_process; // a forked child has not failed
static int failing_status;

// Called within exit. The C library then goes on with the handlers that are left.
static void replace_success(int status, void *unused) {
  (void)unused;
  if (status == EXIT_SUCCESS && failed_process == getpid()) exit(failing_status);
}

void fail_at_exit(int status) {
  if (atomic_exchange(&failed_process, getpid()) == getpid()) return;
  failing_status = status;
  (void)on_exit(replace_success, NULL);
}

// ---- Signals ----

// Writing a report takes malloc and stdio, which a handler may not use. So it wakes a thread.
static _Atomic pid_t watched_process; // a forked child has the handler, but not the thread
static void (*finisher)(void);
static sem_t wake_up;
static atomic_int arrived;
static pthread_key_t holding_up; // in a loaded library, a thread-local variable may need malloc

void note_holding_up_finish(bool is_holding) {
  if (watched_process) (void)pthread_setspecific(holding_up, is_holding ? &holding_up : NULL);
}

static void end_by(int number) {
  (void)signal(number, SIG_DFL);
  raise_unblocked(number);
}

static void *await_signal(void *unused) {
  while (sem_wait(&wake_up) != 0) continue;
  finisher();
  end_by(arrived);
  return unused;
}

// The pause is not for ever, since this thread may hold a lock of the C library's.
static void wake_finisher(int number) {
  enum { PAUSE_SECONDS = 2 };
  int error = errno;
  if (watched_process != getpid()) end_by(number);
  arrived = number;
  sem_post(&wake_up);
  if (!pthread_getspecific(holding_up))
    nanosleep(&(struct timespec){.tv_sec = PAUSE_SECONDS}, NULL);
  errno = error;
}

void finish_before_ending(int number) {
  if (watched_process == getpid()) wake_finisher(number);
}

static void make_key(void) { (void)pthread_key_create(&holding_up, NULL); }

static bool start_finisher(void) {
  sigset_t all;
  sigfillset(&all);
  sem_init(&wake_up, false, 0);
  return start_thread_blocking(&all, await_signal);
}

void finish_before_signals(void (*finish)(void)) {
  static const int numbers[] = {SIGINT,  SIGTERM, SIGHUP, SIGPIPE, SIGABRT,
                                SIGSEGV, SIGBUS,  SIGFPE, SIGILL};
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_key);
  if (atomic_exchange(&watched_process, getpid()) == getpid()) return;
  finisher = finish;
  if (!start_finisher()) return;
  for (size_t i = 0; i < COUNT_OF(numbers); i++) {
    struct sigaction old;
    struct sigaction ours = {.sa_handler = wake_finisher, .sa_flags = SA_RESTART};
    // A second signal ends the program at once; but `timeout` and a closed terminal send two.
    if (numbers[i] != SIGTERM && numbers[i] != SIGHUP) ours.sa_flags |= (int)SA_RESETHAND;
    if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
      sigaction(numbers[i], &ours, NULL);
  }
}

bool signal_ends_program(const struct sigaction *action) {
  return action->sa_handler == SIG_DFL || action->sa_handler == wake_finisher;
}
