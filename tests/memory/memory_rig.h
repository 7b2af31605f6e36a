// What the memory system's suites share.
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "tests/support/rig.h"

// Runs a kernel's body, which must not fault. It starts with r0 = the thread's place in the grid.
static inline void run_body(struct rig *rig, uint32_t blocks, uint32_t threads, const char *body) {
  char text[4096];
  assert_true(snprintf(text, sizeof text,
                       "s2r r0, %%ctaid.x\ns2r r1, %%tid.x\nimad r0, r0, %u, r1\n%s\nexit", threads,
                       body) < (int)sizeof text);
  rig_assemble(rig, text);
  assert_int_equal(rig_run(rig, (struct rig_launch){.grid = {blocks}, .block = {threads}}),
                   ISA_FAULT_NONE);
}

static inline uint32_t counted(struct rig *rig, enum isa_chip_counter counter) {
  return rig_read(rig, ISA_HOST_CHIP_COUNTERS + 2 * counter);
}
