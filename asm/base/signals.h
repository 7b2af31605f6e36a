// Signals among threads.
#pragma once
#include <signal.h>
#include <stdbool.h>

// Starts a detached thread in which just those signals are blocked. Returns whether it could.
bool start_thread_blocking(const sigset_t *blocked, void *(*body)(void *));

// Raises the signal in this thread, even if the thread had blocked it.
void raise_unblocked(int number);
