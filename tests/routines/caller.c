#include "tests/routines/caller.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "asm/assembler.h"
#include "asm/elf.h"
#include "harness/heddle.h"

static const char source[] = ".kernel caller\n"
                             ".param u32 *calls, u32 stride, u32 entry, u32 mode\n"
                             "  s2r r16, %ctaid.x\n"
                             "  s2r r17, %tid.x\n"
                             "  lea r16, r16, r17, 5\n"
                             "  imul r16, r16, stride\n"
                             "  ld.global.b64 r0, [calls + r16]\n"
                             "  ld.global.b64 r2, [calls + r16 + 8]\n"
                             "  ld.global.b64 r4, [calls + r16 + 16]\n"
                             "  mov r7, mode\n"
                             "  call r6, entry\n"
                             "  ballot r4, pt\n"
                             "  st.global.b64 [calls + r16 + 24], r0\n"
                             "  st.global.b64 [calls + r16 + 32], r2\n"
                             "  st.global [calls + r16 + 40], r4\n"
                             "  exit\n"
                             ".end\n";

static void check(heddle_status status) {
  if (status != HEDDLE_OK) fail_msg("%s", heddle_error());
}

static heddle_kernel *load_caller(heddle_gpu *gpu, const struct routine *routine, uint32_t *entry) {
  struct module module = {0};
  struct diagnostic diagnostic;
  void *elf = NULL;
  size_t size = 0;
  if (!assemble("caller.s", source, strlen(source), &module, &diagnostic) ||
      !routine_append(&module.kernels[0], routine, entry, &diagnostic) ||
      !elf_write_module(&module, &elf, &size, &diagnostic))
    fail_msg("%s", diagnostic.text);
  heddle_module *loaded = NULL;
  check(heddle_load_bytes(gpu, "caller.elf", elf, size, &loaded));
  free(elf);
  module_clear(&module);
  return heddle_kernel_at(loaded, 0);
}

void call_routine(const struct routine *routine, uint32_t mode, struct call *calls, size_t count) {
  heddle_gpu *gpu = NULL;
  check(heddle_open(&gpu, (const char *const[]){"device", "model", "config", "default", NULL}));
  uint32_t entry = 0, stride = sizeof *calls;
  heddle_kernel *kernel = load_caller(gpu, routine, &entry);

  void *buffer = NULL;
  check(heddle_allocate(gpu, &buffer, count * stride));
  check(heddle_copy_to_device(gpu, buffer, calls, count * stride));
  heddle_dim3 grid = {(uint32_t)(count / ISA_WARP_SIZE), 1, 1}, block = {ISA_WARP_SIZE, 1, 1};
  check(heddle_launch(kernel, grid, block, 0, (void *const[]){&buffer, &stride, &entry, &mode}, 4));
  check(heddle_copy_to_host(gpu, calls, buffer, count * stride));
  heddle_close(gpu);
}
