// A kernel is held back by memory or by arithmetic, as its operations a byte decide.
#include <algorithm>

#include "experiment.h"

constexpr int N = 65536, EACH = 4;                                // elements in all, and a thread
constexpr double BYTES_A_CYCLE = 32, OPERATIONS_A_CYCLE = 2 * 32; // the default machine's peaks

template <int STEPS> __global__ void multiply_add(float4 *data, float one) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 v = data[i];
#pragma unroll
  for (int step = 0; step < STEPS; step++)
    v = make_float4(v.x * one + one, v.y * one + one, v.z * one + one, v.w * one + one);
  data[i] = v;
}

template <int STEPS> void measure() {
  float *data = filled(N, 0.0f);
  double cycles = cycles_of(
      [&] { multiply_add<STEPS><<<N / EACH / 128, 128>>>((float4 *)data, 1); }, DIRTY_LINES);
  verify(data, N, [](size_t) { return STEPS; });
  double intensity = 2.0 * STEPS / (2 * sizeof(float));
  plot("measured", intensity, 2.0 * STEPS * N / cycles);
  plot("the roof", intensity, std::min(intensity * BYTES_A_CYCLE, OPERATIONS_A_CYCLE));
  if constexpr (STEPS < 128) measure<2 * STEPS>();
}

int main() {
  start_plot("The roofline", "operations a byte (log)", "operations a cycle (log)");
  measure<1>();
}
