// How long kernels of 10,000 and 100,000 lines take to translate, in several shapes.
#include <stdlib.h>
#include <time.h>

#include "asm/array.h"
#include "asm/ptx/ptx.h"

enum { SMALL_LINES = 10000, GROWTH = 10, PIECE_LINES = 10, ROUNDS = 3 };

// A piece has ten lines. It takes the sum in r(i) to r(i + 1), and d(i) is its own.
#define LOAD "mad.wide.u32 d%1$d, r%1$d, 4, base;\nld.global.u32 x, [d%1$d + 8];\n"
#define MIX "shr.u32 y, x, 3;\nmad.lo.u32 y, y, %1$d, x;\nxor.b32 r%2$d, y, r%1$d;\n"
static const struct {
  const char *name, *piece;
} shapes[] = {
    {"one block",
     LOAD MIX "cvt.rn.f32.u32 x, y;\nfma.rn.f32 f, f, x, 0f3f000001;\nmul.f32 x, f, f;\n"
              "add.u64 base, base, 4;\nst.global.f32 [base], x;\n"},
    {"branches", LOAD "setp.lt.u32 p, x, %1$d;\nmov.u32 r%2$d, x;\n@p bra l%1$d;\n" MIX
                      "st.global.u32 [base], y;\nl%1$d:\n"},
    {"early exits", LOAD MIX "add.f32 f, f, y;\nsetp.lt.u32 p, x, %1$d;\n@p bra done;\n"
                             "add.f32 f, f, x;\nst.global.f32 [base], f;\n"},
    {"loops",
     "mov.u32 i, r%1$d;\nl%1$d: mad.wide.u32 d%1$d, i, 12, base;\nld.global.u32 x, [d%1$d];\n" MIX
     "add.f32 f, f, y;\nadd.u32 i, i, 1;\nsetp.ne.u32 p, i, %1$d;\n@p bra l%1$d;\n"},
    {"routines", LOAD MIX "div.rn.f32 f, f, x;\nrem.u32 y, y, x;\nsqrt.rn.f32 x, f;\n"
                          "add.u32 x, x, y;\nst.global.u32 [base], x;\n"},
};

// The mean over several translations.
static double seconds_to_translate(const char *piece, int lines, int times) {
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  fprintf(out,
          ".version 7.0\n.entry k(.param .u64 data) { "
          ".reg .b32 r<%d>, x, y, f, i; .reg .b64 d<%d>, base;"
          ".reg .pred p; ld.param.u64 base, [data]; mov.u32 r0, %%tid.x; mov.u32 f, 0;\n",
          lines, lines);
  for (int i = 0; i < lines / PIECE_LINES; i++) fprintf(out, piece, i, i + 1);
  fputs("done: st.global.f32 [base], f; }\n", out);
  fclose(out);

  clock_t total = 0;
  for (int repeat = 0; repeat < times; repeat++) {
    struct diagnostic diagnostic;
    struct kernel kernel;
    clock_t start = clock();
    struct ptx_program *program =
        ptx_parse(&(struct ptx_source){"bench.ptx", text, length}, 1, &diagnostic);
    if (!program || !ptx_translate_kernel(program, 0, NULL, &kernel, &diagnostic)) {
      fprintf(stderr, "%s\n", diagnostic.text);
      exit(EXIT_FAILURE);
    }
    total += clock() - start;
    kernel_clear(&kernel);
    ptx_free(program);
  }
  free(text);
  return (double)total / times / CLOCKS_PER_SEC;
}

int main(void) {
  printf("%-14s %14s %14s %6s\n", "PTX", "10,000 lines", "100,000 lines", "ratio");
  for (size_t i = 0; i < COUNT_OF(shapes); i++) {
    // In turns, and for about as long each, so that both sizes see the same load on the host.
    double small = 0;
    double large = 0;
    for (int round = 0; round < ROUNDS; round++) {
      small += seconds_to_translate(shapes[i].piece, SMALL_LINES, GROWTH) / ROUNDS;
      large += seconds_to_translate(shapes[i].piece, GROWTH * SMALL_LINES, 1) / ROUNDS;
    }
    printf("%-14s %12.3f s %12.3f s %6.1f\n", shapes[i].name, small, large, large / small);
    fflush(stdout);
  }
}
