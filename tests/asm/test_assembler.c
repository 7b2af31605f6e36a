// What the assembler makes of each piece of syntax, and what it says of each mistake.
#include "tests/asm/modules.h"

#include "asm/functions.h"
#include "isa/isa.h"

static const char PREAMBLE[] = ".equ N = 1 << 4\n"
                               ".global u32 total[2]\n"
                               ".constant f32 table[4]\n"
                               ".kernel k\n"
                               ".param f32 *x, u32 n, u8 flag, f64 d\n"
                               ".shared u8 pad[3]\n"
                               ".shared f32 tile[N]\n";

static char *kernel_around(const char *lines) {
  char *text;
  assert_true(asprintf(&text, "%s%s\nexit\n.end\n", PREAMBLE, lines) > 0);
  return text;
}

static void words_follow_the_field_table(void **state) {
  (void)state;
  struct module module =
      must_assemble(".kernel k\n@!p1 iadd r3, -r4, r5\nmov r1, 0x12345678\n.end");
  uint64_t iadd = 4 | 6 << 10 | 1 << 13 | 3 << 14 | 4 << 22 | 1 << 30 | UINT64_C(5) << 53;
  assert_int_equal(module.kernels[0].code[0], iadd);
  assert_int_equal(module.kernels[0].code[1], 1 | 3 << 7 | 1 << 14 | UINT64_C(0x12345678) << 32);
  module_clear(&module);
}

static void operands_mean_what_the_manual_says(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"@!P0 LD.GLOBAL.B64 R2, [x + r1*8 + 16]", "@!p0 ld.global.b64 r2, [x + r1*8 + 16]"},
      {"ld.global r0, [r1 + x - 4*2]", "ld.global r0, [x + r1 - 8]"},
      {"ld.shared r0, [tile + r1*4 + N*4]", "ld.shared r0, [r1*4 + 68]"},
      {"ld.shared r0, [r1 + 40000]", "ld.shared r0, [c[0x1100] + r1]"},
      {"ld r0, [total + 4]", "ld r0, [%data + 4]"},
      {"ld.constant r0, [table + 4]", "ld.constant r0, [8196]"},
      {"ld.constant.u8 r0, [flag]", "ld.constant.u8 r0, [268]"},
      {"st.global [x], 0", "st.global [x], rz"},
      {"atom.global.add [x + r0*4], r1", "atom.global.add [x + r0*4], r1"},
      {"ffma.sat.rz r0, -r1, -|r2|, n", "ffma.rz.sat r0, -r1, -|r2|, n"},
      {"fadd r0, r1, 2", "fadd r0, r1, 2.0"},
      {"fadd r0, r1, 0x3fc00000", "fadd r0, r1, 1.5"},
      {"fmul r0, r1, -1.0 / 4", "fmul r0, r1, -0.25"},
      {"fadd r0, r1, 1.00000005960464477550", "fadd r0, r1, 1.0000001"}, // rounded only once
      {"dmul r0, r2, -inf", "dmul r0, r2, -inf"},
      {"mov r0, 1.0", "mov r0, 0x3f800000"},
      {"mov r0, c[x + 4]", "mov r0, c[x + 4]"},
      {"mov r0, 1 + 2 * 3 - (8 >> 1) % 3 | 0b1000", "mov r0, 14"},
      {"or r0, ~r1, f16(1) << 16 | lo(hi(2.0) >> 30)", "or r0, ~r1, 0x3c000001"},
      {"and r0, r1, ~0xff", "and r0, r1, -256"},
      {"imad r0, r1, %ntid.x, 0", "imad r0, r1, %ntid.x, rz"},
      {"imad r0, r1, 0, n", "imad r0, r1, rz, n"},
      {"ffma r0, r1, 0, 2", "ffma r0, r1, rz, c[0x1100]"},
      {"iaddc r0, r1, ~r2, !pt", "iaddc r0, r1, ~r2, !pt"},
      {"isetp.u32.lt.or p1, r0, n, !p2", "isetp.lt.u32.or p1, r0, n, !p2"},
      {"shf.l r0, r1, 0, 4", "shf.l r0, r1, rz, 4"},
      {"cvt.rz.s32.f64 r0, |r2|", "cvt.s32.f64.rz r0, |r2|"},
      {"s2r r0, %CTAID.y /* a */ ; b", "s2r r0, %ctaid.y"},
      {".reg a = r0, b, v[4], e\nimad e, a, b, v[2]", "imad r2, r0, r1, r6"},
      {".pred a, b\nplop.xor b, !a, b", "plop.xor p1, !p0, p1"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    char *source = kernel_around(cases[i][0]);
    struct module module = must_assemble(source);
    char text[DISASSEMBLY_BYTES];
    disassemble_instruction(module.kernels[0].code[0], module.kernels, text, sizeof text);
    assert_string_equal(text, cases[i][1]);
    module_clear(&module);
    free(source);
  }
}

