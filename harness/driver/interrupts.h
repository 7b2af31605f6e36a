// Puts off Ctrl-C, and the signal that `kill` and `timeout` send, while any launch runs. A program
// that handles or ignores a signal keeps its own ways.
#pragma once

void interrupts_catch(void);
int interrupt_arrived(void); // the signal, or 0

// Undoes the first. If a signal has come, it now ends the program.
void interrupts_release(void);
