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

// The cycles that a launch takes beyond those of an empty kernel. The launch happens just once.
template <typename Launch> double cycles_of(Launch launch) {
  do_nothing<<<1, 1>>>(); // so that loading the module is not counted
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