static void macros_take_names_and_values(void **state) {
  (void)state;
  struct module expanded =
      must_assemble(".macro inner to, by\niadd to[1], to, by * 2\n.endmacro\n"
                    ".macro outer by, when, from\n.repeat i, 2\ninner by, 1 + i\n.endrepeat\n"
                    "@!when mov by, from\n.endmacro\n"
                    ".kernel k\n.param u32 n\n.reg v[4]\nouter v[2], p3, n\nexit\n.end");
  struct module written = must_assemble(
      ".kernel k\n.param u32 n\niadd r3, r2, 2\niadd r3, r2, 4\n@!p3 mov r2, n\nexit\n.end");
  assert_int_equal(expanded.kernels[0].code_length, 4);
  assert_memory_equal(expanded.kernels[0].code, written.kernels[0].code, 4 * sizeof(uint64_t));
  module_clear(&expanded);
  module_clear(&written);
}

static void mistakes_in_macros_are_placed(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {".macro m\nnop\n.kernel k\nexit\n.end", "has no .endmacro"},
      {".macro m a, a\n.endmacro", "two parameters"},
      {".macro m r1\n.endmacro", "a name of your own"},
      {".macro m a\n.endmacro\n.kernel k\nm\n.end", "needs an argument for 'a'"},
      {".macro m a\n.endmacro\n.kernel k\nm 1, 2\n.end", "no more arguments"},
      {".macro m\nm\n.endmacro\n.kernel k\nm\n.end", "nests too deeply"},
      {".macro m\n.func f\n.endmacro\n.kernel k\ncall r0, f\nexit\n.end",
       "a .func starts its line"},
      {".macro m a\nmov a, 0\n.endmacro\n.kernel k\nm r255[1]\n.end", "expected a number"},
      {".macro m\n.repeat i, 2\n.endmacro\n.kernel k\nm\n.end", "no .endrepeat"},
      {".macro m a\nmov a, 1\n.endmacro\n.kernel k\nm 7\n.end", "macro that line 5 uses"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct module module;
    struct diagnostic diagnostic;
    assert_false(assemble("x.s", cases[i][0], strlen(cases[i][0]), &module, &diagnostic));
    assert_contains(diagnostic.text, cases[i][1]);
  }
}

