// Runs the launches, copies and fills that kernels ask for, as part of the host's launch.
//
//   parent:  a<<<..., cudaStreamTailLaunch>>>();  b<<<..., one>>>();  c<<<..., other>>>();
//   runs as: parent, b and its descendants, c and its descendants, a and its descendants
//
// No thread can wait for a child, so CUDA allows them all to start once their parent has ended. A
// stream or an event orders a call only after earlier calls, so the order of the calls suits them
// all.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "harness/driver/launch_buffer.h"

struct child {
  struct child *next;
  struct work work;
  bool is_tail;
  // Launches that are pending while it runs, on any GPU: itself and its ancestors, unless they are
  // tail launches, and the tail launches that wait for it. They leave it less room for its own.
  uint32_t pending;
};

static void free_children(struct child *child) {
  for (struct child *next; child; child = next) {
    next = child->next;
    work_clear(&child->work);
    free(child);
  }
}

void children_drop(struct launch_buffer *buffer) {
  free_children(buffer->waiting);
  free_children(buffer->running);
  buffer->waiting = buffer->running = NULL;
  buffer->family = NULL;
}

// ---- Before a launch ----

heddle_status children_provide(heddle_module *module) {
  if (!launch_buffer_is_current(module)) TRY(gpu_ready(module->gpu));
  if (!launch_buffer_is_current(module)) TRY(launch_buffer_make(module));
  // Providing may give up the lock, so the buffer is looked up afresh.
  for (uint32_t address = 0;
       module->launch_buffer && address < module->launch_buffer->header.last_address; address++) {
    heddle_kernel *kernel = module->launch_buffer->kernels[address];
    if (!kernel || !kernel->translations) continue;
    struct launch launch = {.kernel = kernel, .code = &kernel->translations->kernel};
    TRY(launch_provide_buffers(module->gpu, &launch));
  }
  return HEDDLE_OK;
}

static uint32_t pending_now(const struct launch_buffer *buffer) {
  return buffer->running ? buffer->running->pending : 0;
}

static uint32_t room_now(const struct launch_buffer *buffer) {
  return buffer->header.room - pending_now(buffer);
}

bool children_are_in_the_way(const struct launch *launch) {
  const struct launch_buffer *buffer = launch->kernel->module->launch_buffer;
  return launch->code->needs_launch_buffer && buffer && buffer->family;
}

heddle_status children_expect(const struct run *run) {
  heddle_module *module = run->launch.kernel->module;
  struct launch_buffer *buffer = module->launch_buffer;
  if (!buffer)
    return fail(HEDDLE_OUT_OF_MEMORY, "the limit on pending launches was set while it was queued");
  buffer->family = run->command;
  struct launch_header header = buffer->header;
  header.room = room_now(buffer);
  return memory_write(module->gpu, buffer->memory->start, &header, sizeof header);
}

// ---- Reading records, which a kernel may have filled with anything ----

static heddle_status fail_damaged(void) {
  return fail(HEDDLE_WRONG_CALL, "their records are damaged: it wrote out of bounds, or "
                                 "launched one parameter buffer twice");
}

static heddle_dim3 dim3_of(const uint32_t *size) {
  return (heddle_dim3){size[0], size[1], size[2]};
}

static heddle_status read_launch(const struct launch_buffer *buffer, struct child_record *record,
                                 struct work *work) {
  heddle_kernel *kernel = launch_buffer_kernel(buffer, record->launch.kernel);
  if (!kernel)
    return fail(HEDDLE_WRONG_CALL,
                "%#" PRIx64 " is not the address of a kernel, as device code takes it",
                record->launch.kernel);
  const struct kernel *declared = kernel->declared;
  void **arguments = (void **)calloc(declared->parameter_count + 1, sizeof *arguments);
  if (!arguments) return fail_host_memory();
  for (size_t i = 0; i < declared->parameter_count; i++)
    arguments[i] = (uint8_t *)(record + 1) + declared->parameters[i].offset;
  heddle_status status = work_describe_launch(
      work, kernel, dim3_of(record->launch.grid), dim3_of(record->launch.block),
      record->launch.dynamic_bytes, arguments, declared->parameter_count);
  free((void *)arguments);
  if (status == HEDDLE_OK && work->launch.code->needs_heap)
    work->launch.heap = kernel->module->gpu->heaps[0];
  return status;
}

static heddle_status read_side(const heddle_gpu *gpu, uint64_t address, uint64_t bytes,
                               struct side *side) {
  const struct allocation *allocation = allocation_at(gpu, address);
  if (!allocation || !span_holds(allocation->span, address) ||
      bytes > span_end(allocation->span) - address)
    return fail(HEDDLE_WRONG_CALL,
                "a copy or a fill names %s bytes at %#" PRIx64 ", which are not in one allocation",
                with_commas(bytes).text, address);
  *side = side_at(gpu, host_pointer(address), bytes, 0);
  return HEDDLE_OK;
}

static heddle_status read_copy(const heddle_gpu *gpu, const struct child_record *record,
                               struct work *work) {
  const uint64_t bytes = record->copy.bytes;
  *work = (struct work){record->kind == CHILD_COPY ? WORK_COPY : WORK_FILL,
                        .copy = {.width = bytes, .rows = 1, .slices = 1}};
  TRY(read_side(gpu, record->copy.to, bytes, &work->copy.to));
  if (work->kind == WORK_COPY) return read_side(gpu, record->copy.from, bytes, &work->copy.from);
  work->copy.pattern = (uint8_t)record->copy.from;
  work->copy.pattern_bytes = 1;
  return HEDDLE_OK;
}

