// Builds, changes, clones and destroys graphs.
#include <stdlib.h>
#include <string.h>

#include "asm/base/array.h"
#include "harness/driver/capture.h"
#include "harness/driver/gpu.h"

// ---- Handles ----

void *handle_new(heddle_gpu *gpu, size_t size, enum handle_kind kind) {
  struct handle *handle = calloc(1, size);
  if (!handle) return NULL;
  *handle = (struct handle){{(uintptr_t)handle, 1}, kind};
  if (tsearch(handle, &gpu->graphs.handles, span_compare)) return handle;
  free(handle);
  return NULL;
}

void *handle_find(const heddle_gpu *gpu, const void *address, enum handle_kind kind) {
  struct handle *handle = span_find(&gpu->graphs.handles, (struct span){(uintptr_t)address, 1});
  return handle && handle->kind == kind ? handle : NULL;
}

void handle_free(heddle_gpu *gpu, struct handle *handle) {
  tdelete(handle, &gpu->graphs.handles, span_compare);
  free(handle);
}

uint64_t next_serial(heddle_gpu *gpu) { return ++gpu->graphs.serial; }

// ---- Lists of nodes ----

heddle_status nodes_append(struct nodes *nodes, struct node *const *items, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!ARRAY_APPEND(nodes->items, nodes->count, items[i])) return fail_host_memory();
  return HEDDLE_OK;
}

void nodes_drop_repeats(struct nodes *nodes) {
  if (!nodes->count) return;
  const uint64_t visit = next_serial(nodes->items[0]->graph->gpu);
  size_t kept = 0;
  for (size_t i = 0; i < nodes->count; i++) {
    struct node *node = nodes->items[i];
    if (node->visit != visit) nodes->items[kept++] = node;
    node->visit = visit;
  }
  nodes->count = kept;
}

static size_t index_of(const struct nodes *nodes, const struct node *node) {
  size_t index = 0;
  while (index < nodes->count && nodes->items[index] != node) index++;
  return index;
}

static void take_out(struct nodes *nodes, const struct node *node) {
  size_t index = index_of(nodes, node);
  if (index == nodes->count) return;
  for (nodes->count--; index < nodes->count; index++) nodes->items[index] = nodes->items[index + 1];
}

// ---- Tasks ----

heddle_status note_set(struct memo *note, const void *bytes, size_t size) {
  if (!size) return HEDDLE_OK;
  void *copy = malloc(size);
  if (!copy) return fail_host_memory();
  memcpy(copy, bytes, size);
  free(note->bytes);
  *note = (struct memo){copy, size};
  return HEDDLE_OK;
}

struct task task_of_work(struct work *work) {
  static const enum node_kind kinds[] = {
      [WORK_NONE] = NODE_EMPTY, [WORK_LAUNCH] = NODE_KERNEL, [WORK_COPY] = NODE_COPY,
      [WORK_FILL] = NODE_FILL,  [WORK_FREE] = NODE_FREE,     [WORK_CALL] = NODE_HOST,
      [WORK_AWAIT] = NODE_AWAIT};
  const struct task task = {.kind = kinds[work->kind], .work = *work};
  *work = (struct work){0};
  return task;
}

static heddle_status clone_parts(struct task *task, const struct task *original) {
  TRY(work_clone(&task->work, &original->work));
  TRY(note_set(&task->note, original->note.bytes, original->note.size));
  return original->child ? graph_clone(original->child, &task->child) : HEDDLE_OK;
}

heddle_status task_clone(heddle_gpu *gpu, struct task *task, const struct task *original) {
  *task = (struct task){.kind = original->kind,
                        .is_lost = original->is_lost,
                        .condition = condition_hold(original->condition),
                        .choice = original->choice,
                        .event = event_hold(original->event),
                        .memory = graph_memory_hold(original->memory)};
  heddle_status status = clone_parts(task, original);
  if (status != HEDDLE_OK) task_clear(gpu, task);
  return status;
}

void task_clear(heddle_gpu *gpu, struct task *task) {
  work_clear(&task->work);
  if (task->child) graph_destroy(task->child);
  condition_drop(gpu, task->condition);
  event_drop(task->event);
  graph_memory_drop(gpu, task->memory);
  free(task->note.bytes);
  *task = (struct task){.kind = task->kind};
}

// ---- Nodes and edges ----

bool node_follows(const struct node *to, const struct node *from) {
  if (to->before.count < from->after.count) return index_of(&to->before, from) < to->before.count;
  return index_of(&from->after, to) < from->after.count;
}

heddle_status node_link(struct node *from, struct node *to) {
  TRY(nodes_append(&from->after, &to, 1));
  heddle_status status = nodes_append(&to->before, &from, 1);
  if (status != HEDDLE_OK) from->after.count--;
  return status;
}

void node_unlink(struct node *from, struct node *to) {
  take_out(&from->after, to);
  take_out(&to->before, from);
}

void node_set_task(struct node *node, struct task *task) {
  task_clear(node->graph->gpu, &node->task);
  node->task = *task;
  *task = (struct task){0};
  struct graph *child = node->task.child;
  if (child) child->parent = node;
  const bool has_memory = node->task.memory || (child && child->has_memory_nodes);
  const bool has_condition = node->task.condition || (child && child->has_conditional_nodes);
  for (const struct node *holder = node; holder; holder = holder->graph->parent) {
    holder->graph->has_memory_nodes |= has_memory;
    holder->graph->has_conditional_nodes |= has_condition;
  }
}

