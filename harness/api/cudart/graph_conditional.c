// Conditional nodes. Each has one child, which has a child node for each body and no edges. So
// whatever clones, updates or draws children does the same for bodies.
#include <stdlib.h>

#include "harness/api/cudart/graph.h"

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                                             unsigned default_value, unsigned flags) {
  ENTER();
  queue_settle(the_gpu, SETTLE_BUT_FOR_SPINNING); // so that it gets the same address in every run
  struct graph *found;
  CHECK(find_graph(graph, &found));
  REQUIRE(handle && flags <= cudaGraphCondAssignDefault, cudaErrorInvalidValue);
  context_expect_exit();
  struct condition *condition;
  CHECK(from_status(condition_create(found, flags ? &default_value : NULL, &condition)));
  *handle = condition->address;
  return cudaSuccess;
}

// ---- Adding a node ----

static unsigned most_bodies(enum cudaGraphConditionalNodeType type) {
  enum { MOST_CASES = 1 << 16 };
  switch (type) {
  case cudaGraphCondTypeWhile: return 1;
  case cudaGraphCondTypeIf: return 2;
  case cudaGraphCondTypeSwitch: return MOST_CASES;
  default: return 0;
  }
}

// The note lists them for the program.
static heddle_status make_bodies(struct task *task, unsigned count) {
  struct graph **bodies = (struct graph **)calloc(count, sizeof(struct graph *));
  if (!bodies) return fail_host_memory();
  task->note = (struct memo){(void *)bodies, count * sizeof(struct graph *)};
  TRY(graph_create(the_gpu, &task->child));
  for (unsigned i = 0; i < count; i++) {
    TRY(graph_create(the_gpu, &bodies[i]));
    TRY(graph_add(task->child, &(struct task){.kind = NODE_CHILD, .child = bodies[i]}, NULL, 0,
                  &(struct node *){NULL}));
  }
  return HEDDLE_OK;
}

cudaError_t describe_conditional(struct task *task, cudaGraph_t graph,
                                 struct cudaConditionalNodeParams *given) {
  *task = (struct task){.kind = NODE_CONDITIONAL, .choice = (enum choice)given->type};
  struct graph *found;
  CHECK(find_graph(graph, &found));
  task->condition = condition_hold(condition_find(found, given->handle));
  REQUIRE(task->condition && !task->condition->node, cudaErrorInvalidValue);
  REQUIRE(given->size > 0 && given->size <= most_bodies(given->type), cudaErrorInvalidValue);
  CHECK(from_status(make_bodies(task, given->size)));
  given->phGraph_out = task->note.bytes;
  return cudaSuccess;
}

// ---- Before a graph is made executable ----

// The others act when they are submitted, which for a body is some time after the launch.
static bool suits_a_body(enum node_kind kind) {
  return kind == NODE_KERNEL || kind == NODE_COPY || kind == NODE_FILL || kind == NODE_EMPTY ||
         kind == NODE_CHILD || kind == NODE_CONDITIONAL;
}

static cudaError_t check_graph(const struct graph *graph, bool is_in_body,
                               cudaGraphInstantiateParams *given) {
  for (size_t i = 0; i < graph->condition_count; i++) {
    if (graph->conditions[i]->node) continue;
    given->result_out = cudaGraphInstantiateConditionalHandleUnused;
    return raise_error(cudaErrorInvalidValue);
  }
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const struct task *task = &graph->nodes.items[i]->task;
    if (task->child)
      CHECK(check_graph(task->child, is_in_body || task->kind == NODE_CONDITIONAL, given));
    if (!is_in_body || suits_a_body(task->kind)) continue;
    given->result_out = cudaGraphInstantiateNodeOperationNotSupported;
    given->errNode_out = (cudaGraphNode_t)graph->nodes.items[i];
    return raise_error(cudaErrorInvalidValue);
  }
  return cudaSuccess;
}

cudaError_t check_conditionals(const struct graph *graph, cudaGraphInstantiateParams *given) {
  return check_graph(graph, false, given);
}
