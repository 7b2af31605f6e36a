// Chooses the cycles to record, and their times. A cycle is a nanosecond. The first recorded
// launch's times are its cycles, and each later launch starts at the next round thousand.
#include "harness/inspect/waves/waves.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "harness/inspect/waves/layout.h"
#include "harness/inspect/waves/rtl_signals.h"
#include "harness/inspect/waves/views.h"

enum { LAUNCH_STEP = 1000, CYCLES_AFTER_HALT = 16 };

enum interest { INTEREST_NONE, INTEREST_WARP, INTEREST_ISSUE, INTEREST_SPLIT, INTEREST_FAULT };

struct waves {
  struct observer observer;
  const struct observed_gpu *gpu;
  const struct selection *selection;
  uint64_t last_cycles; // 0 to keep them all
  struct recording file;
  struct signals signals;
  struct views *views;
  struct rtl_signals rtl;
  struct warp_tracker *tracker;
  struct sink *sink; // NULL until the first cycle is recorded
  struct contents contents;
  enum interest interest; // of the place that the contents name
  char note[NOTE_BYTES];

  uint64_t launch_count;
  uint64_t launch_time, time;  // of this launch's cycle 0, and of the last change
  uint64_t last_running_cycle; // before the launch was halted
  bool is_recording;           // a cycle of this launch was
};

static bool is_vcd(const char *path) {
  const char *ending = strrchr(path, '.');
  return ending && !strcasecmp(ending, ".vcd");
}

static void commit(struct waves *self, uint64_t time) {
  if (!self->sink && !self->signals.ran_out) {
    contents_to_note(&self->contents, self->note);
    self->sink =
        (is_vcd(self->file.path) ? vcd_open : fst_open)(&self->signals, &self->file, self->note);
    if (self->sink && self->last_cycles)
      self->sink = last_cycles_open(&self->signals, &self->file,
                                    self->last_cycles + CYCLES_AFTER_HALT, self->sink);
  }
  if (!self->sink || self->signals.ran_out) recording_fail(&self->file, ENOMEM);
  if (!self->file.has_failed) signals_commit(&self->signals, time, self->sink);
  self->time = time;
}

static void flush(struct waves *self) {
  self->contents.last_time = self->time;
  contents_to_note(&self->contents, self->note);
  if (self->sink) self->sink->flush(self->sink, self->note);
}

// ---- Where to look first ----

static void notice(struct waves *self, enum interest interest, const struct tracked_warp *warp,
                   uint64_t time) {
  if (!in_range(self->selection->sms, warp->sm)) return;
  if (warp->slot >= self->contents.slots) self->contents.slots = warp->slot + 1;
  if (interest <= self->interest) return;
  self->interest = interest;
  self->contents.time = time;
  self->contents.sm = warp->sm;
  self->contents.slot = warp->slot;
}

static void notice_live_warps(struct waves *self, enum interest interest, uint64_t time) {
  const struct warp_tracker *tracker = self->tracker;
  for (size_t i = 0; i < (size_t)tracker->sms * tracker->slots; i++)
    if (tracker->warps[i].now.state != ISA_WARP_STATE_ABSENT)
      notice(self, interest, &tracker->warps[i], time);
}

static void notice_changes(struct waves *self, uint64_t time) {
  const struct warp_tracker *tracker = self->tracker;
  for (size_t i = 0; i < tracker->changed_count; i++) {
    bool issues = tracker->changed[i]->now.state == ISA_WARP_STATE_ISSUING;
    notice(self, issues ? INTEREST_ISSUE : INTEREST_WARP, tracker->changed[i], time);
  }
  for (size_t i = 0; i < tracker->restacked_count; i++)
    if (tracker->restacked[i]->event == STACK_SPLIT)
      notice(self, INTEREST_SPLIT, tracker->restacked[i], time);
}

static void notice_fault(struct waves *self, const struct observed_ending *ending) {
  uint64_t time = self->launch_time + self->last_running_cycle;
  if (time > self->time || self->last_running_cycle < self->selection->cycles.first) return;
  const struct warp_tracker *tracker = self->tracker;
  bool is_hang = ending->fault == ISA_FAULT_DEADLOCK || ending->fault == ISA_FAULT_TIMEOUT ||
                 ending->fault == ISA_FAULT_STOPPED;
  for (size_t i = 0; i < (size_t)tracker->sms * tracker->slots; i++) {
    const struct tracked_warp *warp = &tracker->warps[i];
    bool is_at_fault = warp->sm == ending->fault_sm && warp->slot == ending->fault_slot;
    bool holds_others_up =
        warp->now.state != ISA_WARP_STATE_ABSENT && warp->now.state != ISA_WARP_STATE_BARRIER;
    if (is_hang ? holds_others_up : is_at_fault) notice(self, INTEREST_FAULT, warp, time);
  }
  notice_live_warps(self, INTEREST_FAULT, time);
}

