// Runs saxpy.s, and checks it against C.
#include <math.h>

#include "programs/host.h"

static void reference(float a, const float *x, float *y, uint32_t n) {
  for (uint32_t i = 0; i < n; i++) y[i] = fmaf(a, x[i], y[i]);
}

int main(int argc, char **argv) {
  uint32_t n = host_start(argc, argv, 100000, 200000000);
  float a = 2.7F;
  float *x = random_floats(n);
  float *y = random_floats(n);
  void *device_x = to_device(x, n * sizeof *x);
  void *device_y = to_device(y, n * sizeof *y);

  heddle_dim3 block = {256, 1, 1};
  launch("saxpy", cover(n, 1, block), block, (void *[]){&a, &device_x, &device_y, &n, NULL});
  reference(a, x, y, n);
  check("SAXPY", device_y, y, n);
  return host_finish();
}
