// Keeps the commands, and which of them follow which. schedule.c does them, and wait.c has the ways
// to wait for them.
#include <stdlib.h>
#include <sys/param.h>

#include "asm/base/array.h"
#include "harness/driver/background.h"
#include "harness/driver/gpu.h"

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

void queue_open(struct queue *queue) {
  TAILQ_INIT(&queue->pending);
  TAILQ_INIT(&queue->ready);
  queue->epoch = 1;
  pthread_cond_init(&queue->changed, NULL);
}

// Those with no work go first, where command_complete finds them.
static void make_ready(struct queue *queue, struct command *command) {
  command->state = COMMAND_READY;
  if (command->work.kind == WORK_NONE)
    TAILQ_INSERT_HEAD(&queue->ready, command, ready_link);
  else
    TAILQ_INSERT_TAIL(&queue->ready, command, ready_link);
}

void command_start(struct queue *queue, struct command *command) {
  if (command->state == COMMAND_READY) TAILQ_REMOVE(&queue->ready, command, ready_link);
  command->state = COMMAND_STARTED;
}

static void complete_one(struct queue *queue, struct command *command) {
  command_start(queue, command);
  command->state = COMMAND_DONE;
  queue->last_cycle = MAX(queue->last_cycle, command->cycle);
  const struct dependence *dependence;
  SLIST_FOREACH(dependence, &command->followers, link) {
    struct command *follower = dependence->follower;
    follower->cycle = MAX(follower->cycle, command->cycle);
    if (--follower->unfinished == 0) make_ready(queue, follower);
  }
  work_clear(&command->work);
  TAILQ_REMOVE(&queue->pending, command, link);
  command_drop(command);
}

void command_complete(struct queue *queue, struct command *command) {
  queue->epoch += command->work.kind != WORK_NONE;
  do complete_one(queue, command);
  while ((command = TAILQ_FIRST(&queue->ready)) && command->work.kind == WORK_NONE);
  pthread_cond_broadcast(&queue->changed);
}

static void follow(struct command *command, struct command *before) {
  if (command_is_done(before)) {
    command->cycle = MAX(command->cycle, before->cycle);
    return;
  }
  struct dependence *dependence = &command->dependences[command->unfinished++];
  dependence->follower = command;
  SLIST_INSERT_HEAD(&before->followers, dependence, link);
}

heddle_status queue_submit(heddle_gpu *gpu, struct work *work, struct command *const *after,
                           size_t count, uint32_t stream, struct command **result) {
  struct queue *queue = &gpu->queue;
  const bool has_work = work->kind != WORK_NONE;
  struct command *command = malloc(sizeof *command + count * sizeof *command->dependences);
  const bool has_threads =
      !gpu->is_shared || !has_work || background_expect(gpu, work->kind == WORK_CALL);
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
  queue->calls += has_work;
  for (size_t i = 0; i < count; i++)
    if (after[i]) follow(command, after[i]);
  TAILQ_INSERT_TAIL(&queue->pending, command, link);
  *result = command;
  if (command->unfinished) return HEDDLE_OK;
  make_ready(queue, command);
  if (!has_work) command_complete(queue, command);
  return HEDDLE_OK;
}

heddle_status queue_submit_last(heddle_gpu *gpu, struct work *work) {
  struct command *command, **ends = NULL;
  size_t count = 0;
  bool has_all = true;
  TAILQ_FOREACH (command, &gpu->queue.pending, link)
    if (has_all && SLIST_EMPTY(&command->followers)) has_all = ARRAY_APPEND(ends, count, command);
  const heddle_status status =
      has_all ? queue_submit(gpu, work, ends, count, 0, &command) : fail_host_memory();
  if (status == HEDDLE_OK) command_drop(command);
  free((void *)ends);
  return status;
}

void queue_forget(heddle_gpu *gpu) {
  struct queue *queue = &gpu->queue;
  pthread_cond_init(&queue->changed, NULL);
  chip_forget(gpu);
  queue->calling = NULL;
  queue->waiters = queue->settlers = queue->pausers = 0;
  while (!TAILQ_EMPTY(&queue->pending)) command_complete(queue, TAILQ_FIRST(&queue->pending));
}
