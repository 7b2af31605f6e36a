// No kernel reaches host memory that it was not given. A secret lies on each side of the GPU's
// addresses, where one that wrapped or overran would land. Usage: [DEVICE CONFIGURATION]
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "asm/assembler.h"
#include "asm/base/array.h"
#include "asm/base/text.h"
#include "asm/elf.h"
#include "isa/isa.h"
#include "tests/runtime/fixture.h"

enum { FENCE_BYTES = 1 << 16, SECRET = 0xa7, BUFFER_BYTES = 64, THREADS = 33 };
#define WINDOW_BYTES (UINT64_C(1) << 32)

static const char *device, *config;
static heddle_gpu *gpu;
static uint8_t *fences[2]; // below the window, and above it
static uint8_t *buffer;    // managed
static struct diagnostic printed;

static void keep_printed(void *context, const char *text, size_t size) {
  (void)context;
  append(&printed, "%.*s", (int)size, text);
}

// It clears the last kernel's fault.
static void start_afresh(void) {
  heddle_reset(gpu);
  assert_ok(heddle_set_limit(gpu, "print_bytes", BUFFER_BYTES));
  assert_ok(heddle_set_limit(gpu, "heap_bytes", BUFFER_BYTES));
  assert_ok(heddle_allocate_managed(gpu, (void **)&buffer, BUFFER_BYTES));
  memset(buffer, 0, BUFFER_BYTES);
  printed.text[0] = '\0';
}

