// Turns the retirement port into signals that can be read: warps, pipelines, banks and traffic.
#pragma once
#include "harness/inspect/code_text.h"
#include "harness/inspect/selection.h"
#include "harness/inspect/warps.h"
#include "harness/inspect/waves/signals.h"

// Scopes of one kind have the same signals.
enum view {
  VIEW_LAUNCH,
  VIEW_OWNER,
  VIEW_WARP,
  VIEW_PIPELINE,
  VIEW_BANKS,
  VIEW_MEMORY,
  VIEW_CACHES,
  VIEW_DRAM
};

enum look { LOOK_HIDDEN, LOOK_TEXT, LOOK_MARKED, LOOK_DECIMAL, LOOK_HEX };

enum view_signal {
#define SIGNAL(view, name, width, look) view##_##name,
#include "harness/inspect/waves/views.def"
#undef SIGNAL
  VIEW_SIGNAL_COUNT
};

extern const struct view_row {
  enum view view;
  const char *name;
  uint32_t width;
  enum look look;
} view_rows[VIEW_SIGNAL_COUNT];

// Such as sm0.warp3. `number` is that of the warp's slot, the scheduler or the channel.
struct scope_name {
  char text[32];
};
struct scope_name view_scope(enum view, uint32_t sm, uint32_t number);

struct views *views_create(struct signals *, const struct observed_gpu *, struct range sms);
void views_destroy(struct views *);

// A launch, as far as it is to be shown.
struct shown_launch {
  struct warp_tracker *tracker; // which has seen this cycle
  struct code_text code_text;
  uint64_t cycle;
};

// Shows a cycle. `shown` has a bit for each of the launches, by slot, whose SMs are to be seen at
// work; of any other, only the name. That cycle follows the last one shown, unless all was blanked.
void views_show(struct views *, struct shown_launch *launches, uint32_t shown,
                const struct retirement *, uint64_t time);
void views_blank(struct views *); // all but the ending
void views_show_ending(struct views *, const char *text);
