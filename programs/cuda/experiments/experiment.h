// What the experiments share. Each prints a table that plot.py draws, and checks its results.
#pragma once
#include "../common.h"

// An axis whose label ends in " (log)" is logarithmic.
inline void start_plot(const char *title, const char *x_label, const char *y_label) {
  printf("# %s\nseries,%s,%s\n", title, x_label, y_label);
}

inline void plot(const char *series, double x, double y) {
  printf("%s,%.10g,%.4g\n", series, x, y);
}

// Heddle's nominal clock is 1 GHz, so a nanosecond is a cycle.
template <typename Work> double nanoseconds_of(Work work) {
  cudaEvent_t before, after;
  float milliseconds;
  must(cudaEventCreate(&before));
  must(cudaEventCreate(&after));
  must(cudaEventRecord(before));
  work();
  must(cudaGetLastError());
  must(cudaEventRecord(after));
  must(cudaEventSynchronize(after));
  must(cudaEventElapsedTime(&milliseconds, before, after));
  must(cudaEventDestroy(before));
  must(cudaEventDestroy(after));
  return milliseconds * 1e6;
}

static __global__ void do_nothing() {}

// A launch ends with its last stores still in the L2. One that finds as many there from an earlier
// launch pays for writing those back, as it would in a long run.
enum Leftovers { CLEAN_LINES, DIRTY_LINES };

static __global__ void touch(int4 *lines, Leftovers leftovers) {
  int4 *line = &lines[blockIdx.x * blockDim.x + threadIdx.x];
  if (leftovers == DIRTY_LINES || line->x) *line = int4{};
}

// The L2 keeps what the last launch used, so other lines take its place first.
inline void crowd_l2(Leftovers leftovers) {
  static int4 *lines;
  int bytes;
  must(cudaDeviceGetAttribute(&bytes, cudaDevAttrL2CacheSize, 0));
  if (!lines) must(cudaMalloc(&lines, bytes));
  must(cudaMemset(lines, 0, bytes));
  touch<<<bytes / sizeof(int4) / 256, 256>>>(lines, leftovers);
}

// The cycles that a launch takes beyond those of an empty kernel. The launch happens just once.
template <typename Launch> double cycles_of(Launch launch, Leftovers leftovers = CLEAN_LINES) {
  crowd_l2(leftovers);
  double empty = nanoseconds_of([] { do_nothing<<<1, 1>>>(); });
  return nanoseconds_of(launch) - empty;
}

// Ends the program unless each of the device's elements is as `expected` says. It frees them.
template <typename T, typename Expected> void verify(T *device, size_t count, Expected expected) {
  std::vector<T> actual = from_device(device, count);
  must(cudaFree(device));
  for (size_t i = 0; i < count; i++)
    if (actual[i] != T(expected(i)))
      fail("element %zu is %.10g, not %.10g", i, double(actual[i]), double(expected(i)));
}

template <typename T> T *filled(size_t count, T value) {
  return to_device(std::vector<T>(count, value));
}