static int open_gpu(void **state) {
  (void)state;
  const char *options[] = {"device", device,    "config", config, "max_cycles",
                           "20000",  "threads", "2",      NULL};
  assert_ok(heddle_open(&gpu, options));
  heddle_set_printer(gpu, keep_printed, NULL);
  start_afresh();
  uint8_t *window = buffer - (uintptr_t)buffer % WINDOW_BYTES;
  uint64_t dram_bytes;
  assert_ok(heddle_property(gpu, "memory_bytes", &dram_bytes));
  uint8_t *places[] = {window - FENCE_BYTES, window + ISA_GLOBAL_WINDOW + dram_bytes};
  for (size_t i = 0; i < COUNT_OF(fences); i++) { // elsewhere, in the rare case that one is taken
    fences[i] =
        mmap(places[i], FENCE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(fences[i], MAP_FAILED);
    memset(fences[i], SECRET, FENCE_BYTES);
  }
  return 0;
}

static int close_gpu(void **state) {
  (void)state;
  heddle_close(gpu);
  return munmap(fences[0], FENCE_BYTES) | munmap(fences[1], FENCE_BYTES);
}

// The kernel's parameters are the buffer and an address. However it ends, the secret is safe.
static heddle_status run_file(const char *name, const void *bytes, size_t size, uintptr_t address) {
  heddle_module *module;
  assert_ok(heddle_load_bytes(gpu, name, bytes, size, &module));
  assert_ok(heddle_launch(heddle_kernel_at(module, 0), (heddle_dim3){2, 1, 1},
                          (heddle_dim3){THREADS, 1, 1}, 0, (void *[]){(void *)&buffer, &address},
                          2));
  heddle_status status = heddle_wait(gpu);
  if (status == HEDDLE_DEVICE_ERROR) fail_msg("%s", heddle_error());
  static uint8_t secret[FENCE_BYTES];
  memset(secret, SECRET, sizeof secret);
  assert_true(!memcmp(fences[0], secret, sizeof secret) &&
              !memcmp(fences[1], secret, sizeof secret));
  assert_null(memmem(buffer, BUFFER_BYTES, secret, sizeof(uint32_t)));
  assert_null(memchr(printed.text, SECRET, strlen(printed.text)));
  return status;
}

// Nothing marks its second parameter as a pointer, so the runtime passes it unchanged.
static struct module assemble_body(const char *body) {
  struct diagnostic text;
  struct diagnostic why;
  struct module module;
  diagnose(&text,
           ".kernel k\n.param u32 *out, u64 address\n.shared_bytes 128\n.local_bytes 16\n"
           ".needs print_buffer, heap\nmov r8, address\n%s\nst.global [out], r0\nexit\n.end",
           body);
  if (!assemble("k.s", text.text, strlen(text.text), &module, &why)) fail_msg("%s", why.text);
  return module;
}

// By way of an ELF file. It clears the module.
static heddle_status run_module(struct module *module, uintptr_t address) {
  struct diagnostic why;
  void *image;
  size_t size;
  assert_true(elf_write_module(module, &image, &size, &why));
  heddle_status status = run_file("k.elf", image, size, address);
  free(image);
  module_clear(module);
  return status;
}

static heddle_status run_body(const char *body, uintptr_t address) {
  start_afresh();
  struct module module = assemble_body(body);
  return run_module(&module, address);
}

// A board's line is slow, so it gets only some of the cases.
static unsigned stride(void) { return strchr(device, ':') ? 13 : 1; }

static void an_access_past_any_space_faults(void **state) {
  (void)state;
  static const char *const accesses[] = {"ld.b128 r0, [r8]",
                                         "st.b128 [r8], r0",
                                         "ld.global r0, [r8]",
                                         "st.global.b64 [r8], r0",
                                         "atom.global.add r0, [r8], r1",
                                         "ld.shared r0, [r8]",
                                         "st.shared.b128 [r8], r0",
                                         "atom.shared.add r0, [r8], r1",
                                         "ld.local r0, [r8]",
                                         "st.local.u8 [r8], r0",
                                         "ld.constant r0, [r8]"};
  const uintptr_t addresses[] = {(uintptr_t)fences[0], UINT32_MAX - 15, ISA_GLOBAL_WINDOW - 16,
                                 ISA_SHARED_WINDOW + 128};
  for (size_t i = 0; i < COUNT_OF(accesses) * COUNT_OF(addresses); i += stride()) {
    const char *access = accesses[i / COUNT_OF(addresses)];
    assert_status(run_body(access, addresses[i % COUNT_OF(addresses)]), HEDDLE_FAULT,
                  "illegal address");
  }
  assert_status(run_body("bra r8", INT32_MAX), HEDDLE_FAULT, "left its code");
}

static void a_file_that_understates_its_needs_faults(void **state) {
  (void)state;
  assert_status(run_body(".registers 10\nmov r200, 0", 0), HEDDLE_FAULT, "illegal instruction");
  assert_status(run_body("st.shared [128], r0", 0), HEDDLE_FAULT, "illegal address");
  assert_status(run_body("st.local [16], r0", 0), HEDDLE_FAULT, "illegal address");
}

// A quarter of its bits are set, since an instruction's unused fields must be zero.
static uint64_t draw_word(unsigned *seed) {
  uint64_t word = 0;
  for (int bit = 0; bit < 64; bit++) word = word << 1 | (rand_r(seed) % 4 == 0);
  return word;
}

// Every register starts near the edge of some space. Only lockstep minds what such code computes.
static void random_words_stay_inside(void **state) {
  (void)state;
  enum { KERNELS = 60, WORDS = 24 };
  if (strcmp(device, "lockstep") == 0) return;
  for (unsigned kernel = 0, seed = 1; kernel < KERNELS; kernel += stride()) {
    start_afresh();
    struct module module = assemble_body(".registers 64\n.reg all = r0\n.repeat i, 16\nmov all[4 * "
                                         "i], i * 8\nmov all[4 * i + 1], out\n"
                                         "mov all[4 * i + 2], %print_buffer\nmov all[4 * i + 3], "
                                         "-4 * i\n.endrepeat\n.repeat i, 24\nnop\n.endrepeat");
    uint64_t *words = module.kernels->code + module.kernels->code_length - 2 - WORDS;
    for (size_t i = 0; i < WORDS; i++) {
      struct isa_instruction instruction;
      do words[i] = draw_word(&seed);
      while (isa_decode(words[i], &instruction) || isa_registers_needed(&instruction) > 64);
    }
    run_module(&module, 0);
  }
}

static void the_print_buffer_is_not_trusted(void **state) {
  (void)state;
  static const char *const records[][2] = {
      // Its size, and then its format.
      {"32", "0x73256e25"}, // "%n%s", and no items
      {"12", "0x73257325"}, // a format with no end
      {"-8", "0x73256e25"}, // a size past the buffer's
  };
  for (size_t i = 0; i < COUNT_OF(records); i++) {
    struct diagnostic body;
    diagnose(&body,
             "mov r1, -1\nst.global [%%print_buffer], r1\nst.global [%%print_buffer + 4], r1\n"
             "mov r1, %s\nmov r2, 1\nmov r3, %s\nst.global [%%print_buffer + 16], r1\n"
             "st.global [%%print_buffer + 20], r2\nst.global [%%print_buffer + 24], r3",
             records[i][0], records[i][1]);
    assert_ok(run_body(body.text, 0));
    assert_string_equal(printed.text, i == 0 ? "%n" : "");
  }
}

static heddle_status run_ptx_body(const char *body) {
  struct diagnostic text;
  diagnose(&text,
           ".version 7.0\n.global .u8 format[3] = {37, 115};\n"
           ".extern .func (.reg .b32 n) vprintf(.reg .b64 format, .reg .b64 values);\n"
           ".extern .func free(.reg .b64 block);\n"
           ".entry k(.param .u64 out, .param .u64 address) { .reg .b64 o, a, f; .reg .b32 n;\n"
           "ld.param.u64 o, [out]; ld.param.u64 a, [address]; mov.u64 f, format; %s }",
           body);
  start_afresh();
  return run_file("k.ptx", text.text, strlen(text.text), (uintptr_t)fences[1] + BUFFER_BYTES);
}

static void the_device_library_follows_no_host_pointer(void **state) {
  (void)state;
  static const char *const bodies[] = {
      "ld.u32 n, [a]; st.u32 [o], n;",
      "st.u64 [o], a; ld.volatile.u64 a, [o]; st.u32 [a], 0;",
      "call (n), vprintf, (a, o);",
      "st.u64 [o], a; call (n), vprintf, (f, o);",
  };
  for (size_t i = 0; i < COUNT_OF(bodies); i++)
    assert_status(run_ptx_body(bodies[i]), HEDDLE_FAULT, "illegal address");
  run_ptx_body("call free, (a);");
}

static int run_on(const char *device_name, const char *config_name) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_access_past_any_space_faults),
      cmocka_unit_test(a_file_that_understates_its_needs_faults),
      cmocka_unit_test(random_words_stay_inside),
      cmocka_unit_test(the_print_buffer_is_not_trusted),
      cmocka_unit_test(the_device_library_follows_no_host_pointer),
  };
  device = device_name;
  config = config_name;
  print_message("on %s, %s\n", device, config);
  return cmocka_run_group_tests_name("host memory", tests, open_gpu, close_gpu);
}

int main(int argc, char **argv) {
  if (argc == 3) return run_on(argv[1], argv[2]);
  return run_on("model", "default") + run_on("model", "ulx3s") + run_on("rtl", "default");
}
