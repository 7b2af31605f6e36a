// The observer that records a waveform: HEDDLE_WAVES.
#pragma once
#include "harness/inspect/observer.h"
#include "harness/inspect/options.h"

struct observer *waves_open(const struct observed_gpu *, const struct inspection_options *,
                            struct diagnostic *);
