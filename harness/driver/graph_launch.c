// Makes a graph executable, and launches it: each node becomes a command of the queue, and all of
// them lie between two marks of the stream.
#include <stdlib.h>

#include "harness/driver/gpu.h"

// ---- Sorting ----

// Nodes keep the order in which they were added, where the edges allow, so a captured graph runs as
// its calls would have. One that has had to wait comes as soon as it may.
heddle_status graph_sort(struct graph *graph) {
  const struct nodes *all = &graph->nodes;
  struct nodes *order = &graph->order;
  for (size_t i = 0; i < all->count; i++) all->items[i]->waiting = all->items[i]->before.count;
  for (size_t i = 0, done = 0; i < all->count; i++) {
    struct node *newest = all->items[i];
    if (newest->task.child) TRY(graph_sort(newest->task.child));
    if (!newest->waiting) TRY(nodes_append(order, &newest, 1));
    for (; done < order->count; done++) {
      const struct nodes *after = &order->items[done]->after;
      for (size_t k = 0; k < after->count; k++)
        if (--after->items[k]->waiting == 0 && after->items[k]->id < newest->id)
          TRY(nodes_append(order, &after->items[k], 1));
    }
  }
  if (order->count == all->count) return HEDDLE_OK;
  return fail(HEDDLE_WRONG_CALL, "the graph's dependencies form a cycle");
}

heddle_status graph_instantiate(const struct graph *graph, uint64_t flags, struct graph **result) {
  struct graph *executable;
  TRY(graph_clone(graph, &executable));
  executable->handle.kind = HANDLE_EXECUTABLE;
  executable->flags = flags;
  heddle_status status = graph_sort(executable);
  if (status == HEDDLE_OK)
    *result = executable;
  else
    graph_destroy(executable);
  return status;
}

bool graph_is_instantiated(const struct graph *graph) {
  const struct graph *other;
  LIST_FOREACH(other, &graph->gpu->graphs.all, link)
  if (other->handle.kind == HANDLE_EXECUTABLE && other->original == graph->id) return true;
  return false;
}

// ---- Before anything is submitted ----

// The limit on stacks may have risen since the launch was described. If it has fallen, the node
// keeps what it had.
static heddle_status grow_stack(struct work *work) {
  struct launch *launch = &work->launch;
  const struct kernel *code = launch->code;
  void **arguments = (void **)calloc(code->parameter_count + 1, sizeof *arguments);
  if (!arguments) return fail_host_memory();
  for (size_t i = 0; i < code->parameter_count; i++)
    arguments[i] = work->bytes + code->parameters[i].offset;
  struct work fresh;
  const heddle_status status =
      work_describe_launch(&fresh, (heddle_kernel *)launch->kernel, launch->grid, launch->block,
                           launch->dynamic_bytes, arguments, code->parameter_count);
  if (status == HEDDLE_OK && fresh.launch.local_bytes > launch->local_bytes) *launch = fresh.launch;
  work_clear(&fresh);
  free((void *)arguments);
  return status;
}

heddle_status graph_upload(struct graph *graph) {
  for (size_t i = 0; i < graph->order.count; i++) {
    struct node *node = graph->order.items[i];
    if (node->is_disabled) continue;
    if (node->task.is_lost)
      return fail(HEDDLE_WRONG_CALL, "a node has outlived its module, or a reset of the device");
    if (node->task.kind == NODE_KERNEL && node->task.work.launch.code->needs_stack)
      TRY(grow_stack(&node->task.work));
    TRY(node->task.child ? graph_upload(node->task.child)
                         : work_provide(graph->gpu, &node->task.work));
  }
  return HEDDLE_OK;
}

