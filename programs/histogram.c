// Runs histogram.s, and checks it against C.
#include "programs/host.h"

enum { BINS = 256 };

static void reference(const uint8_t *data, uint32_t *bins, uint32_t n) {
  for (uint32_t i = 0; i < n; i++) bins[data[i]]++;
}

int main(int argc, char **argv) {
  uint32_t n = host_start(argc, argv, 100000, 1000000000);
  const uint8_t *data = (const uint8_t *)random_words(n / 4 + 1);
  uint32_t bins[BINS] = {0};
  void *device_data = to_device(data, n);
  void *device_bins = to_device(bins, sizeof bins);

  heddle_dim3 block = {BINS, 1, 1};
  heddle_dim3 share = {16 * block.x, 1, 1}; // of the bytes, for one block
  launch("histogram", cover(n, 1, share), block, (void *[]){&device_data, &device_bins, &n, NULL});
  reference(data, bins, n);
  check("histogram", device_bins, bins, BINS);
  return host_finish();
}
