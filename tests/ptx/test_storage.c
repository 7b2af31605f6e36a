// Parameters, special registers and fragments: where PTX keeps values other than in plain
// registers. The expected results follow from PTX's manual.
#include <stdbool.h>
#include <stdio.h>

#include "tests/ptx/running.h"

enum { THREADS = 32, WORDS = 256 };

static uint32_t words[WORDS];

// The body finds its thread's number in t, and `data` points to the words.
static void run(const char *declarations, const char *body) {
  char text[4096];
  snprintf(text, sizeof text,
           PTX_HEADER "%s\n.entry k(.param .u64 pointer) {\n"
                      ".reg .b32 t, a, b, d; .reg .b64 data, x, y; .reg .pred p, q;\n"
                      "mov.u32 t, %%tid.x; ld.param.u64 data, [pointer];\n%s }",
           declarations, body);
  if (run_ptx(NULL, (const char *[]){text}, 1, THREADS, words, WORDS))
    fail_msg("%s", heddle_error());
}

// The body leaves its result in d.
#define EXPECT(declarations, body, result)                                                         \
  do {                                                                                             \
    run(declarations, body "mad.wide.u32 x, t, 4, data; st.u32 [x], d;");                          \
    for (uint32_t t = 0; t < THREADS; t++) assert_int_equal(words[t], (uint32_t)(result));         \
  } while (0)

static void calls_pass_predicates_and_128_bits(void **state) {
  (void)state;
  EXPECT(".func (.reg .pred r) flip(.reg .b32 n, .reg .pred u) { .reg .pred done; mov.pred r, u;"
         "setp.eq.u32 done, n, 0; @done ret; sub.u32 n, n, 1; call (r), flip, (n, !u); }",
         "and.b32 a, t, 3; setp.lt.u32 p, t, 9; call (q), flip, (a, p); selp.u32 d, 1, 0, q;",
         (t < 9) != t % 2);
  EXPECT(".func (.reg .b128 r) swap(.reg .b128 v) { .reg .b64 l, h; mov.b128 {l, h}, v; mov.b128 "
         "r, {h, l}; }",
         ".reg .b128 m; mov.b128 m, {1, 2, 3, t}; call (m), swap, (m); mov.b128 {_, d, _, _}, m;",
         t);
}

static void special_registers_have_every_name(void **state) {
  (void)state;
  EXPECT("", "mov.u32 a, %ntid.r; mov.u32 b, %nctaid.b; add.u32 d, a, b;", THREADS + 1);
  EXPECT("", "mov.u32 a, %tid.r; mov.u32 b, %tid.a; add.u32 d, a, b;", t);
  EXPECT("", "mov.u64 x, %gridid; setp.ne.u64 p, x, 0; selp.u32 d, 1, 0, p;", 1);
  EXPECT("", "mov.u32 a, %envreg31; mov.u64 x, %pm7_64; cvt.u32.u64 b, x; or.b32 d, a, b;", 0);
}

static void a_kernels_parameters_are_a_space_even_in_a_function(void **state) {
#define CLASSIFY                                                                                   \
  ".const .u32 c; .func (.reg .b32 r) classify(.reg .b64 v) { .reg .pred z;"                       \
  "isspacep.param z, v; selp.u32 r, 1, 0, z; isspacep.const z, v; @z add.u32 r, r, 2;"             \
  "isspacep.global z, v; @z add.u32 r, r, 4; isspacep.local z, v; @z add.u32 r, r, 8; }"
  (void)state;
  EXPECT(CLASSIFY, "cvta.param.u64 y, pointer; call (d), classify, (y);", 1 + 4);
  EXPECT(CLASSIFY, "cvta.const.u64 y, c; call (d), classify, (y);", 2);
  EXPECT(CLASSIFY, ".local .u32 l; cvta.local.u64 y, l; call (d), classify, (y);", 8);
  EXPECT(".func (.reg .b64 r) peek(.reg .b64 v) { cvta.param.u64 v, v; ld.u64 r, [v]; }",
         "mov.u64 y, pointer; call (y), peek, (y); setp.eq.u64 p, y, data; selp.u32 d, 1, 0, p;",
         1);
}

static void offsets_keep_their_sign_and_all_their_bits(void **state) {
  (void)state;
  EXPECT(".global .u32 table[2] = {5, 6}; .global .u64 before = generic(table) + -4;",
         "ld.global.u64 y, [before]; ld.u32 d, [y + 8];", 6);
  EXPECT(".global .u32 g = 7;",
         "cvta.global.u64 y, g; sub.u64 y, y, 0x180000000; membar.proxy.alias; ld.u32 d, [y + "
         "0x180000000];",
         7);
}

