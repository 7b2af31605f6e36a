// What SMs see of each other's accesses, in lockstep, while DRAM's delays vary at random.
// Usage: test_across_sms [CONFIG SEED]
#include <stdlib.h>
#include <string.h>

#include "tests/memory/memory_rig.h"

enum { WORDS = 0x40000 }; // more than three_sms.conf has cache

static const char *config = "tests/memory/three_sms.conf";
static uint32_t seed = 1;

static struct device *open_with_delays(const struct device_options *options,
                                       struct diagnostic *why) {
  struct device_options delayed = *options;
  delayed.delay_seed = seed;
  return lockstep_device_open(&delayed, why);
}

static int open_rig(void **state) {
  *state = rig_open(open_with_delays, config);
  return 0;
}

static int clear_data(void **state) {
  struct rig *rig = *state;
  memset(rig->data, 0, WORDS * sizeof *rig->data);
  return 0;
}

// Each thread of block 0 writes a message and raises a flag, round after round, and waits until its
// fellow in every other block has read it. Those keep the last message in their L1s.
// Returns how many read an old one.
static uint32_t pass_messages(struct rig *rig, const char *acquire) {
  enum { ROUNDS = 20 };
  uint32_t readers = rig->options.config.sms - 1;
  char body[2048];
  snprintf(body, sizeof body,
           ".equ MESSAGE = 0x1000\n.equ FLAG = 0x3000\n.equ READ = 0x5000\n"
           "shl r2, r1, 6\niadd r6, r2, READ\nmov r7, 1\nmov r3, 0\nisetp.eq p1, r0, r1\n"
           "round: iadd r3, r3, 1\n@!p1 bra listen\n"
           "st.global [data + r2 + MESSAGE], r3\nfence\nst.global [data + r2 + FLAG], r3\n"
           "imul r5, r3, %u\n"
           "wait: yield\nld.global.coherent r4, [data + r6]\nisetp.ne p0, r4, r5\n@p0 bra wait\n"
           "bra next\n"
           "listen: yield\nld.global r4, [data + r2 + MESSAGE]\n"
           "ld.global.coherent r4, [data + r2 + FLAG]\nisetp.ne p0, r4, r3\n@p0 bra listen\n"
           "%s\nld.global r4, [data + r2 + MESSAGE]\n"
           "isetp.ne p0, r4, r3\n@p0 atom.global.add [data], r7\n"
           "atom.global.add [data + r6], r7\n"
           "next: isetp.lt p0, r3, %d\n@p0 bra round",
           readers, acquire, ROUNDS);
  run_body(rig, readers + 1, 8, body);
  assert_int_equal(rig->data[0x5000 / 4], readers * ROUNDS);
  return rig->data[0];
}

static void a_message_is_there_once_its_flag_is(void **state) {
  assert_int_equal(pass_messages(*state, "fence"), 0);
}

// PTX allows this. It shows that the blocks are on different SMs, and that the test above can fail.
static void without_a_fence_an_old_message_is_read(void **state) {
  assert_true(pass_messages(*state, "") > 0);
}

// Two blocks each mark a word, and then read the other's. At least one must see a mark.
static void two_stores_are_not_both_missed(void **state) {
  struct rig *rig = *state;
  enum { PAIRS = 256, OTHER = 0x8000, SEEN = 0x10000, STEP = 32 }; // in words
  run_body(rig, 2, PAIRS,
           "s2r r2, %ctaid.x\nshl r1, r1, 5\nimad r3, r2, 0x8000, r1\nxor r4, r3, 0x8000\n"
           "ld.global r6, [data + r4 * 4]\nmov r5, 1\n"
           "st.global [data + r3 * 4], r5\nfence\nld.global r6, [data + r4 * 4]\n"
           "iadd r3, r3, 0x10000\nst.global [data + r3 * 4], r6");
  for (size_t i = 0; i < PAIRS; i++)
    assert_true(rig->data[SEEN + i * STEP] || rig->data[SEEN + OTHER + i * STEP]);
}

