// Modules, launches and their statistics, and what is said when one goes wrong.
#include <fcntl.h>
#include <jansson.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "asm/base/array.h"
#include "isa/isa.h"
#include "tests/runtime/fixture.h"

// The body starts on line 3.
#define KERNEL(body) ".kernel probe\n.param u32 *v\n" body "\nexit\n.end\n"

static uint32_t *managed_words(heddle_gpu *gpu, size_t count) {
  void *words;
  assert_ok(heddle_allocate_managed(gpu, &words, 4 * count));
  return words;
}

static void variables_and_the_bank_reach_the_kernel(void **state) {
  (void)state;
  static const char source[] = ".global u32 total = 5\n.constant u32 table[2] = 10, 20\n"
                               ".kernel sum\n.param u8 small, u32 *v\n"
                               "ld.constant.u8 r0, [small]\n"
                               "ld.constant r1, [table + 4]\n"
                               "ld.global r2, [total]\n"
                               "imad r0, r0, r1, r2\n"
                               "imad r0, r0, 100000, r2\n" // a literal
                               "iadd r0, r0, %ntid.z\n"
                               "st.global [v], r0\nexit\n.end\n";
  heddle_gpu *gpu = open_model("default", NULL, NULL);
  heddle_module *module;
  heddle_kernel *kernel;
  void *table;
  size_t size;
  assert_ok(heddle_load(gpu, write_scratch("sum.s", source), &module));
  assert_status(heddle_find_kernel(module, "some", &kernel), HEDDLE_WRONG_CALL,
                "no kernel 'some': choose sum");
  assert_ok(heddle_find_kernel(module, "sum", &kernel));
  const heddle_parameter *second = heddle_parameter_at(kernel, 1);
  assert_true(!strcmp(second->name, "v") && second->type == HEDDLE_U32 && second->is_pointer &&
              second->size == 8);
  assert_null(heddle_parameter_at(kernel, 2));

  assert_ok(heddle_find_variable(module, "table", &table, &size));
  assert_int_equal(size, 8);
  assert_ok(heddle_copy_to_device(gpu, (char *)table + 4, &(uint32_t){30}, 4));
  assert_status(heddle_free(gpu, table), HEDDLE_WRONG_CALL, "cannot free");
  uint32_t *v = managed_words(gpu, 1);
  uint8_t small = 3;
  assert_ok(heddle_launch(kernel, (heddle_dim3){1, 1, 1}, (heddle_dim3){1, 1, 7}, 0,
                          (void *[]){&small, &v}, 2));
  assert_ok(heddle_wait(gpu));
  assert_int_equal(*v, (3 * 30 + 5) * 100000 + 5 + 7);
  heddle_close(gpu);
}

static void a_refused_launch_names_the_limit_and_harms_nothing(void **state) {
  (void)state;
  const struct {
    const char *source;
    uint32_t blocks, threads;
    heddle_status status;
    const char *text;
  } cases[] = {
      {KERNEL(""), 0, 1, HEDDLE_WRONG_CALL, "cannot launch probe: a grid cannot be (0,1,1)"},
      {KERNEL(""), 1, 1025, HEDDLE_WRONG_CALL, "1 to 1024 threads"},
      {KERNEL(".max_threads 64"), 1, 65, HEDDLE_WRONG_CALL, "own bound of 64"},
      {KERNEL(""), 1, 513, HEDDLE_NO_ROOM, "an SM holds 512 (warps = 16)"},
      {KERNEL("mov r40, 0"), 1, 512, HEDDLE_NO_ROOM, "need 41 registers each"},
      {KERNEL(".shared u32 s[4097]"), 1, 1, HEDDLE_NO_ROOM, "shared_kib = 16"},
      {KERNEL(".local u32 s[100000]"), 1, 1, HEDDLE_OUT_OF_MEMORY,
       "the local memory of 512 threads"},
      {KERNEL("dadd r0, r2, r4"), 1, 1, HEDDLE_UNSUPPORTED, "needs the double unit"},
      {KERNEL("mma.f32 r0, r2, r4, r6"), 1, 32, HEDDLE_UNSUPPORTED, "needs the tensor unit"},
      {".kernel k\n.param u32 a, f32 b\nexit\n.end", 1, 1, HEDDLE_WRONG_CALL,
       "2 parameters (a, b)"},
      {KERNEL(""), 2, 512, HEDDLE_OK, ""},
  };
  heddle_gpu *gpu = open_model("ulx3s", NULL, NULL);
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_status(
        run_kernel(load_kernel(gpu, cases[i].source), gpu, cases[i].blocks, cases[i].threads, NULL),
        cases[i].status, cases[i].text);
  heddle_close(gpu);
}

