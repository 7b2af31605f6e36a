// A module comes back unchanged from its disassembly, and from its ELF file.
#include "tests/asm/modules.h"

#include <elf.h>

#include "asm/elf.h"
#include "isa/isa.h"

static void assert_disassembly_assembles(const struct module *module) {
  char *text = must_disassemble(module);
  struct module again = must_assemble(text);
  assert_same_module(module, &again);
  module_clear(&again);
  free(text);
}

static uint64_t next_random(uint64_t *state) {
  *state ^= *state << 13;
  *state ^= *state >> 7;
  *state ^= *state << 17;
  return *state;
}

// Walks at random among an operation's valid words, so that it reaches every field.
static void every_operation_survives_disassembly(void **state) {
  (void)state;
  uint64_t random = 1;
  for (uint32_t op = 0; op < ISA_OP_COUNT; op++) {
    if (!isa_operations[op].name) continue;
    struct module module = must_assemble(".kernel k\n.param u8 b, u32 *c, f64 d\nexit\n.end");
    struct kernel *kernel = module.kernels;
    struct isa_instruction instruction = isa_blank(op);
    if (op == ISA_OP_CVT) instruction.to = ISA_NUMBER_TYPE_F32;
    if (op == ISA_OP_CALL) instruction.d = 0;
    uint64_t word;
    assert_null(isa_encode(&instruction, &word));
    for (int step = 0; step < 1500; step++) {
      const struct isa_field *field = &isa_fields[1 + next_random(&random) % (ISA_FIELD_COUNT - 1)];
      static const uint64_t favourites[] = {0, 1, 64, 66, 67, 68, 255, UINT64_MAX};
      uint64_t value = next_random(&random);
      if (step % 2) value = favourites[value % COUNT_OF(favourites)];
      uint64_t mask = ((UINT64_C(1) << field->bits) - 1) << field->low;
      uint64_t changed = (word & ~mask) | (value << field->low & mask);
      if (changed == word || isa_decode(changed, &instruction)) continue;
      word = changed;
      assert_true(ARRAY_APPEND(kernel->code, kernel->code_length, word));
    }
    assert_disassembly_assembles(&module);
    module_clear(&module);
  }
}

static void everything_survives_disassembly(void **state) {
  (void)state;
  struct module module = must_assemble(EVERYTHING);
  assert_disassembly_assembles(&module);
  module_clear(&module);
}

static uint8_t *image_of_everything(size_t *size) {
  struct module module = must_assemble(EVERYTHING);
  struct diagnostic diagnostic;
  void *image;
  assert_true(elf_write_module(&module, &image, size, &diagnostic));
  module_clear(&module);
  return image;
}

static void everything_survives_elf(void **state) {
  (void)state;
  size_t size;
  uint8_t *image = image_of_everything(&size);
  struct module module = must_assemble(EVERYTHING);
  struct module again;
  struct diagnostic diagnostic;
  assert_true(elf_read_module("a.elf", image, size, &again, &diagnostic));
  assert_same_module(&module, &again);
  module_clear(&module);
  module_clear(&again);
  free(image);
}

// Format 1 left a pointer out of the list if the code read its upper word.
static void format_1_gains_its_narrowed_pointers(void **state) {
  (void)state;
  struct module module = must_assemble(".kernel k\n.param u8 *a, u8 *b\n.narrowed 8\n"
                                       "mov r0, c[a + 4]\nst.global [a], r0\n.end");
  struct diagnostic diagnostic;
  void *image;
  size_t size;
  assert_true(elf_write_module(&module, &image, &size, &diagnostic));
  module_clear(&module);
  for (uint8_t version = 1; version <= 2; version++) {
    ((uint8_t *)memmem(image, size, "Heddle", 7))[8] = version;
    assert_true(elf_read_module("a.elf", image, size, &module, &diagnostic));
    assert_int_equal(module.kernels[0].narrowed_count, version == 1 ? 2 : 1);
    assert_int_equal(module.kernels[0].narrowed[0].offset, 8);
    module_clear(&module);
  }
  free(image);
}

static void assert_refused(const uint8_t *image, size_t size, const char *why) {
  struct module module;
  struct diagnostic diagnostic;
  assert_false(elf_read_module("a.elf", image, size, &module, &diagnostic));
  assert_contains(diagnostic.text, why);
}

static void bad_elf_files_are_refused_by_cause(void **state) {
  (void)state;
  size_t size;
  uint8_t *image = image_of_everything(&size);
  assert_refused(image + 1, size - 1, "a.elf: this is not an ELF file");
  for (size_t cut = SELFMAG; cut < size; cut++) assert_refused(image, cut, "truncated");
  uint8_t *owner = memmem(image, size, "Heddle", 7);
  owner[8]++;
  assert_refused(image, size, "format version 3");
  owner[0]++;
  assert_refused(image, size, "not Heddle's");
  image[offsetof(Elf32_Ehdr, e_machine)] = EM_X86_64;
  assert_refused(image, size, "another processor");
  free(image);
}

static void a_damaged_elf_file_is_refused_or_sound(void **state) {
  (void)state;
  size_t size;
  size_t refused = 0;
  uint8_t *image = image_of_everything(&size);
  for (size_t i = 0; i < size; i++) {
    struct module module;
    struct diagnostic diagnostic;
    image[i] ^= 0x84;
    if (elf_read_module("a.elf", image, size, &module, &diagnostic))
      free(must_disassemble(&module));
    else
      refused++;
    module_clear(&module);
    image[i] ^= 0x84;
  }
  assert_true(refused > 100);
  free(image);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_operation_survives_disassembly),
      cmocka_unit_test(everything_survives_disassembly),
      cmocka_unit_test(everything_survives_elf),
      cmocka_unit_test(format_1_gains_its_narrowed_pointers),
      cmocka_unit_test(bad_elf_files_are_refused_by_cause),
      cmocka_unit_test(a_damaged_elf_file_is_refused_or_sound),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
