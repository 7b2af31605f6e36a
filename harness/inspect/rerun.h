// Tells the user how to see a cycle in a waveform, with a command that can be pasted.
#pragma once
#include "asm/base/diagnostic.h"
#include "harness/inspect/observer.h"

// Adds the line "to see it: heddle run --waves fault.fst --from-cycle 1100 ./scale" to a message.
// `launch` counts from 1. On a device without RTL, whose cycles are not the RTL's, `cycle` is
// unused, and the launch must not have ended.
void append_rerun(struct diagnostic *, const struct observed_gpu *, uint64_t launch,
                  uint64_t cycle);

// Adds a space and the word, quoted if a shell needs that.
void append_word(struct diagnostic *, const char *word);
