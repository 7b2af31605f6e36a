#include "asm/base/signals.h"

#include <pthread.h>

bool start_thread_blocking(const sigset_t *blocked, void *(*body)(void *)) {
  sigset_t before;
  pthread_t thread;
  pthread_sigmask(SIG_SETMASK, blocked, &before);
  bool started = pthread_create(&thread, NULL, body, NULL) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (started) pthread_detach(thread);
  return started;
}

void raise_unblocked(int number) {
  sigset_t just_this;
  sigemptyset(&just_this);
  sigaddset(&just_this, number);
  pthread_sigmask(SIG_UNBLOCK, &just_this, NULL);
  (void)raise(number);
}
