#include "harness/inspect/inspection.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "asm/base/ending.h"
#include "harness/inspect/check/check.h"
#include "harness/inspect/report/report.h"
#include "harness/inspect/trace/trace.h"
#include "harness/inspect/waves/waves.h"

static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER; // taken before an inspection's own
static struct inspection *open_inspections;

static void lock(pthread_mutex_t *mutex) {
  note_holding_up_finish(true);
  pthread_mutex_lock(mutex);
}

static void unlock(pthread_mutex_t *mutex) {
  pthread_mutex_unlock(mutex);
  note_holding_up_finish(false);
}

static void close_for_signal(void);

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

static bool open_observers(struct inspection *self, const struct inspection_options *options,
                           struct diagnostic *why) {
  const struct observed_gpu *gpu = &self->gpu;
  if (!can_serve(gpu, "HEDDLE_WAVES", options->waves, why) ||
      !can_serve(gpu, "HEDDLE_TEXT_TRACE", options->text_trace, why) ||
      !can_serve(gpu, "HEDDLE_WATCH", options->watch, why) ||
      !selection_read(&self->selection, options, gpu->config, why) ||
      !choices_have_use(options, gpu, why))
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

bool inspection_open(struct inspection *self, struct observed_gpu gpu,
                     const struct inspection_options *options, struct diagnostic *why) {
  self->gpu = gpu;
  self->gpu.tap = &self->tap;
  self->gpu.selection = &self->selection;
  self->owner = getpid();
  pthread_mutex_init(&self->lock, NULL);
  if (!open_observers(self, options, why)) return false;
  if (self->count == 0) return true;
  self->is_open = true;
  lock(&open_lock);
  self->next_open = open_inspections;
  open_inspections = self;
  unlock(&open_lock);
  if (options->report || options->waves || options->trace || options->text_trace)
    finish_before_signals(close_for_signal);
  return true;
}

// ---- Events ----

#define TELL_ALL(self, event, ...)                                                                 \
  for (size_t i = 0; i < (self)->count; i++)                                                       \
    if ((self)->observers[i]->event) (self)->observers[i]->event((self)->observers[i], __VA_ARGS__)

void inspection_allocated(struct inspection *self, const struct allocation *allocation) {
  lock(&self->lock);
  TELL_ALL(self, allocated, allocation);
  unlock(&self->lock);
}

void inspection_freed(struct inspection *self, const struct allocation *allocation) {
  lock(&self->lock);
  TELL_ALL(self, freed, allocation);
  unlock(&self->lock);
}

void inspection_reset(struct inspection *self) {
  lock(&self->lock);
  for (size_t i = 0; i < self->count; i++)
    if (self->observers[i]->reset) self->observers[i]->reset(self->observers[i]);
  unlock(&self->lock);
}

void inspection_copied(struct inspection *self, const struct observed_copy *copy) {
  lock(&self->lock);
  self->gpu.has_used_streams |= copy->stream != 0;
  TELL_ALL(self, copied, copy);
  unlock(&self->lock);
}

// ---- Launches ----

static void pass_cycle_to(struct observer *observer, uint32_t slots, const struct observed_gpu *gpu,
                          const struct retirement *port) {
  EACH_BIT(slot, slots) {
    const struct isa_launch_record *record = &port->launches[slot];
    if (record->valid) observer->cycle(observer, &gpu->launches[slot], port, launch_cycle(record));
  }
  if (observer->chip_cycle) observer->chip_cycle(observer, port);
}

static bool pass_cycle(void *context, const struct retirement *port, struct diagnostic *why) {
  (void)why;
  struct inspection *self = context;
  lock(&self->lock);
  EACH_BIT(slot, self->seeking_match) {
    if (port->launches[slot].valid)
      matches_cycle(&self->matches, &self->selection, &self->gpu.launches[slot], port);
  }
  for (size_t i = 0; i < self->count; i++)
    if (self->wanted[i]) pass_cycle_to(self->observers[i], self->wanted[i], &self->gpu, port);
  unlock(&self->lock);
  return true;
}

// The RTL runs faster while it makes no records.
static void set_tap(struct inspection *self) {
  uint32_t wanted = self->seeking_match;
  for (size_t i = 0; i < self->count; i++) wanted |= self->wanted[i];
  self->tap.observer = wanted ? pass_cycle : NULL;
  self->tap.context = self;
}

static void begin_launch(struct inspection *self, const struct observed_launch *announced) {
  struct observed_launch *launch = &self->gpu.launches[announced->slot];
  const uint32_t bit = 1U << announced->slot;
  *launch = *announced;
  self->gpu.has_used_streams |= launch->stream || self->gpu.running;
  self->gpu.running |= bit;
  if (self->count == 0) return;
  launch->is_chosen = matches_launch_begins(&self->matches, &self->selection, launch);
  if (launch->is_chosen && matches_lack_thread(&self->matches, &self->selection))
    self->seeking_match |= bit;
  for (size_t i = 0; i < self->count; i++) {
    struct observer *observer = self->observers[i];
    if (observer->launch_begins && observer->launch_begins(observer, launch))
      self->wanted[i] |= bit;
  }
  set_tap(self);
}

static void end_launch(struct inspection *self, uint32_t slot,
                       const struct observed_ending *ending) {
  const struct observed_launch *launch = &self->gpu.launches[slot];
  const uint32_t bit = 1U << slot;
  if (!(self->gpu.running & bit)) return;
  self->gpu.running &= ~bit;
  self->seeking_match &= ~bit;
  for (size_t i = 0; i < self->count; i++) self->wanted[i] &= ~bit;
  set_tap(self);
  matches_launch_ends(&self->matches, launch, ending);
  TELL_ALL(self, launch_ends, launch, ending);
}

void inspection_launch_begins(struct inspection *self, const struct observed_launch *launch) {
  lock(&self->lock);
  begin_launch(self, launch);
  unlock(&self->lock);
}

void inspection_launch_ends(struct inspection *self, uint32_t slot,
                            const struct observed_ending *ending) {
  lock(&self->lock);
  end_launch(self, slot, ending);
  unlock(&self->lock);
}

// ---- Closing ----

static void close_observers(struct inspection *self) {
  const struct observed_ending ending = {.fault = ISA_FAULT_STOPPED,
                                         .message = "the program ended first"};
  EACH_BIT(slot, self->gpu.running) end_launch(self, slot, &ending);
  struct diagnostic why;
  bool has_matched = !self->is_open || matches_any(&self->matches, &self->selection, &why);
  if (!has_matched) {
    (void)fprintf(stderr, "heddle: %s\n", why.text);
    fail_at_exit(LOST_OUTPUT_STATUS);
  }
  self->selection.is_empty = !has_matched || !self->matches.has_launch;
  for (size_t i = 0; i < self->count; i++) self->observers[i]->close(self->observers[i]);
  self->count = 0;
  self->is_open = false;
}

// It keeps the list locked meanwhile, so that a signal waits for the files.
void inspection_close(struct inspection *self) {
  lock(&open_lock);
  struct inspection **link = &open_inspections;
  while (*link && *link != self) link = &(*link)->next_open;
  if (*link) *link = self->next_open;
  if (self->owner == getpid()) close_observers(self); // a forked child leaves its parent's alone
  unlock(&open_lock);
}

// For a program that never closes its GPU. The priority puts this after other destructors. A launch
// that has not ended may be running on another thread, so its observers are left alone.
__attribute__((destructor(101))) static void close_at_exit(void) {
  for (struct inspection *next, *self = open_inspections; self; self = next) {
    next = self->next_open;
    if (!self->gpu.running) inspection_close(self);
  }
}

// The locks are never given back: the program is ending, and no thread may use an observer again.
static void close_for_signal(void) {
  lock(&open_lock);
  for (struct inspection *self = open_inspections; self; self = self->next_open) {
    if (self->owner != getpid()) continue;
    lock(&self->lock);
    self->gpu.is_interrupted = true;
    close_observers(self);
  }
}
