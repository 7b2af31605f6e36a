// Declares every call that works and has a per-thread form, for per_thread.py and what it writes.
#pragma once
#include "harness/api/cuda/older_forms.h"
#include "harness/api/cudart/compiler_interface.h"
