// Executable graphs: making, launching and updating them.
#include "harness/api/cudart/graph.h"

static cudaError_t instantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                               cudaGraphInstantiateParams *given) {
  LOCK();
  struct graph *found;
  CHECK(find_graph(graph, &found));
  REQUIRE(executable && given->flags < 2ULL * cudaGraphInstantiateFlagUseNodePriority,
          cudaErrorInvalidValue);
  if (given->flags & cudaGraphInstantiateFlagDeviceLaunch)
    return raise_aloud(
        cudaErrorNotSupported,
        "cudaGraphInstantiateFlagDeviceLaunch is not supported: launch the graph from the host");
  REQUIRE(!allows_no_copy(found) || !graph_is_instantiated(found), cudaErrorNotSupported);
  CHECK(check_conditionals(found, given));
  const uint64_t kept_flags = given->flags & ~(uint64_t)cudaGraphInstantiateFlagUpload;
  heddle_status status = graph_instantiate(found, kept_flags, (struct graph **)executable);
  if (status == HEDDLE_WRONG_CALL) given->result_out = cudaGraphInstantiateInvalidStructure;
  CHECK(from_status(status));
  if (kept_flags == given->flags) return cudaSuccess;
  cudaError_t error = cudaGraphUpload(*executable, given->uploadStream);
  if (error != cudaSuccess) graph_destroy((struct graph *)*executable);
  return error;
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams *given) {
  REQUIRE(given, cudaErrorInvalidValue);
  given->errNode_out = NULL;
  given->result_out = cudaGraphInstantiateError;
  CHECK(instantiate(executable, graph, given));
  given->result_out = cudaGraphInstantiateSuccess;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  REQUIRE(!(flags & cudaGraphInstantiateFlagUpload), cudaErrorInvalidValue);
  return instantiate(executable, graph, &(cudaGraphInstantiateParams){.flags = flags});
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                 unsigned long long flags) {
  return cudaGraphInstantiateWithFlags(executable, graph, flags);
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long *flags) {
  LOCK();
  struct graph *graph;
  CHECK(find_executable(executable, &graph));
  REQUIRE(flags, cudaErrorInvalidValue);
  *flags = graph->flags;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  ENTER_QUERY();
  struct graph *graph = handle_find(the_gpu, executable, HANDLE_EXECUTABLE);
  REQUIRE(graph, cudaErrorInvalidValue);
  graph_destroy(graph);
  return cudaSuccess;
}

// ---- Launching ----

static cudaError_t launch_result(heddle_status status) {
  if (status != HEDDLE_WRONG_CALL) return from_status(status);
  return raise_for_launch(cudaErrorInvalidValue, "cannot launch a graph: %s", heddle_error());
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  LOCK();
  struct graph *graph;
  CHECK(find_executable(executable, &graph));
  CHECK(find_uncaptured_stream(&stream));
  return launch_result(graph_upload(graph));
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  LOCK();
  struct graph *graph;
  CHECK(find_executable(executable, &graph));
  CHECK(find_uncaptured_stream(&stream));
  context_expect_exit();
  const heddle_status status = graph_launch(
      graph, queue_of(stream), graph->flags & cudaGraphInstantiateFlagAutoFreeOnLaunch);
  CHECK(launch_result(status));
  driver_note_work(stream);
  if (graph->has_conditional_nodes) conditions_pace(the_gpu);
  queue_pace(the_gpu);
  return cudaSuccess;
}

// ---- Updating ----

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *info) {
  LOCK();
  REQUIRE(info, cudaErrorInvalidValue);
  *info = (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateError};
  struct graph *old, *newer;
  CHECK(find_executable(executable, &old));
  CHECK(find_graph(graph, &newer));
  CHECK(check_conditionals(newer, &(cudaGraphInstantiateParams){0}));
  struct mismatch mismatch;
  CHECK(from_status(graph_update(old, newer, &mismatch)));
  *info = (cudaGraphExecUpdateResultInfo){(enum cudaGraphExecUpdateResult)mismatch.kind,
                                          (cudaGraphNode_t)mismatch.node,
                                          (cudaGraphNode_t)mismatch.from};
  REQUIRE(mismatch.kind == MISMATCH_NONE, cudaErrorGraphExecUpdateFailure);
  return cudaSuccess;
}

static cudaError_t find_switchable(cudaGraphExec_t executable, cudaGraphNode_t node,
                                   struct node **found) {
  CHECK(find_executable_node(executable, node, found));
  const enum node_kind kind = (*found)->task.kind;
  REQUIRE(kind == NODE_KERNEL || kind == NODE_COPY || kind == NODE_FILL, cudaErrorInvalidValue);
  return cudaSuccess;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned is_enabled) {
  LOCK();
  struct node *found;
  CHECK(find_switchable(executable, node, &found));
  found->is_disabled = !is_enabled;
  return cudaSuccess;
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned *is_enabled) {
  LOCK();
  struct node *found;
  CHECK(find_switchable(executable, node, &found));
  REQUIRE(is_enabled, cudaErrorInvalidValue);
  *is_enabled = !found->is_disabled;
  return cudaSuccess;
}