// Puts each child at its turn in `children`.
static heddle_status read_records(heddle_gpu *gpu, const struct launch_buffer *buffer,
                                  struct child_record *record, const struct launch_header *counts,
                                  struct child **children) {
  const uint32_t stride = buffer->header.record_stride;
  uint64_t address = buffer->memory->start + buffer->header.first_record;
  uint32_t found = 0;
  for (uint32_t i = 0; i < counts->taken; i++, address += stride) {
    TRY(memory_read(gpu, address, record, stride));
    if (!record->turn) continue; // a parameter buffer that was never launched
    if (record->turn > counts->submitted || children[record->turn - 1] || record->kind > CHILD_FILL)
      return fail_damaged();
    struct child *child = children[record->turn - 1] = calloc(1, sizeof *child);
    if (!child) return fail_host_memory();
    child->is_tail = record->stream == TAIL_LAUNCH_STREAM;
    TRY(record->kind == CHILD_LAUNCH ? read_launch(buffer, record, &child->work)
                                     : read_copy(gpu, record, &child->work));
    found++;
  }
  return found == counts->submitted ? HEDDLE_OK : fail_damaged();
}

// They go before all that wait already, since their parent is complete only once they are.
static void line_up(struct launch_buffer *buffer, struct child **children, uint32_t count) {
  uint32_t pending = pending_now(buffer);
  for (int is_tail = 1; is_tail >= 0; is_tail--)
    for (uint32_t i = count; i--;) {
      struct child *child = children[i];
      if (!child || child->is_tail != is_tail) continue;
      child->pending = is_tail ? pending++ : pending + 1;
      child->next = buffer->waiting;
      buffer->waiting = child;
    }
}

static void tell_of_refusals(const struct kernel *parent, const struct launch_buffer *buffer,
                             const struct launch_header *counts) {
  if (counts->misshapen)
    (void)fprintf(stderr,
                  "heddle: %s of the launches that %s made failed with "
                  "cudaErrorInvalidConfiguration: a grid, a block or its shared memory is out of "
                  "bounds\n",
                  with_commas(counts->misshapen).text, readable_name(parent->name).text);
  if (counts->taken > room_now(buffer))
    (void)fprintf(stderr,
                  "heddle: %s of the launches that %s made failed, since %s were pending: raise "
                  "cudaLimitDevRuntimePendingLaunchCount\n",
                  with_commas(counts->taken - room_now(buffer)).text,
                  readable_name(parent->name).text, with_commas(buffer->header.room).text);
}

static heddle_status collect(heddle_gpu *gpu, const struct kernel *parent,
                             struct launch_buffer *buffer) {
  struct launch_header counts;
  TRY(memory_read(gpu, buffer->memory->start, &counts, sizeof counts));
  tell_of_refusals(parent, buffer, &counts);
  if (counts.taken > room_now(buffer)) counts.taken = room_now(buffer);
  if (counts.submitted > counts.taken) return fail_damaged();
  if (!counts.submitted) return HEDDLE_OK;
  struct child **children = (struct child **)calloc(counts.submitted, sizeof *children);
  struct child_record *record =
      aligned_alloc(LAUNCH_BUFFER_ALIGNMENT, buffer->header.record_stride);
  heddle_status status = children && record ? read_records(gpu, buffer, record, &counts, children)
                                            : fail_host_memory();
  if (children) line_up(buffer, children, counts.submitted);
  free(record);
  free((void *)children);
  return status;
}

// ---- Running them ----

// Leaves `running` NULL if no launch is left.
static heddle_status start_next(heddle_gpu *gpu, struct run *run, struct launch_buffer *buffer,
                                uint64_t *cycle) {
  if (run->launch.code->needs_launch_buffer) TRY(collect(gpu, run->launch.code, buffer));
  for (;;) {
    free_children(buffer->running);
    struct child *child = buffer->running = buffer->waiting;
    if (!child) return HEDDLE_OK;
    buffer->waiting = child->next;
    child->next = NULL;
    if (child->work.kind == WORK_LAUNCH) {
      child->work.launch.priority = run->launch.priority;
      return launch_start(gpu, run, &child->work, *cycle);
    }
    TRY(copy_perform(gpu, &child->work, run->stream, cycle));
  }
}

// The thread that asked has ended, so the error lasts, as a fault's does.
static void keep_error(heddle_gpu *gpu, const struct kernel *last, heddle_status status) {
  if (status < HEDDLE_FAULT) {
    const bool is_stray = status == HEDDLE_WRONG_CALL;
    gpu->fault = (heddle_fault){.kind = is_stray ? HEDDLE_ILLEGAL_ADDRESS : HEDDLE_TRAP};
    status = fail(HEDDLE_FAULT, "after %s, the launches from kernels cannot go on: %s",
                  readable_name(last->name).text, heddle_error());
  }
  gpu_break(gpu, status);
}

bool children_start_next(heddle_gpu *gpu, struct run *run, uint64_t *cycle) {
  struct launch_buffer *buffer = run->launch.kernel->module->launch_buffer;
  if (!buffer || buffer->family != run->command) return false;
  if (gpu->failure == HEDDLE_OK) {
    const struct kernel *last = run->launch.code;
    heddle_status status = start_next(gpu, run, buffer, cycle);
    if (status != HEDDLE_OK) keep_error(gpu, last, status);
  }
  if (gpu->failure != HEDDLE_OK || !buffer->running) children_drop(buffer);
  return buffer->running != NULL;
}