static void a_fault_names_its_cause_and_lasts_until_a_reset(void **state) {
  (void)state;
  const struct {
    const char *source;
    heddle_fault_kind kind;
    const char *text;
  } cases[] = {
      {KERNEL("ld.global r0, [rz + 8]"), HEDDLE_ILLEGAL_ADDRESS,
       "read 4 bytes through a null pointer"},
      {KERNEL("mov r0, 0x1000000\nst.global.u8 [v + r0], r0"), HEDDLE_ILLEGAL_ADDRESS,
       "outside every allocation"},
      {KERNEL("st.global [v + 2], r0"), HEDDLE_MISALIGNED_ADDRESS,
       "wrote 4 bytes at offset 2 of a 400-byte allocation"},
      {KERNEL(".shared u32 s[32]\nmov r0, 128\natom.shared.add r1, [r0], r0"),
       HEDDLE_ILLEGAL_ADDRESS, "updated 4 bytes at offset 128 of shared memory"},
      {KERNEL(".needs stack\nmov r0, -4\nst.local [r0], r0"), HEDDLE_ILLEGAL_ADDRESS,
       "beyond its stack of 1,024 bytes"},
      {KERNEL(".word 0"), HEDDLE_ILLEGAL_INSTRUCTION, "illegal instruction\n  at test.s:3"},
      {KERNEL("mov r0, 999\nbra r0"), HEDDLE_ILLEGAL_PC, "left its code"},
      {KERNEL("trap 0"), HEDDLE_TRAP, "ran a trap"},
      {KERNEL("s2r r0, %warpid\nbar r0"), HEDDLE_DEADLOCK, "at test.s:4, waiting at a barrier"},
  };
  heddle_gpu *gpu = open_model("default", NULL, NULL);
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    uint32_t *v = managed_words(gpu, 100);
    assert_status(run_kernel(load_kernel(gpu, cases[i].source), gpu, 1, 64, v), HEDDLE_FAULT,
                  cases[i].text);
    assert_int_equal(heddle_last_fault(gpu)->kind, cases[i].kind);
    assert_status(heddle_fill(gpu, v, 0, 4), HEDDLE_FAULT, cases[i].text);
    heddle_reset(gpu);
    assert_null(heddle_last_fault(gpu));
  }
  heddle_close(gpu);
}

static void a_fault_names_its_line_block_and_thread(void **state) {
  (void)state;
  heddle_gpu *gpu = open_model("quad", NULL, NULL);
  heddle_kernel *kernel =
      load_kernel(gpu, KERNEL("s2r r0, %tid.x\ns2r r1, %tid.y\ns2r r2, %tid.z\ns2r r3, %ctaid.y\n"
                              "isetp.eq p0, r0, 4\nisetp.eq p0, r1, 1, p0\n"
                              "isetp.eq p0, r2, 2, p0\nisetp.eq p0, r3, 6, p0\n@p0 trap 0"));
  void *v = NULL;
  assert_ok(
      heddle_launch(kernel, (heddle_dim3){1, 9, 1}, (heddle_dim3){5, 3, 4}, 0, (void *[]){&v}, 1));
  assert_status(heddle_wait(gpu), HEDDLE_FAULT,
                "probe ran a trap\n  at test.s:11, block (0,6,0), thread (4,1,2), cycle ");
  heddle_close(gpu);
}

static void a_host_pointer_is_refused_even_if_its_low_word_is_a_device_address(void **state) {
  (void)state;
  heddle_gpu *gpu = open_model("default", NULL, NULL);
  uint32_t *v = managed_words(gpu, 1);
  heddle_kernel *kernel = load_kernel(gpu, KERNEL("mov r0, 1\nst.global [v], r0"));
  assert_status(run_kernel(kernel, gpu, 1, 1, (void *)((uintptr_t)v + (1ULL << 40))),
                HEDDLE_WRONG_CALL, "a host pointer");
  assert_int_equal(*v, 0);
  heddle_close(gpu);
}

static void no_store_reaches_code_even_when_memory_is_full(void **state) {
  (void)state;
  heddle_gpu *gpu = open_model("ulx3s", NULL, NULL);
  heddle_kernel *kernel =
      load_kernel(gpu, KERNEL(".local u32 s[4]\nst.local [s], r0\nst.global [v], r0"));
  char *dram, *rest;
  assert_ok(heddle_allocate(gpu, (void **)&dram, 4));
  assert_ok(run_kernel(kernel, gpu, 1, 1, dram));
  uint64_t left;
  assert_ok(heddle_property(gpu, "free_bytes", &left));
  assert_ok(heddle_allocate(gpu, (void **)&rest, left));
  assert_ok(run_kernel(kernel, gpu, 1, 1, rest + left - 4));
  assert_status(run_kernel(kernel, gpu, 1, 1, dram + (32 << 20) - 128), HEDDLE_FAULT,
                "outside every allocation");
  heddle_close(gpu);
}

static void a_time_out_says_where_each_warp_stands(void **state) {
  (void)state;
  heddle_gpu *gpu = open_model("default", "max_cycles", "5000");
  heddle_kernel *kernel =
      load_kernel(gpu, KERNEL("s2r r0, %warpid\nisetp.eq p0, r0, 3\nspin: @p0 bra spin\nbar 0"));
  assert_status(run_kernel(kernel, gpu, 1, 100, NULL), HEDDLE_TIMEOUT, "limit of 5,000 cycles");
  assert_holds(heddle_error(), "test.s:5, running: block (0,0,0), warp 3, thread mask 0000000f");
  assert_holds(heddle_error(), "test.s:6, waiting at a barrier for the whole block: block (0,0,0), "
                               "warps 0 to 2, thread mask ffffffff");
  heddle_close(gpu);
}

