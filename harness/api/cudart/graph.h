// CUDA's handles for graphs and nodes are the addresses of the driver's own records.
#pragma once
#include "harness/api/cudart/stream.h"
#include "harness/driver/capture.h"
#include "harness/driver/gpu.h"

static inline dim3 to_cuda(heddle_dim3 size) { return (dim3){size.x, size.y, size.z}; }

// Its memory or its conditions would serve two graphs at once.
static inline bool allows_no_copy(const struct graph *graph) {
  return graph->has_memory_nodes || graph->has_conditional_nodes || graph->condition_count;
}

// ---- graph.c ----

cudaError_t find_graph(cudaGraph_t handle, struct graph **graph);
cudaError_t find_executable(cudaGraphExec_t handle, struct graph **graph);
cudaError_t find_node(cudaGraphNode_t handle, struct node **node);
cudaError_t find_node_of_kind(cudaGraphNode_t handle, enum node_kind kind, struct node **node);
cudaError_t find_executable_node(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                 struct node **node);

// Different nodes of this graph, with plain edges. After that, as_nodes may be used.
cudaError_t check_dependencies(const struct graph *graph, const cudaGraphNode_t *nodes,
                               const cudaGraphEdgeData *edges, size_t count);

static inline struct node *const *as_nodes(const cudaGraphNode_t *checked) {
  return (struct node *const *)checked;
}

// ---- graph_task.c: between CUDA's descriptions of nodes and the driver's ----

// The caller clears the task, even if this fails. An allocation's address goes into `given`.
cudaError_t describe_task(struct task *task, struct cudaGraphNodeParams *given);

cudaError_t node_parameters(cudaGraphNode_t handle, enum node_kind kind,
                            struct cudaGraphNodeParams *result);
struct cudaGraphNodeParams allocation_node(size_t size);

// ---- graph_node.c: if these succeed, they take the task over ----

cudaError_t add_task(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *before,
                     const cudaGraphEdgeData *edges, size_t count, struct task *task);
cudaError_t set_task(cudaGraphNode_t node, struct task *task);
cudaError_t set_executable_task(cudaGraphExec_t executable, cudaGraphNode_t node,
                                struct task *task);

// ---- graph_conditional.c ----

// For a node of this graph. The caller clears the task, even if this fails.
cudaError_t describe_conditional(struct task *task, cudaGraph_t graph,
                                 struct cudaConditionalNodeParams *given);

// If the graph cannot be made executable, this also says why in `given`.
cudaError_t check_conditionals(const struct graph *graph, cudaGraphInstantiateParams *given);

// ---- graph_attribute.c ----

// Whether a kernel's task may have these attributes of a node.
cudaError_t check_node_attributes(const struct task *task, struct memo attributes);

// ---- capture.c ----

// Describes a node, and adds it to a stream that is being captured.
cudaError_t capture_node(struct stream *stream, struct cudaGraphNodeParams *given);
