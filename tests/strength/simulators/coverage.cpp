// The shim, with a GPU that leaves its counts in a new file in COVERAGE_FOLDER when it is closed.
#include <cstdlib>
#include <string>
#include <unistd.h>

#include "Vheddle_gpu.h"
#include "verilated_cov.h"

struct counted_gpu : Vheddle_gpu {
  using Vheddle_gpu::Vheddle_gpu;

  ~counted_gpu() {
    const char *folder = getenv("COVERAGE_FOLDER");
    std::string path = std::string(folder ? folder : ".") + "/countsXXXXXX";
    if (close(mkstemp(path.data())) == 0) contextp()->coveragep()->write(path.c_str());
  }
};

#define Vheddle_gpu counted_gpu
#include "harness/devices/simulator.cpp"
