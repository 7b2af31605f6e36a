// The timing and the counters that docs/architecture.md states, on `default`.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#include <cmocka.h>

#include "asm/base/array.h"
#include "tests/support/rig.h"

enum { REPEATS = 16 };

static uint32_t counter(struct rig *rig, enum isa_sm_counter which) {
  return rig_read(rig, ISA_HOST_SM_COUNTERS + 2 * which);
}

// The cycles that the block took over the repeated lines and two barriers, with its code in the
// cache.
static uint32_t cycles_of(struct rig *rig, const char *lines, unsigned repeats, uint32_t threads) {
  char body[1024];
  (void)snprintf(body, sizeof body,
                 "mov r2, 2\nagain: bar 0\ns2r r0, %%clock\nbar 0\n.repeat k, %u\n%s\n.endrepeat\n"
                 "bar 0\ns2r r1, %%clock\nisub r2, r2, 1\nisetp.ne p0, r2, 0\n@p0 bra again\n"
                 "isub r0, r1, r0\natom.global.umax [data], r0\nexit\n",
                 repeats, lines);
  rig_assemble(rig, body);
  rig->data[0] = 0;
  assert_int_equal(rig_run(rig, (struct rig_launch){.block = {threads}, .registers = 16}), 0);
  return rig->data[0];
}

static uint32_t cycles_each(struct rig *rig, const char *lines, uint32_t threads) {
  uint32_t added =
      cycles_of(rig, lines, 2 * REPEATS, threads) - cycles_of(rig, lines, REPEATS, threads);
  return (added + REPEATS / 2) / REPEATS;
}

static void a_warp_issues_in_every_cycle(void **state) {
  assert_int_equal(cycles_each(*state, "mov r4, 1\nmov r5, 1\nmov r6, 1\nmov r7, 1", 32), 4);
}

static void each_unit_has_its_latency(void **state) {
  static const struct {
    const char *line;
    unsigned cycles;
  } chains[] = {
      {"ffma r4, r4, r4, r4", 4},  {"imad r4, r4, r4, r4", 4},  {"isetp.eq p1, r4, 0, p1", 4},
      {"dfma r4, r4, r4, r4", 8},  {"hfma2 r4, r4, r4, r4", 8}, {"mma.f32 r4, r6, r6, r4", 8},
      {"shfl.bfly r4, r4, 1", 11}, {"popc r4, r4", 13},         {"match r4, r4", 42}};
  for (size_t i = 0; i < COUNT_OF(chains); i++)
    assert_int_equal(cycles_each(*state, chains[i].line, 32), chains[i].cycles);
}

static void each_unit_has_its_rate(void **state) {
  enum { WARPS = 16 };
  static const struct {
    const char *line;
    unsigned interval;
  } chains[] = {{"ffma r4, r4, r4, r4", 1},  {"dfma r4, r4, r4, r4", 1},
                {"hfma2 r4, r4, r4, r4", 1}, {"mma.f32 r4, r6, r6, r4", 1},
                {"shfl.bfly r4, r4, 1", 2},  {"popc r4, r4", 4}};
  for (size_t i = 0; i < COUNT_OF(chains); i++)
    assert_int_equal((cycles_each(*state, chains[i].line, WARPS * 32) + WARPS / 2) / WARPS,
                     chains[i].interval);
}

// The four steps of the special unit hide three other instructions.
static void a_slow_unit_holds_up_no_other(void **state) {
  assert_int_equal(cycles_each(*state,
                               "popc r4, r5\nmov r7, 1\nmov r9, 1\nmov r11, 1\n"
                               "popc r6, r5\nmov r7, 1\nmov r9, 1\nmov r11, 1\n"
                               "popc r8, r5\nmov r7, 1\nmov r9, 1\nmov r11, 1\n"
                               "popc r10, r5\nmov r7, 1\nmov r9, 1\nmov r11, 1",
                               32),
                   16);
}

static void a_branch_takes_six_cycles(void **state) {
  assert_int_equal(cycles_each(*state, "@!pt bra again", 32), 6);
}

static void other_warps_hide_the_wait_at_no_cost(void **state) {
  assert_int_equal(cycles_each(*state, "ffma r4, r4, r4, r4", 4 * 32), 4);
}

// Fetching must leave the scheduler a choice, even when it can only just keep up.
static void the_oldest_warp_ends_long_before_the_youngest(void **state) {
  struct rig *rig = *state;
  rig_assemble(rig, "s2r r0, %warpid\npopc r4, r0\ns2r r1, %clock\nmov r2, 20\nloop:\n"
                    ".repeat k, 16\nffma r4, r4, r4, r4\n.endrepeat\n"
                    "isub r2, r2, 1\nisetp.ne p0, r2, 0\n@p0 bra loop\n"
                    "s2r r3, %clock\nisub r3, r3, r1\nst.global [data + r0*4], r3\nexit");
  assert_int_equal(rig_run(rig, (struct rig_launch){.block = {1024}, .registers = 16}), 0);
  assert_true(2 * rig->data[0] < rig->data[31]);
}

// The cycles of a loop that lane i leaves after `trips` trips, which is an expression in r4 = i.
static uint32_t cycles_of_loop(struct rig *rig, const char *trips) {
  char lines[256];
  (void)snprintf(lines, sizeof lines,
                 "s2r r4, %%laneid\n%s\nloop: isub r5, r5, 1\nisetp.gt p1, r5, 0\n@p1 bra loop",
                 trips);
  return cycles_of(rig, lines, 1, 32);
}