static void an_interrupt_says_where_each_warp_stands_and_ends_the_program(void **state) {
  (void)state;
  const char *messages = scratch_path("messages");
  pid_t child = fork();
  if (child == 0) {
    signal(SIGINT, SIG_DFL);
    heddle_gpu *gpu = open_model("default", "max_cycles", "4000000000");
    heddle_kernel *kernel = load_kernel(gpu, KERNEL("spin: bra spin"));
    timer_t timer; // it counts CPU time, nearly all of which the kernel takes
    timer_create(CLOCK_PROCESS_CPUTIME_ID,
                 &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGINT}, &timer);
    dup2(creat(messages, 0666), STDERR_FILENO);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 200000000}, NULL);
    _exit((int)run_kernel(kernel, gpu, 1, 32, NULL));
  }
  int status;
  waitpid(child, &status, 0);
  assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
  assert_holds(read_scratch("messages"), "probe was interrupted");
  assert_holds(read_scratch("messages"), "test.s:3, running");
}

static void each_launch_has_a_line_of_statistics(void **state) {
  (void)state;
  heddle_gpu *gpu = open_model("quad", "stats", write_scratch("stats.jsonl", "an old run\n"));
  assert_string_equal(read_scratch("stats.jsonl"), "");
  heddle_kernel *kernel = load_kernel(gpu, KERNEL("nop"));
  assert_ok(run_kernel(kernel, gpu, 1, 1, NULL));
  assert_ok(run_kernel(kernel, gpu, 10, 50, NULL));
  double count;
  assert_ok(heddle_statistic(gpu, "thread_instructions", &count));
  assert_int_equal(count, 10 * 50 * 2);
  assert_status(heddle_statistic(gpu, "kernel", &count), HEDDLE_WRONG_CALL, "no statistic");

  json_t *line = json_loads(strchr(read_scratch("stats.jsonl"), '\n'), 0, NULL);
  const char *name;
  int issues;
  int sms;
  double seconds;
  assert_int_equal(json_unpack(line, "{s:s, s:i, s:f, s:{s:i}}", "kernel", &name,
                               "warp_instructions", &issues, "host_seconds", &seconds, "config",
                               "sms", &sms),
                   0);
  assert_true(!strcmp(name, "probe") && issues == 10 * 2 * 2 && sms == 4);
  for (size_t i = 0; i < ISA_CHIP_COUNTER_COUNT; i++)
    assert_non_null(json_object_get(line, isa_chip_counter_names[i]));
  json_decref(line);
  heddle_close(gpu);
}

static void waiting_warps_cost_the_model_little(void **state) {
  (void)state;
  enum { WARPS = 8, STORES = 1000, LOOP_INSTRUCTIONS = 4 };
  heddle_gpu *gpu = open_model("default", NULL, NULL);
  uint32_t *count = managed_words(gpu, 1);
  *count = 0;
  heddle_kernel *kernel = load_kernel(gpu, KERNEL("s2r r0, %tid.x\n"
                                                  "isetp.ge.u32 p0, r0, 32\n"
                                                  "mov r1, 0\n"
                                                  "@p0 bra wait\n"
                                                  "count: iadd r1, r1, 1\n"
                                                  "st.global [v], r1\n"
                                                  "isetp.lt.u32 p0, r1, 1000\n"
                                                  "@p0 bra count\n"
                                                  "wait: yield\n"
                                                  "ld.global.coherent r1, [v]\n"
                                                  "isetp.lt.u32 p0, r1, 1000\n"
                                                  "@p0 bra wait"));
  assert_ok(run_kernel(kernel, gpu, 1, WARPS * ISA_WARP_SIZE, count));
  assert_int_equal(*count, STORES);
  assert_true(statistic(gpu, "warp_instructions") < 2 * WARPS * STORES * LOOP_INSTRUCTIONS);
  heddle_close(gpu);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(variables_and_the_bank_reach_the_kernel),
      cmocka_unit_test(a_refused_launch_names_the_limit_and_harms_nothing),
      cmocka_unit_test(a_fault_names_its_cause_and_lasts_until_a_reset),
      cmocka_unit_test(a_fault_names_its_line_block_and_thread),
      cmocka_unit_test(a_host_pointer_is_refused_even_if_its_low_word_is_a_device_address),
      cmocka_unit_test(no_store_reaches_code_even_when_memory_is_full),
      cmocka_unit_test(a_time_out_says_where_each_warp_stands),
      cmocka_unit_test(an_interrupt_says_where_each_warp_stands_and_ends_the_program),
      cmocka_unit_test(each_launch_has_a_line_of_statistics),
      cmocka_unit_test(waiting_warps_cost_the_model_little),
  };
  return cmocka_run_group_tests_name("launches", tests, NULL, NULL);
}
