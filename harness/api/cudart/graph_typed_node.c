// The calls for one type of node. Each puts its arguments into a cudaGraphNodeParams, and makes the
// call that takes any type.
#include <string.h>

#include "harness/api/cudart/graph.h"

typedef struct cudaGraphNodeParams any_node;

static cudaError_t add(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *before,
                       size_t count, any_node given) {
  return cudaGraphAddNode(node, graph, before, NULL, count, &given);
}

static cudaError_t set(cudaGraphNode_t node, any_node given) {
  return cudaGraphNodeSetParams(node, &given);
}

static cudaError_t set_executable(cudaGraphExec_t executable, cudaGraphNode_t node,
                                  any_node given) {
  return cudaGraphExecNodeSetParams(executable, node, &given);
}

// A type's own struct is laid out as its member of the union.
static size_t offset_of(enum node_kind kind) {
  return kind == NODE_COPY ? offsetof(any_node, memcpy.copyParams) : offsetof(any_node, reserved1);
}

// For NULL, a node of no valid type.
static any_node wrap(enum node_kind kind, const void *given, size_t size) {
  any_node any = {.type = given ? (enum cudaGraphNodeType)kind : cudaGraphNodeTypeCount};
  if (given) memcpy((char *)&any + offset_of(kind), given, size);
  return any;
}

static cudaError_t get(cudaGraphNode_t node, enum node_kind kind, void *result, size_t size) {
  any_node any;
  CHECK(node_parameters(node, kind, &any));
  REQUIRE(result, cudaErrorInvalidValue);
  memcpy(result, (char *)&any + offset_of(kind), size);
  return cudaSuccess;
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                  const cudaGraphNode_t *before, size_t count) {
  return add(node, graph, before, count, (any_node){.type = cudaGraphNodeTypeEmpty});
}

// ---- Kernels, fills and host functions ----

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *before, size_t count,
                                   const struct cudaKernelNodeParams *given) {
  return add(node, graph, before, count, wrap(NODE_KERNEL, given, sizeof *given));
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node,
                                         const struct cudaKernelNodeParams *given) {
  return set(node, wrap(NODE_KERNEL, given, sizeof *given));
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const struct cudaKernelNodeParams *given) {
  return set_executable(executable, node, wrap(NODE_KERNEL, given, sizeof *given));
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node,
                                         struct cudaKernelNodeParams *result) {
  return get(node, NODE_KERNEL, result, sizeof *result);
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *before, size_t count,
                                   const struct cudaMemsetParams *given) {
  return add(node, graph, before, count, wrap(NODE_FILL, given, sizeof *given));
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node,
                                         const struct cudaMemsetParams *given) {
  return set(node, wrap(NODE_FILL, given, sizeof *given));
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const struct cudaMemsetParams *given) {
  return set_executable(executable, node, wrap(NODE_FILL, given, sizeof *given));
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, struct cudaMemsetParams *result) {
  return get(node, NODE_FILL, result, sizeof *result);
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                 const cudaGraphNode_t *before, size_t count,
                                 const struct cudaHostNodeParams *given) {
  return add(node, graph, before, count, wrap(NODE_HOST, given, sizeof *given));
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node,
                                       const struct cudaHostNodeParams *given) {
  return set(node, wrap(NODE_HOST, given, sizeof *given));
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const struct cudaHostNodeParams *given) {
  return set_executable(executable, node, wrap(NODE_HOST, given, sizeof *given));
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, struct cudaHostNodeParams *result) {
  return get(node, NODE_HOST, result, sizeof *result);
}

// ---- Copies ----

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *before, size_t count,
                                   const struct cudaMemcpy3DParms *given) {
  return add(node, graph, before, count, wrap(NODE_COPY, given, sizeof *given));
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node,
                                         const struct cudaMemcpy3DParms *given) {
  return set(node, wrap(NODE_COPY, given, sizeof *given));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const struct cudaMemcpy3DParms *given) {
  return set_executable(executable, node, wrap(NODE_COPY, given, sizeof *given));
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, struct cudaMemcpy3DParms *result) {
  return get(node, NODE_COPY, result, sizeof *result);
}

