// Growable arrays, as a pointer from malloc and a count. Both start at zero; free() ends them.
//
//   if (!ARRAY_APPEND(kernel->labels, kernel->label_count, (struct label){name, pc})) ...
//
// The capacity is implicit: the count, rounded up to a power of two. So an array that is to grow
// must have been built by these alone, or adopted. Its count may be lowered at any time.
#pragma once
#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// Appends a value, or returns false when memory runs out. The value must not refer to the array
// through a pointer taken earlier, since the array may move first.
#define ARRAY_APPEND(items, count, ...)                                                            \
  (array_reserve((void *)&(items), (count), 1, sizeof(__typeof__(*(items)))) &&                    \
   ((items)[count] = (__VA_ARGS__), ++(count), true))

// Makes room for `extra` items after the first `count`. `items` is the address of the pointer.
bool array_reserve(void *items, size_t count, size_t extra, size_t item_size);

// Lets an array from plain malloc grow.
#define ARRAY_ADOPT(items, count)                                                                  \
  array_reserve((void *)&(items), 0, (count), sizeof(__typeof__(*(items))))
