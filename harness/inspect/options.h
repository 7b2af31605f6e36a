// The options that open observers, as the user gave them, and how their values are read.
#pragma once
#include <stdint.h>

#include "asm/base/diagnostic.h"

// Each is NULL where it was not given.
struct inspection_options {
#define OPTION(name, variable, flag, value, help) const char *name;
#include "harness/inspect/options.def"
#undef OPTION
};

struct range {
  uint64_t first, last;
};

static inline bool in_range(struct range range, uint64_t value) {
  return range.first <= value && value <= range.last;
}

// A number may have commas, as in Heddle's messages. Where `text` is NULL, a number stays as it is,
// a range is all that is allowed, and a switch is off.
bool read_number_option(const char *variable, const char *text, uint64_t *, struct diagnostic *);
bool read_range(const char *variable, const char *text, struct range allowed, struct range *,
                struct diagnostic *);
bool read_switch_option(const char *variable, const char *text, bool *, struct diagnostic *);
