// Runs collatz.s, and checks it against C.
#include <stdio.h>

#include "programs/host.h"

static uint32_t reference(uint64_t value) {
  uint32_t steps = 0;
  for (; value != 1; steps++) value = value % 2 ? 3 * value + 1 : value / 2;
  return steps;
}

int main(int argc, char **argv) {
  uint32_t n = host_start(argc, argv, 4096, 159486);
  uint32_t *steps = zeros(n * sizeof *steps);
  void *device_steps = to_device(steps, n * sizeof *steps);

  heddle_dim3 block = {128, 1, 1};
  launch("collatz", cover(n, 1, block), block, (void *[]){&device_steps, &n, NULL});
  for (uint32_t i = 0; i < n; i++) steps[i] = reference(i + 1);
  check("Collatz steps", device_steps, steps, n);
  printf("  %.1f of a warp's 32 threads are active in the average instruction\n",
         statistic("thread_instructions") / statistic("warp_instructions"));
  return host_finish();
}
