// The parts of the `lockstep` device, for a tool or a test that also wants the retirement port.
#pragma once
#include "harness/devices/device.h"
#include "harness/devices/retirement.h"

// Takes over an open `rtl` device, closing it on failure, and becomes its observer.
struct device *lockstep_device_wrap(struct device *rtl, const struct device_options *,
                                    struct diagnostic *);

// Its context is the lockstep device. An observer that replaces it must pass each cycle on to it.
retirement_observer lockstep_observe;
