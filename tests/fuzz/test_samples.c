// Gives each parser its samples, and seeded mutations of them. It needs no libFuzzer.
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "asm/base/text.h"
#include "tests/fuzz/targets.h"
#include "tests/runtime/fixture.h"

enum { MUTANTS_A_TARGET = 3000, MOST_CHANGES = 3, MOST_BYTES = 1 << 20, HANG_SECONDS = 600 };

static const char *folder; // of this program, and of the samples

// What is being read. It is exactly as long as its bytes, so that a sanitizer sees an overrun.
static char *input;
static size_t input_size;

static void try_mutant(const struct target *target, const char *sample, size_t size,
                       uint32_t number) {
  static char bytes[MOST_BYTES];
  memcpy(bytes, sample, size);
  for (uint32_t change = 0; number && change <= number % MOST_CHANGES; change++)
    size = mutate(bytes, size, sizeof bytes, number * MOST_CHANGES + change);
  input = memcpy(malloc(size + !size), bytes, input_size = size);
  target->read(input, size);
  free(input);
  input = NULL;
}

static void survives_mutants(void **state) {
  const struct target *target = *state;
  struct diagnostic text;
  diagnose(&text, "%s/samples/%s/*", folder, target->name);
  glob_t paths;
  assert_int_equal(glob(text.text, 0, NULL, &paths), 0);
  uint32_t number = 1;
  for (size_t i = 0; i < paths.gl_pathc; i++) {
    size_t size;
    char *sample = load_file(paths.gl_pathv[i], MOST_BYTES, &size, &text);
    assert_non_null(sample);
    try_mutant(target, sample, size, 0);
    while (number <= MUTANTS_A_TARGET * (i + 1) / paths.gl_pathc)
      try_mutant(target, sample, size, number++);
    free(sample);
  }
  globfree(&paths);
}

static int save_failed_input(void **state) {
  if (!input) return 0;
  struct diagnostic path;
  diagnose(&path, "%s/failed-%s", folder, ((const struct target *)*state)->name);
  write_bytes(path.text, input, input_size);
  print_error("the input is in %s\n", path.text);
  input = NULL;
  return 0;
}

int main(int argc, char **argv) {
  (void)argc;
  folder = dirname(argv[0]);
  alarm(HANG_SECONDS);
  int failures = 0;
  for (const struct target *target = targets; target->name; target++) {
    const struct CMUnitTest test[] = {
        {target->name, survives_mutants, NULL, save_failed_input, (void *)target}};
    failures += cmocka_run_group_tests_name("mutated samples", test, NULL, NULL);
  }
  return failures;
}
