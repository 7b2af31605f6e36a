// Every way in which a launch can end early, and what the host's registers then say.
#include <stdio.h>

#include "tests/instructions/targets.h"

#define DATA (ISA_GLOBAL_WINDOW + RIG_DATA)

static const struct rig_launch two_warps = {
    .block = {64}, .registers = 8, .shared_bytes = 256, .local_bytes = 32};

// Lanes 13 and up of the second warp do it, at instruction 3, with `value` in r2.
static enum isa_fault run_in_some_lanes(struct rig *rig, const char *instruction, uint32_t value) {
  char body[256];
  snprintf(body, sizeof body, "s2r r0, %%tid.x\n isetp.ge p0, r0, 45\n mov r2, %u\n @p0 %s\n exit",
           value, instruction);
  return run_body(rig, two_warps, body);
}

static void expect_place(struct rig *rig, uint32_t warp, uint32_t lane, uint32_t pc) {
  assert_int_equal(rig_read(rig, ISA_HOST_FAULT_WARP), warp);
  assert_int_equal(rig_read(rig, ISA_HOST_FAULT_LANE), lane);
  assert_int_equal(rig_read(rig, ISA_HOST_FAULT_PC), pc);
}

static void each_space_checks_its_bounds_and_alignment(void **state) {
  const enum isa_fault illegal = ISA_FAULT_ILLEGAL_ADDRESS, askew = ISA_FAULT_MISALIGNED_ADDRESS;
  const uint32_t global_end = ISA_GLOBAL_WINDOW + RIG_GLOBAL_BYTES;
  const struct {
    const char *instruction;
    uint32_t address;
    enum isa_fault fault;
    uint32_t detail;
  } cases[] = {
      {"ld r4, [r2]", 0, illegal, 0},
      {"ld.global r4, [r2]", RIG_DATA, illegal, RIG_DATA},
      {"ld.global r4, [r2]", ISA_SHARED_WINDOW, illegal, ISA_SHARED_WINDOW},
      {"st.global.u8 [r2], r0", global_end - 1, ISA_FAULT_NONE, 0},
      {"st.global.u8 [r2 + 1], r0", global_end - 1, illegal, global_end},
      {"ld.shared.b128 r4, [r2]", 240, ISA_FAULT_NONE, 0},
      {"ld.shared r4, [r2]", 256, illegal, ISA_SHARED_WINDOW + 256},
      {"st.shared [r2 - 4], r0", 0, illegal, ISA_SHARED_WINDOW - 4},
      {"st.shared [r2], r0", ISA_WINDOW_BYTES, illegal, ISA_LOCAL_WINDOW},
      {"atom.add r4, [r2], r0", ISA_SHARED_WINDOW + 256, illegal, ISA_SHARED_WINDOW + 256},
      {"ld.local.b64 r4, [r2]", 24, ISA_FAULT_NONE, 0},
      {"st.local [r2], r0", 32, illegal, ISA_LOCAL_WINDOW + 32},
      {"atom.add r4, [r2], r0", ISA_LOCAL_WINDOW, illegal, ISA_LOCAL_WINDOW},
      {"ld.constant r4, [r2]", RIG_CONSTANT_BYTES - 4, ISA_FAULT_NONE, 0},
      {"ld.constant r4, [r2]", RIG_CONSTANT_BYTES, illegal,
       ISA_CONSTANT_WINDOW + RIG_CONSTANT_BYTES},
      {"st [r2], r0", ISA_CONSTANT_WINDOW, illegal, ISA_CONSTANT_WINDOW},
      {"ld.global.u16 r4, [r2]", DATA + 1, askew, DATA + 1},
      {"st.global.b128 [r2], r4", DATA + 8, askew, DATA + 8},
      {"atom.shared.add.b64 r4, [r2], r6", 4, askew, ISA_SHARED_WINDOW + 4},
      {"ld r4, [r2]", 2, askew, 2},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    enum isa_fault fault = run_in_some_lanes(*state, cases[i].instruction, cases[i].address);
    if (fault != cases[i].fault)
      fail_msg("%s at 0x%x: %s", cases[i].instruction, cases[i].address, isa_fault_names[fault]);
    if (!fault) continue;
    expect_place(*state, 1, 13, 3);
    assert_int_equal(rig_read(*state, ISA_HOST_FAULT_DETAIL), cases[i].detail);
  }
}

