// Where a module's kernels leave the launches that they make. children.c runs those.
#pragma once
#include "asm/ptx/device_runtime.h"
#include "harness/driver/gpu.h"

struct launch_buffer {
  const struct allocation *memory;
  struct launch_header header;  // with room for every record
  heddle_kernel **kernels;      // by address; NULL where no kernel can be launched
  struct child *waiting;        // in the order in which they will run
  struct child *running;        // or NULL, while a launch of the host's runs
  const struct command *family; // the host's launch, until its last descendant has ended
};

// Whether the buffer is there, with the room that the GPU's limit asks for.
bool launch_buffer_is_current(const heddle_module *);
heddle_status launch_buffer_make(heddle_module *); // with the queue settled
void launch_buffer_free(heddle_module *);
heddle_kernel *launch_buffer_kernel(const struct launch_buffer *, uint64_t address); // or NULL

// ---- children.c ----

// Makes all that any descendant of the module's kernels may need, since that cannot be done in
// their turn.
heddle_status children_provide(heddle_module *);
// A module has one buffer, so its families take turns.
bool children_are_in_the_way(const struct launch *);
heddle_status children_expect(const struct run *); // just before a launch that may have some
void children_drop(struct launch_buffer *);

// Follows the end of each launch, at `cycle`, which copies move on. False if it has started none in
// that slot, and the family is complete.
bool children_start_next(heddle_gpu *, struct run *, uint64_t *cycle);
