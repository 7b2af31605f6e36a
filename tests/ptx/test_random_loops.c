// Random counted loops that read bytes through far bases, with indices near where they wrap. Each
// must read exactly the bytes that 64-bit arithmetic names, or fault if one of them lies far away.
// PTX_PROGRAMS sets how many to try.
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "asm/base/array.h"
#include "tests/ptx/running.h"

enum { BYTES = 1 << 17, MAX_INPUTS = 40, MAX_STREAMS = 5, MAX_TRIPS = 24 };

// How a load finds its address. A follower's index is the first stream's, plus `start`.
enum kind { WORD_INDEX, FOLLOWER, PAIR_INDEX, POINTER, KIND_COUNT };
enum ending { COUNT_DOWN, COUNT_UP, COUNT_IN_PAIR, BELOW_BOUND, NEAR_WRAP, ENDING_COUNT };

struct stream {
  enum kind kind;
  bool is_signed;
  uint64_t start, step, scale;
  uint64_t row;  // added to a word, once that is extended
  uint64_t base; // from the start of the data, like every address here
  int offset;
};

struct trial {
  uint64_t random;
  FILE *text;
  struct stream streams[MAX_STREAMS];
  unsigned stream_count, trips, input_count;
  union {
    uint64_t inputs[MAX_INPUTS];
    uint8_t bytes[BYTES];
    uint32_t words[BYTES / 4];
  } data;
};

#define DRAW(trial, count) draw(&(trial)->random, count)
#define ONE_OF(trial, ...)                                                                         \
  ((const int64_t[]){__VA_ARGS__})[DRAW(trial, COUNT_OF(((const int64_t[]){__VA_ARGS__})))]
#define PUT(trial, ...) fprintf((trial)->text, __VA_ARGS__)

static uint64_t extended(uint64_t word, bool is_signed) {
  return is_signed ? (uint64_t)(int32_t)word : (uint32_t)word;
}

static uint64_t address_at(const struct trial *trial, const struct stream *stream, unsigned trip) {
  const struct stream *mover = stream->kind == FOLLOWER ? trial->streams : stream;
  uint64_t index = mover->start + trip * mover->step + (mover == stream ? 0 : stream->start);
  if (stream->kind <= FOLLOWER) index = extended(index, stream->is_signed) + stream->row;
  return stream->base + index * stream->scale + (uint64_t)stream->offset;
}

static void draw_stream(struct trial *trial, struct stream *stream, bool is_tame) {
  bool can_follow = stream != trial->streams && trial->streams[0].kind == WORD_INDEX;
  enum kind kind = can_follow && DRAW(trial, 4) ? FOLLOWER : DRAW(trial, KIND_COUNT);
  *stream = (struct stream){.kind = kind == FOLLOWER && !can_follow ? WORD_INDEX : kind};
  stream->is_signed = DRAW(trial, 2);
  stream->start = (uint64_t)ONE_OF(trial, 0, 1 << 29, 1 << 30, 1LL << 31, 1LL << 32, -(1LL << 40));
  stream->start = is_tame ? DRAW(trial, 999) : stream->start + DRAW(trial, 400) - 300;
  stream->step = (uint64_t)ONE_OF(trial, 1, 1, 2, 4, 4, 8, 16, 3, 64, -1, -4);
  stream->scale = kind == POINTER ? 1 : (uint64_t)ONE_OF(trial, 1, 2, 4, 4, 8, 16, 12, 32);
  stream->offset = (int)ONE_OF(trial, 0, 0, 5, -8, 32767, 40000, -70000);
  stream->row = (uint64_t)ONE_OF(trial, 0, 0, 0, 9, -(1LL << 33));
  stream->base = BYTES / 2 - address_at(trial, stream, 0);
}

