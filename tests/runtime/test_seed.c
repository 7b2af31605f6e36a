// HEDDLE_SEED varies orders and fresh memory, and does so the same way each time.
#include "tests/runtime/fixture.h"

enum { MOST_WARPS = 64 };

// Each warp takes a ticket, and writes its own number there.
static const char TICKETS[] = ".kernel tickets\n.param u32 *out\n"
                              "s2r r0, %laneid\n isetp.ne p0, r0, 0\n @p0 exit\n"
                              "s2r r0, %ctaid.y\n s2r r1, %ctaid.x\n imad r0, r0, c[0xc], r1\n"
                              "s2r r1, %warpid\n iadd r0, r0, r1\n"
                              "mov r2, 1\n atom.global.add r1, [out], r2\n"
                              "st.global [out + r1 * 4 + 4], r0\n exit\n.end\n";

struct outcome {
  uint32_t count, order[MOST_WARPS], fresh[MOST_WARPS];
  double cycles;
};

static struct outcome run(const char *device, const char *seed, heddle_dim3 grid,
                          uint32_t threads) {
  heddle_gpu *gpu = OPEN("device", device, "seed", seed);
  struct outcome outcome = {0};
  void *out;
  assert_ok(heddle_allocate(gpu, &out, sizeof outcome));
  assert_ok(heddle_fill(gpu, out, 0, offsetof(struct outcome, fresh)));
  // A block that takes all the shared memory runs alone.
  assert_ok(heddle_launch(load_kernel(gpu, TICKETS), grid, (heddle_dim3){threads, 1, 1}, 64 << 10,
                          (void *[]){&out}, 1));
  assert_ok(heddle_copy_to_host(gpu, &outcome, out, sizeof outcome));
  assert_ok(heddle_statistic(gpu, "cycles", &outcome.cycles));
  heddle_close(gpu);

  uint64_t seen = 0;
  assert_int_equal(outcome.count, grid.x * grid.y * threads / 32);
  for (uint32_t i = 0; i < outcome.count; i++) seen |= UINT64_C(1) << outcome.order[i];
  assert_int_equal(seen, (UINT64_C(1) << outcome.count) - 1);
  return outcome;
}

static void check_that_order_varies(const char *device, heddle_dim3 grid, uint32_t threads) {
  struct outcome plain = run(device, "0", grid, threads), first = run(device, "1", grid, threads);
  struct outcome again = run(device, "1", grid, threads), other = run(device, "2", grid, threads);
  assert_memory_not_equal(first.order, plain.order, sizeof plain.order);
  assert_memory_not_equal(first.order, other.order, sizeof plain.order);
  assert_memory_not_equal(first.fresh, plain.fresh, sizeof plain.fresh);
  assert_memory_not_equal(first.fresh, other.fresh, sizeof plain.fresh);
  assert_memory_equal(first.order, again.order, sizeof plain.order);
  assert_memory_equal(first.fresh, again.fresh, sizeof plain.fresh);
  assert_true(first.cycles == again.cycles);
}

static void blocks_change_order(void **state) {
  check_that_order_varies(*state, (heddle_dim3){7, 5, 1}, 32);
}

static void warps_change_order(void **state) {
  check_that_order_varies(*state, (heddle_dim3){1, 1, 1}, 512);
}

static void a_block_may_still_wait_for_the_one_before(void **state) {
  heddle_gpu *gpu = OPEN("device", *state, "seed", "5", "max_cycles", "200000");
  void *turn;
  assert_ok(heddle_allocate(gpu, &turn, 4));
  assert_ok(heddle_fill(gpu, turn, 0, 4));
  heddle_kernel *kernel = load_kernel(gpu, ".kernel chain\n.param u32 *turn\n s2r r0, %ctaid.x\n"
                                           "wait: yield\n ld.global.coherent r1, [turn]\n"
                                           "isetp.ne p0, r1, r0\n @p0 bra wait\n"
                                           "iadd r0, r0, 1\n st.global [turn], r0\n exit\n.end\n");
  assert_ok(heddle_launch(kernel, (heddle_dim3){40, 1, 1}, (heddle_dim3){1, 1, 1}, 20000,
                          (void *[]){&turn}, 1));
  assert_ok(heddle_wait(gpu));
  heddle_close(gpu);
}

// Runs one block, and closes the GPU.
static uint32_t last_shared_word(heddle_gpu *gpu) {
  void *out;
  uint32_t word;
  assert_ok(heddle_allocate(gpu, &out, sizeof word));
  heddle_kernel *kernel = load_kernel(gpu, ".kernel peek\n.param u32 *out\n.shared u32 s[256]\n"
                                           "ld.shared r0, [s + 1020]\n st.global [out], r0\n"
                                           "exit\n.end\n");
  assert_ok(run_kernel(kernel, gpu, 1, 1, out));
  assert_ok(heddle_copy_to_host(gpu, &word, out, sizeof word));
  heddle_close(gpu);
  return word;
}

static void shared_memory_starts_as_noise(void **state) {
  uint32_t first = last_shared_word(OPEN("device", *state, "seed", "1"));
  assert_int_equal(first, last_shared_word(OPEN("device", *state, "seed", "1")));
  assert_int_not_equal(first, last_shared_word(OPEN("device", *state, "seed", "2")));
}

// Each thread has a model with shared memory of its own, and any of them could be the one filled.
static void the_noise_is_the_same_with_host_threads(void **state) {
  (void)state;
  const char *many = write_scratch("many.conf", "sms = 16");
  uint32_t alone = last_shared_word(OPEN("device", "model", "config", many, "seed", "1"));
  for (int i = 0; i < 20; i++)
    assert_int_equal(alone, last_shared_word(OPEN("device", "model", "config", many, "seed", "1",
                                                  "threads", "16")));
}

static void a_seed_is_a_number(void **state) {
  (void)state;
  heddle_gpu *gpu;
  assert_status(heddle_open(&gpu, (const char *[]){"seed", "-1", NULL}), HEDDLE_WRONG_CALL,
                "HEDDLE_SEED cannot be '-1'");
}

#define ON_BOTH(test)                                                                              \
  cmocka_unit_test_prestate(test, "model"), cmocka_unit_test_prestate(test, "lockstep")

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_BOTH(blocks_change_order),
      ON_BOTH(warps_change_order),
      ON_BOTH(a_block_may_still_wait_for_the_one_before),
      ON_BOTH(shared_memory_starts_as_noise),
      cmocka_unit_test(the_noise_is_the_same_with_host_threads),
      cmocka_unit_test(a_seed_is_a_number),
  };
  return cmocka_run_group_tests_name("seeds", tests, NULL, NULL);
}
