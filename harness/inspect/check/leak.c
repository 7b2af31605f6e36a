// The `leak` checker: allocations that are still there at the end, or at a reset.
#include <string.h>

#include "harness/inspect/check/checkers.h"

// The host's own lines are unknown, so an allocation is named by the first access to it.
void leak_note_use(const struct event *event, struct region *region, unsigned lane) {
  if (region->first_use || !region->number) return;
  struct diagnostic text;
  diagnose(&text, "%s ", readable_name(event->launch->survey->listing.symbol).text);
  append_actor(&text, event, actor_of(event, lane));
  region->first_use = strdup(text.text);
}

void leak_check(struct checkers *self) {
  if (self->has_faulted || self->gpu->is_interrupted) return;
  for (const struct region *region = self->live.first; region; region = region->next) {
    struct diagnostic *text = region->number ? alarm_raise_leak(self, region) : NULL;
    if (!text) continue;
    diagnose(text, "the program leaked %s: number %s of its %s was never freed",
             region_name(region).text, with_commas(region->number).text,
             with_commas(self->allocations).text);
    if (region->first_use)
      append(text, "\n  first used by %s", region->first_use);
    else
      append(text, "\n  no kernel used it");
  }
  alarms_tell_new(self, 0);
}