// The translator is told the number, or must load it.
static void put_input(struct trial *trial, const char *name, unsigned stream, uint64_t number) {
  if (DRAW(trial, 3)) {
    PUT(trial, "ld.global.u64 %s%u, [data + %u];\n", name, stream, 8 * trial->input_count);
    trial->data.inputs[trial->input_count++] = number;
  } else {
    PUT(trial, "mov.u64 %s%u, %" PRIu64 ";\n", name, stream, number);
  }
}

static void put_setup(struct trial *trial, unsigned i) {
  const struct stream *stream = &trial->streams[i];
  put_input(trial, "base", i, stream->base);
  put_input(trial, "index", i, stream->start);
  put_input(trial, "row", i, stream->row);
  put_input(trial, "step", i, stream->step);
  PUT(trial, "add.u64 base%u, base%u, data; cvt.u32.u64 word%u, index%u;\n", i, i, i, i);
  PUT(trial, "cvt.u32.u64 small%u, step%u;\n", i, i);
  if (DRAW(trial, 2)) PUT(trial, "cvt.s64.s32 step%u, small%u;\n", i, i);
  if (stream->kind == POINTER) PUT(trial, "add.u64 index%u, index%u, base%u;\n", i, i, i);
}

static void put_load(struct trial *trial, unsigned i) {
  const struct stream *stream = &trial->streams[i];
  if (stream->kind == FOLLOWER) PUT(trial, "add.u32 t, word0, word%u;", i);
  if (stream->kind == WORD_INDEX) PUT(trial, "mov.u32 t, word%u;", i);
  if (stream->kind <= FOLLOWER && stream->row)
    PUT(trial, "cvt.%s at, t; add.u64 at, at, row%u; mad.lo.u64 at, at, %" PRIu64 ", base%u;",
        stream->is_signed ? "s64.s32" : "u64.u32", i, stream->scale, i);
  else if (stream->kind <= FOLLOWER)
    PUT(trial, "mad.wide.%c32 at, t, %" PRIu64 ", base%u;", stream->is_signed ? 's' : 'u',
        stream->scale, i);
  else if (stream->kind == PAIR_INDEX)
    PUT(trial, "mad.lo.u64 at, index%u, %" PRIu64 ", base%u;", i, stream->scale, i);
  else
    PUT(trial, "mov.u64 at, index%u;", i);
  PUT(trial, "ld.global.u8 t, [at + %d]; mad.lo.u32 sum, sum, 33, t;\n", stream->offset);
}

static void put_loop(struct trial *trial) {
  enum ending ending = DRAW(trial, ENDING_COUNT);
  int unit = (int)ONE_OF(trial, 1, 1, 2, 4, 3);
  put_input(trial, "count", 0, (uint64_t)unit * trial->trips);
  if (unit != 3 && DRAW(trial, 4)) PUT(trial, "and.b64 count0, count0, %d;", -unit);
  PUT(trial, "cvt.u32.u64 n, count0; mov.u32 i, 0; mov.u64 count1, 0; mov.u32 sum, 0;\n");
  // The bound is as high, or the start as low, as the comparison allows. It may lie between steps.
  bool is_signed = DRAW(trial, 2);
  bool is_strict = DRAW(trial, 2);
  if (ending == NEAR_WRAP) {
    uint32_t least = is_signed ? 1U << 31 : 0;
    put_input(trial, "count", 1,
              DRAW(trial, 2) ? least : least - 1 - (uint32_t)unit * trial->trips);
    PUT(trial, "cvt.u32.u64 i, count1; add.u32 n, n, i; sub.u32 n, n, %u;\n",
        DRAW(trial, (uint32_t)unit) + !is_strict);
  }
  PUT(trial, "loop: %s\n", DRAW(trial, 3) ? "" : ".pragma \"nounroll\";");
  for (unsigned i = 0; i < trial->stream_count; i++) put_load(trial, i);
  for (unsigned i = 0; i < trial->stream_count; i++) {
    if (trial->streams[i].kind == WORD_INDEX)
      PUT(trial, "add.u32 word%u, word%u, small%u;", i, i, i);
    if (trial->streams[i].kind > FOLLOWER) PUT(trial, "add.u64 index%u, index%u, step%u;", i, i, i);
  }
  PUT(trial, "add.u32 i, i, %d; add.u64 count1, count1, %d;\n", unit, unit);
  if (ending == COUNT_DOWN) PUT(trial, "sub.u32 n, n, %d; setp.ne.u32 p, n, 0;", unit);
  if (ending == COUNT_UP) PUT(trial, "setp.ne.u32 p, i, n;");
  if (ending == COUNT_IN_PAIR) PUT(trial, "setp.ne.u64 p, count1, count0;");
  if (ending == BELOW_BOUND) PUT(trial, "setp.lt.s32 p, i, n;");
  if (ending == NEAR_WRAP)
    PUT(trial, "setp.%s.%c32 p, n, i;", is_strict ? "gt" : "ge", is_signed ? 's' : 'u');
  PUT(trial, "@p bra loop;\n");
}