static any_node row(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
  const struct cudaMemcpy3DParms copy = {.srcPtr = {(void *)from, size, size, 1},
                                         .dstPtr = {to, size, size, 1},
                                         .extent = {size, 1, 1},
                                         .kind = kind};
  return wrap(NODE_COPY, &copy, sizeof copy);
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *before, size_t count, void *to,
                                     const void *from, size_t size, enum cudaMemcpyKind kind) {
  return add(node, graph, before, count, row(to, from, size, kind));
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void *to, const void *from,
                                           size_t size, enum cudaMemcpyKind kind) {
  return set(node, row(to, from, size, kind));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               void *to, const void *from, size_t size,
                                               enum cudaMemcpyKind kind) {
  return set_executable(executable, node, row(to, from, size, kind));
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                           const cudaGraphNode_t *before, size_t count,
                                           const void *symbol, const void *from, size_t size,
                                           size_t offset, enum cudaMemcpyKind kind) {
  void *to;
  CHECK(find_symbol_to_write(symbol, offset, size, kind, &to));
  return add(node, graph, before, count, row(to, from, size, kind));
}

cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void *symbol,
                                                 const void *from, size_t size, size_t offset,
                                                 enum cudaMemcpyKind kind) {
  void *to;
  CHECK(find_symbol_to_write(symbol, offset, size, kind, &to));
  return set(node, row(to, from, size, kind));
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable,
                                                     cudaGraphNode_t node, const void *symbol,
                                                     const void *from, size_t size, size_t offset,
                                                     enum cudaMemcpyKind kind) {
  void *to;
  CHECK(find_symbol_to_write(symbol, offset, size, kind, &to));
  return set_executable(executable, node, row(to, from, size, kind));
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                             const cudaGraphNode_t *before, size_t count, void *to,
                                             const void *symbol, size_t size, size_t offset,
                                             enum cudaMemcpyKind kind) {
  void *from;
  CHECK(find_symbol_to_read(symbol, offset, size, kind, &from));
  return add(node, graph, before, count, row(to, from, size, kind));
}

cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void *to,
                                                   const void *symbol, size_t size, size_t offset,
                                                   enum cudaMemcpyKind kind) {
  void *from;
  CHECK(find_symbol_to_read(symbol, offset, size, kind, &from));
  return set(node, row(to, from, size, kind));
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable,
                                                       cudaGraphNode_t node, void *to,
                                                       const void *symbol, size_t size,
                                                       size_t offset, enum cudaMemcpyKind kind) {
  void *from;
  CHECK(find_symbol_to_read(symbol, offset, size, kind, &from));
  return set_executable(executable, node, row(to, from, size, kind));
}

// ---- Events ----

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                        const cudaGraphNode_t *before, size_t count,
                                        cudaEvent_t event) {
  return add(node, graph, before, count, wrap(NODE_RECORD, &event, sizeof(cudaEvent_t)));
}

cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return set(node, wrap(NODE_RECORD, &event, sizeof(cudaEvent_t)));
}

cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaEvent_t event) {
  return set_executable(executable, node, wrap(NODE_RECORD, &event, sizeof(cudaEvent_t)));
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event) {
  return get(node, NODE_RECORD, event, sizeof(cudaEvent_t));
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                      const cudaGraphNode_t *before, size_t count,
                                      cudaEvent_t event) {
  return add(node, graph, before, count, wrap(NODE_WAIT, &event, sizeof(cudaEvent_t)));
}

cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return set(node, wrap(NODE_WAIT, &event, sizeof(cudaEvent_t)));
}

cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               cudaEvent_t event) {
  return set_executable(executable, node, wrap(NODE_WAIT, &event, sizeof(cudaEvent_t)));
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event) {
  return get(node, NODE_WAIT, event, sizeof(cudaEvent_t));
}

// ---- Children and memory ----

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                       const cudaGraphNode_t *before, size_t count,
                                       cudaGraph_t child) {
  return add(node, graph, before, count, wrap(NODE_CHILD, &child, sizeof(cudaGraph_t)));
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaGraph_t child) {
  return set_executable(executable, node, wrap(NODE_CHILD, &child, sizeof(cudaGraph_t)));
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t *child) {
  return get(node, NODE_CHILD, child, sizeof(cudaGraph_t));
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *before, size_t count,
                                     struct cudaMemAllocNodeParams *given) {
  any_node any = wrap(NODE_ALLOCATE, given, sizeof *given);
  CHECK(cudaGraphAddNode(node, graph, before, NULL, count, &any));
  given->dptr = any.alloc.dptr;
  return cudaSuccess;
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node,
                                           struct cudaMemAllocNodeParams *result) {
  return get(node, NODE_ALLOCATE, result, sizeof *result);
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                    const cudaGraphNode_t *before, size_t count, void *pointer) {
  return add(node, graph, before, count, wrap(NODE_FREE, &pointer, sizeof pointer));
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void *result) {
  return get(node, NODE_FREE, result, sizeof(void *));
}
