// Takes commands in, and does each in its turn. wait.c has the ways to wait for them.
#include <stdlib.h>
#include <sys/param.h>

#include "asm/base/progress.h"
#include "harness/driver/background.h"
#include "harness/driver/launch_buffer.h"

// How long the device keeps its order for a host function, which may be waiting for later work.
static const double CALL_PATIENCE_SECONDS = 0.25;

// ---- Commands ----

struct command *command_hold(struct command *command) {
  if (command) command->references++;
  return command;
}

void command_drop(struct command *command) {
  if (command && --command->references == 0) free(command);
}

bool command_is_done(const struct command *command) {
  return !command || command->state == COMMAND_DONE;
}

// Lets go of the commands before it that are done, and returns whether that was all of them.
static bool catch_up(struct command *command) {
  size_t left = 0;
  command->is_held = false;
  for (size_t i = 0; i < command->after_count; i++) {
    struct command *before = command->after[i];
    if (command_is_done(before)) {
      command->cycle = MAX(command->cycle, before->cycle);
      command_drop(before);
    } else {
      command->is_held |= before->is_held;
      command->after[left++] = before;
    }
  }
  command->after_count = left;
  return left == 0;
}

static void complete(struct queue *queue, struct command *command) {
  command->state = COMMAND_DONE;
  queue->knows_holds = false;
  queue->last_cycle = MAX(queue->last_cycle, command->cycle);
  work_clear(&command->work);
  TAILQ_REMOVE(&queue->pending, command, link);
  command_drop(command);
  pthread_cond_broadcast(&queue->changed);
}

void queue_open(struct queue *queue) {
  TAILQ_INIT(&queue->pending);
  pthread_cond_init(&queue->changed, NULL);
}

heddle_status queue_submit(heddle_gpu *gpu, struct work *work, struct command *const *after,
                           size_t count, uint32_t stream, struct command **result) {
  struct queue *queue = &gpu->queue;
  struct command *command = malloc(sizeof *command + count * sizeof(struct command *));
  bool has_threads =
      !gpu->is_shared || work->kind == WORK_NONE || background_expect(gpu, work->kind == WORK_CALL);
  if (!command || !has_threads) {
    free(command);
    work_clear(work);
    return fail_host_memory();
  }
  *command = (struct command){.work = *work,
                              .references = 2, // the queue's and the caller's
                              .stream = stream,
                              .number = ++queue->submitted,
                              .cycle = queue->host_cycle};
  *work = (struct work){0};
  for (size_t i = 0; i < count; i++)
    if (after[i]) command->after[command->after_count++] = command_hold(after[i]);
  TAILQ_INSERT_TAIL(&queue->pending, command, link);
  *result = command;
  if (catch_up(command) && command->work.kind == WORK_NONE) complete(queue, command);
  return HEDDLE_OK;
}

// ---- Doing one ----

static enum engine engine_of(const struct work *work) {
  const struct copy *copy = &work->copy;
  if (work->kind != WORK_COPY || (copy->to.on_device && copy->from.on_device)) return ENGINE_CHIP;
  return copy->to.on_device ? ENGINE_TO_DEVICE : ENGINE_TO_HOST;
}

static void take_engine(heddle_gpu *gpu, const struct command *command) {
  gpu->now = MAX(command->cycle, gpu->queue.free_from[engine_of(&command->work)]);
}

static void leave_engine(heddle_gpu *gpu, struct command *command) {
  command->cycle = gpu->queue.free_from[engine_of(&command->work)] = gpu->now;
  complete(&gpu->queue, command);
}

// Its call has returned, so the error must last. What was right then is wrong only once it is
// freed.
static void keep_error(heddle_gpu *gpu, heddle_status status) {
  if (status == HEDDLE_WRONG_CALL) {
    gpu->fault = (heddle_fault){.kind = HEDDLE_ILLEGAL_ADDRESS};
    status = fail(HEDDLE_FAULT, "memory was freed before a stream's turn came to use it: %s",
                  heddle_error());
  }
  if (status != HEDDLE_OK) gpu_break(gpu, status);
}

static void use_device(heddle_gpu *gpu, struct command *command) {
  struct work *work = &command->work;
  if (work->kind == WORK_FREE) {
    keep_error(gpu, memory_free(gpu, work->freed));
    complete(&gpu->queue, command);
    return;
  }
  take_engine(gpu, command);
  bool is_launch = work->kind == WORK_LAUNCH;
  keep_error(gpu, is_launch ? launch_start(gpu, work, command->stream)
                            : copy_perform(gpu, work, command->stream));
  if (is_launch && gpu->failure == HEDDLE_OK) {
    command->state = COMMAND_STARTED;
    gpu->queue.running = command;
  } else {
    leave_engine(gpu, command);
  }
}

