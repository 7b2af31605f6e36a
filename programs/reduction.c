// Runs reduction.s, and checks it against C.
#include "programs/host.h"

static uint32_t reference(const uint32_t *x, uint32_t n) {
  uint32_t total = 0;
  for (uint32_t i = 0; i < n; i++) total += x[i];
  return total;
}

int main(int argc, char **argv) {
  uint32_t n = host_start(argc, argv, 100000, 400000000);
  uint32_t *x = random_words(n);
  uint32_t total = 0;
  void *device_x = to_device(x, n * sizeof *x);
  void *device_total = to_device(&total, sizeof total);

  heddle_dim3 block = {256, 1, 1};
  heddle_dim3 share = {16 * block.x, 1, 1}; // of the elements, for one block
  launch("reduction", cover(n, 1, share), block, (void *[]){&device_x, &device_total, &n, NULL});
  total = reference(x, n);
  check("reduction", device_total, &total, 1);
  return host_finish();
}
