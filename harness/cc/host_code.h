// Edits the host's side of a source, as unoptimised LLVM assembly, for two things that clang leaves
// to NVIDIA's tools: managed variables, and device code that spans files.
#pragma once
#include "harness/cc/device_code.h"

bool host_code_rewrite(const char *from, const char *to, const char *source,
                       const struct device_code *device, bool relocatable);
