// Runs vector_add.s, and checks it against C.
#include "programs/host.h"

static void reference(const float *a, const float *b, float *c, uint32_t n) {
  for (uint32_t i = 0; i < n; i++) c[i] = a[i] + b[i];
}

int main(int argc, char **argv) {
  uint32_t n = host_start(argc, argv, 100000, 150000000);
  size_t bytes = n * sizeof(float);
  float *a = random_floats(n);
  float *b = random_floats(n);
  float *c = zeros(bytes);
  void *device_a = to_device(a, bytes);
  void *device_b = to_device(b, bytes);
  void *device_c = to_device(c, bytes);

  heddle_dim3 block = {256, 1, 1};
  launch("vector_add", cover(n, 1, block), block,
         (void *[]){&device_a, &device_b, &device_c, &n, NULL});
  reference(a, b, c, n);
  check("vector add", device_c, c, n);
  return host_finish();
}
