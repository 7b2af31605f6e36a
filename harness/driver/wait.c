// The ways to wait for the queue. Each takes the queue's steps itself, when no other thread does.
#include <stdio.h>
#include <sys/param.h>

#include "harness/driver/background.h"
#include "harness/driver/gpu.h"
#include "harness/driver/lock.h"

enum { PACE_COMMANDS = 256, FIRST_POLL_CYCLES = 20000 };
static const double LOOK_SECONDS = 0.001;  // between two looks at a value that a stream waits for
static const double LAST_CALL_SECONDS = 5; // that a host function may hold up an exit or a reset

struct goal {
  bool (*is_reached)(heddle_gpu *, const struct goal *);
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
  waiting_for = gpu;
  queue->epoch++; // the host may have written a value that a stream waits for
  queue->waiters++;
  while (!goal.is_reached(gpu, &goal)) {
    if (queue_step(gpu, FOR_WAITING_HOST) || goal.is_reached(gpu, &goal)) continue;
    lock_await(&queue->changed, LOOK_SECONDS);
    queue->epoch += !gpu->chip.running;
  }
  if (gpu->chip.running && !queue->is_in_slice && gpu->failure == HEDDLE_OK)
    (void)gpu_outcome(gpu, managed_to_host(gpu));
  queue->waiters--;
  waiting_for = outer;
}

// ---- For work ----

static bool is_done(heddle_gpu *gpu, const struct goal *goal) {
  (void)gpu;
  return command_is_done(goal->command);
}

static bool are_all_done(heddle_gpu *gpu, const struct goal *goal) {
  const struct command *first = TAILQ_FIRST(&gpu->queue.pending);
  return !first || first->number > goal->last;
}

static void move_host_to(struct queue *queue, uint64_t cycle) {
  queue->host_cycle = MAX(queue->host_cycle, cycle);
  queue->poll_cycles = 0;
}

heddle_status queue_wait(heddle_gpu *gpu, struct command *command) {
  command_hold(command);
  reach(gpu, (struct goal){.is_reached = is_done, .command = command});
  if (command) move_host_to(&gpu->queue, command->cycle);
  command_drop(command);
  return gpu_failure(gpu);
}

heddle_status heddle_wait(heddle_gpu *gpu) {
  if (!gpu) return fail_null(__func__);
  reach(gpu, (struct goal){.is_reached = are_all_done, .last = gpu->queue.submitted});
  move_host_to(&gpu->queue, gpu->queue.last_cycle);
  return gpu_failure(gpu);
}

// ---- For a moment ----

static uint64_t device_clock(const heddle_gpu *gpu) { return gpu->device ? gpu->device->clock : 0; }

static bool has_had_a_moment(heddle_gpu *gpu, const struct goal *goal) {
  struct queue *queue = &gpu->queue;
  return command_is_done(goal->command) || queue->is_in_slice || queue_awaits_call(queue) ||
         (gpu->chip.running ? device_clock(gpu) >= goal->last : !queue_has_command(gpu));
}

// A copy is done long before its time. Each poll takes twice as long as the last, so that a few
// reach any time.
bool queue_poll(heddle_gpu *gpu, struct command *command) {
  struct queue *queue = &gpu->queue;
  if (!command) return true;
  command_hold(command);
  if (!queue->is_in_slice) {
    const uint64_t until = gpu->device ? device_clock(gpu) + gpu->device->slice_cycles : 0;
    reach(gpu, (struct goal){.is_reached = has_had_a_moment, .command = command, .last = until});
  }
  bool is_past = false;
  if (command_is_done(command)) {
    const uint64_t taken = MAX(2 * queue->poll_cycles, FIRST_POLL_CYCLES);
    is_past = command->cycle <= MAX(queue->host_cycle + taken, queue->past_cycle) ||
              command->cycle <= gpu->chip.free_from;
    if (!is_past) {
      queue->host_cycle += taken;
      queue->poll_cycles = taken;
    }
  } else if (gpu->chip.running && !queue->is_in_slice) {
    queue->host_cycle = MAX(queue->host_cycle, chip_now(gpu));
  }
  queue->calls += !is_past;
  command_drop(command);
  return is_past;
}

// ---- For the device to rest ----

// Nothing more can be done, but for running the launches on.
static bool has_only_launches(heddle_gpu *gpu) {
  struct queue *queue = &gpu->queue;
  return !queue->is_in_slice && !queue_awaits_call(queue) && !queue_has_command(gpu);
}

static bool is_settled(heddle_gpu *gpu, const struct goal *goal) {
  const bool may_run = goal->settling == SETTLE_BUT_FOR_SPINNING && chip_is_spinning(gpu);
  return (!gpu->chip.running || may_run) && has_only_launches(gpu);
}

void queue_settle(heddle_gpu *gpu, enum settling settling) {
  struct queue *queue = &gpu->queue;
  if (!gpu->kind->open) settling = SETTLE_WHOLLY; // a board's memory is out of reach while it runs
  const bool pauses = settling == SETTLE_BUT_FOR_SPINNING;
  queue->unsettled = queue->submitted;
  queue->settlers++;
  queue->pausers += pauses;
  reach(gpu, (struct goal){.is_reached = is_settled, .settling = settling});
  queue->pausers -= pauses;
  queue->settlers--;
}

static bool has_caught_up(heddle_gpu *gpu, const struct goal *goal) {
  return are_all_done(gpu, goal) || is_settled(gpu, goal);
}

void queue_pace(heddle_gpu *gpu) {
  struct queue *queue = &gpu->queue;
  if (gpu->memory.chunks) {
    queue_settle(gpu, SETTLE_BUT_FOR_SPINNING);
  } else if (queue->submitted - queue->paced >= PACE_COMMANDS) {
    const uint64_t last = queue->paced;
    queue->paced = queue->submitted;
    reach(gpu, (struct goal){has_caught_up, .last = last, .settling = SETTLE_BUT_FOR_SPINNING});
  }
}

// ---- For the end ----

static bool is_stuck(heddle_gpu *gpu, const struct goal *goal) {
  (void)goal;
  const struct queue *queue = &gpu->queue;
  if (gpu->chip.running && !chip_has_stalled(gpu)) return false;
  if (queue->calling && !background_is_calling() &&
      seconds_of(CLOCK_MONOTONIC) - queue->calling_since < LAST_CALL_SECONDS)
    return false;
  return has_only_launches(gpu);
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
  gpu->chip.must_stop = true;
  if (!gpu->chip.running) tell_of_dropped_work(queue);
  queue_call_returned(gpu);
  (void)heddle_wait(gpu);
  queue->is_giving_up = false;
}
