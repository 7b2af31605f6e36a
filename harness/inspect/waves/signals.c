#include "harness/inspect/waves/signals.h"

#include <endian.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "asm/base/array.h"

void signals_add_name(struct signals *self, signal_id id, const char *path) {
  char *kept = strdup(path);
  if (kept && ARRAY_APPEND(self->names, self->name_count, (struct signal_name){kept, id})) return;
  free(kept);
  self->ran_out = true;
}

signal_id signals_add(struct signals *self, uint32_t width, const char *path_format, ...) {
  char path[1024];
  va_list arguments;
  va_start(arguments, path_format);
  (void)vsnprintf(path, sizeof path, path_format, arguments);
  va_end(arguments);

  signal_id id = (signal_id)self->count;
  struct signal signal = {.width = width, .has_changed = true};
  for (uint32_t bit = 0; bit < width; bit += 8) bytes_add(&signal.value, "", 1);
  if (signal.value.ran_out || !ARRAY_APPEND(self->changed, self->changed_count, id) ||
      !ARRAY_APPEND(self->all, self->count, signal)) {
    bytes_clear(&signal.value);
    self->ran_out = true;
  }
  signals_add_name(self, id, path);
  return id;
}

void signals_clear(struct signals *self) {
  for (size_t i = 0; i < self->count; i++) bytes_clear(&self->all[i].value);
  for (size_t i = 0; i < self->name_count; i++) free(self->names[i].path);
  free(self->all);
  free(self->names);
  free(self->changed);
  *self = (struct signals){0};
}

// ---- Values ----

void signal_set(struct signals *self, signal_id id, const void *value, size_t size) {
  struct signal *signal = &self->all[id];
  if (size == signal->value.size && (size == 0 || !memcmp(signal->value.at, value, size))) return;
  signal->value.size = 0;
  bytes_add(&signal->value, value, size);
  self->ran_out |= signal->value.ran_out;
  if (!signal->has_changed) self->changed[self->changed_count++] = id;
  signal->has_changed = true;
}

void signal_set_text(struct signals *self, signal_id id, const char *text) {
  signal_set(self, id, text, strlen(text));
}

void signal_set_number(struct signals *self, signal_id id, uint64_t number) {
  uint32_t width = self->all[id].width;
  uint64_t bits = htobe64(number << (64 - width));
  signal_set(self, id, &bits, (width + 7) / 8);
}

void signals_commit(struct signals *self, uint64_t time, struct sink *sink) {
  for (size_t i = 0; i < self->changed_count; i++) {
    struct signal *signal = &self->all[self->changed[i]];
    signal->has_changed = false;
    sink->change(sink, time, self->changed[i], signal->value.at, signal->value.size);
  }
  self->changed_count = 0;
}

// ---- Names ----

// Goes from the scopes of one path to those of the next, and returns the next's own name.
static const char *change_scope(const char *from, const char *to,
                                const struct scope_visitor *visitor, void *context) {
  size_t shared = 0;
  for (size_t i = 0; from[i] && from[i] == to[i]; i++)
    if (from[i] == '.') shared = i + 1;
  for (const char *dot = from + shared; (dot = strchr(dot, '.')); dot++) visitor->leave(context);
  to += shared;
  for (const char *dot; (dot = strchr(to, '.')); to = dot + 1)
    visitor->enter(context, to, (size_t)(dot - to));
  return to;
}

void signals_visit(const struct signals *self, const struct scope_visitor *visitor, void *context) {
  const char *last = "";
  signal_id next_new = 0;
  for (size_t i = 0; i < self->name_count; i++) {
    const struct signal_name *name = &self->names[i];
    const char *own = change_scope(last, name->path, visitor, context);
    uint32_t width = self->all[name->signal].width;
    char with_range[1024];
    (void)snprintf(with_range, sizeof with_range, "%s [%u:0]", own, width - 1);
    visitor->name(context, width > 1 ? with_range : own, name->signal, name->signal != next_new);
    next_new += name->signal == next_new;
    last = name->path;
  }
  change_scope(last, "", visitor, context);
}
