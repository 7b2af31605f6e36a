#include "harness/devices/device_kind.h"

#include <string.h>

#include "asm/base/array.h"
#include "asm/base/text.h"

static const struct device_kind simulated[] = {
    {"rtl", rtl_device_open, true},
    {"model", model_device_open, false},
    {"lockstep", lockstep_device_open, true},
};

static const struct device_kind board = {"board", NULL, false};

const struct device_kind *device_kind_named(const char *name, struct diagnostic *why) {
  if (!name || !*name) return &simulated[0];
  if (!strncmp(name, "board:", strlen("board:"))) return &board;
  for (size_t i = 0; i < COUNT_OF(simulated); i++)
    if (!strcmp(simulated[i].name, name)) return &simulated[i];
  diagnose(why, "there is no device '%s': HEDDLE_DEVICE is ", name);
  for (size_t i = 0; i < COUNT_OF(simulated); i++) append(why, "%s, ", simulated[i].name);
  append(why, "board:PORT or board:sim");
  return NULL;
}
