// Runs matmul.s, and checks it against C.
#include <math.h>
#include <stdio.h>

#include "programs/host.h"

// The kernels add in this same order, so even the rounding agrees.
static void reference(const float *a, const float *b, float *c, size_t n) {
  for (size_t row = 0; row < n; row++)
    for (size_t column = 0; column < n; column++) {
      float sum = 0;
      for (size_t k = 0; k < n; k++) sum = fmaf(a[row * n + k], b[k * n + column], sum);
      c[row * n + column] = sum;
    }
}

int main(int argc, char **argv) {
  static const struct {
    const char *kernel, *title;
    heddle_dim3 block;
  } versions[] = {{"naive", "naive matrix product", {32, 4, 1}},
                  {"tiled", "tiled matrix product", {16, 16, 1}}};
  uint32_t n = host_start(argc, argv, 64, 4096);
  size_t count = (size_t)n * n;
  size_t bytes = count * sizeof(float);
  float *a = random_floats(count);
  float *b = random_floats(count);
  float *c = zeros(bytes);
  void *device_a = to_device(a, bytes);
  void *device_b = to_device(b, bytes);
  reference(a, b, c, n);

  for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
    void *device_c = to_device(zeros(bytes), bytes);
    launch(versions[i].kernel, cover(n, n, versions[i].block), versions[i].block,
           (void *[]){&device_a, &device_b, &device_c, &n, NULL});
    check(versions[i].title, device_c, c, count);
    double multiply_adds = (double)count * n;
    printf("  %.2f multiply-adds a cycle, %.2f instructions a multiply-add\n",
           multiply_adds / statistic("cycles"), statistic("thread_instructions") / multiply_adds);
  }
  return host_finish();
}
