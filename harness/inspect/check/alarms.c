// Keeps each distinct fault with a count, tells it once, and fails the program.
#include <stdio.h>
#include <stdlib.h>

#include "asm/base/array.h"
#include "asm/base/ending.h"
#include "harness/inspect/check/checkers.h"
#include "harness/inspect/rerun.h"

enum { MOST_ALARMS = 100, ALARM_STATUS = 3 };

struct fault_key {
  const struct survey *survey;
  enum fault_kind kind;
  uint64_t first, second;
};

struct alarm {
  struct fault_key key;
  uint64_t launch, cycle; // of the first; a leak has neither
  uint64_t count;
  uint64_t told_count; // of those, the ones in that launch
  bool is_told;
  struct diagnostic message;
};

// ---- The exit status ----

void alarms_fail_program(void) { fail_at_exit(ALARM_STATUS); }

void alarms_lack_memory(void) {
  (void)fputs("heddle: the host is out of memory, so the checkers may miss faults\n", stderr);
  alarms_fail_program();
}

// ---- Raising ----

static struct diagnostic *count_fault(struct checkers *self, struct fault_key key, uint64_t launch,
                                      uint32_t count) {
  for (size_t i = self->alarm_count; i-- > 0;) {
    const struct fault_key *known = &self->alarms[i].key;
    if (known->first != key.first || known->second != key.second || known->kind != key.kind ||
        known->survey != key.survey)
      continue;
    struct alarm *alarm = &self->alarms[i];
    alarm->count += count;
    if (alarm->launch == launch && !alarm->is_told) alarm->told_count += count;
    return NULL;
  }
  alarms_fail_program();
  if (self->alarm_count < MOST_ALARMS &&
      ARRAY_APPEND(
          self->alarms, self->alarm_count,
          (struct alarm){.key = key, .launch = launch, .count = count, .told_count = count}))
    return &self->alarms[self->alarm_count - 1].message;
  self->untold += count;
  return NULL;
}

struct diagnostic *alarm_raise(const struct event *event, enum fault_kind kind, uint32_t pc,
                               uint32_t other_pc, uint32_t count) {
  struct checkers *self = event->checkers;
  const struct survey *survey = event->launch->survey;
  uint64_t line = survey->sites[pc].line, other = survey->sites[other_pc].line;
  struct fault_key key = {survey, kind, line < other ? line : other, line < other ? other : line};
  struct diagnostic *message = count_fault(self, key, event->launch->is->number, count);
  if (!message) return NULL;
  diagnose(message, "%s ", readable_name(survey->listing.symbol).text);
  self->alarms[self->alarm_count - 1].cycle = event->issue->cycle;
  return message;
}

struct diagnostic *alarm_raise_leak(struct checkers *self, const struct region *region) {
  return count_fault(self, (struct fault_key){NULL, FAULT_LEAK, region->is.size, region->is.kind},
                     0, 1);
}

// ---- Words ----

void append_actor(struct diagnostic *text, const struct event *event, struct actor actor) {
  const struct observed_launch *launch = event->launch->is;
  const uint32_t *block = event->warp->block->place;
  heddle_dim3 thread = thread_place(launch->block, actor.thread);
  append(text, "at ");
  append_place(text, launch->code, actor.pc);
  append(text, ", block (%u,%u,%u), thread (%u,%u,%u)", block[0], block[1], block[2], thread.x,
         thread.y, thread.z);
}

void append_when(struct diagnostic *text, const struct event *event) {
  const struct observed_launch *launch = event->launch->is;
  append(text, ", cycle %s", with_commas(event->issue->cycle).text);
  if (launch->number > 1) append(text, " of launch %s", with_commas(launch->number).text);
}

void append_here(struct diagnostic *text, const struct event *event, unsigned lane) {
  append(text, "\n  ");
  append_actor(text, event, actor_of(event, lane));
  append_when(text, event);
}

// ---- Telling ----

void alarms_tell_new(struct checkers *self, uint64_t launch) {
  for (size_t i = 0; i < self->alarm_count; i++) {
    struct alarm *alarm = &self->alarms[i];
    if (alarm->is_told || alarm->launch != launch) continue;
    alarm->is_told = true;
    if (alarm->told_count > 1)
      append(&alarm->message, "\n  it happened %s times%s", with_commas(alarm->told_count).text,
             alarm->key.survey ? " in that launch" : "");
    if (alarm->key.survey && self->gpu->has_rtl && !self->gpu->is_partly_model)
      append_rerun(&alarm->message, self->gpu, launch, alarm->cycle);
    (void)fflush(stdout);
    (void)fprintf(stderr, "heddle: %s\n", alarm->message.text);
  }
}

void alarms_close(struct checkers *self) {
  uint64_t total = 0, told = 0;
  for (size_t i = 0; i < self->alarm_count; i++) {
    total += self->alarms[i].count;
    told += self->alarms[i].told_count;
  }
  if (total > told || self->alarm_count > 1)
    (void)fprintf(stderr, "heddle: the checkers found %zu fault%s, %s times in all\n",
                  self->alarm_count, self->alarm_count == 1 ? "" : "s", with_commas(total).text);
  if (self->untold)
    (void)fprintf(stderr, "heddle: other faults, which are not shown, happened %s times\n",
                  with_commas(self->untold).text);
  free(self->alarms);
}
