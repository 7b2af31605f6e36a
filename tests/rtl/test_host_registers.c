// What the host's registers say of a launch, while it runs and once it has ended.
#include "tests/instructions/targets.h"

static void a_launch_is_busy_until_every_block_is_done(void **state) {
  struct rig *rig = *state;
  rig_assemble(rig, "exit");
  rig_start(rig, (struct rig_launch){.grid = {5, 3, 2}, .block = {64}});
  assert_int_equal(rig_read(rig, ISA_HOST_BUSY), 1);
  rig_wait(rig);
  assert_int_equal(rig_read(rig, ISA_HOST_BUSY), 0);
  assert_int_equal(rig_read(rig, ISA_HOST_BLOCKS_DONE), 30);
}

static void a_launch_can_be_stopped_before_its_first_block(void **state) {
  struct rig *rig = *state;
  rig_assemble(rig, "exit");
  rig_start(rig, (struct rig_launch){.block = {256}});
  rig_write(rig, ISA_HOST_COMMAND, ISA_COMMAND_STOP);
  rig_wait(rig);
  assert_int_equal(rig_read(rig, ISA_HOST_FAULT), ISA_FAULT_STOPPED);
  assert_int_equal(rig_read(rig, ISA_HOST_BLOCKS_DONE), 0);
}

static void the_clock_counts_cycles(void **state) {
  struct rig *rig = *state;
  run_body(rig, (struct rig_launch){0},
           "s2r r0, %clock\n mov r2, 200\n"
           "again: iadd r2, r2, -1\n isetp.ne p0, r2, 0\n @p0 bra again\n"
           "s2r r1, %clock\n isub r0, r1, r0\n st.global [data], r0\n exit");
  uint32_t cycles = rig_read(rig, ISA_HOST_CHIP_COUNTERS + 2 * ISA_CHIP_COUNTER_CYCLES);
  assert_in_range(rig->data[0], cycles * 2 / 3, cycles);
}

// In the grid's last block, warp 0 spins, and the odd threads of warp 1 wait for it.
static void each_warp_says_where_it_stands(void **state) {
  struct rig *rig = *state;
  struct rig_launch launch = {.grid = {2, 3, 4}, .block = {64}, .max_cycles = 10000};
  assert_int_equal(run_body(rig, launch,
                            "s2r r0, %ctaid.x\n s2r r1, %ctaid.y\n s2r r2, %ctaid.z\n"
                            "imul r0, r0, r1\n imul r0, r0, r2\n isetp.ne p0, r0, 6\n @p0 exit\n"
                            "s2r r0, %tid.x\n isetp.lt p0, r0, 32\n spin: @p0 bra spin\n"
                            "and r0, r0, 1\n isetp.eq p0, r0, 0\n @p0 exit\n bar 0\n exit"),
                   ISA_FAULT_TIMEOUT);
  assert_in_range(rig_read(rig, ISA_HOST_FAULT_CYCLE), 10000, 10002);

  unsigned found = 0;
  for (uint32_t slot = 0; slot < rig->options.config.warps; slot++) {
    rig_write(rig, ISA_HOST_WARP_SELECT, slot);
    if (rig_read(rig, ISA_HOST_WARP_STATE) == ISA_WARP_STATE_ABSENT) continue;
    bool waits = found++;
    assert_int_equal(rig_read(rig, ISA_HOST_WARP_INDEX), waits);
    assert_int_equal(rig_read(rig, ISA_HOST_WARP_STATE) == ISA_WARP_STATE_BARRIER, waits);
    assert_int_equal(rig_read(rig, ISA_HOST_WARP_PC), waits ? 14 : 9);
    assert_int_equal(rig_read(rig, ISA_HOST_WARP_MASK), waits ? 0xaaaaaaaa : UINT32_MAX);
    for (uint32_t axis = 0; axis < 3; axis++)
      assert_int_equal(rig_read(rig, ISA_HOST_WARP_BLOCK_X + axis), axis + 1);
  }
  assert_int_equal(found, 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_launch_is_busy_until_every_block_is_done),
      cmocka_unit_test(a_launch_can_be_stopped_before_its_first_block),
      cmocka_unit_test(the_clock_counts_cycles),
      cmocka_unit_test(each_warp_says_where_it_stands),
  };
  return RUN_ON_EVERY_TARGET(tests);
}