static void parameters_reach_beyond_the_bank(void **state) {
  (void)state;
  static const char text[] =
      PTX_HEADER ".entry k(.param .u64 pointer, .param .u32 table[8000], .param .u16 last) {"
                 ".reg .b32 t, a, d; .reg .b64 x, pair; mov.u32 t, %tid.x; mul.lo.u32 a, t, 250;"
                 "ld.param.u32 d, table[a]; ld.param.u32 a, table[3]; add.u32 d, d, a;"
                 "ld.param.u64 pair, [table + 4088]; mov.b64 {_, a}, pair; add.u32 d, d, a;"
                 "ld.param.u16 a, [last]; add.u32 d, d, a;"
                 "ld.param.u64 x, [pointer]; mad.wide.u32 x, t, 4, x; st.u32 [x], d; }";
  static uint32_t table[8000];
  for (uint32_t i = 0; i < 8000; i++) table[i] = i * i;
  uint16_t last = 9;
  heddle_gpu *gpu = NULL;
  heddle_module *module = NULL;
  void *data = NULL;
  if (heddle_open(&gpu, (const char *[]){"device", "model", "config", "default", NULL}) ||
      heddle_load_bytes(gpu, "large.ptx", text, sizeof text, &module) ||
      heddle_allocate(gpu, &data, sizeof words) ||
      heddle_launch(heddle_kernel_at(module, 0), (heddle_dim3){1, 1, 1},
                    (heddle_dim3){THREADS, 1, 1}, 0, (void *[]){&data, table, &last}, 3) ||
      heddle_copy_to_host(gpu, words, data, sizeof words))
    fail_msg("%s", heddle_error());
  for (uint32_t t = 0; t < THREADS; t++)
    assert_int_equal(words[t], table[250 * t] + table[3] + table[1023] + last);
  heddle_close(gpu);
}

static void alloca_takes_clangs_alignment_of_zero(void **state) {
  (void)state;
  EXPECT("",
         "mad.lo.u32 a, t, 4, 4; alloca.u32 b, a, 0; add.u32 b, b, a; st.local.u32 [b + -4], t; "
         "ld.local.u32 d, [b + -4];",
         t);
}

enum { STRIDE_WORDS = 8, B_WORDS = 64, SUM_WORDS = 128, TILE = 8 };

static int element_at(const uint32_t *line, unsigned index, unsigned bits, bool is_signed) {
  int value = (int)(line[index * bits / 32] >> index * bits % 32 & ((1U << bits) - 1));
  return is_signed && value >> (bits - 1) ? value - (1 << bits) : value;
}

static void check_packed_product(const char *shape, const char *type, unsigned bits,
                                 const char *how) {
  char body[1024];
  snprintf(body, sizeof body,
           "wmma.load.a.sync.aligned.row.%1$s.%2$s {a}, [data], %3$u;"
           "wmma.load.b.sync.aligned.col.%1$s.global.%2$s {b}, [data + 256], %3$u; .reg .v2 .b32 c;"
           "wmma.load.c.sync.aligned.row.%1$s.s32 c, [data + 512];"
           "wmma.mma%4$s.sync.aligned.row.col.%1$s.s32.%2$s.%2$s.s32 c, {a}, {b}, c;"
           "wmma.store.d.sync.aligned.col.%1$s.s32 [data + 768], c, 8;",
           shape, type, STRIDE_WORDS * 32 / bits, how);
  for (uint32_t i = 0; i < WORDS; i++) words[i] = (i + 1) * 0x9e3779b1U;
  run("", body);
  for (unsigned row = 0; row < TILE; row++)
    for (unsigned column = 0; column < TILE; column++) {
      uint32_t sum = words[SUM_WORDS + TILE * row + column];
      for (unsigned k = 0; k < 128 / bits; k++) {
        int a = element_at(&words[STRIDE_WORDS * row], k, bits, *type == 's');
        int b = element_at(&words[B_WORDS + STRIDE_WORDS * column], k, bits, *type == 's');
        sum += (uint32_t)(bits == 1 ? a ^ b : a * b);
      }
      assert_int_equal(words[SUM_WORDS + TILE * TILE + TILE * column + row], sum);
    }
}

static void fragments_hold_4_bits_or_1(void **state) {
  (void)state;
  check_packed_product("m8n8k32", "s4", 4, "");
  check_packed_product("m8n8k32", "u4", 4, "");
  check_packed_product("m8n8k128", "b1", 1, ".xor.popc");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(calls_pass_predicates_and_128_bits),
      cmocka_unit_test(special_registers_have_every_name),
      cmocka_unit_test(a_kernels_parameters_are_a_space_even_in_a_function),
      cmocka_unit_test(offsets_keep_their_sign_and_all_their_bits),
      cmocka_unit_test(parameters_reach_beyond_the_bank),
      cmocka_unit_test(alloca_takes_clangs_alignment_of_zero),
      cmocka_unit_test(fragments_hold_4_bits_or_1),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
