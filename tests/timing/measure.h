// What the mechanisms_*.cu programs share. Each prints lines of a name and a figure, which is in
// cycles unless the name says otherwise. With an argument, it measures the names that hold it.
#pragma once
#include "common.h"
#include <algorithm>
#include <string>

#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")

__device__ unsigned elapsed, sink;

__device__ inline unsigned now() {
  unsigned cycle;
  asm volatile("mov.u32 %0, %%clock;" : "=r"(cycle)::"memory");
  return cycle;
}

__device__ inline unsigned this_sm() {
  unsigned sm;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
  return sm;
}

__device__ inline void wait_cycles(unsigned cycles) {
  for (unsigned start = now(); now() - start < cycles;) {
  }
}

// Stops the compiler from dropping the work that made a value.
template <class T> __device__ void keep(T value) {
  if (value == T(12345)) sink = 1;
}

// Leaves in `elapsed` what `trips` runs of `body` take one block. It warms the caches, and then
// times `trips` runs and twice as many, so that starting and stopping cancel.
template <class Body> __device__ __forceinline__ void time_trips(int trips, Body body) {
  unsigned shorter = 0, longer = 0;
  ROLLED for (int pass = 0; pass < 3; pass++) {
    __syncthreads();
    unsigned start = now();
    __syncthreads();
    ROLLED for (int trip = pass == 2 ? 2 * trips : trips; trip > 0; trip--) body();
    __syncthreads();
    __syncthreads(); // a warp may read the clock while it still waits at the first
    shorter = longer;
    longer = now() - start;
  }
  if (threadIdx.x == 0) elapsed = longer - shorter;
}

// Each lane's offset in bytes. As a parameter, it hides the pattern from the compiler.
struct Lanes {
  unsigned offset[32];
};

template <class Offset> Lanes lanes_at(Offset offset) {
  Lanes lanes;
  for (unsigned lane = 0; lane < 32; lane++) lanes.offset[lane] = offset(lane);
  return lanes;
}

inline Lanes lanes_apart(unsigned bytes) {
  return lanes_at([=](unsigned lane) { return lane * bytes; });
}

inline void check(cudaError_t error) {
  if (!error) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(error));
  exit(1);
}

inline int attribute(cudaDeviceAttr which) {
  int value;
  check(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

inline int sm_count() { return attribute(cudaDevAttrMultiProcessorCount); }

// Waits for the last launch, and takes what it left in `elapsed`.
inline double cycles() {
  unsigned taken, zero = 0;
  check(cudaGetLastError());
  check(cudaMemcpyFromSymbol(&taken, elapsed, sizeof taken));
  check(cudaMemcpyToSymbol(elapsed, &zero, sizeof zero));
  return (int)taken;
}

template <class T> double percentile(std::vector<T> values, int percent) {
  std::sort(values.begin(), values.end());
  return values[(values.size() - 1) * percent / 100];
}

inline std::string operator+(const std::string &name, int number) {
  return name + std::to_string(number);
}
using namespace std::string_literals;

inline const char *wanted = "";

// Evaluates and prints a figure, if the command line asks for it.
#define FIGURE(name, ...)                                                                          \
  do {                                                                                             \
    std::string label = name;                                                                      \
    if (label.find(wanted) != label.npos) printf("%s %.3f\n", label.c_str(), double(__VA_ARGS__)); \
  } while (0)

void measure();

int main(int argc, char **argv) {
  if (argc > 1) wanted = argv[1];
  measure();
  check(cudaDeviceSynchronize());
}
