// How the program ends: with a failing status, or by a signal once Heddle's files are whole.
#pragma once
#include <signal.h>
#include <stdbool.h>

enum { LOST_OUTPUT_STATUS = 2 }; // as for a wrong call of `heddle run`

// If the program would exit with 0, it exits with this instead. The first call decides.
void fail_at_exit(int status);

// A signal that would end the program first has `finish` called, on a thread of its own. One that
// the program handles or ignores is left alone.
void finish_before_signals(void (*finish)(void));

// For another handler of Heddle's, whose signal is about to end the program.
void finish_before_ending(int number);

// Whether a signal with this action ends the program, after `finish` or at once.
bool signal_ends_program(const struct sigaction *);

// A signal stops its thread while `finish` runs, unless the thread says that `finish` needs it.
void note_holding_up_finish(bool is_holding);