static heddle_status check_memory(const struct graph *graph, bool frees_first, uint64_t visit) {
  for (size_t i = 0; graph->has_memory_nodes && i < graph->order.count; i++) {
    const struct task *task = &graph->order.items[i]->task;
    struct graph_memory *memory = task->memory;
    if (task->child) TRY(check_memory(task->child, frees_first, visit));
    if (task->kind == NODE_FREE && !memory->is_allocated && memory->visit != visit)
      return fail(HEDDLE_WRONG_CALL, "a node frees memory that is not allocated");
    if (task->kind != NODE_ALLOCATE) continue;
    if (memory->is_allocated && !frees_first)
      return fail(HEDDLE_WRONG_CALL, "what its last launch allocated has not been freed");
    memory->visit = visit;
  }
  return HEDDLE_OK;
}

// ---- Submitting ----

// Submits work to follow some nodes, and one other command.
static heddle_status submit_after(heddle_gpu *gpu, const struct work *original,
                                  const struct nodes *nodes, struct command *other, uint32_t stream,
                                  struct command **command) {
  struct command **after = calloc(nodes->count + 1, sizeof(struct command *));
  if (!after) return fail_host_memory();
  for (size_t i = 0; i < nodes->count; i++) after[i] = nodes->items[i]->command;
  after[nodes->count] = other;
  struct work work;
  heddle_status status = work_clone(&work, original);
  if (status == HEDDLE_OK)
    status = queue_submit(gpu, &work, after, nodes->count + 1, stream, command);
  free(after);
  return status;
}

static const struct work no_work;

static heddle_status submit_node(struct node *node, struct command *start, uint32_t stream) {
  heddle_gpu *gpu = node->graph->gpu;
  const struct task *task = &node->task;
  TRY(submit_after(gpu, node->is_disabled ? &no_work : &task->work, &node->before, start, stream,
                   &node->command));
  switch (task->kind) {
  case NODE_KERNEL:
    if (!node->is_disabled) node->command->work.launch.priority = node->graph->priority;
    break;
  case NODE_CHILD:
    task->child->priority = node->graph->priority;
    TRY(graph_submit(task->child, node->command, stream));
    command_replace(&node->command, task->child->last_launch);
    return HEDDLE_OK;
  case NODE_CONDITIONAL: return conditional_submit(gpu, task, &node->command, stream);
  case NODE_WAIT: return command_extend(gpu, &node->command, &(struct work){0}, task->event->mark);
  case NODE_RECORD: event_set(task->event, node->command); break;
  case NODE_ALLOCATE: task->memory->is_allocated = true; break;
  case NODE_FREE: graph_memory_free(gpu, task->memory, node->command); break;
  default: break;
  }
  return HEDDLE_OK;
}

// Its end becomes its last launch.
heddle_status graph_submit(struct graph *graph, struct command *start, uint32_t stream) {
  const struct nodes *order = &graph->order;
  heddle_status status = HEDDLE_OK;
  for (size_t i = 0; i < order->count && status == HEDDLE_OK; i++)
    status = submit_node(order->items[i], start, stream);
  command_replace(&graph->last_launch, NULL);
  heddle_status ended =
      submit_after(graph->gpu, &no_work, order, start, stream, &graph->last_launch);
  for (size_t i = 0; i < order->count; i++) command_replace(&order->items[i]->command, NULL);
  return status == HEDDLE_OK ? ended : status;
}

// Launches of one graph follow one another, whatever their streams.
heddle_status graph_launch(struct graph *graph, struct stream *stream, bool frees_first) {
  heddle_gpu *gpu = graph->gpu;
  TRY(graph_upload(graph));
  TRY(check_memory(graph, frees_first, next_serial(gpu)));
  TRY(stream_submit(gpu, stream, &(struct work){0}, graph->last_launch));
  TRY(conditions_begin(graph, stream));
  graph->priority = stream->priority;
  heddle_status status = graph_submit(graph, stream->last, stream->number);
  conditions_end(graph, graph->last_launch);
  TRY(stream_submit(gpu, stream, &(struct work){0}, graph->last_launch));
  return status;
}
