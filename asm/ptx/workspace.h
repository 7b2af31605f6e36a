// Memory and failure for one job of the translator. Whatever the job allocates is freed at once
// when it ends, so a pass that meets bad input can jump straight back to the public function.
#pragma once
#include <setjmp.h>
#include <stdint.h>

#include "asm/limits.h"
#include "asm/ptx/ptx.h"

// A line of PTX.
struct place {
  const struct ptx_source *source; // NULL for none
  uint32_t line;
};

// Why something cannot be translated, kept until a kernel needs it.
struct refusal {
  struct place place;
  const char *text;
};

struct workspace {
  struct chunk *chunks;
  char *free_bytes;
  size_t free_count;
  struct workspace *whole; // what this is a part of, or NULL. Only the whole has the rest
  struct chunk *mapped;    // every chunk of the job
  struct chunk *spare;     // those that its parts have given back
  size_t used_bytes;       // of its chunks and exports, toward MAX_PTX_WORKSPACE_BYTES
  struct place subject;    // to blame if that runs out
  struct diagnostic *diagnostic;
  jmp_buf escape;      // where refuse() goes
  struct trial *trial; // or there, during workspace_try
};

void *workspace_allocate(struct workspace *workspace, size_t size); // zeroed
void workspace_release(struct workspace *workspace);                // and its parts

// A part holds what is needed only for a while. Emptying it lets the job use that memory again.
struct workspace *workspace_new_part(struct workspace *whole);
void workspace_empty(struct workspace *part);

// Ends the job, with a message that names the place and quotes its line.
__attribute__((format(printf, 3, 4))) _Noreturn void
refuse(struct workspace *workspace, struct place place, const char *format, ...);
_Noreturn void refuse_for_memory(struct workspace *workspace); // the host has no more

// Runs a step that may be refused without ending the job. Gives NULL if it was not.
const struct refusal *workspace_try(struct workspace *workspace, void (*step)(void *context),
                                    void *context);

#define NOWHERE ((struct place){0})
#define NEW(workspace, type, count) ((type *)workspace_allocate(workspace, sizeof(type) * (count)))

// A growing array in a workspace. All zeros is an empty one.
#define LIST(type)                                                                                 \
  struct {                                                                                         \
    __typeof__(type) *at;                                                                          \
    uint32_t count, capacity;                                                                      \
  }
#define PUSH(workspace, list, ...)                                                                 \
  ((list).at =                                                                                     \
       (__typeof__((list).at))workspace_grow(workspace, (void *)(list).at, (list).count,           \
                                             &(list).capacity, sizeof(__typeof__(*(list).at))),    \
   (list).at[(list).count++] = (__VA_ARGS__))
void *workspace_grow(struct workspace *workspace, void *items, uint32_t count, uint32_t *capacity,
                     size_t item_size);

// A copy from malloc, for what outlives the job; NULL for a size of 0.
void *workspace_export(struct workspace *workspace, const void *bytes, size_t size);
char *workspace_export_string(struct workspace *workspace, const char *string);

static inline uint32_t align_up(uint32_t value, uint32_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}
static inline uint32_t larger(uint32_t a, uint32_t b) { return a > b ? a : b; }
static inline uint32_t smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }
static inline bool is_power_of_two(uint64_t value) { return value && !(value & (value - 1)); }
