// libFuzzer's way in. The variable FUZZ_TARGET names the parser.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/targets.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

static const struct target *target = targets;

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
  (void)argc, (void)argv;
  const char *name = getenv("FUZZ_TARGET");
  while (target->name && !(name && strcmp(target->name, name) == 0)) target++;
  if (target->name) return setenv("CMOCKA_TEST_ABORT", "1", 1); // so that the input is saved
  (void)fputs("Set FUZZ_TARGET to a name from tests/fuzz/targets.c\n", stderr);
  exit(EXIT_FAILURE);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  target->read((const char *)bytes, size);
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
  return seed % 3 ? mutate((char *)bytes, size, capacity, seed)
                  : LLVMFuzzerMutate(bytes, size, capacity);
}
