// Small kernels for what the conformance programs leave out, run on the model.
#include <stdio.h>

#include "tests/ptx/running.h"

enum { THREADS = 32 };

static uint32_t words[4 * THREADS];

// The body finds its thread's number in t, and leaves a result in d. `data` points to the words.
static heddle_status run(const char *declarations, const char *body, const char *other_text) {
  static char text[4096];
  snprintf(text, sizeof text,
           PTX_HEADER "%s\n.entry k(.param .u64 pointer) {\n"
                      ".reg .b32 t, d, a, b; .reg .b64 data, x, y; .reg .pred p, q; .reg .b16 h;\n"
                      "mov.u32 t, %%tid.x; ld.param.u64 data, [pointer];\n%s\n"
                      "mad.wide.u32 x, t, 4, data; st.u32 [x], d; }",
           declarations, body);
  for (int i = 0; i < 4 * THREADS; i++) words[i] = 0;
  return run_ptx(NULL, (const char *[]){text, other_text}, other_text ? 2 : 1, THREADS, words,
                 4 * THREADS);
}

#define EXPECT(declarations, body, result)                                                         \
  do {                                                                                             \
    if (run(declarations, body, NULL)) fail_msg("%s", heddle_error());                             \
    for (uint32_t t = 0; t < THREADS; t++) assert_int_equal(words[t], (uint32_t)(result));         \
  } while (0)

static void collectives_in_two_arms_meet(void **state) {
  (void)state;
  EXPECT("",
         "and.b32 a, t, 1; setp.eq.u32 p, a, 0; @p bra even;"
         "add.u32 a, t, 100; shfl.sync.bfly.b32 d, a, 1, 31, -1;"
         "vote.sync.ballot.b32 b, 1, -1; bra join;"
         "even: add.u32 a, t, 200; shfl.sync.bfly.b32 d, a, 1, 31, -1;"
         "vote.sync.ballot.b32 b, 0, -1; join: add.u32 d, d, b;",
         (t ^ 1) + (t % 2 ? 200 : 100) + 0xaaaaaaaa);
}

static void votes_count_only_their_members(void **state) {
  (void)state;
  EXPECT("",
         "setp.lt.u32 p, t, 16; selp.b32 a, 0xffff, 0xffff0000, p; vote.sync.all.pred q, p, a;"
         "selp.u32 d, 1, 0, q;",
         t < 16);
}

static void joined_loads_keep_their_words(void **state) {
  (void)state;
  EXPECT(".shared .u32 s[32];",
         "mov.u32 b, s; mad.lo.u32 a, t, 4, b; st.shared.u32 [a], t; bar.sync 0;"
         "and.b32 a, t, 28; mad.lo.u32 b, a, 4, b; ld.shared.u32 d, [b + 8];"
         "ld.shared.u32 a, [b]; mad.lo.u32 d, d, 32, a; ld.shared.u32 a, [b + 12];"
         "mad.lo.u32 d, d, 32, a; ld.shared.u32 a, [b + 4]; mad.lo.u32 d, d, 32, a;",
         (t & 28) * 0x8421 + (2 << 15) + (3 << 5) + 1);
}

static void a_counter_ends_its_loop_only_at_zero(void **state) {
#define COUNT_UP(start)                                                                            \
  start "mov.u32 d, 0; loop: add.u32 a, a, 4; add.u32 d, d, a; setp.gt.s32 q, a, 9; @q bra done;"  \
        "setp.ne.u32 p, a, 0; @p bra loop; done:"
  (void)state;
  EXPECT("", COUNT_UP("mad.lo.u32 a, t, -4, -4;"), -(2 * t * (t + 1)));
  EXPECT("", COUNT_UP("or.b32 a, t, -3; and.b32 a, a, -3;"), 1 + 5 + 9 + 13); // steps over it
}

static void whole_bytes_are_inserted(void **state) {
  (void)state;
  EXPECT("", "not.b32 a, t; bfi.b32 d, a, 0x11223344, 8, 16; bfi.b32 d, t, d, 24, 0;",
         0x11000044 | (~t & 0xffff) << 8);
}

