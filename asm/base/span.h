// Ranges of addresses, and trees of them.
#pragma once
#include <search.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
  uint64_t start, size;
};

static inline bool span_holds(struct span span, uint64_t address) {
  return address - span.start < span.size;
}

static inline uint64_t span_end(struct span span) { return span.start + span.size; }

static inline uint64_t round_up(uint64_t value, uint64_t unit) {
  return (value + unit - 1) / unit * unit;
}

// For tsearch, over records that start with a span of at least a byte. Spans that overlap are
// equal.
static inline int span_compare(const void *left, const void *right) {
  const struct span *a = left;
  const struct span *b = right;
  if (a->start < b->start) return span_holds(*a, b->start) ? 0 : -1;
  return span_holds(*b, a->start) ? 0 : 1;
}

// A record of such a tree that overlaps the span, or NULL.
static inline void *span_find(void *const *tree, struct span span) {
  void **node = (void **)tfind(&span, tree, span_compare);
  return node ? *node : NULL;
}