// Each split meets one entry at the loop's exit, however many threads wait there.
static void threads_that_leave_a_loop_share_an_entry(void **state) {
  uint32_t of_8 = cycles_of_loop(*state, "imin r5, r4, 8");
  uint32_t of_16 = cycles_of_loop(*state, "imin r5, r4, 16");
  uint32_t of_24 = cycles_of_loop(*state, "imin r5, r4, 24");
  assert_true(of_16 > of_8);
  assert_int_equal(of_24 - of_16, of_16 - of_8);
}

static void a_block_of_50_is_warps_of_32_and_18(void **state) {
  struct rig *rig = *state;
  rig_assemble(rig, "s2r r0, %warpid\nballot r1, pt\nst.global [data + r0*4], r1\nexit");
  assert_int_equal(rig_run(rig, (struct rig_launch){.block = {50}}), 0);
  assert_int_equal(rig->data[0], 0xffffffff);
  assert_int_equal(rig->data[1], (1 << 18) - 1);
  assert_int_equal(counter(rig, ISA_SM_COUNTER_WARP_INSTRUCTIONS), 2 * 4);
  assert_int_equal(counter(rig, ISA_SM_COUNTER_THREAD_INSTRUCTIONS), 50 * 4);
}

static void access_with_stride(struct rig *rig, const char *load, unsigned bytes) {
  char body[256];
  (void)snprintf(body, sizeof body, "s2r r0, %%laneid\nimul r0, r0, %u\n%s\nexit", bytes, load);
  rig_assemble(rig, body);
  assert_int_equal(rig_run(rig, (struct rig_launch){.block = {32}, .shared_bytes = 8192}), 0);
}

static void bank_conflicts_take_passes_and_broadcasts_do_not(void **state) {
  static const struct {
    const char *load;
    unsigned stride, passes;
  } cases[] = {{"ld.shared r4, [r0]", 0, 1},      {"ld.shared r4, [r0]", 4, 1},
               {"ld.shared r4, [r0]", 8, 2},      {"ld.shared r4, [r0]", 128, 32},
               {"ld.shared r4, [r0]", 132, 1},    {"ld.shared.u8 r4, [r0]", 1, 1},
               {"ld.shared.b64 r4, [r0]", 8, 2},  {"ld.shared.b128 r4, [r0]", 16, 4},
               {"ld.shared.b128 r4, [r0]", 0, 1}, {"st.shared [r0], r0", 64, 16}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    access_with_stride(*state, cases[i].load, cases[i].stride);
    assert_int_equal(counter(*state, ISA_SM_COUNTER_SHARED_REQUESTS), 1);
    assert_int_equal(counter(*state, ISA_SM_COUNTER_SHARED_PASSES), cases[i].passes);
  }
}

static void the_coalescer_asks_for_just_the_sectors_in_use(void **state) {
  static const unsigned strides[] = {0, 4, 8, 32, 128};
  static const unsigned sectors[] = {1, 4, 8, 32, 32};
  for (size_t i = 0; i < COUNT_OF(strides); i++) {
    access_with_stride(*state, "ld.global r4, [data + r0]", strides[i]);
    assert_int_equal(counter(*state, ISA_SM_COUNTER_GLOBAL_REQUESTS), 1);
    assert_int_equal(counter(*state, ISA_SM_COUNTER_GLOBAL_SECTORS), sectors[i]);
  }
}

// Every warp but the youngest spins on a flag that only the youngest sets.
static void spinning_warps_do_not_starve_a_young_one(void **state) {
  struct rig *rig = *state;
  rig_assemble(rig, "s2r r0, %warpid\nst.shared [0], rz\nbar 0\nisetp.eq p0, r0, 31\n"
                    "@p0 st.shared [0], r0\nspin: ld.shared r1, [0]\n"
                    ".repeat k, 16\nmov r2, 1\nmov r3, 1\nmov r4, 1\n.endrepeat\n"
                    "isetp.eq p0, r1, 0\n@p0 bra spin\nexit");
  struct rig_launch launch = {.block = {1024}, .shared_bytes = 128, .max_cycles = 30000};
  assert_int_equal(rig_run(rig, launch), ISA_FAULT_NONE);
}

static int open_rig(void **state) {
  *state = rig_open(rtl_device_open, "default");
  return 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_warp_issues_in_every_cycle),
      cmocka_unit_test(each_unit_has_its_latency),
      cmocka_unit_test(each_unit_has_its_rate),
      cmocka_unit_test(a_slow_unit_holds_up_no_other),
      cmocka_unit_test(a_branch_takes_six_cycles),
      cmocka_unit_test(the_oldest_warp_ends_long_before_the_youngest),
      cmocka_unit_test(threads_that_leave_a_loop_share_an_entry),
      cmocka_unit_test(other_warps_hide_the_wait_at_no_cost),
      cmocka_unit_test(a_block_of_50_is_warps_of_32_and_18),
      cmocka_unit_test(bank_conflicts_take_passes_and_broadcasts_do_not),
      cmocka_unit_test(the_coalescer_asks_for_just_the_sectors_in_use),
      cmocka_unit_test(spinning_warps_do_not_starve_a_young_one),
  };
  return cmocka_run_group_tests(tests, open_rig, rig_tear_down);
}
