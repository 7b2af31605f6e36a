// The rest of CUDA 13's runtime. A program that imports one of these still starts, and a call of
// one is refused by name. None reads its arguments, so one signature serves them all.
#include "harness/api/cudart/cudart.h"

static const char interop[] =
    "Heddle shares no memory with graphics or other processes, so copy through the host";
static const char images[] =
    "Heddle has no mipmaps or sparse arrays, so use plain arrays or device memory";
static const char pools[] =
    "pools hold only device memory, so use cudaDeviceGetMemPool and its like";
static const char batches[] = "make one plain call for each part";
static const char other[] = "docs/cuda.md lists the calls that work";

#define UNSUPPORTED(name, advice)                                                                  \
  cudaError_t name(void);                                                                          \
  cudaError_t name(void) {                                                                         \
    return raise_aloud(cudaErrorNotSupported, "%s is not supported: %s", __func__, advice);        \
  }
#include "harness/api/cudart/unsupported.def"