static void two_lanes_poll_on_a_third(void **state) {
  (void)state;
  EXPECT("",
         "setp.eq.u32 p, t, 0; @!p bra second;"
         "first: ld.volatile.u32 d, [data + 256]; setp.eq.u32 p, d, 0; @p bra first; bra done;"
         "second: setp.eq.u32 p, t, 1; @!p bra third;"
         "again: atom.add.u32 d, [data + 256], 0; setp.eq.u32 p, d, 0; @p bra again; bra done;"
         "third: mov.u32 d, 9; st.volatile.u32 [data + 256], d; done:",
         9);
}

static void warps_reconverge_after_loops_and_calls(void **state) {
  (void)state;
  EXPECT("",
         "mov.u32 a, t; loop: setp.eq.u32 p, a, 0; @p bra out; sub.u32 a, a, 1; and.b32 b, a, 1;"
         "setp.eq.u32 p, b, 0; @p bra loop; div.u32 b, t, a; st.u32 [data + 256], b; bra loop;"
         "out: activemask.b32 d;",
         UINT32_MAX);
}

static void initialisers_hold_addresses(void **state) {
  (void)state;
  EXPECT(
      ".global .u32 g[3] = {1, 2, 3}; .const .u32 c[2] = {10, 20};"
      ".global .u64 to_g = generic(g) + 8; .const .u64 to_c = generic(c) + 4;"
      ".global .align 8 .u8 packed[8] = {0xff(generic(g)), 0xff00(generic(g)),"
      "0xff0000(generic(g)), 0xff000000(generic(g)), 0xff00000000(generic(g)),"
      "0xff0000000000(generic(g)), 0xff000000000000(generic(g)), 0xff00000000000000(generic(g))};",
      "ld.global.u64 x, [to_g]; ld.u32 a, [x]; ld.const.u64 x, [to_c]; ld.u32 b, [x];"
      "add.u32 d, a, b; ld.global.u64 x, [packed]; ld.u32 a, [x]; add.u32 d, d, a;",
      3 + 20 + 1);
}

static void texts_link_and_keep_private_names_apart(void **state) {
  (void)state;
  assert_int_equal(
      run(".extern .func (.reg .b32 y) f(); .extern .global .u32 common; .global .u32 own = 1;",
          "call (d), f; ld.global.u32 a, [own]; ld.global.u32 b, [common]; add.u32 d, d, a;"
          "add.u32 d, d, b;",
          PTX_HEADER ".visible .global .u32 common = 20; .global .u32 own = 300;"
                     ".visible .func (.reg .b32 y) f() { ld.global.u32 y, [own]; }"),
      HEDDLE_OK);
  assert_int_equal(words[0], 321);
}

static void stray_pointers_fault(void **state) {
  (void)state;
  const char *stored =
      "add.u64 y, data, %s; st.volatile.u64 [data + 256], y; ld.volatile.u64 y, [data + 256];"
      "mad.wide.u32 y, t, 4, y; ld.u32 d, [y];";
  char body[256];
  snprintf(body, sizeof body, stored, "0");
  assert_int_equal(run("", body, NULL), HEDDLE_OK);
  snprintf(body, sizeof body, stored, "0x10000000000");
  assert_int_equal(run("", body, NULL), HEDDLE_FAULT);
  assert_int_equal(run("", "ld.u64 y, [data]; f: .callprototype _ (); call y, f;", NULL),
                   HEDDLE_FAULT);
}

static void a_difference_of_pointers_is_an_offset(void **state) {
  (void)state;
  EXPECT(".shared .b8 s[512];",
         "cvta.shared.u64 x, s; mad.wide.u32 y, t, 4, x; sub.u64 y, y, x; add.u64 y, y, data;"
         "st.u32 [y + 256], t; mad.wide.u32 x, t, 4, data; ld.volatile.global.u32 d, [x + 256];",
         t);
}

// Gives y the value, by a way that the translator cannot follow. Word 66 then holds 7.
#define UNSEEN(value)                                                                              \
  "st.volatile.u64 [data + 256], " value "; st.volatile.u32 [data + 264], 7;"                      \
  "ld.volatile.u64 y, [data + 256];"

