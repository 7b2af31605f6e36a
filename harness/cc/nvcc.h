// `heddle cc --nvcc`: NVIDIA's compiler, told to make PTX alone and to link Heddle's runtime.
#pragma once
#include "harness/cc/options.h"
#include "harness/cc/toolkit.h"

// Runs it on these inputs, which for a goal before GOAL_OBJECTS are all of them.
bool run_nvcc(const struct options *options, const struct toolkit *toolkit,
              const struct words *inputs, const char *output);