static void errors_name_the_cause(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"\tiadd r0, r1 r2", "test.s:8:14: expected ',', but found 'r2'\n"
                           "  \tiadd r0, r1 r2\n  \t            ^"},
      {"add r0, r1, r2", "unknown instruction 'add'"},
      {"iadd r0, r1", "needs another operand"},
      {"mov r0, r1, r2", "takes no more operands"},
      {"iadd r0, n, r1", "expected a register"},
      {"iadd r0, r1, 1.5", "expected an integer"},
      {"iadd r0, r1, -r2", "cannot take that sign"},
      {"mov r255, 0", "the last register is r254"},
      {"@p7 exit", "the last predicate is p6"},
      {"mov r0, 1 << 32", "does not fit in 32 bits"},
      {"mov r0, 99999999999999999999", "too large for 64 bits"},
      {"mov r0, 1 / 0", "divides by zero"},
      {"mov r0, 12ab", "is no number"},
      {"mov r0, %tid.x", "only s2r"},
      {"mov r0, flag", "use ld.constant"},
      {"fadd r0, r1, 1e39", "too large for f32"},
      {"fadd r0, r1, -0x3f800000", "sign bit"},
      {".equ MINUS_ONE = -0x3f800000\nfadd r0, r1, MINUS_ONE", "sign bit"},
      {"ld r0, [r1 - total]", "subtract only numbers"},
      {"ffma r0, r1, 2, 3", "only one operand"},
      {"dadd r1, r2, r4", "multiple of 2"},
      {"ld.b128 r2, [r0]", "multiple of 4"},
      {"ld r0, [r1*3]", "scaled by"},
      {"ld.a64 r0, [r1]", "2 registers must start at a multiple of 2"},
      {"ld.a64 r0, [r2 + 0x10000]", "add it to a register first"},
      {"ld.a64 r0, [%data]", "this operand takes 8 bytes"},
      {"ld.shared.a64 r0, [r2]", "cannot take .a64"},
      {"ld r0, [x + 32768]", "-32768 to 32767"},
      {"ld r0, [tile]", "in shared memory"},
      {"isetp p0, r0, r1", "needs one of .never .lt"},
      {"fadd.rz.rn r0, r1, r2", "it can take .ftz .sat"},
      {"cvt.u32.s32 r0, r1", "must be a float"},
      {"cvt.f32.s32 r0, -r1", "only a float"},
      {"atom.inc.b64 [r0], r2", "only b32"},
      {"atom.add.u8 [r0], r2", "b32 or b64"},
      {"@p0 bar 0", "takes no guard"},
      {"call r1, r1", "return address"},
      {"bra nowhere", "'nowhere' is not defined"},
      {"a:\na:", "also defined on line 8"},
      {".reg r3", "reserved"},
      {".reg i\nmov r0, 1", "a name has taken 'r0'"},
      {".reg i\nld.b64 i, [x]", "needs 2 registers"},
      {".reg i\ncall r1, f\nexit\n.end\n.func f\nmov r0, 1", "a function uses r0"},
      {"call r1, f\n.end\n.func f", "must end with"},
      {".kernel other", "is an .end missing?"},
      {".shared u8 all[]\n.shared u8 more", "must come last"},
      {".param u32 many[8191]", "32764 bytes"},
      {".repeat i, 4", "no .endrepeat"},
      {".repeat i, 961\nffma r0, r0, r0, 1.5 + i\n.endrepeat", "fit no immediate"},
      {"/* open", "comment never ends"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    char *source = kernel_around(cases[i][0]);
    struct module module;
    struct diagnostic diagnostic;
    if (assemble("test.s", source, strlen(source), &module, &diagnostic))
      fail_msg("accepted: %s", cases[i][0]);
    assert_contains(diagnostic.text, cases[i][1]);
    assert_int_equal(module.kernel_count, 0);
    free(source);
  }
}

static void properties_are_derived(void **state) {
  (void)state;
  struct module module = must_assemble(EVERYTHING);
  const struct kernel *kernel = module_find_kernel(&module, "first");
  assert_int_equal(kernel->registers, 5);
  assert_int_equal(kernel->units, 1 << ISA_UNIT_MEMORY | 1 << ISA_UNIT_DOUBLE |
                                      1 << ISA_UNIT_CONTROL | 1 << ISA_UNIT_FLOAT);
  assert_int_equal(kernel->shared_bytes, 132);
  assert_int_equal(kernel->parameters[2].offset, 16);
  assert_int_equal(kernel->narrowed_count, 1);
  assert_int_equal(kernel->narrowed[0].offset, 8);
  assert_int_equal(kernel_line_at(kernel, 1)->line, 15);
  assert_int_equal(kernel_line_at(kernel, 9)->line, 25); // in the function
  assert_int_equal(kernel->literal_count, 3);
  assert_memory_equal(kernel->literals, ((uint32_t[]){0x9999999a, 0x3fb99999, 0x40500000}), 12);
  assert_memory_equal(module.segments[SEGMENT_CONSTANT].initial, ((float[]){1, 2.5F, -0.0F}), 12);
  assert_null(kernel_line_at(&module.kernels[1], 1));
  module_clear(&module);

  module =
      must_assemble(".kernel k\n.param u64 n, s64 a, u8 *b\nld.global r0, [a]\n.end\n"
                    ".kernel wide\n.param u8 *a\nld.global.a64 r0, [a]\nld.shared r0, [a]\n.end");
  assert_int_equal(module.kernels[0].narrowed_count, 2);
  assert_int_equal(module.kernels[0].narrowed[0].offset, 8);
  assert_int_equal(module.kernels[0].narrowed[1].offset, 16);
  assert_int_equal(module.kernels[1].narrowed_count, 0);
  module_clear(&module);
}