static void free_node(struct node *node) {
  heddle_gpu *gpu = node->graph->gpu;
  struct condition *condition = node->task.condition;
  if (condition && condition->node == node) condition->node = NULL;
  task_clear(gpu, &node->task);
  free(node->attributes.bytes);
  free(node->before.items);
  free(node->after.items);
  handle_free(gpu, &node->handle);
}

void node_destroy(struct node *node) {
  for (size_t i = 0; i < node->before.count; i++) take_out(&node->before.items[i]->after, node);
  for (size_t i = 0; i < node->after.count; i++) take_out(&node->after.items[i]->before, node);
  take_out(&node->graph->nodes, node);
  free_node(node);
}

static heddle_status add_blank(struct graph *graph, struct node *const *before, size_t count,
                               struct node **result) {
  struct node *node = handle_new(graph->gpu, sizeof *node, HANDLE_NODE);
  if (!node) return fail_host_memory();
  node->graph = graph;
  node->id = next_serial(graph->gpu);
  node->original = UINT64_MAX; // which keeps a clone's nodes sorted by it
  heddle_status status = nodes_append(&graph->nodes, &node, 1);
  for (size_t i = 0; i < count && status == HEDDLE_OK; i++) status = node_link(before[i], node);
  if (status == HEDDLE_OK)
    *result = node;
  else
    node_destroy(node);
  return status;
}

static heddle_status check_frees_once(const struct graph *graph, const struct task *task) {
  if (task->kind != NODE_FREE || task->is_lost) return HEDDLE_OK;
  if (task->memory->freeing_graph == graph->id)
    return fail(HEDDLE_WRONG_CALL, "a graph cannot free an allocation twice");
  task->memory->freeing_graph = graph->id;
  return HEDDLE_OK;
}

heddle_status graph_add(struct graph *graph, struct task *task, struct node *const *before,
                        size_t count, struct node **node) {
  heddle_status status = check_frees_once(graph, task);
  if (status == HEDDLE_OK) status = add_blank(graph, before, count, node);
  if (status == HEDDLE_OK)
    node_set_task(*node, task);
  else
    task_clear(graph->gpu, task);
  return status;
}

// ---- Whole graphs ----

heddle_status graph_create(heddle_gpu *gpu, struct graph **result) {
  struct graph *graph = handle_new(gpu, sizeof *graph, HANDLE_GRAPH);
  if (!graph) return fail_host_memory();
  graph->gpu = gpu;
  graph->id = next_serial(gpu);
  LIST_INSERT_HEAD(&gpu->graphs.all, graph, link);
  *result = graph;
  return HEDDLE_OK;
}

void graph_destroy(struct graph *graph) {
  if (graph->is_capturing) capture_abandon(graph);
  for (size_t i = 0; i < graph->nodes.count; i++) free_node(graph->nodes.items[i]);
  graph_release_all(graph);
  for (size_t i = 0; i < graph->condition_count; i++)
    condition_drop(graph->gpu, graph->conditions[i]);
  free((void *)graph->conditions);
  command_drop(graph->last_launch);
  free(graph->nodes.items);
  free(graph->order.items);
  LIST_REMOVE(graph, link);
  handle_free(graph->gpu, &graph->handle);
}

static heddle_status fill_clone(struct graph *clone, const struct graph *graph) {
  clone->original = graph->id;
  for (size_t i = 0; i < graph->nodes.count; i++) {
    struct node *node = graph->nodes.items[i];
    struct task task;
    TRY(task_clone(graph->gpu, &task, &node->task));
    TRY(graph_add(clone, &task, NULL, 0, &node->twin));
    TRY(note_set(&node->twin->attributes, node->attributes.bytes, node->attributes.size));
    node->twin->original = node->id;
    node->twin->is_disabled = node->is_disabled;
  }
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const struct node *node = graph->nodes.items[i];
    for (size_t k = 0; k < node->before.count; k++)
      TRY(node_link(node->before.items[k]->twin, node->twin));
  }
  return graph_retain_all(clone, graph);
}

heddle_status graph_clone(const struct graph *graph, struct graph **result) {
  struct graph *clone = NULL;
  TRY(graph_create(graph->gpu, &clone));
  heddle_status status = fill_clone(clone, graph);
  if (status == HEDDLE_OK)
    *result = clone;
  else
    graph_destroy(clone);
  return status;
}

static int compare_with_original(const void *id, const void *item) {
  const uint64_t wanted = *(const uint64_t *)id, found = (*(struct node *const *)item)->original;
  return (wanted > found) - (wanted < found);
}

struct node *graph_find_clone(const struct graph *clone, const struct node *original) {
  if (clone->original != original->graph->id) {
    const struct node *parent = original->graph->parent;
    if (parent) parent = graph_find_clone(clone, parent);
    if (!parent || !(clone = parent->task.child)) return NULL;
  }
  if (!clone->nodes.count) return NULL;
  struct node **found = bsearch(&original->id, clone->nodes.items, clone->nodes.count,
                                sizeof(struct node *), compare_with_original);
  return found ? *found : NULL;
}

static bool is_lost_with(const struct task *task, const heddle_module *module) {
  if (module) return task->work.kind == WORK_LAUNCH && task->work.launch.kernel->module == module;
  return !task->child && task->kind != NODE_EMPTY && task->kind != NODE_HOST;
}

void graphs_forget(heddle_gpu *gpu, const heddle_module *module) {
  struct graph *graph;
  LIST_FOREACH(graph, &gpu->graphs.all, link) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
      struct task *task = &graph->nodes.items[i]->task;
      if (!is_lost_with(task, module)) continue;
      task->memory = NULL; // it all goes below
      task_clear(gpu, task);
      task->is_lost = true;
    }
  }
  if (!module) graph_memory_forget_all(gpu);
}
