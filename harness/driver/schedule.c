// Does the commands that are ready, in the order of simulated time. Say that a launch runs, and a
// copy in another stream can start at cycle 5,000. The chip runs until then, the copy's bytes move,
// and what follows the copy is ready from the cycle at which its engine would have finished.
#include <sys/param.h>

#include "harness/driver/background.h"
#include "harness/driver/launch_buffer.h"

// ---- Host functions ----

double patience_after(unsigned times) {
  enum { MOST_HALVINGS = 8 };
  return 0.25 / (1U << MIN(times, MOST_HALVINGS));
}

// Time stands still during a host function. But that may be waiting for later work.
bool queue_awaits_call(struct queue *queue) {
  if (!queue->calling || queue->is_call_overdue) return false;
  const double taken = seconds_of(CLOCK_MONOTONIC) - queue->calling_since;
  queue->is_call_overdue = taken > patience_after(queue->overdue_calls);
  queue->overdue_calls += queue->is_call_overdue;
  return !queue->is_call_overdue;
}

static void start_call(heddle_gpu *gpu, struct command *command) {
  struct queue *queue = &gpu->queue;
  (void)gpu_outcome(gpu, managed_to_host(gpu));
  command_start(queue, command);
  queue->calling = command;
  queue->calling_since = seconds_of(CLOCK_MONOTONIC);
  queue->is_call_overdue = false;
  background_call(command->work.call);
}

void queue_call_returned(heddle_gpu *gpu) {
  struct command *command = gpu->queue.calling;
  gpu->queue.calling = NULL;
  if (command) command_complete(&gpu->queue, command);
}

// ---- Choosing a command ----

static enum engine engine_of(const struct work *work) {
  const struct copy *copy = &work->copy;
  if (work->kind == WORK_FILL || (copy->to.on_device && copy->from.on_device))
    return ENGINE_IN_DRAM;
  return copy->to.on_device ? ENGINE_TO_DEVICE : ENGINE_TO_HOST;
}

// After a failure only host functions go on.
static bool is_dropped(const heddle_gpu *gpu, const struct command *command) {
  return gpu->queue.is_giving_up || (gpu->failure != HEDDLE_OK && command->work.kind != WORK_CALL);
}

static bool uses_dram(const heddle_gpu *gpu, const struct work *work) {
  if (work->kind != WORK_AWAIT) return work->kind != WORK_CALL;
  return span_holds(gpu->memory.space.dram, (uintptr_t)work->await.address);
}

static bool has_room_for(heddle_gpu *gpu, const struct work *work) {
  if (work->kind == WORK_LAUNCH) return chip_find_slot(gpu, &work->launch) != NULL;
  return !gpu->chip.running || gpu->device->dram || !uses_dram(gpu, work);
}

static bool can_start(heddle_gpu *gpu, const struct command *command) {
  const struct queue *queue = &gpu->queue;
  if (is_dropped(gpu, command)) return true;
  // Other threads must not keep the chip busy for ever, unless it waits for their work.
  if (queue->settlers && command->number > queue->unsettled && !chip_is_spinning(gpu)) return false;
  if (command->work.kind == WORK_CALL) return !queue->calling;
  return command->looked_in != queue->epoch && has_room_for(gpu, &command->work);
}

static uint64_t start_cycle_of(const heddle_gpu *gpu, const struct command *command) {
  const struct work *work = &command->work;
  if (is_dropped(gpu, command)) return 0;
  if (work->kind == WORK_LAUNCH)
    return MAX(command->cycle, gpu->chip.running ? chip_now(gpu) : gpu->chip.free_from);
  if (work->kind != WORK_COPY && work->kind != WORK_FILL) return command->cycle;
  return MAX(command->cycle, gpu->queue.free_from[engine_of(work)]);
}

static int priority_of(const struct command *command) {
  return command->work.kind == WORK_LAUNCH ? command->work.launch.priority : 0;
}

static bool goes_before(const struct command *one, const struct command *other) {
  if (priority_of(one) != priority_of(other)) return priority_of(one) < priority_of(other);
  return one->number < other->number;
}

// The one that can start first, or NULL.
static struct command *choose(heddle_gpu *gpu, uint64_t *start_cycle) {
  struct command *command, *best = NULL;
  *start_cycle = UINT64_MAX;
  TAILQ_FOREACH (command, &gpu->queue.ready, ready_link) {
    const uint64_t cycle = start_cycle_of(gpu, command);
    const bool is_better =
        !best || cycle < *start_cycle || (cycle == *start_cycle && goes_before(command, best));
    if (!is_better || !can_start(gpu, command)) continue;
    best = command;
    *start_cycle = cycle;
  }
  return best;
}

