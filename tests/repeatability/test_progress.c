// Reading the RTL's registers takes cycles, so a progress line must not decide when that happens.
#include "harness/driver/gpu.h"
#include "tests/runtime/fixture.h"

static struct device real;
static unsigned polls;

static bool count_polls(struct device *device, uint32_t first, uint32_t *values, size_t count,
                        struct diagnostic *why) {
  polls += first == ISA_HOST_BLOCKS_DONE;
  return real.read_registers(device, first, values, count, why);
}

static void a_long_launch_is_polled_even_off_a_terminal(void **state) {
  (void)state;
  heddle_gpu *gpu = OPEN("device", "rtl", "max_cycles", "30000");
  assert_ok(gpu_ready(gpu));
  real = *gpu->device;
  gpu->device->read_registers = count_polls;
  heddle_kernel *kernel = load_kernel(gpu, ".kernel spin\n.param u32 *v\nagain: bra again\n.end");
  assert_status(run_kernel(kernel, gpu, 1, 1, NULL), HEDDLE_TIMEOUT, "timed out");
  assert_int_equal(polls, 1);
  heddle_close(gpu);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_long_launch_is_polled_even_off_a_terminal)};
  return cmocka_run_group_tests_name("progress", tests, NULL, NULL);
}
