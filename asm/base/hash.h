// FNV-1a, for naming what is kept from one run to the next. It guards against accidents only.
#pragma once
#include <stddef.h>
#include <stdint.h>

#define EMPTY_HASH UINT64_C(0xcbf29ce484222325)

static inline void hash_mix(uint64_t *hash, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) *hash = (*hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
}
