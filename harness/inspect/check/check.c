// Opens the checkers, and hands each event to those that are on.
#include "harness/inspect/check/check.h"

#include <stdlib.h>
#include <string.h>

#include "asm/base/array.h"
#include "harness/inspect/check/checkers.h"

static struct checkers *of_observer(struct observer *observer) {
  return (struct checkers *)observer;
}

static struct checkers *of_listener(struct listener *listener) {
  return (struct checkers *)((char *)listener - offsetof(struct checkers, listener));
}

// ---- The stream ----

static bool follows_meetings(const struct checkers *self) {
  return (self->on.race || self->on.sync) && self->survey->has_meetings;
}

static struct interest interest_in(const struct checkers *self, const struct site *site) {
  const struct checks on = self->on;
  enum isa_op op = site->in->op;
  if (site->access) return access_interest(self, site);
  bool is_wanted = op == ISA_OP_CALL || (op == ISA_OP_SHFL && on.sync) ||
                   ((is_meeting(op) || op == ISA_OP_EXIT) && follows_meetings(self));
  if (on.nan && !is_wanted) return nan_interest(self->launch->code, site);
  return (struct interest){.heed = is_wanted ? HEED_ALWAYS : HEED_NEVER};
}

static void declare_interests(struct checkers *self) {
  struct survey *survey = self->survey;
  for (uint32_t pc = 0; pc < survey->listing.length; pc++)
    survey->interests[pc] = interest_in(self, &survey->sites[pc]);
  self->listener.interests = survey->interests;
}

void checkers_forget_phases(struct checkers *self) {
  if (!self->survey->has_phases) return;
  survey_forget_phases(self->survey);
  declare_interests(self);
}

static void block_starts(struct listener *listener, uint32_t sm, uint32_t slot,
                         const uint32_t place[3]) {
  struct checkers *self = of_listener(listener);
  const struct isa_config *config = self->gpu->config;
  struct watched_block *block = &self->blocks[sm * config->blocks + slot];
  block->number = (uint32_t)(block - self->blocks);
  block->warps = &self->warps[sm * config->warps + slot * self->block_warps];
  memcpy(block->place, place, sizeof block->place);
  for (uint32_t index = 0; index < self->block_warps; index++) {
    struct watched_warp *warp = &block->warps[index];
    warp->block = block;
    warp->number = (uint32_t)(warp - self->warps);
    warp->index = index;
    warp->heard = &listener->warps[warp->number];
    warp->heard->is_followed = false;
    warp->has_called = 0;
    if (self->on.nan) nan_start_warp(self, warp);
  }
  if (self->on.race || self->on.sync) meetings_start_block(self, block);
  if (self->on.race) race_start_block(self, block, sm, slot);
}

static void issues(struct listener *listener, const struct issue *issue) {
  struct checkers *self = of_listener(listener);
  struct event event; // its addresses are too large to clear each time
  event.checkers = self;
  event.issue = issue;
  event.site = &self->survey->sites[issue->pc];
  event.warp = &self->warps[issue->warp];
  if (!issue->executing || !event.warp->block) return;

  enum isa_op op = event.site->in->op;
  bool computes = !event.site->access && event.site->d_words; // so it could make the first NaN
  bool holds_nan =
      self->on.nan && (computes || event.warp->heard->is_followed) && nan_check(&event);
  if (event.site->access) {
    access_issues(&event);
  } else if (op == ISA_OP_CALL && !event.site->in_library) {
    event.warp->has_called |= issue->executing;
    EACH_BIT(lane, issue->executing) event.warp->call_pcs[lane] = issue->pc;
  } else if (op == ISA_OP_SHFL && self->on.sync) {
    sync_check_shuffle(&event);
  } else if ((is_meeting(op) || op == ISA_OP_EXIT) && follows_meetings(self)) {
    meetings_follow(&event);
  }
  event.warp->heard->is_followed = holds_nan || (self->on.sync && event.warp->at_warpsync);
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
  struct survey *survey = survey_for(&self->surveys, launch->code);
  if (!survey) {
    alarms_lack_memory();
    return false;
  }
  self->survey = survey;
  self->launch = launch;
  self->block_threads = launch->block.x * launch->block.y * launch->block.z;
  self->block_warps = (self->block_threads + ISA_WARP_SIZE - 1) / ISA_WARP_SIZE;
  for (uint32_t pc = 0; pc < survey->listing.length; pc++) survey->sites[pc].region = NULL;
  declare_interests(self);
  self->gpu->tap->listeners[launch->slot] = &self->listener;
  return true;
}

static void cycle(struct observer *observer, const struct retirement *port, uint64_t number) {
  port_read(of_observer(observer), port, number);
}

// The runtime explains a fault that the hardware found.
static void launch_ends(struct observer *observer, const struct observed_launch *launch,
                        const struct observed_ending *ending) {
  struct checkers *self = of_observer(observer);
  self->gpu->tap->listeners[launch->slot] = NULL;
  alarms_tell_new(self);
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
  races_destroy(self->races);
  free(self->origins);
  free(self->steps);
  free(self->blocks);
  free(self->warps);
  free(self->listener.warps);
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
  const struct isa_config *config = gpu->config;
  size_t warps = (size_t)config->sms * config->warps;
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
        .listener = {.warps = calloc(warps, sizeof *self->listener.warps),
                     .block_starts = block_starts,
                     .issues = issues},
        .gpu = gpu,
        .on = on,
        .blocks = calloc((size_t)config->sms * config->blocks, sizeof *self->blocks),
        .warps = calloc(warps, sizeof *self->warps),
        .steps = steps_create(config),
        .races = on.race ? races_create(config) : NULL,
        .origins = on.nan ? origins_create(config) : NULL,
    };
    if (self->blocks && self->warps && self->listener.warps && self->steps &&
        (self->races || !on.race) && (self->origins || !on.nan))
      return &self->observer;
    close_checkers(&self->observer);
  }
  diagnose(why, "the host has no memory for the checkers");
  return NULL;
}
