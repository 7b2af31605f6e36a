#include "harness/driver/interrupts.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "asm/base/array.h"
#include "asm/base/ending.h"
#include "asm/base/signals.h"

static const int signals[] = {SIGINT, SIGTERM};
static struct sigaction earlier[COUNT_OF(signals)];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int launches, arrived;

// A program that saved this handler during a launch may put it back after that has ended.
static void note_signal(int number) {
  if (launches) {
    arrived = number;
    return;
  }
  sigaction(number, &earlier[number == SIGTERM], NULL);
  (void)raise(number);
}

// A second Ctrl-C ends the program at once; `timeout` sends its signal twice, so that one does not.
void interrupts_catch(void) {
  pthread_mutex_lock(&lock);
  launches++;
  for (size_t i = 0; i < COUNT_OF(signals); i++) {
    struct sigaction now;
    struct sigaction ours = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    if (signals[i] == SIGINT) ours.sa_flags |= (int)SA_RESETHAND;
    if (sigaction(signals[i], NULL, &now) != 0 || !signal_ends_program(&now)) continue;
    earlier[i] = now;
    sigaction(signals[i], &ours, NULL);
  }
  pthread_mutex_unlock(&lock);
}

int interrupt_arrived(void) { return arrived; }

static void put_back(void) {
  for (size_t i = 0; i < COUNT_OF(signals); i++) {
    struct sigaction now;
    if (sigaction(signals[i], NULL, &now) == 0 &&
        (now.sa_handler == note_signal || signals[i] == arrived))
      sigaction(signals[i], &earlier[i], NULL);
  }
}

void interrupts_release(void) {
  pthread_mutex_lock(&lock);
  if (--launches == 0 || arrived) put_back();
  const int number = atomic_exchange(&arrived, 0);
  pthread_mutex_unlock(&lock);
  if (number) raise_unblocked(number);
}
