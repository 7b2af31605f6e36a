#include "asm/base/array.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static size_t capacity_for(size_t count) {
  size_t capacity = count ? 1 : 0;
  while (capacity < count) capacity *= 2;
  return capacity;
}

bool array_reserve(void *items, size_t count, size_t extra, size_t item_size) {
  size_t most = SIZE_MAX / 4 / item_size;
  if (count > most || extra > most - count) return false;
  if (count + extra <= capacity_for(count)) return true;
  void *block;
  memcpy((void *)&block, items, sizeof block);
  void *grown = realloc(block, capacity_for(count + extra) * item_size);
  if (!grown) return false;
  memcpy(items, (void *)&grown, sizeof grown);
  return true;
}
