// One piece of work, as a value: what a stream queues, and what a graph's node holds.
#pragma once
#include <stdbool.h>

#include "asm/module.h"
#include "harness/heddle.h"
#include "harness/inspect/allocation.h"

struct launch {
  const heddle_kernel *kernel;
  const struct kernel *code;
  heddle_dim3 grid, block;
  uint32_t dynamic_bytes, shared_bytes, local_bytes;
  int priority;                  // from 0 down, as CUDA has it
  const struct allocation *heap; // or NULL; work_provide finds it
};

// One end of a copy.
struct side {
  const uint8_t *start;
  size_t pitch, slice_pitch;
  bool on_device; // as the caller has it, which decides the copy's time
};

// A box of rows. A fill is from nowhere, and repeats a pattern of 1, 2, 4 or 8 bytes.
struct copy {
  struct side to, from;
  size_t width, rows, slices;
  uint64_t pattern;
  uint32_t pattern_bytes;
};

// A function of the host's. `run` knows its type, and is told whether the GPU has failed.
struct call {
  void (*run)(const struct call *, heddle_status);
  void (*function)(void);
  void *data, *stream;
};

enum comparison { AWAIT_AT_LEAST, AWAIT_EQUAL, AWAIT_AND, AWAIT_NOR }; // as CUDA numbers them

// Holds a stream up until a value of 4 or 8 bytes in memory passes a test.
struct await {
  const void *address;
  uint64_t value;
  uint32_t bytes;
  enum comparison comparison;
};

enum work_kind { WORK_NONE, WORK_LAUNCH, WORK_COPY, WORK_FILL, WORK_FREE, WORK_CALL, WORK_AWAIT };

// Zeroed, it does nothing, and only marks a place in the order.
struct work {
  enum work_kind kind;
  union {
    struct launch launch;
    struct copy copy; // or a fill
    void *freed;
    struct call call;
    struct await await;
  };
  uint8_t *bytes; // owned: a launch's parameters, or a staged copy's source
  size_t size;
};

// Checks a launch, translates its kernel, and takes a copy of its arguments.
heddle_status work_describe_launch(struct work *, heddle_kernel *, heddle_dim3 grid,
                                   heddle_dim3 block, size_t dynamic_shared_bytes,
                                   void *const *arguments, size_t argument_count);

// A side whose address says whether it is on the device.
struct side side_at(const heddle_gpu *, const void *start, size_t pitch, size_t slice_pitch);

// Whether the memory that it names is there now. Nothing changes.
heddle_status work_check(const heddle_gpu *, const struct work *);

// Comes just before each submission. It checks the work, starts the device, and makes what a launch
// needs there. The first time it may settle the queue.
heddle_status work_provide(heddle_gpu *, struct work *);

// Takes a copy of a copy's source, so that the caller may use that again at once.
heddle_status work_stage(struct work *);

heddle_status work_clone(struct work *, const struct work *original); // which is not staged
void work_clear(struct work *);
