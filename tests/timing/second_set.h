// What the jobs of second_set.cu share: buffers with a copy on the host, and checks of results.
#pragma once
#include "common.h"
#include <algorithm>
#include <cstring>

#define KERNEL extern "C" __global__ void
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

inline int sms, failures;
inline const char *wanted = "";

// An input. Indexing gives the host's copy, and a kernel gets the device's.
template <class T> struct Input {
  std::vector<T> host;
  T *device;

  template <class Make> Input(size_t count, Make make) : host(count) {
    for (size_t i = 0; i < count; i++) host[i] = make(i);
    device = upload<T>(count, [&](size_t i) { return host[i]; });
  }
  Input(const Input &) = delete;
  ~Input() { cudaFree(device); }
  T operator[](size_t i) const { return host[i]; }
};

inline float any_float(size_t) { return draw_unit(); }
inline unsigned any_word(size_t) { return draw(); }

inline bool agrees(double got, double expected, double tolerance = 1e-4) {
  return fabs(got - expected) <= tolerance * (1 + fabs(expected));
}

// Gives `launch` an output of `count` zeros, and then asks `right` about each element of it.
template <class T, class Launch, class Right>
void run(const char *name, size_t count, Launch launch, Right right) {
  if (!strstr(name, wanted)) return;
  T *out = zeros<T>(count);
  launch(out);
  std::vector<T> got = download(out, count);
  cudaFree(out);
  size_t i = 0;
  while (i < count && right(got, i)) i++;
  if (i == count)
    printf("%s ok\n", name);
  else
    printf("%s is wrong at element %zu\n", name, i), failures++;
}

// Launches `kernel`, whose first parameter is its output.
#define RUN(kernel, Element, count, right, grid, block, ...)                                       \
  run<Element>(                                                                                    \
      #kernel, count, [&](Element *out) { kernel<<<grid, block>>>(out, __VA_ARGS__); }, right)
