// Updates an executable graph from a newer one of the same shape. Nodes are paired as CUDA pairs
// them: those that nothing follows by their age, and from there back along the edges, in order.
#include "harness/driver/gpu.h"

// False if either has another twin.
static bool pair(struct node *old, struct node *newer) {
  if (old->twin || newer->twin) return old->twin == newer;
  old->twin = newer;
  newer->twin = old;
  return true;
}

static struct node *next_sink(const struct graph *graph, size_t *index) {
  while (*index < graph->nodes.count) {
    struct node *node = graph->nodes.items[(*index)++];
    if (!node->after.count) return node;
  }
  return NULL;
}

static bool pair_sinks(const struct graph *old, const struct graph *newer) {
  for (size_t i = 0, k = 0;;) {
    struct node *ours = next_sink(old, &i), *theirs = next_sink(newer, &k);
    if (!ours || !theirs) return ours == theirs;
    (void)pair(ours, theirs);
  }
}

static bool chooses_alike(const struct task *old, const struct task *newer) {
  return old->choice == newer->choice && old->child->nodes.count == newer->child->nodes.count;
}

static struct mismatch match(const struct graph *old, const struct graph *newer) {
  const struct mismatch whole = {.kind = MISMATCH_SHAPE};
  if (old->nodes.count != newer->nodes.count) return whole;
  for (size_t i = 0; i < old->nodes.count; i++)
    old->nodes.items[i]->twin = newer->nodes.items[i]->twin = NULL;
  if (!pair_sinks(old, newer)) return whole;

  for (size_t i = old->order.count; i-- > 0;) {
    const struct node *node = old->order.items[i];
    struct node *twin = node->twin;
    if (node->before.count != twin->before.count)
      return (struct mismatch){MISMATCH_SHAPE, twin, NULL};
    for (size_t k = 0; k < node->before.count; k++)
      if (!pair(node->before.items[k], twin->before.items[k]))
        return (struct mismatch){MISMATCH_SHAPE, twin, twin->before.items[k]};
    if (node->task.kind != twin->task.kind) return (struct mismatch){MISMATCH_KIND, twin, NULL};
    if (!node->task.child) continue;
    if (node->task.condition && !chooses_alike(&node->task, &twin->task))
      return (struct mismatch){MISMATCH_CHOICE, twin, NULL};
    const struct mismatch inner = match(node->task.child, twin->task.child);
    if (inner.kind != MISMATCH_NONE) return inner;
  }
  return (struct mismatch){0};
}

static heddle_status take_tasks(struct graph *old, const struct graph *newer) {
  for (size_t i = 0; i < old->nodes.count; i++) {
    struct node *node = old->nodes.items[i];
    if (node->task.child) {
      struct condition *condition = condition_hold(node->twin->task.condition);
      condition_drop(old->gpu, node->task.condition);
      node->task.condition = condition;
      TRY(take_tasks(node->task.child, node->twin->task.child));
      continue;
    }
    struct task task;
    TRY(task_clone(old->gpu, &task, &node->twin->task));
    node_set_task(node, &task);
  }
  graph_release_all(old);
  return graph_retain_all(old, newer);
}

heddle_status graph_update(struct graph *executable, struct graph *newer,
                           struct mismatch *mismatch) {
  *mismatch = match(executable, newer);
  return mismatch->kind == MISMATCH_NONE ? take_tasks(executable, newer) : HEDDLE_OK;
}