// Whatever wrote the value has ended by the last cycle so far.
static bool try_await(heddle_gpu *gpu, struct command *command) {
  bool is_over = true;
  keep_error(gpu, await_look(gpu, &command->work.await, &is_over));
  command->is_held = !is_over;
  if (!is_over) return false;
  command->cycle = MAX(command->cycle, gpu->queue.last_cycle);
  complete(&gpu->queue, command);
  return true;
}

static bool is_call_overdue(const struct queue *queue) {
  return seconds_of(CLOCK_MONOTONIC) - queue->calling_since > CALL_PATIENCE_SECONDS;
}

static bool try_call(struct queue *queue, struct command *command) {
  if (queue->calling) {
    command->is_held = is_call_overdue(queue);
    return false;
  }
  command->state = COMMAND_STARTED;
  queue->calling = command;
  queue->calling_since = seconds_of(CLOCK_MONOTONIC);
  background_call(command->work.call);
  return true;
}

void queue_call_returned(heddle_gpu *gpu) {
  struct command *command = gpu->queue.calling;
  gpu->queue.calling = NULL;
  if (command) complete(&gpu->queue, command);
}

// ---- Choosing one ----

static bool uses_device(const struct command *command) {
  return command->work.kind != WORK_NONE && command->work.kind != WORK_CALL;
}

// A launch that spins may be waiting for what follows this.
static bool may_look_early(const heddle_gpu *gpu, const struct await *await) {
  return run_is_spinning(gpu) && !span_holds(gpu->memory.space.dram, (uintptr_t)await->address);
}

// Nothing before it is left to do. After a failure only host functions go on.
static bool try_command(heddle_gpu *gpu, struct command *command, bool has_turn) {
  const struct work *work = &command->work;
  if (work->kind == WORK_CALL && !gpu->queue.is_giving_up) return try_call(&gpu->queue, command);
  if (work->kind == WORK_NONE || gpu->failure != HEDDLE_OK || gpu->queue.is_giving_up) {
    complete(&gpu->queue, command);
    return true;
  }
  if (work->kind == WORK_AWAIT)
    return (has_turn || may_look_early(gpu, &work->await)) && try_await(gpu, command);
  if (has_turn) use_device(gpu, command);
  return has_turn;
}

static bool start_next(heddle_gpu *gpu) {
  struct queue *queue = &gpu->queue;
  bool has_turn = !queue->running;
  struct command *command;
  TAILQ_FOREACH (command, &queue->pending, link) {
    if (command == queue->calling)
      command->is_held = is_call_overdue(queue);
    else if (command != queue->running && catch_up(command) && try_command(gpu, command, has_turn))
      return true;
    if (uses_device(command) && !command->is_held) has_turn = false;
  }
  queue->knows_holds = true;
  return false;
}

// The first command that waits for nothing but the device.
static const struct work *first_in_line(const struct queue *queue) {
  const struct command *command;
  TAILQ_FOREACH (command, &queue->pending, link)
    if (command->state == COMMAND_WAITING && !command->after_count && uses_device(command))
      return &command->work;
  return NULL;
}

static void run_slice(heddle_gpu *gpu) {
  struct queue *queue = &gpu->queue;
  queue->is_in_slice = true;
  bool goes_on = run_on(gpu);
  queue->is_in_slice = false;
  pthread_cond_broadcast(&queue->changed);
  if (goes_on) {
    if (queue->waiters && run_has_stalled(gpu)) run_explain_stall(gpu, first_in_line(queue));
    return;
  }
  if (children_start_next(gpu)) return;
  struct command *command = queue->running;
  queue->running = NULL;
  leave_engine(gpu, command);
}

bool queue_step(heddle_gpu *gpu) {
  const struct queue *queue = &gpu->queue;
  // Most launches end in their first slice, and need no search of a long queue before it.
  const bool is_fresh = queue->running && !queue->is_in_slice && !gpu->run.has_run;
  if (!is_fresh && start_next(gpu)) return true;
  if (!queue->running || queue->is_in_slice || (queue->pausers && run_is_spinning(gpu)))
    return false;
  run_slice(gpu);
  return true;
}

void queue_forget(heddle_gpu *gpu) {
  struct queue *queue = &gpu->queue;
  pthread_cond_init(&queue->changed, NULL);
  if (queue->running)
    gpu_break(gpu, fail(HEDDLE_DEVICE_ERROR, "this process was forked while a kernel ran"));
  queue->running = queue->calling = NULL;
  queue->waiters = queue->pausers = 0;
  for (struct command *command; (command = TAILQ_FIRST(&queue->pending));) {
    (void)catch_up(command);
    complete(queue, command);
  }
}
