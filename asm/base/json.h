// Small helpers over jansson.
#pragma once
#include <jansson.h>
#include <stdint.h>

json_t *json_text(const char *text); // in any encoding
void set_count(json_t *object, const char *key, uint64_t count);
