// Runs spin_lock.s, and checks it against C.
#include "programs/host.h"

static uint32_t reference(uint32_t threads) {
  uint32_t total = 0;
  for (uint32_t i = 0; i < threads; i++) total += i + 1;
  return total;
}

int main(int argc, char **argv) {
  uint32_t threads = host_start(argc, argv, 32, 512);
  uint32_t total = 0;
  void *device_lock = to_device(&(uint32_t){0}, sizeof(uint32_t));
  void *device_total = to_device(&total, sizeof total);

  launch("spin_lock", (heddle_dim3){1, 1, 1}, (heddle_dim3){threads, 1, 1},
         (void *[]){&device_lock, &device_total, NULL});
  total = reference(threads);
  check("spin lock", device_total, &total, 1);
  return host_finish();
}
