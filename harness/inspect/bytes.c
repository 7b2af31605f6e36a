#include "harness/inspect/bytes.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(struct bytes *self, size_t more) {
  if (self->at && self->capacity - self->size >= more) return true;
  size_t capacity = 2 * (self->size + more) + 8;
  uint8_t *moved = realloc(self->at, capacity);
  self->ran_out |= !moved;
  if (!moved) return false;
  self->at = moved;
  self->capacity = capacity;
  return true;
}

void bytes_add(struct bytes *self, const void *more, size_t size) {
  if (size == 0 || !make_room(self, size)) return;
  memcpy(self->at + self->size, more, size);
  self->size += size;
}

void bytes_add_text(struct bytes *self, const char *text) { bytes_add(self, text, strlen(text)); }

void bytes_add_number(struct bytes *self, uint64_t number) {
  char digits[20];
  size_t first = sizeof digits;
  do digits[--first] = (char)('0' + number % 10);
  while (number /= 10);
  bytes_add(self, digits + first, sizeof digits - first);
}

void bytes_print(struct bytes *self, const char *format, ...) {
  for (size_t room = 64; make_room(self, room);) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf((char *)self->at + self->size, room, format, arguments);
    va_end(arguments);
    if (length < 0) return;
    if ((size_t)length < room) {
      self->size += (size_t)length;
      return;
    }
    room = (size_t)length + 1;
  }
}

void bytes_clear(struct bytes *self) {
  free(self->at);
  *self = (struct bytes){0};
}
