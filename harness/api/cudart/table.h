// Records found by address: the handles and ranges that a program hands back to the library.
// A record starts with a struct table_entry, and the table owns it.
#pragma once
#include <stddef.h>
#include <stdint.h>

struct table_entry {
  uintptr_t start;
  size_t size; // at least 1
  struct table_entry *previous, *next;
};

struct table {
  void *tree; // for tsearch
  struct table_entry *first;
};

// Adds a zeroed record for a range that overlaps no other; NULL if memory runs out.
void *table_add(struct table *table, size_t record_size, const void *start, size_t size);

// The same, for a record whose own address is its handle.
void *table_add_handle(struct table *table, size_t record_size);

// A record whose range overlaps this one, or NULL.
void *table_find_range(const struct table *table, const void *start, size_t size);

static inline void *table_find(const struct table *table, const void *address) {
  return table_find_range(table, address, 1);
}

void table_remove(struct table *table, void *record);
void table_clear(struct table *table);
