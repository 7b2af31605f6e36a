// Where a module's kernels leave the launches that they make. children.c runs those.
#pragma once
#include "asm/ptx/device_runtime.h"
#include "harness/driver/gpu.h"

struct launch_buffer {
  const struct allocation *memory;
  struct launch_header header; // with room for every record
  heddle_kernel **kernels;     // by address; NULL where no kernel can be launched
  struct child *waiting;       // in the order in which they will run
  struct child *running;       // or NULL, while a launch of the host's runs
};

// Whether the buffer is there, with the room that the GPU's limit asks for.
bool launch_buffer_is_current(const heddle_module *);
heddle_status launch_buffer_make(heddle_module *); // the device must be idle
void launch_buffer_free(heddle_module *);
heddle_kernel *launch_buffer_kernel(const struct launch_buffer *, uint64_t address); // or NULL

// ---- children.c ----

// Makes all that any descendant of the module's kernels may need, since that cannot be done in
// their turn.
heddle_status children_provide(heddle_module *);
heddle_status children_expect(heddle_module *); // just before a launch that may have some
void children_drop(struct launch_buffer *);

// Follows the end of each launch. False if it has started none, and the family is complete.
bool children_start_next(heddle_gpu *);
