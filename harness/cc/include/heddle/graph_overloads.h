// The C++ overloads of the calls of graphs.
#pragma once
#include "../cuda_runtime_api.h"

// Copies that take a variable as it is

template <class Variable>
cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                           const cudaGraphNode_t *before, size_t count,
                                           const Variable &symbol, const void *from, size_t size,
                                           size_t offset, cudaMemcpyKind kind) {
  return cudaGraphAddMemcpyNodeToSymbol(node, graph, before, count, (const void *)&symbol, from,
                                        size, offset, kind);
}
template <class Variable>
cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const Variable &symbol,
                                                 const void *from, size_t size, size_t offset,
                                                 cudaMemcpyKind kind) {
  return cudaGraphMemcpyNodeSetParamsToSymbol(node, (const void *)&symbol, from, size, offset,
                                              kind);
}
template <class Variable>
cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable,
                                                     cudaGraphNode_t node, const Variable &symbol,
                                                     const void *from, size_t size, size_t offset,
                                                     cudaMemcpyKind kind) {
  return cudaGraphExecMemcpyNodeSetParamsToSymbol(executable, node, (const void *)&symbol, from,
                                                  size, offset, kind);
}
template <class Variable>
cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                             const cudaGraphNode_t *before, size_t count, void *to,
                                             const Variable &symbol, size_t size, size_t offset,
                                             cudaMemcpyKind kind) {
  return cudaGraphAddMemcpyNodeFromSymbol(node, graph, before, count, to, (const void *)&symbol,
                                          size, offset, kind);
}
template <class Variable>
cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void *to,
                                                   const Variable &symbol, size_t size,
                                                   size_t offset, cudaMemcpyKind kind) {
  return cudaGraphMemcpyNodeSetParamsFromSymbol(node, to, (const void *)&symbol, size, offset,
                                                kind);
}
template <class Variable>
cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable,
                                                       cudaGraphNode_t node, void *to,
                                                       const Variable &symbol, size_t size,
                                                       size_t offset, cudaMemcpyKind kind) {
  return cudaGraphExecMemcpyNodeSetParamsFromSymbol(executable, node, to, (const void *)&symbol,
                                                    size, offset, kind);
}

// An object from new, which is to be deleted

template <class Object> void __heddle_delete(void *object) { delete (Object *)object; }
template <class Object>
cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, Object *owned, unsigned count,
                                 unsigned flags) {
  return cudaUserObjectCreate(object, owned, __heddle_delete<Object>, count, flags);
}

// The forms of before CUDA 12, which it still has

static inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                              cudaGraphNode_t *wrong_node,
                                              cudaGraphExecUpdateResult *result) {
  cudaGraphExecUpdateResultInfo info;
  const cudaError_t error = cudaGraphExecUpdate(executable, graph, &info);
  if (wrong_node) *wrong_node = info.errorNode;
  if (result) *result = info.result;
  return error;
}

static inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                               cudaGraphNode_t *wrong_node, char *log,
                                               size_t log_size) {
  if (wrong_node) *wrong_node = 0;
  if (log && log_size) *log = 0;
  return cudaGraphInstantiate(executable, graph, 0);
}
