// The rest of CUDA 13's driver API. A program that imports one of these still starts, and a call of
// one is refused by name. None reads its arguments, so one signature serves them all.
#include "harness/api/cuda/driver.h"

static CUresult refuse(const char *name, const char *advice) {
  (void)driver_enter(NEEDS_NOTHING);
  return driver_leave(raise_aloud(cudaErrorNotSupported, "%s is not supported: %s", name, advice));
}

// cuda.h has taken some of these names, so each function gets its own from a label.
#define __HEDDLE_DRIVER_REFUSED(name, advice)                                                      \
  CUresult refuse_##name(void) __asm__(#name);                                                     \
  CUresult refuse_##name(void) { return refuse(#name, advice); }
#define __HEDDLE_DRIVER_FORM_REFUSED __HEDDLE_DRIVER_REFUSED
#include "harness/cc/include/heddle/driver_refused.def"