static void files_read_the_same_however_they_were_saved(void **state) {
  (void)state;
  static const char utf16[] = "\xff\xfe.\0k\0e\0r\0n\0e\0l\0 \0k\0\r\0\n\0\n\0e\0x\0i\0t\0\n\0"
                              ".\0e\0n\0d";
  static const char *const texts[] = {"\xef\xbb\xbf.KERNEL\tk\r\n\r\n\tEXIT \r\n.End",
                                      ".kernel\xc2\xa0k\r\rexit\r.end\r", utf16};
  struct module clean = must_assemble(".kernel k\n\nexit\n.end\n");
  for (size_t i = 0; i < COUNT_OF(texts); i++) {
    struct module module;
    struct diagnostic diagnostic;
    size_t size = texts[i] == utf16 ? sizeof utf16 : strlen(texts[i]);
    assert_true(assemble("test.s", texts[i], size, &module, &diagnostic));
    assert_same_module(&clean, &module);
    module_clear(&module);
  }
  module_clear(&clean);
}

static void assert_code_reads(const uint64_t *code, const char *const *expected, size_t count) {
  for (size_t i = 0; i < count; i++) {
    char text[DISASSEMBLY_BYTES];
    disassemble_instruction(code[i], NULL, text, sizeof text);
    assert_string_equal(text, expected[i]);
  }
}

static void functions_link_once_wherever_they_land(void **state) {
  (void)state;
  static const char inner[] = ".func inner\nloop: dfma r8, r8, r8, 0.1\n@p3 bra loop\nbra r1\n.end";
  static const char outer[] = ".func outer\ncall r1, inner\nbra r0\n.end";
  struct function_library library = {0};
  struct diagnostic diagnostic;
  assert_true(assemble_functions("inner.s", inner, strlen(inner), &library, &diagnostic));
  assert_true(assemble_functions("outer.s", outer, strlen(outer), &library, &diagnostic));
  const struct function *function = function_library_find(&library, "outer");

  struct module module =
      must_assemble(".kernel k\n.literals 1\n.repeat i, 2000\nnop\n.endrepeat\n.end");
  struct kernel *kernel = module.kernels;
  for (int round = 0; round < 2; round++) {
    uint32_t pc;
    assert_true(kernel_link_function(kernel, &library, function, &pc, &diagnostic));
    assert_int_equal(pc, 2000);
    assert_int_equal(kernel->code_length, 2005);
  }
  static const char *const expected[] = {"call r1, 2002", "bra r0", "dfma r8, r8, r8, c[0x1108]",
                                         "@p3 bra 2002"};
  assert_code_reads(kernel->code + 2000, expected, COUNT_OF(expected));
  assert_int_equal(kernel->registers, 10);
  module_clear(&module);
  function_library_clear(&library);
}

// The label g of function f is recorded as "f.g".
static void a_label_does_not_stand_in_for_a_function(void **state) {
  (void)state;
  struct module module = must_assemble(".func f\ng: trap 0\n.end\n.func f.g\nexit\n.end\n"
                                       ".kernel k\n\"f\": call r0, f\nbra f.g\n.end");
  static const char *const expected[] = {"call r0, 2", "bra 3", "trap 0", "exit"};
  assert_code_reads(module.kernels->code, expected, COUNT_OF(expected));
  module_clear(&module);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(words_follow_the_field_table),
      cmocka_unit_test(operands_mean_what_the_manual_says),
      cmocka_unit_test(macros_take_names_and_values),
      cmocka_unit_test(mistakes_in_macros_are_placed),
      cmocka_unit_test(errors_name_the_cause),
      cmocka_unit_test(properties_are_derived),
      cmocka_unit_test(files_read_the_same_however_they_were_saved),
      cmocka_unit_test(functions_link_once_wherever_they_land),
      cmocka_unit_test(a_label_does_not_stand_in_for_a_function),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
