// The tools write in the scratch folder, and only a finished file takes an output's place. So a
// build that fails, or is interrupted, leaves the old output whole.
#pragma once
#include "harness/cc/options.h"

// Where a tool should write the output.
const char *draft_of(const char *output);

// "-" is standard output.
bool publish(const char *draft, const char *output);

// Adds -o and a draft to the command, runs it, and publishes the draft.
bool produce(struct words *command, const char *output, const struct options *options);
