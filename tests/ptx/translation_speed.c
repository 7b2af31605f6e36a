// The time and memory that kernels of 10,000 and 100,000 lines take to translate, in several
// shapes.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "asm/base/array.h"
#include "asm/ptx/ptx.h"

enum { SMALL_LINES = 10000, GROWTH = 10, PIECE_LINES = 10, ROUNDS = 5, MOST_GROWTH = 15 };

// A piece has ten lines. It takes the sum in r(i) to r(i + 1), and d(i) is its own.
#define LOAD "mad.wide.u32 d%1$d, r%1$d, 4, base;\nld.global.u32 x, [d%1$d + 8];\n"
#define MIX "shr.u32 y, x, 3;\nmad.lo.u32 y, y, %1$d, x;\nxor.b32 r%2$d, y, r%1$d;\n"

// In these shapes the pieces of a branch all follow those that load r(i), and come before those
// that use it. So 1,000 or 10,000 values are live across as many branches.
#define LOAD_VALUE "ld.volatile.u32 x, [base];\nxor.b32 r%1$d, x, %1$d;\n"
#define TEST "ld.volatile.u32 x, [base + 4];\nsetp.lt.u32 p, x, %1$d;\n"
#define CHANGE "add.u32 r%1$d, r%1$d, x;\n"
#define STORE "st.volatile.u32 [base], x;\n"
#define USE_VALUE "xor.b32 f, f, r%1$d;\nmul.lo.u32 f, f, 3;\n"

static const struct shape {
  const char *name, *piece;
  const char *before, *after; // NULL for none
} shapes[] = {
    {"one block", .piece = LOAD MIX
                  "cvt.rn.f32.u32 x, y;\nfma.rn.f32 f, f, x, 0f3f000001;\nmul.f32 x, f, f;\n"
                  "add.u64 base, base, 4;\nst.global.f32 [base], x;\n"},
    {"branches", .piece = LOAD "setp.lt.u32 p, x, %1$d;\nmov.u32 r%2$d, x;\n@p bra l%1$d;\n" MIX
                               "st.global.u32 [base], y;\nl%1$d:\n"},
    {"early exits", .piece = LOAD MIX "add.f32 f, f, y;\nsetp.lt.u32 p, x, %1$d;\n@p bra done;\n"
                                      "add.f32 f, f, x;\nst.global.f32 [base], f;\n"},
    {"loops", .piece =
                  "mov.u32 i, r%1$d;\nl%1$d: mad.wide.u32 d%1$d, i, 12, base;\nld.global.u32 x, "
                  "[d%1$d];\n" MIX
                  "add.f32 f, f, y;\nadd.u32 i, i, 1;\nsetp.ne.u32 p, i, %1$d;\n@p bra l%1$d;\n"},
    {"routines", .piece = LOAD MIX "div.rn.f32 f, f, x;\nrem.u32 y, y, x;\nsqrt.rn.f32 x, f;\n"
                                   "add.u32 x, x, y;\nst.global.u32 [base], x;\n"},
    {"live values", TEST "@p bra l%1$d;\n" STORE STORE "l%1$d:\n", LOAD_VALUE, USE_VALUE},
    {"changed values", TEST "@p bra l%1$d;\n" STORE CHANGE "l%1$d:\n", LOAD_VALUE, USE_VALUE},
    {"changed, one join", TEST CHANGE STORE "@p bra join;\nl%1$d:\n", LOAD_VALUE, USE_VALUE},
    {"changed in a loop", TEST CHANGE STORE "@p bra start;\nl%1$d:\n", LOAD_VALUE, USE_VALUE},
};

static void put_pieces(FILE *out, const char *piece, int count) {
  for (int i = 0; piece && i < count; i++) fprintf(out, piece, i, i + 1);
}

static char *make_text(const struct shape *shape, int lines) {
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  fprintf(out,
          ".version 7.0\n.entry k(.param .u64 data) { "
          ".reg .b32 r<%d>, x, y, f, i; .reg .b64 d<%d>, base;"
          ".reg .pred p; ld.param.u64 base, [data]; mov.u32 r0, %%tid.x; mov.u32 f, 0;\n",
          lines, lines);
  put_pieces(out, shape->before, lines / PIECE_LINES);
  fputs("start:\n", out);
  put_pieces(out, shape->piece, lines / PIECE_LINES);
  fputs("join:\n", out);
  put_pieces(out, shape->after, lines / PIECE_LINES);
  fputs("done: st.global.f32 [base], f; }\n", out);
  fclose(out);
  return text;
}

static double seconds_to_translate(const char *text) {
  struct diagnostic diagnostic;
  struct kernel kernel;
  clock_t start = clock();
  struct ptx_program *program =
      ptx_parse(&(struct ptx_source){"bench.ptx", text, strlen(text)}, 1, &diagnostic);
  if (!program || !ptx_translate_kernel(program, 0, NULL, &kernel, &diagnostic)) {
    fprintf(stderr, "%s\n", diagnostic.text);
    exit(EXIT_FAILURE);
  }
  clock_t spent = clock() - start;
  kernel_clear(&kernel);
  ptx_free(program);
  return (double)spent / CLOCKS_PER_SEC;
}

// The peak of a process that translates the text, or that does nothing if there is none.
static double peak_megabytes(const char *text) {
  if (!fork()) {
    if (text) seconds_to_translate(text);
    _exit(EXIT_SUCCESS);
  }
  int status = 0;
  struct rusage usage;
  if (wait3(&status, 0, &usage) < 0 || status) exit(EXIT_FAILURE);
  return (double)usage.ru_maxrss * 1024 / 1e6;
}

// Gives whether the shape meets its target, which those with many live values have.
static bool measure(const struct shape *shape) {
  char *small = make_text(shape, SMALL_LINES);
  char *large = make_text(shape, GROWTH * SMALL_LINES);
  double idle = peak_megabytes(NULL);
  double small_memory = peak_megabytes(small) - idle;
  double large_memory = peak_megabytes(large) - idle;
  // The best of several turns, each about as long for both sizes, since the host may be busy.
  double small_time = INFINITY;
  double large_time = INFINITY;
  for (int round = 0; round < ROUNDS; round++) {
    double total = 0;
    for (int i = 0; i < GROWTH; i++) total += seconds_to_translate(small);
    small_time = fmin(small_time, total / GROWTH);
    large_time = fmin(large_time, seconds_to_translate(large));
  }
  free(small);
  free(large);
  bool meets = !shape->before || (large_time <= MOST_GROWTH * small_time &&
                                  large_memory <= MOST_GROWTH * small_memory);
  printf("%-18s %7.3f s %7.3f s %5.1f %7.1f MB %7.1f MB %5.1f%s\n", shape->name, small_time,
         large_time, large_time / small_time, small_memory, large_memory,
         large_memory / small_memory, meets ? "" : "  MISSED");
  fflush(stdout);
  return meets;
}

// An argument picks the shapes whose names hold it.
int main(int argc, char **argv) {
  printf("%-18s %9s %9s %5s %10s %10s %5s\n", "Lines of PTX", "10,000", "100,000", "ratio",
         "10,000", "100,000", "ratio");
  fflush(stdout);
  bool meets = true;
  for (size_t i = 0; i < COUNT_OF(shapes); i++)
    if (argc < 2 || strstr(shapes[i].name, argv[1])) meets &= measure(&shapes[i]);
  return meets ? EXIT_SUCCESS : EXIT_FAILURE;
}