static void any_arithmetic_may_make_a_pointer(void **state) {
#define READ_THROUGH(rounding) UNSEEN("264") rounding "add.u64 x, x, y; ld.u32 d, [x];"
  (void)state;
  EXPECT("", READ_THROUGH("div.u64 x, data, 64; mul.lo.u64 x, x, 64;"), 7);
  EXPECT("", READ_THROUGH("shr.u64 x, data, 6; shl.b64 x, x, 6;"), 7);
  EXPECT("", "shr.u64 x, data, 3;" UNSEEN("x") "shl.b64 y, y, 3; ld.u32 d, [y + 264];", 7);
  EXPECT(".shared .b8 s[512];",
         "cvta.shared.u64 x, s; sub.u64 y, data, x;" UNSEEN("y") "add.u64 x, x, y;"
                                                                 "ld.u32 d, [x + 264];",
         7);
}

// Each base lies gigabytes away, so only the right extension of the index finds the words.
static void an_index_wraps_before_it_is_extended(void **state) {
#define READ_AFTER(index, distance, type)                                                          \
  UNSEEN(index)                                                                                    \
  "cvt.u32.u64 a, y; add.u32 a, a, 67; add.u64 x, data, " distance ";"                             \
  "mad.wide." type " x, a, 4, x; ld.u32 d, [x];"
  (void)state;
  EXPECT("", READ_AFTER("0x7fffffff", "0x200000000", "s32"), 7);
  EXPECT("", READ_AFTER("0x7fffffff", "-0x200000000", "u32"), 7);
  EXPECT("", READ_AFTER("0xffffffff", "0", "u32"), 7);
}

// The loop adds x[a], second[a + b] and third[a + 2b], 40 times, and a goes up by 1.
static void indices_of_one_loop_may_wrap_apart(void **state) {
#define SUM_THREE(a, b, distance)                                                                  \
  UNSEEN("(" b " << 32) + " a)                                                                     \
  "mov.b64 {a, b}, y; add.u64 x, data, " distance "; mov.u32 d, 0; { .reg .b32 i, v, left;"        \
  "ld.volatile.u32 left, [data + 264]; add.u32 left, left, 33; st.u32 [data + 128], 1;"            \
  "loop: mad.wide.s32 y, a, 4, x; ld.u32 v, [y]; add.u32 d, d, v;"                                 \
  "add.u32 i, a, b; mad.wide.s32 y, i, 4, second; ld.u32 v, [y]; add.u32 d, d, v;"                 \
  "add.u32 i, i, b; mad.wide.s32 y, i, 4, third; ld.u32 v, [y]; add.u32 d, d, v;"                  \
  "add.u32 a, a, 1; sub.u32 left, left, 1; setp.ne.u32 p, left, 0; @p bra loop; }"
#define BASES(second, third)                                                                       \
  ".reg .b64 second, third; add.u64 second, data, " second "; add.u64 third, data, " third ";"
  (void)state;
  EXPECT("", BASES("0", "0") SUM_THREE("0", "5", "0"), 3);
  EXPECT("",
         BASES("0x200000000", "0x80000000") SUM_THREE("0x20000000", "0x60000000", "-0x80000000"),
         3);
  // Here the first index wraps in the last few iterations, and leaves the allocation.
  assert_int_equal(
      run("", BASES("-0x1ffffff80", "-0x1ffffff80") SUM_THREE("0x7fffffe0", "0", "-0x1ffffff80"),
          NULL),
      HEDDLE_FAULT);
}

// C++ takes an odd pointer to a member function for a virtual one.
static void function_pointers_are_even(void **state) {
  (void)state;
  EXPECT(".func (.reg .b32 r) f() { mov.u32 r, 10; } .func (.reg .b32 r) g() { mov.u32 r, 20; }"
         ".global .u64 table[2] = {f, g};",
         "and.b32 a, t, 1; mad.wide.u32 x, a, 8, table; ld.global.u64 x, [x];"
         "kind: .callprototype (.reg .b32 _) _ (); call (d), x, kind;"
         "cvt.u32.u64 a, x; and.b32 a, a, 1; add.u32 d, d, a;",
         t % 2 ? 20 : 10);
}

