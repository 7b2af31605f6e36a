// Conditional nodes. Kernels set a word of device memory, which then decides what body runs.
//
// A launch cannot know the answer, so it queues three commands in the node's place:
//
//   copy the word to the host;  call decide();  wait until the node is marked as ended
//
// decide() queues the body. For a loop it then queues the first two again, and otherwise a fill
// that marks the end. The wait holds up only what follows the node, so the body passes it.
#include <stddef.h>
#include <stdlib.h>

#include "asm/base/array.h"
#include "harness/driver/gpu.h"
#include "harness/driver/lock.h"

enum { MOST_DECISIONS = 1024, LAST_ROUNDS = 4096 };

// A condition, as it lies in device memory.
struct condition_words {
  uint32_t value;
  uint64_t ended; // the ticket of the last visit to its node that is over
};

// One visit to a node. It has its own bodies, since the graph may be changed or destroyed
// meanwhile.
struct visit {
  struct task task;
  uint32_t stream, value;
  uint64_t ticket;
  struct command *last;
};

// ---- Conditions ----

static const uint8_t *value_of(const struct condition *condition) {
  return host_pointer(condition->address);
}

static const uint8_t *ticket_of(const struct condition *condition) {
  return value_of(condition) + offsetof(struct condition_words, ended);
}

static struct work fill_with(const uint8_t *to, size_t size, uint64_t pattern, uint32_t unit) {
  const struct copy fill = {.to = {to, size, size, true},
                            .width = size,
                            .rows = 1,
                            .slices = 1,
                            .pattern = pattern,
                            .pattern_bytes = unit};
  return (struct work){WORK_FILL, .copy = fill};
}

// A reset of the device takes it away.
static bool has_memory(const heddle_gpu *gpu, const struct condition *condition) {
  const struct allocation *allocation = allocation_at(gpu, condition->address);
  return allocation && allocation_number(allocation) == condition->allocation;
}

heddle_status condition_create(struct graph *graph, const uint32_t *default_value,
                               struct condition **result) {
  heddle_gpu *gpu = graph->gpu;
  const struct allocation *words;
  TRY(gpu_start_device(gpu));
  TRY(memory_take(gpu, sizeof(struct condition_words), ALLOCATION_DEVICE, false, "a condition",
                  &words));
  struct condition *condition = malloc(sizeof *condition);
  if (!condition || !ARRAY_APPEND(graph->conditions, graph->condition_count, condition)) {
    free(condition);
    memory_release(gpu, &words);
    return fail_host_memory();
  }
  *result = condition;
  *condition = (struct condition){.address = words->start,
                                  .allocation = allocation_number(words),
                                  .references = 1,
                                  .has_default = default_value != NULL,
                                  .default_value = default_value ? *default_value : 0};
  struct work clear = fill_with(value_of(condition), words->size, 0, 1);
  return command_extend(gpu, &condition->last_use, &clear, NULL);
}

struct condition *condition_find(const struct graph *graph, uint64_t address) {
  for (; graph; graph = graph->parent ? graph->parent->graph : NULL)
    for (size_t i = 0; i < graph->condition_count; i++)
      if (graph->conditions[i]->address == address) return graph->conditions[i];
  return NULL;
}

struct condition *condition_hold(struct condition *condition) {
  if (condition) condition->references++;
  return condition;
}

void condition_drop(heddle_gpu *gpu, struct condition *condition) {
  if (!condition || --condition->references) return;
  if (has_memory(gpu, condition))
    end_after(gpu, condition->last_use,
              &(struct work){WORK_FREE, .freed = host_pointer(condition->address)});
  else
    command_drop(condition->last_use);
  free(condition);
}

// ---- Around a launch ----

// Defaults hold from the start of the launch, even for a node inside a loop.
heddle_status conditions_begin(const struct graph *graph, struct stream *stream) {
  for (size_t i = 0; graph->has_conditional_nodes && i < graph->nodes.count; i++) {
    const struct task *task = &graph->nodes.items[i]->task;
    const struct condition *condition = task->condition;
    if (task->child) TRY(conditions_begin(task->child, stream));
    if (!condition) continue;
    if (!has_memory(graph->gpu, condition))
      return fail(HEDDLE_WRONG_CALL, "a condition has outlived a reset of the device");
    struct work work = {0};
    if (condition->has_default)
      work = fill_with(value_of(condition), sizeof(uint32_t), condition->default_value,
                       sizeof(uint32_t));
    TRY(stream_submit(graph->gpu, stream, &work, condition->last_use));
  }
  return HEDDLE_OK;
}

// Any kernel of the launch may set a condition, even after its node.
void conditions_end(const struct graph *graph, struct command *end) {
  for (size_t i = 0; graph->has_conditional_nodes && i < graph->nodes.count; i++) {
    const struct task *task = &graph->nodes.items[i]->task;
    if (task->child) conditions_end(task->child, end);
    if (task->condition) command_replace(&task->condition->last_use, end);
  }
}