bool queue_has_command(heddle_gpu *gpu) { return choose(gpu, &(uint64_t){0}) != NULL; }

// ---- Doing it ----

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

static void complete(heddle_gpu *gpu, struct command *command) {
  command_complete(&gpu->queue, command);
  stall_forget(gpu);
}

static void start_launch(heddle_gpu *gpu, struct command *command, uint64_t start_cycle) {
  struct run *run = chip_find_slot(gpu, &command->work.launch);
  run->command = command;
  command_start(&gpu->queue, command);
  const heddle_status status = launch_start(gpu, run, &command->work, start_cycle);
  keep_error(gpu, status);
  if (status != HEDDLE_OK) complete(gpu, command);
}

// Whatever wrote the value has ended by the last cycle so far.
static void look_at_value(heddle_gpu *gpu, struct command *command) {
  bool is_over = true;
  keep_error(gpu, await_look(gpu, &command->work.await, &is_over));
  command->looked_in = gpu->queue.epoch;
  if (!is_over) return;
  command->cycle = MAX(command->cycle, gpu->queue.last_cycle);
  if (gpu->chip.running) command->cycle = MAX(command->cycle, chip_now(gpu));
  complete(gpu, command);
}

static void perform(heddle_gpu *gpu, struct command *command, uint64_t start_cycle) {
  const struct work *work = &command->work;
  // The host may see what it does, and must then find that all before it has ended.
  gpu->queue.past_cycle = MAX(gpu->queue.past_cycle, start_cycle);
  const enum work_kind kind = is_dropped(gpu, command) ? WORK_NONE : work->kind;
  switch (kind) {
  case WORK_LAUNCH: start_launch(gpu, command, start_cycle); return;
  case WORK_CALL: start_call(gpu, command); return;
  case WORK_AWAIT: look_at_value(gpu, command); return;
  case WORK_FREE: keep_error(gpu, memory_free(gpu, work->freed)); break;
  case WORK_COPY:
  case WORK_FILL:
    command->cycle = start_cycle;
    keep_error(gpu, copy_perform(gpu, work, command->stream, &command->cycle));
    gpu->queue.free_from[engine_of(work)] = command->cycle;
    break;
  case WORK_NONE: break;
  }
  complete(gpu, command);
}

// ---- Running the launches on ----

static const struct work *work_kept_waiting(heddle_gpu *gpu) {
  const struct command *command;
  TAILQ_FOREACH (command, &gpu->queue.ready, ready_link)
    if (!has_room_for(gpu, &command->work)) return &command->work;
  return NULL;
}

static void end_launch(heddle_gpu *gpu, struct run *run) {
  struct command *command = run->command;
  chip_end(gpu, run);
  command->cycle = run->start_cycle + run->cycles;
  if (!children_start_next(gpu, run, &command->cycle)) complete(gpu, command);
}

static void run_slice(heddle_gpu *gpu, uint64_t until, enum stepper stepper) {
  struct queue *queue = &gpu->queue;
  const uint64_t next_look = gpu->chip.next_look;
  queue->is_in_slice = true;
  const uint32_t ended = chip_run(gpu, until, stepper == FOR_SILENT_HOST || queue->calling);
  queue->is_in_slice = false;
  queue->epoch += gpu->chip.next_look != next_look;
  pthread_cond_broadcast(&queue->changed);
  EACH_BIT(slot, ended) end_launch(gpu, &gpu->chip.runs[slot]);
  if (queue->waiters && chip_has_stalled(gpu)) stall_explain(gpu, work_kept_waiting(gpu));
}

bool queue_step(heddle_gpu *gpu, enum stepper stepper) {
  struct queue *queue = &gpu->queue;
  if (queue->is_in_slice || queue_awaits_call(queue)) return false;
  uint64_t start_cycle;
  struct command *next = choose(gpu, &start_cycle);
  if (next && (!gpu->chip.running || start_cycle <= chip_now(gpu)))
    perform(gpu, next, start_cycle);
  else if (gpu->chip.running && (next || !queue->pausers || !chip_is_spinning(gpu)))
    run_slice(gpu, start_cycle, stepper);
  else
    return false;
  if (stepper == FOR_SILENT_HOST) queue->past_cycle = MAX(queue->past_cycle, queue->last_cycle);
  return true;
}
