// Adds a node of any type, or gives it another task.
#include "harness/api/cudart/graph.h"

static bool lies_in(const struct graph *graph, const struct graph *outer) {
  return graph == outer || (graph->parent && lies_in(graph->parent->graph, outer));
}

cudaError_t add_task(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *before,
                     const cudaGraphEdgeData *edges, size_t count, struct task *task) {
  LOCK();
  struct graph *found;
  CHECK(find_graph(graph, &found));
  CHECK(check_dependencies(found, before, edges, count));
  REQUIRE(node && !lies_in(found, task->child), cudaErrorInvalidValue);
  struct condition *condition = task->condition;
  CHECK(from_status(graph_add(found, task, as_nodes(before), count, (struct node **)node)));
  if (condition) condition->node = (struct node *)*node;
  return cudaSuccess;
}

static cudaError_t check_change(const struct node *node, const struct task *task) {
  REQUIRE(node->task.kind == task->kind, cudaErrorInvalidValue);
  const struct graph *child = node->task.child;
  REQUIRE(!task->memory && !(child && child->has_memory_nodes), cudaErrorNotSupported);
  return check_node_attributes(task, node->attributes);
}

cudaError_t set_task(cudaGraphNode_t node, struct task *task) {
  LOCK();
  struct node *found;
  CHECK(find_node(node, &found));
  CHECK(check_change(found, task));
  REQUIRE(!lies_in(found->graph, task->child), cudaErrorInvalidValue);
  node_set_task(found, task);
  return cudaSuccess;
}

cudaError_t set_executable_task(cudaGraphExec_t executable, cudaGraphNode_t node,
                                struct task *task) {
  LOCK();
  struct node *found;
  CHECK(find_executable_node(executable, node, &found));
  CHECK(check_change(found, task));
  if (!task->child) {
    node_set_task(found, task);
    return cudaSuccess;
  }
  struct mismatch mismatch;
  CHECK(from_status(graph_update(found->task.child, task->child, &mismatch)));
  REQUIRE(mismatch.kind == MISMATCH_NONE, cudaErrorInvalidValue);
  task_clear(the_gpu, task);
  return cudaSuccess;
}

// A graph that was to be moved stays the caller's.
static cudaError_t finish(cudaError_t error, struct task *task,
                          const struct cudaGraphNodeParams *given) {
  if (task->kind == NODE_CHILD && task->child &&
      given->graph.ownership == cudaGraphChildGraphOwnershipMove)
    task->child = NULL;
  task_clear(the_gpu, task);
  return error;
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph,
                             const cudaGraphNode_t *before, const cudaGraphEdgeData *edges,
                             size_t count, struct cudaGraphNodeParams *given) {
  LOCK();
  struct task task;
  cudaError_t error = given && given->type == cudaGraphNodeTypeConditional
                          ? describe_conditional(&task, graph, &given->conditional)
                          : describe_task(&task, given);
  if (error == cudaSuccess) error = add_task(node, graph, before, edges, count, &task);
  return finish(error, &task, given);
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, struct cudaGraphNodeParams *given) {
  LOCK();
  struct task task;
  cudaError_t error = describe_task(&task, given);
  if (error == cudaSuccess) error = set_task(node, &task);
  return finish(error, &task, given);
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                       struct cudaGraphNodeParams *given) {
  LOCK();
  struct task task;
  cudaError_t error = describe_task(&task, given);
  if (error == cudaSuccess) error = set_executable_task(executable, node, &task);
  return finish(error, &task, given);
}
