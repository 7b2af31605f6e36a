#include "harness/inspect/options.h"

#include <ctype.h>
#include <string.h>

#include "asm/base/text.h"

static bool starts_group_of_three(const char *text) {
  return *text == ',' && strspn(text + 1, "0123456789") == 3;
}

// Returns where the number ends, or NULL if there is none.
static const char *scan_number(const char *text, uint64_t *number) {
  if (!isdigit((unsigned char)*text)) return NULL;
  for (*number = 0; isdigit((unsigned char)*text) || starts_group_of_three(text); text++)
    if (*text != ',' && (__builtin_mul_overflow(*number, 10, number) ||
                         __builtin_add_overflow(*number, *text - '0', number)))
      return NULL;
  return text;
}

bool read_number_option(const char *variable, const char *text, uint64_t *number,
                        struct diagnostic *why) {
  const char *end = text ? scan_number(text, number) : "";
  return (end && !*end) || diagnose(why, "%s cannot be '%s': give a whole number", variable, text);
}

bool read_switch_option(const char *variable, const char *text, bool *is_on,
                        struct diagnostic *why) {
  *is_on = text && !strcmp(text, "1");
  return !text || *is_on || !strcmp(text, "0") ||
         diagnose(why, "%s cannot be '%s': give 1 or 0", variable, text);
}

bool read_range(const char *variable, const char *text, struct range allowed, struct range *range,
                struct diagnostic *why) {
  *range = allowed;
  if (!text) return true;
  const char *end = scan_number(text, &range->first);
  range->last = range->first;
  if (end && *end == '-') end = scan_number(end + 1, &range->last);
  if (!end || *end || range->first > range->last)
    return diagnose(why, "%s cannot be '%s': give a number, or a range such as 2-5", variable,
                    text);
  if (range->first < allowed.first)
    return diagnose(why, "%s cannot be '%s': the first is %s", variable, text,
                    with_commas(allowed.first).text);
  return range->last <= allowed.last || diagnose(why, "%s cannot be '%s': the last is %s", variable,
                                                 text, with_commas(allowed.last).text);
}
