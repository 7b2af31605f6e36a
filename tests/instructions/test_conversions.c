// Conversions that random operands are too unlikely to meet.
#include "tests/instructions/targets.h"

static void a_double_that_rounds_past_the_largest_integer_saturates(void **state) {
  struct rig *rig = *state;
  assert_int_equal(run_body(rig, (struct rig_launch){0},
                            "mov r0, lo(2147483647.75)\n mov r1, hi(2147483647.75)\n"
                            "mov r2, lo(4294967295.75)\n mov r3, hi(4294967295.75)\n"
                            "cvt.s32.f64 r4, r0\n cvt.u32.f64 r5, r2\n cvt.u32.f64 r6, r0\n"
                            "cvt.s32.f64 r7, -r0\n st.global.b128 [data], r4\n exit"),
                   ISA_FAULT_NONE);
  const uint32_t wanted[] = {0x7fffffff, 0xffffffff, 0x80000000, 0x80000000};
  assert_memory_equal(rig->data, wanted, sizeof wanted);
}

static void an_integer_zero_rounds_down_to_plus_zero(void **state) {
  struct rig *rig = *state;
  assert_int_equal(
      run_body(rig, (struct rig_launch){0},
               "mov r0, 0\n mov r1, 0\n cvt.f16.u64.rm r4, r0\n cvt.f32.u64.rm r5, r0\n"
               "cvt.f64.u64.rm r6, r0\n st.global.b128 [data], r4\n exit"),
      ISA_FAULT_NONE);
  const uint32_t wanted[4] = {0};
  assert_memory_equal(rig->data, wanted, sizeof wanted);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_integer_zero_rounds_down_to_plus_zero),
      cmocka_unit_test(a_double_that_rounds_past_the_largest_integer_saturates),
  };
  return RUN_ON_EVERY_TARGET(tests);
}
