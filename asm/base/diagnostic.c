#include "asm/base/diagnostic.h"

#include <stdarg.h>
#include <stdio.h>

bool diagnose(struct diagnostic *diagnostic, const char *format, ...) {
  struct diagnostic fresh; // the old text may be one of the arguments
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
  va_end(arguments);
  *diagnostic = fresh;
  return false;
}