// ---- Events ----

static bool launch_begins(struct observer *observer, const struct observed_launch *launch) {
  struct waves *self = (struct waves *)observer;
  if (!selects_launch(self->selection, launch, &self->launch_count) || self->file.has_failed)
    return false;
  warp_tracker_clear(self->tracker);
  views_begin_launch(self->views, launch);
  self->launch_time = self->sink ? round_up(self->time + 1, LAUNCH_STEP) : 0;
  self->last_running_cycle = 0;
  return true;
}

static void record_cycle(struct observer *observer, const struct retirement *port, uint64_t cycle) {
  struct waves *self = (struct waves *)observer;
  if (self->file.has_failed) return;
  warp_tracker_update(self->tracker, port, cycle);
  if (self->tracker->is_running) self->last_running_cycle = cycle;
  // After a halt, caches are written back. That must not push the fault out of the last cycles.
  bool is_aftermath = self->last_cycles && cycle >= self->last_running_cycle + CYCLES_AFTER_HALT;
  if (!in_range(self->selection->cycles, cycle) || is_aftermath) return;

  uint64_t time = self->launch_time + cycle;
  if (!self->is_recording) {
    views_catch_up(self->views, self->tracker);
    notice_live_warps(self, INTEREST_WARP, time);
  }
  self->is_recording = true;
  views_show(self->views, self->tracker, port, cycle);
  if (self->gpu->tap->wants_every_signal) rtl_signals_sample(&self->rtl, self->gpu->tap->simulator);
  notice_changes(self, time);
  commit(self, time);
}

static void launch_ends(struct observer *observer, const struct observed_launch *launch,
                        const struct observed_ending *ending) {
  (void)launch;
  struct waves *self = (struct waves *)observer;
  if (!self->is_recording) return;
  self->is_recording = false;
  if (ending->message) notice_fault(self, ending);
  char first_line[256] = "";
  if (ending->message)
    (void)snprintf(first_line, sizeof first_line, "%.*s", (int)strcspn(ending->message, "\n"),
                   ending->message);
  views_end_launch(self->views, first_line);
  commit(self, self->time + 1);
  if (!self->last_cycles || ending->message) flush(self);
}

static void close_waves(struct observer *observer) {
  struct waves *self = (struct waves *)observer;
  if (self->last_cycles && self->sink && !self->file.is_open) { // there was no fault
    self->contents.time = self->time > self->last_cycles ? self->time - self->last_cycles : 0;
    flush(self);
  }
  if (self->sink) self->sink->close(self->sink);
  recording_close(&self->file);
  rtl_signals_clear(&self->rtl);
  views_destroy(self->views);
  warp_tracker_destroy(self->tracker);
  signals_clear(&self->signals);
  free(self);
}

struct observer *waves_open(const struct observed_gpu *gpu,
                            const struct inspection_options *options, struct diagnostic *why) {
  const struct selection *selection = gpu->selection;
  uint64_t last_cycles = 0;
  if (!read_number_option("HEDDLE_LAST_CYCLES", options->last_cycles, &last_cycles, why) ||
      !read_switch_option("HEDDLE_ALL_SIGNALS", options->all_signals, &gpu->tap->wants_every_signal,
                          why))
    return NULL;
  struct waves *self = calloc(1, sizeof *self);
  if (self) {
    self->observer = (struct observer){.launch_begins = launch_begins,
                                       .cycle = record_cycle,
                                       .launch_ends = launch_ends,
                                       .close = close_waves};
    self->gpu = gpu;
    self->selection = selection;
    self->last_cycles = last_cycles < UINT64_MAX / 2 ? last_cycles : UINT64_MAX / 2;
    self->contents = (struct contents){.first_sm = selection->sms.first,
                                       .last_sm = selection->sms.last,
                                       .schedulers = gpu->config->schedulers,
                                       .channels = gpu->config->dram_channels,
                                       .sm = selection->sms.first,
                                       .has_all_signals = gpu->tap->wants_every_signal};
    self->rtl = (struct rtl_signals){.signals = &self->signals, .sms = selection->sms};
    self->tracker = warp_tracker_create(gpu->config);
    self->views = views_create(&self->signals, gpu, selection->sms);
    if (recording_init(&self->file, selection, options->waves, "the waveform") && self->tracker &&
        self->views && !self->signals.ran_out)
      return &self->observer;
    close_waves(&self->observer);
  }
  diagnose(why, "the host is out of memory");
  return NULL;
}
