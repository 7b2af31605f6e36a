// Memory's latency is hidden by loads in flight, whether from more warps or from unrolling.
#include "experiment.h"

constexpr int N = 131072;

template <int UNROLL> __global__ void daxpy(double a, const double *x, double *y) {
#pragma unroll 1
  for (int i = threadIdx.x; i < N; i += UNROLL * blockDim.x) {
    double result[UNROLL];
#pragma unroll
    for (int k = 0; k < UNROLL; k++) result[k] = a * x[i + k * blockDim.x] + y[i + k * blockDim.x];
#pragma unroll
    for (int k = 0; k < UNROLL; k++) y[i + k * blockDim.x] = result[k];
  }
}

template <int UNROLL> void measure(const char *series, const double *x) {
  for (int warps = 1; warps <= 32; warps *= 2) {
    double *y = filled(N, 1.0);
    double cycles = cycles_of([&] { daxpy<UNROLL><<<1, 32 * warps>>>(3, x, y); }, DIRTY_LINES);
    verify(y, N, [](size_t) { return 7; });
    plot(series, warps, 3 * N * sizeof(double) / cycles);
  }
}

int main() {
  start_plot("DAXPY: warps and unrolling", "warps (log)", "bytes a cycle");
  const double *x = filled(N, 2.0);
  measure<1>("not unrolled", x);
  measure<2>("unrolled by 2", x);
  measure<4>("unrolled by 4", x);
  measure<8>("unrolled by 8", x);
}
