// The everyday part of NVTX's C++ interface. Like the C one, it does nothing.
#pragma once
#include "nvToolsExt.h"

namespace nvtx3 {
struct scoped_range {
  template <class... Attributes> explicit scoped_range(const Attributes &...) {}
};
template <class Domain> using scoped_range_in = scoped_range;
template <class... Attributes> void mark(const Attributes &...) {}

struct rgb {
  rgb(int, int, int) {}
};
} // namespace nvtx3

#define NVTX3_FUNC_RANGE() (void)0
#define NVTX3_FUNC_RANGE_IN(domain) (void)0
