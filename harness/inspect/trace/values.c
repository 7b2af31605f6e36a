#include "harness/inspect/trace/values.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/model/ieee.h"

// With the fewest of the usual digits that give the same number back, and a point in any locale.
static void add_real(struct bytes *text, double value, bool is_double) {
  char digits[40];
  (void)snprintf(digits, sizeof digits, "%.*g", is_double ? 15 : 7, value);
  if (isfinite(value) && (is_double ? strtod(digits, NULL) : strtof(digits, NULL)) != value)
    (void)snprintf(digits, sizeof digits, "%.*g", is_double ? 17 : 9, value);
  char *comma = strchr(digits, ',');
  if (comma) *comma = '.';
  bytes_add_text(text, digits);
  if (!strpbrk(digits, ".en")) bytes_add_text(text, ".0");
}

static void add_signed(struct bytes *text, uint64_t bits, unsigned width) {
  uint64_t sign = UINT64_C(1) << (width - 1);
  if (bits & sign) bytes_add(text, "-", 1);
  bytes_add_number(text, bits & sign ? 2 * sign - bits : bits);
}

void add_value(struct bytes *text, enum parameter_type type, uint64_t bits) {
  enum { SMALL = 1 << 24 };
  switch (type) {
  case PARAMETER_F16: add_real(text, f16_value((uint32_t)bits), false); break;
  case PARAMETER_F32: add_real(text, f32_value((uint32_t)bits), false); break;
  case PARAMETER_F64: add_real(text, f64_value(bits), true); break;
  case PARAMETER_S8: add_signed(text, bits, 8); break;
  case PARAMETER_S16: add_signed(text, bits, 16); break;
  case PARAMETER_S32: add_signed(text, bits, 32); break;
  case PARAMETER_S64: add_signed(text, bits, 64); break;
  case PARAMETER_BYTES:
    if (bits <= UINT32_MAX && (uint32_t)(bits + SMALL) < 2 * SMALL)
      add_signed(text, bits, 32);
    else
      bytes_print(text, "%#" PRIx64, bits);
    break;
  default: bytes_add_number(text, bits);
  }
}