// Each level of the recursion has its frame elsewhere. The variables must not overlap either.
static void frames_align_their_variables(void **state) {
  (void)state;
  EXPECT(".func (.reg .b32 r) f(.reg .b32 n) { .reg .b32 a; .reg .pred p;"
         ".local .u32 above; .local .align 64 .b8 wide[64]; .local .u32 below;"
         "st.local.u32 [above], 1; st.local.u32 [below], 2;"
         "st.local.u32 [wide], 4; st.local.u32 [wide + 60], 8;"
         "mov.u32 r, 0; setp.ne.u32 p, n, 0; sub.u32 n, n, 1; @p call (r), f, (n);"
         "mov.u32 a, wide; and.b32 a, a, 63; add.u32 r, r, a;"
         "ld.local.u32 a, [above]; add.u32 r, r, a; ld.local.u32 a, [below]; add.u32 r, r, a;"
         "ld.local.u32 a, [wide]; add.u32 r, r, a; ld.local.u32 a, [wide + 60]; add.u32 r, r, a; }",
         "and.b32 a, t, 3; call (d), f, (a);", 15 * (t % 4 + 1));
}

static void members_of_a_packed_parameter_cross_words(void **state) {
#define PACKED(load)                                                                               \
  ".param .b8 s[16]; st.param.v2.b64 [s], {-1, -1}; mad.wide.u32 x, t, 1, 0x8877665544332200;"     \
  "st.param.b64 [s + 3], x; st.param.b16 [s + 11], 0xaa99;" load
  (void)state;
  EXPECT("", PACKED("ld.param.b32 d, [s];"), t << 24 | 0xffffff);
  EXPECT("", PACKED("ld.param.b32 d, [s + 10];"), 0xffaa9988);
  EXPECT("", PACKED("ld.param.s16 d, [s + 9];"), 0xffff8877);
  EXPECT("", PACKED("ld.param.b64 y, [s + 5]; mov.b64 {a, d}, y;"), 0xaa998877);
  EXPECT("", PACKED("ld.param.v4.u8 {_, d, _, _}, [s + 2];"), t);
}

static void a_load_that_a_loop_never_reaches_cannot_fault(void **state) {
  (void)state;
  EXPECT("",
         "ld.param.u32 a, [pointer]; mov.u32 d, 5;"
         "loop: ld.volatile.u32 b, [data + 256]; setp.eq.u32 p, b, 0; @p bra done;"
         "ld.const.u32 d, [a]; bra loop; done:",
         5);
}

static void indexed_branches_and_large_frames_work(void **state) {
  (void)state;
  EXPECT("",
         ".local .align 4 .b8 big[70000]; st.local.u32 [big], 5; st.local.u32 [big + 69996], 7;"
         "rem.u32 a, t, 3; list: .branchtargets zero, one, two; brx.idx a, list;"
         "zero: ld.local.u32 d, [big]; bra done; one: ld.local.u32 d, [big + 69996]; bra done;"
         "two: mov.u32 d, 1; done:",
         t % 3 == 0   ? 5
         : t % 3 == 1 ? 7
                      : 1);
}

static void atomics_on_halves_leave_their_neighbours(void **state) {
  (void)state;
  EXPECT("",
         "st.u32 [data + 256], 0x1234; cvt.rn.f16.f32 h, 1.0; red.add.noftz.f16 [data + 258], h;"
         "bar.sync 0; ld.volatile.u32 d, [data + 256];",
         0x50001234); // 32 as a half
}

