// Opens the checkers, and hands the runtime's events to those that are on.
#include "harness/inspect/check/check.h"

#include <stdlib.h>
#include <string.h>

#include "asm/base/array.h"
#include "harness/inspect/check/checkers.h"

static struct checkers *of_observer(struct observer *observer) {
  return (struct checkers *)observer;
}

// ---- The runtime's events ----

static void allocated(struct observer *observer, const struct allocation *allocation) {
  struct checkers *self = of_observer(observer);
  if (regions_add(self, allocation)) return;
  alarms_lack_memory();
  self->on.memory = self->on.init = false;
}

static void freed(struct observer *observer, const struct allocation *allocation) {
  regions_retire(of_observer(observer), allocation);
}

static void reset(struct observer *observer) {
  struct checkers *self = of_observer(observer);
  if (self->on.leak) leak_check(self);
  while (self->live.first) regions_retire(self, &self->live.first->is);
  self->has_faulted = false;
}

static void copied(struct observer *observer, const struct observed_copy *copy) {
  if (of_observer(observer)->on.init) init_follow_copy(of_observer(observer), copy);
}

static bool launch_begins(struct observer *observer, const struct observed_launch *launch) {
  struct checkers *self = of_observer(observer);
  struct checked_launch **checked = &self->launches[launch->slot];
  if (!*checked) *checked = checked_launch_create(self);
  if (!*checked || !checked_launch_begin(*checked, launch)) {
    alarms_lack_memory();
    return false;
  }
  self->gpu->tap->listeners[launch->slot] = &(*checked)->listener;
  return true;
}

static void cycle(struct observer *observer, const struct observed_launch *launch,
                  const struct retirement *port, uint64_t number) {
  port_read(of_observer(observer)->launches[launch->slot], port, number);
}

// The runtime explains a fault that the hardware found.
static void launch_ends(struct observer *observer, const struct observed_launch *launch,
                        const struct observed_ending *ending) {
  struct checkers *self = of_observer(observer);
  self->gpu->tap->listeners[launch->slot] = NULL;
  if (self->launches[launch->slot]) checked_launch_end(self->launches[launch->slot]);
  alarms_tell_new(self, launch->number);
  if (ending->fault == ISA_FAULT_NONE) return;
  self->has_faulted = true;
  if (ending->fault != ISA_FAULT_STOPPED) alarms_fail_program();
}

static void close_checkers(struct observer *observer) {
  struct checkers *self = of_observer(observer);
  if (self->on.leak) leak_check(self);
  alarms_close(self);
  regions_clear(self);
  surveys_free(self->surveys);
  for (size_t slot = 0; slot < ISA_MAX_LAUNCHES; slot++)
    checked_launch_destroy(self->launches[slot]);
  free(self);
}

// ---- Opening ----

static bool is_word(const char *text, size_t length, const char *word) {
  return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

static bool parse_names(const char *list, struct checks *on, struct diagnostic *why) {
  const struct {
    const char *name;
    bool *is_on;
  } known[] = {{"memory", &on->memory}, {"race", &on->race}, {"init", &on->init},
               {"sync", &on->sync},     {"leak", &on->leak}, {"nan", &on->nan}};
  static const char SEPARATORS[] = ", \t\r\n";
  const char *name = list + strspn(list, SEPARATORS);
  do {
    size_t length = strcspn(name, SEPARATORS);
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(known); i++)
      if (is_word(name, length, "all") || is_word(name, length, known[i].name))
        found = *known[i].is_on = true;
    if (!found)
      return diagnose(why,
                      "there is no checker '%.*s': HEDDLE_CHECK is all, or a list from memory, "
                      "race, init, sync, leak and nan",
                      (int)length, name);
    name += length;
    name += strspn(name, SEPARATORS);
  } while (*name);
  return true;
}

struct observer *checkers_open(const struct observed_gpu *gpu, const char *names,
                               struct diagnostic *why) {
  struct checks on = {0};
  if (!parse_names(names, &on, why)) return NULL;
  if (!gpu->has_rtl && strcmp(gpu->device_name, "model") != 0) {
    diagnose(why, "HEDDLE_CHECK cannot see inside the %s device: use rtl or model",
             gpu->device_name);
    return NULL;
  }
  struct checkers *self = malloc(sizeof *self);
  if (self) {
    *self = (struct checkers){
        .observer = {.allocated = allocated,
                     .freed = freed,
                     .reset = reset,
                     .copied = copied,
                     .launch_begins = launch_begins,
                     .cycle = cycle,
                     .launch_ends = launch_ends,
                     .close = close_checkers},
        .gpu = gpu,
        .on = on,
    };
    return &self->observer;
  }
  diagnose(why, "the host has no memory for the checkers");
  return NULL;
}
