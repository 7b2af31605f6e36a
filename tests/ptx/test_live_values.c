// Kernels with more live values than liveness lists, and with more phis than SSA form allows.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/ptx/running.h"

enum { VALUES = 600, THREADS = 32, STRIDE = 20 };

// Step i changes word i and predicate i. Thread t skips one step in four or, with `leaves`, all
// from step STRIDE * t on.
static char *make_kernel(bool leaves) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  fprintf(out,
          PTX_HEADER ".entry k(.param .u64 pointer) { .reg .b32 r<%d>, t, x, sum; .reg .b64 data;"
                     ".reg .pred p<%d>, q; ld.param.u64 data, [pointer]; mov.u32 t, %%tid.x;\n",
          VALUES, VALUES);
  for (int i = 0; i < VALUES; i++)
    fprintf(out, "mad.lo.u32 r%1$d, t, %1$d, 1; setp.lt.u32 p%1$d, t, %1$d %% 32;\n", i);
  for (int i = 0; i < VALUES; i++) {
    if (leaves)
      fprintf(out, "mul.lo.u32 x, t, %d; setp.eq.u32 q, x, %d; @q bra done;", STRIDE, i);
    else
      fprintf(out, "xor.b32 x, t, %1$d; and.b32 x, x, 3; setp.eq.u32 q, x, 0; @q bra l%1$d;", i);
    fprintf(out, "mul.lo.u32 r%1$d, r%1$d, 5; not.pred p%1$d, p%1$d; l%1$d:\n", i);
  }
  fputs("done: mov.u32 sum, 0;\n", out);
  for (int i = 0; i < VALUES; i++)
    fprintf(out, "mad.lo.u32 sum, sum, 3, r%1$d; @p%1$d add.u32 sum, sum, 7;\n", i);
  fputs("mad.wide.u32 data, t, 4, data; st.u32 [data], sum; }", out);
  fclose(out);
  return text;
}

static void check(bool leaves) {
  char *text = make_kernel(leaves);
  uint32_t words[THREADS] = {0};
  if (run_ptx(NULL, (const char *[]){text}, 1, THREADS, words, THREADS))
    fail_msg("%s", heddle_error());
  for (uint32_t t = 0; t < THREADS; t++) {
    uint32_t sum = 0;
    for (uint32_t i = 0; i < VALUES; i++) {
      bool changed = leaves ? i < STRIDE * t : (t ^ i) % 4 != 0;
      sum = 3 * sum + (t * i + 1) * (changed ? 5 : 1) + ((t < i % 32) != changed ? 7 : 0);
    }
    assert_int_equal(words[t], sum);
  }
  free(text);
}

static void values_outlive_many_joins(void **state) {
  (void)state;
  check(false);
}

static void values_reach_one_join_by_many_edges(void **state) {
  (void)state;
  check(true);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(values_outlive_many_joins),
      cmocka_unit_test(values_reach_one_join_by_many_edges),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
