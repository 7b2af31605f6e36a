#include "harness/inspect/inspection.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "harness/inspect/check/check.h"
#include "harness/inspect/report/report.h"
#include "harness/inspect/trace/trace.h"
#include "harness/inspect/waves/waves.h"

// ---- Opening ----

// An opener returns NULL once it has said why.
static bool add(struct inspection *self, struct observer *observer) {
  if (observer) self->observers[self->count++] = observer;
  return observer != NULL;
}

static bool can_serve(const struct observed_gpu *gpu, const char *variable, const char *value,
                      struct diagnostic *why) {
  return !value || gpu->has_rtl ||
         diagnose(why, "the %s device has no signals for %s: use rtl", gpu->device_name, variable);
}

static bool has_needed_waves(const struct inspection_options *options, struct diagnostic *why) {
  const char *variable = options->last_cycles ? "HEDDLE_LAST_CYCLES" : NULL;
  if (options->all_signals && strcmp(options->all_signals, "0") != 0)
    variable = "HEDDLE_ALL_SIGNALS";
  return options->waves || !variable ||
         diagnose(why, "%s needs HEDDLE_WAVES: name the waveform's file", variable);
}

static bool open_observers(struct inspection *self, const struct inspection_options *options,
                           struct diagnostic *why) {
  const struct observed_gpu *gpu = &self->gpu;
  if (!can_serve(gpu, "HEDDLE_WAVES", options->waves, why) ||
      !can_serve(gpu, "HEDDLE_TEXT_TRACE", options->text_trace, why) ||
      !can_serve(gpu, "HEDDLE_WATCH", options->watch, why) || !has_needed_waves(options, why) ||
      !selection_read(&self->selection, options, gpu->config, why))
    return false;
  if (options->watch && gpu->is_partly_model)
    return diagnose(why, "HEDDLE_WATCH would miss the model's stores: measure the whole run");
  if (options->watch && !add(self, watch_open(gpu, options->watch, why))) return false;
  if (options->report && !add(self, report_open(gpu, options->report, why))) return false;
  if (options->waves && !add(self, waves_open(gpu, options, why))) return false;
  if (options->trace && !add(self, timeline_open(gpu, options->trace, why))) return false;
  if (options->text_trace && !add(self, instructions_open(gpu, options->text_trace, why)))
    return false;
  if (options->check && !add(self, checkers_open(gpu, options->check, why))) return false;
  return true;
}

static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER;
static struct inspection *open_inspections;

bool inspection_open(struct inspection *self, struct observed_gpu gpu,
                     const struct inspection_options *options, struct diagnostic *why) {
  self->gpu = gpu;
  self->gpu.tap = &self->tap;
  self->gpu.selection = &self->selection;
  self->owner = getpid();
  pthread_mutex_lock(&open_lock);
  self->next_open = open_inspections;
  open_inspections = self;
  pthread_mutex_unlock(&open_lock);
  return open_observers(self, options, why);
}

// ---- Closing ----

void inspection_close(struct inspection *self) {
  pthread_mutex_lock(&open_lock);
  struct inspection **link = &open_inspections;
  while (*link && *link != self) link = &(*link)->next_open;
  if (*link) *link = self->next_open;
  pthread_mutex_unlock(&open_lock);

  if (self->owner != getpid()) return; // a forked child leaves its parent's files alone
  inspection_launch_ends(self, &(struct observed_ending){.fault = ISA_FAULT_STOPPED,
                                                         .message = "the program ended first"});
  for (size_t i = 0; i < self->count; i++) self->observers[i]->close(self->observers[i]);
  self->count = 0;
}

// For a program that never closes its GPU. The priority puts this after other destructors. A launch
// that has not ended may be running on another thread, so its observers are left alone.
__attribute__((destructor(101))) static void close_at_exit(void) {
  for (struct inspection *next, *self = open_inspections; self; self = next) {
    next = self->next_open;
    if (!self->in_launch) inspection_close(self);
  }
}

// ---- Events ----

#define TELL_ALL(self, event, ...)                                                                 \
  for (size_t i = 0; i < (self)->count; i++)                                                       \
    if ((self)->observers[i]->event) (self)->observers[i]->event((self)->observers[i], __VA_ARGS__)

void inspection_allocated(struct inspection *self, const struct allocation *allocation) {
  TELL_ALL(self, allocated, allocation);
}

void inspection_freed(struct inspection *self, const struct allocation *allocation) {
  TELL_ALL(self, freed, allocation);
}

void inspection_reset(struct inspection *self) {
  for (size_t i = 0; i < self->count; i++)
    if (self->observers[i]->reset) self->observers[i]->reset(self->observers[i]);
}

void inspection_copied(struct inspection *self, const struct observed_copy *copy) {
  TELL_ALL(self, copied, copy);
}

static bool pass_cycle(void *context, const struct retirement *port, uint64_t cycle,
                       struct diagnostic *why) {
  (void)why;
  struct inspection *self = context;
  for (size_t i = 0; i < self->watching_count; i++)
    self->watching[i]->cycle(self->watching[i], port, cycle);
  return true;
}

void inspection_launch_begins(struct inspection *self, const struct observed_launch *launch) {
  uint64_t number = ++self->launch.number;
  if (self->count == 0) return;
  self->launch = *launch;
  self->launch.number = number;
  self->in_launch = true;
  self->watching_count = 0;
  for (size_t i = 0; i < self->count; i++) {
    struct observer *observer = self->observers[i];
    if (observer->launch_begins && observer->launch_begins(observer, &self->launch) &&
        observer->cycle)
      self->watching[self->watching_count++] = observer;
  }
  self->tap.observer = self->watching_count ? pass_cycle : NULL;
  self->tap.context = self;
}

void inspection_launch_ends(struct inspection *self, const struct observed_ending *ending) {
  if (!self->in_launch) return;
  self->in_launch = false;
  self->tap.observer = NULL;
  TELL_ALL(self, launch_ends, &self->launch, ending);
}
