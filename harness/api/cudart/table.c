#include "harness/api/cudart/table.h"

#include <search.h>
#include <stdlib.h>

// Overlapping ranges are equal.
static int compare_entries(const void *left, const void *right) {
  const struct table_entry *a = left;
  const struct table_entry *b = right;
  if (a->start < b->start) return b->start - a->start >= a->size ? -1 : 0;
  return a->start - b->start >= b->size ? 1 : 0;
}

static void *insert(struct table *table, struct table_entry *entry, const void *start,
                    size_t size) {
  if (!entry) return NULL;
  *entry = (struct table_entry){(uintptr_t)start, size, NULL, table->first};
  if (!tsearch(entry, &table->tree, compare_entries)) {
    free(entry);
    return NULL;
  }
  if (table->first) table->first->previous = entry;
  table->first = entry;
  return entry;
}

void *table_add(struct table *table, size_t record_size, const void *start, size_t size) {
  return insert(table, calloc(1, record_size), start, size);
}

void *table_add_handle(struct table *table, size_t record_size) {
  struct table_entry *entry = calloc(1, record_size);
  return insert(table, entry, entry, 1);
}

void *table_find_range(const struct table *table, const void *start, size_t size) {
  struct table_entry wanted = {.start = (uintptr_t)start, .size = size};
  void **node = (void **)tfind(&wanted, &table->tree, compare_entries);
  return node ? *node : NULL;
}

void table_remove(struct table *table, void *record) {
  struct table_entry *entry = record;
  tdelete(entry, &table->tree, compare_entries);
  *(entry->previous ? &entry->previous->next : &table->first) = entry->next;
  if (entry->next) entry->next->previous = entry->previous;
  free(entry);
}

void table_clear(struct table *table) {
  tdestroy(table->tree, free);
  *table = (struct table){0};
}