static void reducing_barriers_and_rare_bit_operations_work(void **state) {
  (void)state;
  EXPECT("",
         "setp.lt.u32 p, t, 5; bar.red.popc.u32 d, 1, p; bar.red.and.pred q, 2, 32, p;"
         "@!q add.u32 d, d, 100;",
         105);
  EXPECT("", "bmsk.clamp.b32 d, t, 3;", 7ULL << t);
  EXPECT("", "add.u32 a, t, 1; fns.b32 d, 0xaaaaaaaa, 0, a;", t < 16 ? 2 * t + 1 : UINT32_MAX);
  EXPECT("", "prmt.b32.f4e d, 0x33221100, 0x77665544, t;", 0x33221100 + t % 4 * 0x11111111);
}

// (1 + 2^-12)^2 needs 25 bits, so the last shows only if the product is not rounded.
static void products_fuse_unless_rounded(void **state) {
  (void)state;
  EXPECT("",
         "ld.u32 a, [data + 256]; or.b32 a, a, 0x3f800800; mul.f32 b, a, a;"
         "sub.f32 d, b, 0f3f801000;",
         0x33800000);
  EXPECT("",
         "ld.u32 a, [data + 256]; or.b32 a, a, 0x3f800800; mul.rn.f32 b, a, a;"
         "sub.f32 d, b, 0f3f801000;",
         0);
}

static void native_instructions_take_each_kind_of_operand(void **state) {
  (void)state;
  EXPECT("", "heddle.imad d, t, 1000000, 7;", t * 1000000 + 7);
  EXPECT("", "heddle.lea d, t, 1, 4;", 16 * t + 1);
  EXPECT("", "heddle.s2r d, %tid.x;", t);
  EXPECT("", "heddle.imad.hi.u32 d, -1, t;", t ? t - 1 : 0);
  EXPECT("", "heddle.imad.wide.s32 x, t, -1; mov.b64 {a, d}, x;", t ? -1 : 0);
  EXPECT("", "heddle.cvt.f32.s32 a, t; heddle.fmul a, a, 3; heddle.cvt.s32.f32.rz d, a;", 3 * t);
  EXPECT("", "heddle.cvt.f64.u32 x, t; heddle.dadd y, x, 0.5; cvt.rpi.u32.f64 d, y;", t + 1);
  EXPECT("", "heddle.isetp.lt p, t, 3; heddle.iaddc a|q, t, -5, !p; heddle.sel d, a, 9, q;",
         t >= 4 ? t - 4 : 9);
  EXPECT("", "setp.eq.u32 p, t, 3; heddle.vote.all q, !p; selp.u32 d, 1, 2, q;", 2);
  EXPECT("", "setp.lt.u32 p, t, 8; mov.u32 d, 0; @p heddle.ballot d, p;", t < 8 ? 0xff : 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(collectives_in_two_arms_meet),
      cmocka_unit_test(votes_count_only_their_members),
      cmocka_unit_test(joined_loads_keep_their_words),
      cmocka_unit_test(a_counter_ends_its_loop_only_at_zero),
      cmocka_unit_test(whole_bytes_are_inserted),
      cmocka_unit_test(two_lanes_poll_on_a_third),
      cmocka_unit_test(warps_reconverge_after_loops_and_calls),
      cmocka_unit_test(initialisers_hold_addresses),
      cmocka_unit_test(texts_link_and_keep_private_names_apart),
      cmocka_unit_test(stray_pointers_fault),
      cmocka_unit_test(a_difference_of_pointers_is_an_offset),
      cmocka_unit_test(any_arithmetic_may_make_a_pointer),
      cmocka_unit_test(an_index_wraps_before_it_is_extended),
      cmocka_unit_test(indices_of_one_loop_may_wrap_apart),
      cmocka_unit_test(function_pointers_are_even),
      cmocka_unit_test(frames_align_their_variables),
      cmocka_unit_test(members_of_a_packed_parameter_cross_words),
      cmocka_unit_test(a_load_that_a_loop_never_reaches_cannot_fault),
      cmocka_unit_test(indexed_branches_and_large_frames_work),
      cmocka_unit_test(atomics_on_halves_leave_their_neighbours),
      cmocka_unit_test(reducing_barriers_and_rare_bit_operations_work),
      cmocka_unit_test(products_fuse_unless_rounded),
      cmocka_unit_test(native_instructions_take_each_kind_of_operand),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
