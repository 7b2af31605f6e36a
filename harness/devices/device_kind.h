// The devices that HEDDLE_DEVICE can name.
#pragma once
#include "harness/devices/device.h"

struct device_kind {
  const char *name;
  struct device *(*open)(const struct device_options *, struct diagnostic *); // NULL for a board
  bool has_rtl;
};

// With no name, the default. Returns NULL, and lists the names, if there is no such device.
const struct device_kind *device_kind_named(const char *name, struct diagnostic *);
