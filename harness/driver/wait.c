// The ways to wait for the queue. Each takes the queue's steps itself, when no other thread does.
#include <stdio.h>

#include "asm/base/progress.h"
#include "harness/driver/background.h"
#include "harness/driver/gpu.h"
#include "harness/driver/lock.h"

enum { MOST_UNSETTLED = 256 };
static const double LOOK_SECONDS = 0.001;  // between two looks at a value that a stream waits for
static const double LAST_CALL_SECONDS = 5; // that a host function may hold up an exit or a reset

struct goal {
  bool (*is_reached)(const heddle_gpu *, const struct goal *);
  const struct command *command;
  uint64_t last; // of the commands that matter
  enum settling settling;
};

// A signal's handler may call exit in the middle of a wait, which then never goes on.
static _Thread_local const heddle_gpu *waiting_for;

static void reach(heddle_gpu *gpu, struct goal goal) {
  struct queue *queue = &gpu->queue;
  if (waiting_for == gpu) return;
  const heddle_gpu *outer = waiting_for;
  const bool pauses = goal.settling == SETTLE_BUT_FOR_SPINNING;
  goal.last = queue->submitted;
  waiting_for = gpu;
  queue->knows_holds = false; // the host may have written a value that a stream waits for
  queue->waiters++;
  queue->pausers += pauses;
  while (!goal.is_reached(gpu, &goal))
    if (!queue_step(gpu) && !goal.is_reached(gpu, &goal)) lock_await(&queue->changed, LOOK_SECONDS);
  queue->pausers -= pauses;
  queue->waiters--;
  waiting_for = outer;
}

// ---- For work ----

static bool is_done(const heddle_gpu *gpu, const struct goal *goal) {
  (void)gpu;
  return command_is_done(goal->command);
}

static bool are_all_done(const heddle_gpu *gpu, const struct goal *goal) {
  const struct command *first = TAILQ_FIRST(&gpu->queue.pending);
  return !first || first->number > goal->last;
}

heddle_status queue_wait(heddle_gpu *gpu, struct command *command) {
  command_hold(command);
  reach(gpu, (struct goal){.is_reached = is_done, .command = command});
  if (command && command->cycle > gpu->queue.host_cycle) gpu->queue.host_cycle = command->cycle;
  command_drop(command);
  return gpu_failure(gpu);
}

heddle_status heddle_wait(heddle_gpu *gpu) {
  if (!gpu) return fail_null(__func__);
  reach(gpu, (struct goal){.is_reached = are_all_done});
  gpu->queue.host_cycle = gpu->queue.last_cycle;
  return gpu_failure(gpu);
}

// ---- For the device to rest ----

static bool is_settled(const heddle_gpu *gpu, const struct goal *goal) {
  const struct queue *queue = &gpu->queue;
  if (queue->running)
    return goal->settling == SETTLE_BUT_FOR_SPINNING && !queue->is_in_slice && run_is_spinning(gpu);
  const struct command *command;
  TAILQ_FOREACH (command, &queue->pending, link)
    if (command->number <= goal->last && !(queue->knows_holds && command->is_held)) return false;
  return true;
}

void queue_settle(heddle_gpu *gpu, enum settling settling) {
  if (!gpu->kind->open) settling = SETTLE_WHOLLY; // a board's memory is out of reach while it runs
  reach(gpu, (struct goal){.is_reached = is_settled, .settling = settling});
}

void queue_pace(heddle_gpu *gpu) {
  struct queue *queue = &gpu->queue;
  const bool is_managed = gpu->memory.chunks;
  if (!is_managed && queue->submitted - queue->paced < MOST_UNSETTLED) return;
  queue->paced = queue->submitted;
  queue_settle(gpu, is_managed && gpu->kind->has_rtl ? SETTLE_WHOLLY : SETTLE_BUT_FOR_SPINNING);
}

// ---- For the end ----

static bool is_stuck(const heddle_gpu *gpu, const struct goal *goal) {
  const struct queue *queue = &gpu->queue;
  if (queue->running) return run_has_stalled(gpu);
  if (queue->calling && !background_is_calling() &&
      seconds_of(CLOCK_MONOTONIC) - queue->calling_since < LAST_CALL_SECONDS)
    return false;
  return is_settled(gpu, goal);
}

static void tell_of_dropped_work(const struct queue *queue) {
  const struct command *command;
  TAILQ_FOREACH (command, &queue->pending, link) {
    const enum work_kind kind = command->work.kind;
    if (command == queue->calling || kind == WORK_NONE || kind == WORK_AWAIT || kind == WORK_FREE)
      continue;
    (void)fputs("heddle: queued work was dropped, since it still waited for a host function or for "
                "a value in memory: synchronize before an exit or a reset\n",
                stderr);
    return;
  }
}

void queue_finish(heddle_gpu *gpu) {
  struct queue *queue = &gpu->queue;
  if (waiting_for == gpu) return;
  reach(gpu, (struct goal){.is_reached = is_stuck});
  queue->is_giving_up = true;
  if (queue->running)
    run_stop(gpu);
  else
    tell_of_dropped_work(queue);
  queue_call_returned(gpu);
  (void)heddle_wait(gpu);
  queue->is_giving_up = false;
}
