// The allocations that are live, and the latest of those that have been freed.
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness/inspect/check/checkers.h"

enum { MOST_FREED = 4096 };

static void append_region(struct region_list *list, struct region *region) {
  region->previous = list->last;
  region->next = NULL;
  *(list->last ? &list->last->next : &list->first) = region;
  list->last = region;
  list->count++;
}

static void unlink_region(struct region_list *list, const struct region *region) {
  *(region->previous ? &region->previous->next : &list->first) = region->next;
  *(region->next ? &region->next->previous : &list->last) = region->previous;
  list->count--;
}

static void forget_oldest_freed(struct checkers *self) {
  struct region *region = self->freed.first;
  unlink_region(&self->freed, region);
  free(region->first_use);
  free(region);
}

bool regions_add(struct checkers *self, const struct allocation *allocation) {
  struct region *region = calloc(1, sizeof *region);
  if (!region) return false;
  region->is = *allocation;
  if (!tsearch(region, &self->region_tree, span_compare)) {
    free(region);
    return false;
  }
  if (allocation->kind != ALLOCATION_RUNTIME && allocation->kind != ALLOCATION_REGISTERED)
    region->number = ++self->allocations;
  append_region(&self->live, region);
  return !self->on.init || init_track(region);
}

void regions_retire(struct checkers *self, const struct allocation *allocation) {
  struct region *region = region_at(self, allocation->start);
  if (!region) return;
  launches_forget_region(self, region);
  tdelete(region, &self->region_tree, span_compare);
  free(region->written);
  unlink_region(&self->live, region);
  append_region(&self->freed, region);
  if (self->freed.count > MOST_FREED) forget_oldest_freed(self);
}

void regions_clear(struct checkers *self) {
  while (self->live.first) regions_retire(self, &self->live.first->is);
  while (self->freed.first) forget_oldest_freed(self);
}

struct region *region_at(const struct checkers *self, uint64_t address) {
  return span_find(&self->region_tree, (struct span){address, 1});
}

struct phrase region_name(const struct region *region) {
  static const char *const kinds[] = {[ALLOCATION_DEVICE] = "allocation",
                                      [ALLOCATION_MANAGED] = "managed allocation",
                                      [ALLOCATION_PINNED] = "pinned allocation",
                                      [ALLOCATION_REGISTERED] = "registered range"};
  struct phrase name = {"the memory of device variables, malloc or printf"};
  if (region->is.kind != ALLOCATION_RUNTIME)
    (void)snprintf(name.text, sizeof name.text, "a %.20s-byte %s",
                   with_commas(region->is.size).text, kinds[region->is.kind]);
  return name;
}
