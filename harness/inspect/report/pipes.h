// The arithmetic pipes that may be slower than their scheduler: docs/architecture.md.
#pragma once
#include "isa/isa.h"

enum pipe {
  PIPE_ISSUE, // the scheduler itself, which every instruction occupies
  PIPE_LOGIC,
  PIPE_MULTIPLIER,
  PIPE_INTEGER, // those two together, which share the sums
  PIPE_DOUBLE,
  PIPE_HALF,
  PIPE_SPECIAL,
  PIPE_EXCHANGE,
  PIPE_TENSOR,
  PIPE_COUNT
};

// Each is the subject of a sentence, such as "The special units".
extern const char *const pipe_names[PIPE_COUNT];

// The cycles for which one step of the operation occupies the pipe.
double pipe_cycles(const struct isa_config *, enum pipe, enum isa_op);
