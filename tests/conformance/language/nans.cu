// NaNs through everyday expressions. Integer operations on a float's bits must keep them all.
#include <cmath>
#include <cstdint>
#include <cstdio>

enum { RESULTS = 16 };

__device__ uint64_t bits(double x) { return __double_as_longlong(x); }
__device__ uint64_t bits(float x) { return __float_as_uint(x); }

__global__ void one_nan(const double *d, const float *f, uint64_t *out) {
  double x = d[0], two = d[1];
  float y = f[0], three = f[1];
  *out++ = bits(two - x);
  *out++ = bits(two - x * two);
  *out++ = bits(-x);
  *out++ = bits(fabs(x));
  *out++ = bits(two / x);
  *out++ = bits(sqrt(x));
  *out++ = bits(floor(x));
  *out++ = bits(fmin(x, two));
  *out++ = bits((float)x);
  *out++ = bits((double)y);
  *out++ = bits((double)(y + three));
  *out++ = bits(x) ^ 0x8000000000000000;
  *out++ = bits(x) & 0x7fffffffffffffff;
  *out++ = __float_as_uint(y) ^ 0x80000000;
  *out++ = __float_as_uint(y) & 0x7fffffff;
  *out++ = __float_as_uint(y) | 0x80000000;
}

static void show(uint64_t *out, int count) {
  cudaDeviceSynchronize();
  for (int i = 0; i < count; i++) printf("%llx\n", (unsigned long long)out[i]);
}

int main() {
  uint64_t *d, *out;
  uint32_t *f;
  cudaMallocManaged(&d, 2 * sizeof *d);
  cudaMallocManaged(&f, 2 * sizeof *f);
  cudaMallocManaged(&out, RESULTS * sizeof *out);
  d[1] = 0x4000000000000000;
  f[1] = 0x40400000;
  for (uint64_t sign = 0; sign < 2; sign++) {
    d[0] = sign << 63 | 0x7ff40123456789ab;
    f[0] = sign << 31 | 0x7fa01234;
    one_nan<<<1, 1>>>((double *)d, (float *)f, out);
    show(out, RESULTS);
  }
}
