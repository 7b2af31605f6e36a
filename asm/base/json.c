#include "asm/base/json.h"

#include <stdlib.h>

#include "asm/base/text.h"

json_t *json_text(const char *text) {
  char *valid = valid_utf8(text);
  json_t *json = valid ? json_string(valid) : NULL;
  free(valid);
  return json;
}

void set_count(json_t *object, const char *key, uint64_t count) {
  json_object_set_new_nocheck(object, key, json_integer((json_int_t)count));
}