// r2 and r3 hold the base, and r1 the index.
static void wide_addresses_have_64_bits(void **state) {
  struct rig *rig = *state;
  const uint64_t near = (uint64_t)RIG_POINTER_HIGH << 32, piece = UINT64_C(1) << 32;
  const uint64_t data = near + DATA, host = rig->host_span.start, end = host + RIG_HOST_BYTES;
  const struct {
    const char *instruction;
    uint64_t base;
    uint32_t index;
    uint64_t stray; // or 0
  } cases[] = {
      {"st.global.a64 [r2 + r1*4], r0", data - 4 * UINT64_C(0xfffffff0), 0xfffffff0, 0},
      {"st.global.a64s [r2 + r1*4], r0", data + 64, 0xfffffff0, 0},
      {"st.global.a64 [r2 + r1*4], r0", data + 64, 0xfffffff0, data + 4 * piece},
      {"ld.global.a64 r4, [r2 - 16]", data + piece + 16, 0, data + piece},
      {"ld.a64 r4, [r2]", data - piece, 0, data - piece},
      {"ld.a64 r4, [r2]", near + ISA_SHARED_WINDOW, 0, 0},
      {"ld.a64 r4, [r2]", near + piece + ISA_SHARED_WINDOW, 0, near + piece + ISA_SHARED_WINDOW},
      {"ld.a64 r4, [r2]", data | UINT64_C(1) << 63, 0, data | UINT64_C(1) << 63},
      {"ld.a64 r4, [r2]", host | UINT64_C(1) << 48, 0, host | UINT64_C(1) << 48},
      {"atom.add.a64 r4, [r2 + r1], r0", end - 8, 4, 0},
      {"atom.add.a64 r4, [r2 + r1], r0", end - 8, 8, end},
      {"st.global.a64 [r2 - 4], r0", host, 0, host - 4},
      {"ld.a64 r4, [r2]", 8, 0, 8},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    char body[256];
    snprintf(body, sizeof body,
             "s2r r0, %%tid.x\n isetp.ge p0, r0, 45\n mov r1, %u\n mov r2, %u\n mov r3, %u\n"
             "@p0 %s\n exit",
             cases[i].index, (uint32_t)cases[i].base, (uint32_t)(cases[i].base >> 32),
             cases[i].instruction);
    struct rig_launch launch = two_warps;
    launch.has_host_port = true;
    enum isa_fault fault = run_body(rig, launch, body);
    if (fault != (cases[i].stray ? ISA_FAULT_ILLEGAL_ADDRESS : ISA_FAULT_NONE))
      fail_msg("case %zu, %s: %s", i, cases[i].instruction, isa_fault_names[fault]);
    if (i < 2) assert_int_equal(rig->data[0], 63);
    if (!fault) continue;
    expect_place(rig, 1, 13, 5);
    assert_int_equal(rig_read(rig, ISA_HOST_FAULT_DETAIL), (uint32_t)cases[i].stray);
    assert_int_equal(rig_read(rig, ISA_HOST_FAULT_DETAIL_HI), cases[i].stray >> 32);
  }
}

// Blocks end before the host sees their stores, and others are waiting for their slots.
static void a_store_that_the_host_refuses_names_its_block(void **state) {
  struct rig *rig = *state;
  for (uint32_t guilty = 20; guilty < 40; guilty += 19) {
    char body[256];
    snprintf(body, sizeof body,
             "s2r r0, %%tid.x\n s2r r1, %%ctaid.x\n isetp.eq p0, r1, %u\n shl r0, r0, 7\n"
             "@p0 iadd r0, r0, %u\n st.global.a64 [host + r0], r1\n exit",
             guilty, RIG_HOST_BYTES - 31 * 128);
    struct rig_launch launch = {.grid = {40}, .block = {32}, .has_host_port = true};
    assert_int_equal(run_body(rig, launch, body), ISA_FAULT_ILLEGAL_ADDRESS);
    assert_int_equal(rig_read(rig, ISA_HOST_FAULT_LANE), 31);
    rig_write(rig, ISA_HOST_WARP_SELECT, rig_read(rig, ISA_HOST_FAULT_WARP));
    assert_int_equal(rig_read(rig, ISA_HOST_WARP_BLOCK_X), guilty);
  }
}