// The first `reread` streams are read once more after the loop, from the values that it leaves.
static char *write_kernel(struct trial *trial, unsigned reread) {
  char *text = NULL;
  size_t size = 0;
  trial->text = open_memstream(&text, &size);
  PUT(trial, PTX_HEADER ".entry k(.param .u64 pointer) .maxnreg %d {\n", DRAW(trial, 4) ? 255 : 16);
  PUT(trial, ".reg .b64 data, at, count<2>, base<9>, row<9>, index<9>, step<9>; .reg .pred p;\n"
             ".reg .b32 t, n, i, sum, word<9>, small<9>; ld.param.u64 data, [pointer];\n");
  for (unsigned i = 0; i < trial->stream_count; i++) put_setup(trial, i);
  put_loop(trial);
  for (unsigned i = 0; i < reread; i++) put_load(trial, i);
  PUT(trial, "st.global.u32 [data], sum; }");
  fclose(trial->text);
  return text;
}

static bool sum_on_host(const struct trial *trial, unsigned reread, uint32_t *sum) {
  for (unsigned trip = 0; trip <= trial->trips; trip++)
    for (unsigned i = 0; i < (trip < trial->trips ? trial->stream_count : reread); i++) {
      uint64_t address = address_at(trial, &trial->streams[i], trip);
      if (address >= BYTES) return false;
      *sum = 33 * *sum + trial->data.bytes[address];
    }
  return true;
}

static void random_loops_read_the_right_bytes(void **state) {
  (void)state;
  static struct trial trial;
  const char *wanted = getenv("PTX_PROGRAMS");
  for (uint64_t seed = 0; seed < (wanted ? strtoull(wanted, NULL, 10) : 400); seed++) {
    trial.random = seed;
    trial.input_count = 0;
    trial.stream_count = 1 + DRAW(&trial, MAX_STREAMS);
    trial.trips = 1 + DRAW(&trial, MAX_TRIPS);
    for (size_t i = 0; i < COUNT_OF(trial.data.words); i++)
      trial.data.words[i] = DRAW(&trial, UINT32_MAX);
    bool is_tame = DRAW(&trial, 2);
    for (unsigned i = 0; i < trial.stream_count; i++)
      draw_stream(&trial, &trial.streams[i], is_tame && DRAW(&trial, 8));
    unsigned reread = DRAW(&trial, trial.stream_count + 1);
    char *text = write_kernel(&trial, reread);
    uint32_t sum = 0;
    heddle_status expected = sum_on_host(&trial, reread, &sum) ? HEDDLE_OK : HEDDLE_FAULT;
    heddle_status status = run_ptx(NULL, (const char *[]){text}, 1, 1, trial.data.words, BYTES / 4);
    if (status != expected || (!status && trial.data.words[0] != sum))
      fail_msg("seed %" PRIu64 " gave status %d, for %d, or a wrong sum:\n%s", seed, status,
               expected, text);
    free(text);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_loops_read_the_right_bytes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