// Bodies join the queue at its end. So the host stays out of it while they do, or their place, and
// with it their cycles, would depend on the host's speed. But a loop may be waiting for the host.
void conditions_pace(heddle_gpu *gpu) {
  for (int i = 0; gpu->graphs.open_visits && i < MOST_DECISIONS; i++) {
    const uint64_t submitted = gpu->queue.submitted;
    queue_settle(gpu, SETTLE_BUT_FOR_SPINNING);
    if (gpu->queue.submitted == submitted) return;
  }
}

void conditions_finish(heddle_gpu *gpu) {
  gpu->graphs.last_rounds = LAST_ROUNDS;
  queue_finish(gpu);
  gpu->graphs.last_rounds = 0;
}

static heddle_status count_round(struct graphs *graphs) {
  if (!graphs->last_rounds || --graphs->last_rounds) return HEDDLE_OK;
  return fail(HEDDLE_TIMEOUT,
              "a graph's loop was stopped, since it still ran %d rounds into an exit or a reset: "
              "synchronize first",
              LAST_ROUNDS);
}

// ---- A visit ----

static heddle_status queue_next(heddle_gpu *gpu, struct command **last, struct work work,
                                uint32_t stream) {
  struct command *before = *last;
  TRY(queue_submit(gpu, &work, &before, 1, stream, last));
  command_drop(before);
  return HEDDLE_OK;
}

static void end_visit(heddle_gpu *gpu, struct visit *visit) {
  task_clear(gpu, &visit->task);
  command_drop(visit->last);
  free(visit);
  gpu->graphs.open_visits--;
}

static void decide(const struct call *call, heddle_status status);

static heddle_status queue_decision(heddle_gpu *gpu, struct visit *visit) {
  const size_t size = sizeof visit->value;
  const struct copy read = {.to = {(const uint8_t *)&visit->value, size, size, false},
                            .from = {value_of(visit->task.condition), size, size, true},
                            .width = size,
                            .rows = 1,
                            .slices = 1};
  const struct call call = {.run = decide, .data = visit};
  TRY(queue_next(gpu, &visit->last, (struct work){WORK_COPY, .copy = read}, visit->stream));
  return queue_next(gpu, &visit->last, (struct work){WORK_CALL, .call = call}, visit->stream);
}

static struct graph *chosen_body(const struct visit *visit) {
  const struct nodes *bodies = &visit->task.child->nodes;
  const size_t index = visit->task.choice == CHOICE_SWITCH ? visit->value : visit->value == 0;
  return index < bodies->count ? bodies->items[index]->task.child : NULL;
}

static heddle_status queue_body(heddle_gpu *gpu, struct visit *visit, bool *goes_on) {
  struct graph *body = chosen_body(visit);
  if (body) {
    TRY(graph_submit(body, visit->last, visit->stream));
    command_replace(&visit->last, body->last_launch);
  }
  if (body && visit->task.choice == CHOICE_WHILE) {
    TRY(count_round(&gpu->graphs));
    TRY(queue_decision(gpu, visit));
    *goes_on = true;
    return HEDDLE_OK;
  }
  const uint32_t size = sizeof visit->ticket;
  const struct work mark = fill_with(ticket_of(visit->task.condition), size, visit->ticket, size);
  return queue_next(gpu, &visit->last, mark, visit->stream);
}

// It runs as a host function does, without the lock. A reset may have given it up by then.
static void decide(const struct call *call, heddle_status status) {
  struct visit *visit = call->data;
  lock_take();
  heddle_gpu *gpu = visit->task.child->gpu;
  bool goes_on = false;
  if (status == HEDDLE_OK && !command_is_done(visit->last)) {
    status = queue_body(gpu, visit, &goes_on);
    if (status != HEDDLE_OK) gpu_break(gpu, status);
  }
  if (!goes_on) end_visit(gpu, visit);
  lock_give();
}

static heddle_status begin_visit(heddle_gpu *gpu, struct visit *visit, const struct task *task) {
  TRY(task_clone(gpu, &visit->task, task));
  TRY(graph_sort(visit->task.child));
  return queue_decision(gpu, visit);
}

heddle_status conditional_submit(heddle_gpu *gpu, const struct task *task, struct command **last,
                                 uint32_t stream) {
  struct visit *visit = malloc(sizeof *visit);
  if (!visit) return fail_host_memory();
  *visit =
      (struct visit){.stream = stream, .ticket = next_serial(gpu), .last = command_hold(*last)};
  gpu->graphs.open_visits++;
  const heddle_status status = begin_visit(gpu, visit, task);
  if (status != HEDDLE_OK) {
    gpu_break(gpu, status); // so that no copy reaches the visit once it has gone
    end_visit(gpu, visit);
    return status;
  }
  command_replace(last, visit->last);
  const struct await end = {ticket_of(task->condition), visit->ticket, sizeof visit->ticket,
                            AWAIT_EQUAL};
  return queue_next(gpu, last, (struct work){WORK_AWAIT, .await = end}, stream);
}