// On a narrow machine the later beats still finish, though the first has loaded nothing.
static void a_load_that_the_host_refuses_is_a_fault(void **state) {
  char body[64];
  snprintf(body, sizeof body, "ld.global.a64 r0, [host + %u]\n exit", RIG_HOST_BYTES);
  assert_int_equal(run_body(*state, (struct rig_launch){.has_host_port = true}, body),
                   ISA_FAULT_ILLEGAL_ADDRESS);
}

static void the_lowest_lane_decides_the_kind_of_fault(void **state) {
  assert_int_equal(run_body(*state, (struct rig_launch){.block = {32}},
                            "s2r r0, %tid.x\n mov r1, data\n"
                            "isetp.eq p0, r0, 18\n @p0 mov r1, 16\n"
                            "isetp.eq p0, r0, 20\n @p0 iadd r1, r1, 1\n"
                            "ld r2, [r1]\n exit"),
                   ISA_FAULT_ILLEGAL_ADDRESS);
  expect_place(*state, 0, 18, 6);
}

// A narrow machine drops the beat that faults, and so serves the later lanes without the first.
static void one_bad_lane_faults_a_store_that_all_others_share(void **state) {
  assert_int_equal(run_body(*state, (struct rig_launch){.block = {32}},
                            "s2r r0, %tid.x\n isetp.eq p0, r0, 1\n mov r2, data\n @p0 mov r2, 0\n"
                            "st [r2], r0\n exit"),
                   ISA_FAULT_ILLEGAL_ADDRESS);
  expect_place(*state, 0, 1, 4);
}

static void a_trap_gives_its_operand_and_keeps_earlier_stores(void **state) {
  struct rig *rig = *state;
  assert_int_equal(run_in_some_lanes(rig, "trap r0", 0), ISA_FAULT_TRAP);
  expect_place(rig, 1, 13, 3);
  assert_int_equal(rig_read(rig, ISA_HOST_FAULT_DETAIL), 45);

  assert_int_equal(run_body(rig, two_warps, "mov r0, 9\n st.global [data], r0\n trap 1"),
                   ISA_FAULT_TRAP);
  assert_int_equal(rig->data[0], 9);
}

static void a_thread_may_not_leave_the_code(void **state) {
  assert_int_equal(run_in_some_lanes(*state, "bra r2", 5), ISA_FAULT_ILLEGAL_PC);
  expect_place(*state, 1, 13, 5);
  assert_int_equal(run_in_some_lanes(*state, "bra r2", 0x100004), ISA_FAULT_ILLEGAL_PC);
  expect_place(*state, 1, 13, 0xfffff);
  assert_int_equal(run_body(*state, (struct rig_launch){0}, "nop"), ISA_FAULT_ILLEGAL_PC);
  expect_place(*state, 0, 0, 1);
}

static void illegal_instructions_fault(void **state) {
  struct rig *rig = *state;
  const struct rig_launch small = {.block = {32}, .registers = 8};
  const char *const bodies[] = {"nop\n .word 0\n exit",
                                "nop\n .word 127\n exit",
                                "nop\n mov r8, 1\n exit",
                                "nop\n @!pt iadd r0, r0, r8\n exit",
                                "nop\n st.global.b128 [data], r8\n exit",
                                "nop\n .word 0x467 ; a guarded yield\n exit"};
  for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++) {
    assert_int_equal(run_body(rig, small, bodies[i]), ISA_FAULT_ILLEGAL_INSTRUCTION);
    expect_place(rig, 0, 0, 1);
  }
  bool has_doubles = rig->options.config.fp64 == ISA_FP64_HARDWARE;
  assert_int_equal(run_body(rig, small, "dadd r0, r2, r4\n exit"),
                   has_doubles ? ISA_FAULT_NONE : ISA_FAULT_ILLEGAL_INSTRUCTION);
}

static void expect_warp(struct rig *rig, uint32_t slot, enum isa_warp_state state) {
  rig_write(rig, ISA_HOST_WARP_SELECT, slot);
  assert_int_equal(rig_read(rig, ISA_HOST_WARP_STATE), state);
}

