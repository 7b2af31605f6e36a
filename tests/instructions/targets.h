// Runs a suite on the model, and in lockstep on a wide and a narrow machine. A test's state is a
// rig. CONFIGS, if it is set, names the configurations to keep.
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "tests/support/rig.h"

static int open_model(void **state) {
  *state = rig_open(model_device_open, "default");
  return 0;
}

static int open_wide(void **state) {
  *state = rig_open(lockstep_device_open, "default");
  return 0;
}

static int open_narrow(void **state) {
  *state = rig_open(lockstep_device_open, "ulx3s");
  return 0;
}

static bool is_wanted(const char *config) {
  const char *configs = getenv("CONFIGS");
  return !configs || strstr(configs, config);
}

#define RUN_ON(tests, device, config, open)                                                        \
  (is_wanted(config) ? cmocka_run_group_tests_name(device ", " config, tests, open, rig_tear_down) \
                     : 0)

#define RUN_ON_EVERY_TARGET(tests)                                                                 \
  (RUN_ON(tests, "model", "default", open_model) +                                                 \
   RUN_ON(tests, "lockstep", "default", open_wide) +                                               \
   RUN_ON(tests, "lockstep", "ulx3s", open_narrow))

// Runs a kernel's body on zeroed data, and returns its fault.
static inline enum isa_fault run_body(struct rig *rig, struct rig_launch launch, const char *body) {
  memset(rig->data, 0, RIG_DATA_WORDS * sizeof *rig->data);
  rig_assemble(rig, body);
  return rig_run(rig, launch);
}
