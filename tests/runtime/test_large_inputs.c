// The model on several threads, and runs that measure only a part on the RTL.
#include "asm/base/array.h"
#include "tests/runtime/fixture.h"

// Each thread passes its block's number through local memory, and adds 1 to that block's count and
// to the total, in 64 bits.
static const char COUNT[] = ".kernel count\n.param u32 *out\n.local_bytes 16\n"
                            "s2r r0, %ctaid.z\n s2r r1, %ctaid.y\n imad r0, r0, c[0x10], r1\n"
                            "s2r r1, %ctaid.x\n imad r0, r0, c[0xc], r1\n st.local [0], r0\n"
                            "mov r2, 1\n mov r3, 0\n atom.global.add.b64 [out], r2\n"
                            "ld.local r0, [0]\n lea r0, r0, out, 2\n iadd r0, r0, 8\n"
                            "atom.global.add [r0], r2\n exit\n.end\n";

// No block ends before all have started.
static const char MEET[] = ".kernel meet\n.param u32 *out\n mov r0, 1\n atom.global.add [out], r0\n"
                           "wait: yield\n ld.global.coherent r1, [out]\n"
                           "isetp.ne p0, r1, c[0xc]\n @p0 bra wait\n exit\n.end\n";

static void *zeros(heddle_gpu *gpu, size_t size) {
  void *out;
  assert_ok(heddle_allocate_managed(gpu, &out, size));
  assert_ok(heddle_fill(gpu, out, 0, size));
  return out;
}

static void each_block_runs_once(heddle_gpu *gpu, heddle_dim3 grid) {
  size_t blocks = (size_t)grid.x * grid.y * grid.z;
  uint32_t *out = zeros(gpu, 8 + 4 * blocks);
  assert_ok(heddle_launch(load_kernel(gpu, COUNT), grid, (heddle_dim3){32, 1, 1}, 0,
                          (void *[]){(void *)&out}, 1));
  assert_ok(heddle_wait(gpu));
  assert_int_equal(out[0], 32 * blocks);
  for (size_t i = 0; i < blocks; i++) assert_int_equal(out[2 + i], 32);
}

static void threads_share_a_grid_and_its_atomics(void **state) {
  (void)state;
  heddle_gpu *gpu = OPEN("device", "model", "threads", "4");
  each_block_runs_once(gpu, (heddle_dim3){1000, 20, 5});
  assert_int_equal(statistic(gpu, "warp_instructions"), 14 * 100000);
  each_block_runs_once(gpu, (heddle_dim3){3, 1, 1});
  assert_ok(run_kernel(load_kernel(gpu, MEET), gpu, 16, 1, zeros(gpu, 4)));
  heddle_close(gpu);
}

static void a_fault_on_any_thread_ends_the_launch(void **state) {
  (void)state;
  heddle_gpu *gpu = OPEN("device", "model", "threads", "4");
  heddle_kernel *kernel = load_kernel(gpu, ".kernel k\n.param u32 *out\n s2r r0, %ctaid.x\n"
                                           "isetp.eq p0, r0, 3\n @p0 trap 0\n"
                                           "spin: bra spin\n.end\n");
  assert_status(run_kernel(kernel, gpu, 4, 1, NULL), HEDDLE_FAULT, "block (3,0,0)");
  heddle_close(gpu);
}

static void the_rtl_runs_the_first_blocks_and_the_model_the_rest(void **state) {
  (void)state;
  const struct {
    const char *asked, *seed;
    uint64_t measured;
  } cases[] = {{"3", "0", 3}, {"6", "0", 10}, {"16", "0", 30}, {"99", "0", 45}, {"3", "7", 3}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    heddle_gpu *gpu = OPEN("device", "lockstep", "measure_blocks", cases[i].asked, "seed",
                           cases[i].seed, "threads", "2");
    uint64_t measured = cases[i].measured;
    each_block_runs_once(gpu, (heddle_dim3){5, 3, 3});
    assert_int_equal(statistic(gpu, "measured_blocks"), measured);
    assert_int_equal(statistic(gpu, "model_blocks"), 45 - measured);
    assert_int_equal(statistic(gpu, "warp_instructions"), 14 * measured);
    assert_int_equal(statistic(gpu, "estimated_cycles"),
                     (uint64_t)statistic(gpu, "cycles") * 45 / measured);
    assert_holds(heddle_statistics(gpu), measured < 45 ? "\"lockstep+model\"" : "\"lockstep\"");
    heddle_close(gpu);
  }
}

static void blocks_that_wait_for_one_another_are_measured_together(void **state) {
  (void)state;
  heddle_gpu *gpu = OPEN("device", "rtl", "measure_blocks", "1", "max_cycles", "100000");
  assert_ok(run_kernel(load_kernel(gpu, MEET), gpu, 5, 1, zeros(gpu, 4)));
  assert_int_equal(statistic(gpu, "measured_blocks"), 5);
  heddle_close(gpu);
}

static void only_chosen_launches_are_measured(void **state) {
  (void)state;
  heddle_gpu *gpu = OPEN("device", "rtl", "measure_kernel", "count", "measure_launch", "2");
  assert_ok(run_kernel(load_kernel(gpu, MEET), gpu, 2, 1, zeros(gpu, 4)));
  assert_holds(heddle_statistics(gpu), "\"device\": \"model\"");
  for (int launch = 1; launch <= 3; launch++) {
    each_block_runs_once(gpu, (heddle_dim3){2, 1, 1});
    assert_int_equal(statistic(gpu, "measured_blocks"), launch == 2 ? 2 : 0);
    assert_int_equal(statistic(gpu, "dram_read_bytes") > 0, launch == 2);
  }
  heddle_close(gpu);
}

static void wrong_options_are_refused(void **state) {
  (void)state;
  static const char *const cases[][4] = {
      {"model", "threads", "0", "from 1 to 256"},
      {"model", "measure_blocks", "4", "has no RTL for HEDDLE_MEASURE_BLOCKS"},
      {"rtl", "measure_blocks", "0", "cannot be 0"},
      {"rtl", "measure_launch", "3-2", "HEDDLE_MEASURE_LAUNCH cannot be '3-2'"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    heddle_gpu *gpu;
    const char *options[] = {"device", cases[i][0], cases[i][1], cases[i][2], NULL};
    assert_status(heddle_open(&gpu, options), HEDDLE_WRONG_CALL, cases[i][3]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(threads_share_a_grid_and_its_atomics),
      cmocka_unit_test(a_fault_on_any_thread_ends_the_launch),
      cmocka_unit_test(the_rtl_runs_the_first_blocks_and_the_model_the_rest),
      cmocka_unit_test(blocks_that_wait_for_one_another_are_measured_together),
      cmocka_unit_test(only_chosen_launches_are_measured),
      cmocka_unit_test(wrong_options_are_refused),
  };
  return cmocka_run_group_tests_name("large inputs", tests, NULL, NULL);
}