static void warps_at_different_barriers_deadlock(void **state) {
  assert_int_equal(run_body(*state, two_warps, "s2r r0, %warpid\n bar r0\n exit"),
                   ISA_FAULT_DEADLOCK);
  for (uint32_t slot = 0; slot < 2; slot++) {
    expect_warp(*state, slot, ISA_WARP_STATE_BARRIER);
    assert_int_equal(rig_read(*state, ISA_HOST_WARP_PC), 2);
    assert_int_equal(rig_read(*state, ISA_HOST_WARP_MASK), 0xffffffff);
    assert_int_equal(rig_read(*state, ISA_HOST_WARP_INDEX), slot);
  }
  expect_warp(*state, 2, ISA_WARP_STATE_ABSENT);
}

static void threads_that_wait_for_each_other_deadlock(void **state) {
  assert_int_equal(run_body(*state, (struct rig_launch){.block = {32}},
                            "s2r r0, %laneid\n isetp.lt p0, r0, 4\n @p0 bra other\n"
                            "warpsync -1\n exit\n"
                            "other: bar 0\n exit"),
                   ISA_FAULT_DEADLOCK);
  expect_warp(*state, 0, ISA_WARP_STATE_STUCK);
}

static void an_endless_loop_meets_the_cycle_limit(void **state) {
  assert_int_equal(run_body(*state, (struct rig_launch){.block = {40}, .max_cycles = 5000},
                            "nop\n again: bra again"),
                   ISA_FAULT_TIMEOUT);
  assert_in_range(rig_read(*state, ISA_HOST_FAULT_CYCLE), 5000, 5010);
  rig_write(*state, ISA_HOST_WARP_SELECT, 1);
  assert_int_equal(rig_read(*state, ISA_HOST_WARP_MASK), 0xff);
}

static void the_host_stops_a_launch(void **state) {
  struct rig *rig = *state;
  rig_assemble(rig, "again: bra again");
  rig_start(rig, (struct rig_launch){.max_cycles = UINT32_MAX});
  uint32_t running = 1;
  assert_true(rig->device->run(rig->device, 20000, &running, &rig->diagnostic));
  assert_true(running);
  rig_write(rig, ISA_HOST_COMMAND, ISA_COMMAND_STOP);
  assert_true(rig->device->run(rig->device, 20000, &running, &rig->diagnostic));
  assert_false(running);
  assert_int_equal(rig_read(rig, ISA_HOST_FAULT), ISA_FAULT_STOPPED);
}

static void a_block_that_does_not_fit_is_refused(void **state) {
  struct rig *rig = *state;
  uint32_t too_much = rig->options.config.shared_kib * 1024 + ISA_SHARED_GRANULE;
  assert_int_equal(run_body(rig, (struct rig_launch){.shared_bytes = too_much}, "exit"),
                   ISA_FAULT_NO_ROOM);
  assert_int_equal(run_body(rig, (struct rig_launch){.block = {512}, .registers = 130}, "exit"),
                   ISA_FAULT_NO_ROOM);
  assert_int_equal(run_body(rig, two_warps, "exit"), ISA_FAULT_NONE);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_space_checks_its_bounds_and_alignment),
      cmocka_unit_test(wide_addresses_have_64_bits),
      cmocka_unit_test(a_store_that_the_host_refuses_names_its_block),
      cmocka_unit_test(a_load_that_the_host_refuses_is_a_fault),
      cmocka_unit_test(the_lowest_lane_decides_the_kind_of_fault),
      cmocka_unit_test(one_bad_lane_faults_a_store_that_all_others_share),
      cmocka_unit_test(a_trap_gives_its_operand_and_keeps_earlier_stores),
      cmocka_unit_test(a_thread_may_not_leave_the_code),
      cmocka_unit_test(illegal_instructions_fault),
      cmocka_unit_test(warps_at_different_barriers_deadlock),
      cmocka_unit_test(threads_that_wait_for_each_other_deadlock),
      cmocka_unit_test(an_endless_loop_meets_the_cycle_limit),
      cmocka_unit_test(the_host_stops_a_launch),
      cmocka_unit_test(a_block_that_does_not_fit_is_refused),
  };
  return RUN_ON_EVERY_TARGET(tests);
}