static void a_lock_guards_plain_loads_and_stores(void **state) {
  struct rig *rig = *state;
  enum { THREADS = 2, ROUNDS = 10 };
  uint32_t blocks = 2 * rig->options.config.sms;
  run_body(rig, blocks, THREADS,
           "mov r2, 0\nmov r3, 1\nmov r6, 10\n"
           "acquire: atom.global.cas r4, [data], r2\nisetp.eq p0, r4, 0\n@p0 bra held\n"
           "yield\nbra acquire\n"
           "held: fence\nld.global r4, [data + 0x100]\nld.global r5, [data + 0x200]\n"
           "iadd r4, r4, 1\niadd r5, r5, r0\n"
           "st.global [data + 0x100], r4\nst.global [data + 0x200], r5\n"
           "fence\natom.global.exch [data], 0\n"
           "iadd r6, r6, -1\nisetp.ne p0, r6, 0\n@p0 bra acquire");
  uint32_t threads = blocks * THREADS;
  assert_int_equal(rig->data[0x100 / 4], threads * ROUNDS);
  assert_int_equal(rig->data[0x200 / 4], threads * (threads - 1) / 2 * ROUNDS);
}

// Every kind of access races, over a few lines and over many. Lockstep checks each value.
static void racing_accesses_survive_evictions(void **state) {
  struct rig *rig = *state;
  uint32_t blocks = 2 * rig->options.config.sms;
  rig->data[0] = seed;
  run_body(rig, blocks, 64,
           "ld.global r1, [data]\niadd r0, r0, r1\nmov r10, 6\n"
           "again:\n"
           ".repeat k, 2\n"
           "imad r0, r0, 1664525, r10\nshr.u32 r1, r0, 12\nand r1, r1, k * 0x1fc00 + 0x3f0\n"
           "ld.global.b128 r4, [data + r1 + 16]\nst.global.u8 [data + r1 + 17], r0\n"
           "ld.global r2, [data + r1 + 16]\nxor r1, r1, 0x40\niadd r1, r1, 16\n"
           "atom.global.add.b64 r8, [data + r1], r4\nst.global.b128 [data + r1 + 0x80], r4\n"
           "ld.global.coherent r3, [data + r1 + 0x20]\natom.global.fadd r3, [data + r1], r2\n"
           ".endrepeat\n"
           "iadd r10, r10, -1\nisetp.ne p0, r10, 0\n@p0 bra again");
  assert_true(counted(rig, ISA_CHIP_COUNTER_L1_HITS) > 0);
  assert_true(counted(rig, ISA_CHIP_COUNTER_L2_HITS) > 0);
  assert_int_equal(counted(rig, ISA_CHIP_COUNTER_L3_HITS) > 0, rig->options.config.l3);
  enum isa_chip_counter last =
      rig->options.config.l3 ? ISA_CHIP_COUNTER_L3_MISSES : ISA_CHIP_COUNTER_L2_MISSES;
  assert_int_equal(counted(rig, last) * ISA_SECTOR_BYTES,
                   counted(rig, ISA_CHIP_COUNTER_DRAM_READ_BYTES));
}

// One warp loops over twice what the L1 holds. LRU has evicted each line before its next use.
static void the_configured_policy_chooses_the_victims(void **state) {
  struct rig *rig = *state;
  uint32_t bytes = 2048 * rig->options.config.l1_kib;
  char body[256];
  snprintf(body, sizeof body,
           "again: and r1, r0, %u\nld.global r2, [data + r1 * 4]\n"
           "iadd r0, r0, 32\nisetp.lt p0, r0, %u\n@p0 bra again",
           bytes / 4 - 1, bytes);
  run_body(rig, 1, 32, body);
  uint32_t hits = counted(rig, ISA_CHIP_COUNTER_L1_HITS);
  if (rig->options.config.l1_replacement == ISA_L1_REPLACEMENT_LRU)
    assert_int_equal(hits, 0);
  else
    assert_true(hits > bytes / ISA_SECTOR_BYTES);
}

int main(int argc, char **argv) {
  if (argc == 3) {
    config = argv[1];
    seed = (uint32_t)strtoul(argv[2], NULL, 0);
  }
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(a_message_is_there_once_its_flag_is, clear_data),
      cmocka_unit_test_setup(without_a_fence_an_old_message_is_read, clear_data),
      cmocka_unit_test_setup(two_stores_are_not_both_missed, clear_data),
      cmocka_unit_test_setup(a_lock_guards_plain_loads_and_stores, clear_data),
      cmocka_unit_test_setup(racing_accesses_survive_evictions, clear_data),
      cmocka_unit_test_setup(the_configured_policy_chooses_the_victims, clear_data),
  };
  return cmocka_run_group_tests(tests, open_rig, rig_tear_down);
}
