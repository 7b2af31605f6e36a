// Graphs and capture. The handles are the runtime's, and so are the layouts of most parameters.
#include "harness/api/cuda/driver.h"

// ---- Parameters that differ from the runtime's ----

// What a call does with a node's parameters: add the node to `graph`, or else change it, in `exec`
// if there is one.
struct destination {
  CUgraphNode *added;
  CUgraph graph;
  const CUgraphNode *after;
  size_t count;
  enum { ADD, SET, SET_IN_EXEC } deed;
  CUgraphNode node;
  CUgraphExec exec;
};

static struct destination new_node(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                   size_t count) {
  return (struct destination){node, graph, after, count, .deed = ADD};
}

static struct destination old_node(CUgraphNode node) {
  return (struct destination){.deed = SET, .node = node};
}

static struct destination node_in(CUgraphExec exec, CUgraphNode node) {
  return (struct destination){.deed = SET_IN_EXEC, .node = node, .exec = exec};
}

static cudaError_t put_kernel(struct destination to, const CUDA_KERNEL_NODE_PARAMS *given) {
  REQUIRE(given, cudaErrorInvalidValue);
  const struct cudaKernelNodeParams launch = {
      given->func ? given->func : (CUfunction)given->kern,
      {given->gridDimX, given->gridDimY, given->gridDimZ},
      {given->blockDimX, given->blockDimY, given->blockDimZ},
      given->sharedMemBytes,
      given->kernelParams,
      given->extra};
  if (to.deed == ADD)
    return cudaGraphAddKernelNode(to.added, to.graph, to.after, to.count, &launch);
  if (to.deed == SET) return cudaGraphKernelNodeSetParams(to.node, &launch);
  return cudaGraphExecKernelNodeSetParams(to.exec, to.node, &launch);
}

static cudaError_t get_kernel(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *result) {
  struct cudaKernelNodeParams launch;
  CHECK(cudaGraphKernelNodeGetParams(node, &launch));
  const dim3 grid = launch.gridDim, block = launch.blockDim;
  const CUDA_KERNEL_NODE_PARAMS converted = {launch.func,
                                             grid.x,
                                             grid.y,
                                             grid.z,
                                             block.x,
                                             block.y,
                                             block.z,
                                             launch.sharedMemBytes,
                                             launch.kernelParams,
                                             NULL,
                                             launch.func,
                                             current_context()};
  return GIVE(result, converted);
}

static cudaError_t put_copy(struct destination to, const CUDA_MEMCPY3D *given, CUcontext context) {
  (void)context; // all have the one GPU
  struct cudaMemcpy3DParms copy;
  CHECK(convert_copy(&copy, given));
  if (to.deed == ADD) return cudaGraphAddMemcpyNode(to.added, to.graph, to.after, to.count, &copy);
  if (to.deed == SET) return cudaGraphMemcpyNodeSetParams(to.node, &copy);
  return cudaGraphExecMemcpyNodeSetParams(to.exec, to.node, &copy);
}

// ---- Building ----

DRIVER_CALL(cuGraphCreate, NEEDS_INIT, (CUgraph * graph, unsigned flags),
            cudaGraphCreate(graph, flags))
DRIVER_CALL(cuGraphClone, NEEDS_INIT, (CUgraph * clone, CUgraph graph),
            cudaGraphClone(clone, graph))
DRIVER_CALL(cuGraphDestroy, NEEDS_INIT, (CUgraph graph), cudaGraphDestroy(graph))
DRIVER_CALL(cuGraphAddKernelNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count,
             const CUDA_KERNEL_NODE_PARAMS *launch),
            put_kernel(new_node(node, graph, after, count), launch))
DRIVER_CALL(cuGraphAddMemcpyNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count,
             const CUDA_MEMCPY3D *copy, CUcontext context),
            put_copy(new_node(node, graph, after, count), copy, context))
DRIVER_CALL(cuGraphAddMemsetNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count,
             const CUDA_MEMSET_NODE_PARAMS *fill, CUcontext context),
            ((void)context, cudaGraphAddMemsetNode(node, graph, after, count,
                                                   (const struct cudaMemsetParams *)fill)))
DRIVER_CALL(cuGraphAddHostNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count,
             const CUDA_HOST_NODE_PARAMS *call),
            cudaGraphAddHostNode(node, graph, after, count,
                                 (const struct cudaHostNodeParams *)call))
DRIVER_CALL(cuGraphAddChildGraphNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count,
             CUgraph child),
            cudaGraphAddChildGraphNode(node, graph, after, count, child))
DRIVER_CALL(cuGraphAddEmptyNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count),
            cudaGraphAddEmptyNode(node, graph, after, count))
DRIVER_CALL(cuGraphAddEventRecordNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count,
             CUevent event),
            cudaGraphAddEventRecordNode(node, graph, after, count, event))
DRIVER_CALL(cuGraphAddEventWaitNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count,
             CUevent event),
            cudaGraphAddEventWaitNode(node, graph, after, count, event))
DRIVER_CALL(cuGraphDestroyNode, NEEDS_INIT, (CUgraphNode node), cudaGraphDestroyNode(node))
DRIVER_CALL(cuGraphAddDependencies, NEEDS_INIT,
            (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
             const CUgraphEdgeData *kinds, size_t count),
            cudaGraphAddDependencies(graph, from, to, (const cudaGraphEdgeData *)kinds, count))
DRIVER_CALL(cuGraphRemoveDependencies, NEEDS_INIT,
            (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
             const CUgraphEdgeData *kinds, size_t count),
            cudaGraphRemoveDependencies(graph, from, to, (const cudaGraphEdgeData *)kinds, count))
DRIVER_CALL(cuGraphKernelNodeSetParams, NEEDS_INIT,
            (CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *launch),
            put_kernel(old_node(node), launch))
DRIVER_CALL(cuGraphMemcpyNodeSetParams, NEEDS_INIT, (CUgraphNode node, const CUDA_MEMCPY3D *copy),
            put_copy(old_node(node), copy, NULL))
DRIVER_CALL(cuGraphMemsetNodeSetParams, NEEDS_INIT,
            (CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *fill),
            cudaGraphMemsetNodeSetParams(node, (const struct cudaMemsetParams *)fill))
DRIVER_CALL(cuGraphHostNodeSetParams, NEEDS_INIT,
            (CUgraphNode node, const CUDA_HOST_NODE_PARAMS *call),
            cudaGraphHostNodeSetParams(node, (const struct cudaHostNodeParams *)call))

// ---- Asking ----

DRIVER_CALL(cuGraphGetNodes, NEEDS_INIT, (CUgraph graph, CUgraphNode *nodes, size_t *count),
            cudaGraphGetNodes(graph, nodes, count))
DRIVER_CALL(cuGraphGetRootNodes, NEEDS_INIT, (CUgraph graph, CUgraphNode *nodes, size_t *count),
            cudaGraphGetRootNodes(graph, nodes, count))
DRIVER_CALL(cuGraphGetEdges, NEEDS_INIT,
            (CUgraph graph, CUgraphNode *from, CUgraphNode *to, CUgraphEdgeData *kinds,
             size_t *count),
            cudaGraphGetEdges(graph, from, to, (cudaGraphEdgeData *)kinds, count))
DRIVER_CALL(cuGraphNodeGetDependencies, NEEDS_INIT,
            (CUgraphNode node, CUgraphNode *nodes, CUgraphEdgeData *kinds, size_t *count),
            cudaGraphNodeGetDependencies(node, nodes, (cudaGraphEdgeData *)kinds, count))
DRIVER_CALL(cuGraphNodeGetDependentNodes, NEEDS_INIT,
            (CUgraphNode node, CUgraphNode *nodes, CUgraphEdgeData *kinds, size_t *count),
            cudaGraphNodeGetDependentNodes(node, nodes, (cudaGraphEdgeData *)kinds, count))
DRIVER_CALL(cuGraphNodeGetType, NEEDS_INIT, (CUgraphNode node, CUgraphNodeType *type),
            cudaGraphNodeGetType(node, (enum cudaGraphNodeType *)type))
DRIVER_CALL(cuGraphKernelNodeGetParams, NEEDS_INIT,
            (CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *launch), get_kernel(node, launch))
DRIVER_CALL(cuGraphChildGraphNodeGetGraph, NEEDS_INIT, (CUgraphNode node, CUgraph *child),
            cudaGraphChildGraphNodeGetGraph(node, child))
DRIVER_CALL(cuGraphDebugDotPrint, NEEDS_INIT, (CUgraph graph, const char *path, unsigned flags),
            cudaGraphDebugDotPrint(graph, path, flags))

// ---- Running ----

DRIVER_CALL(cuGraphInstantiateWithFlags, NEEDS_CONTEXT,
            (CUgraphExec * exec, CUgraph graph, unsigned long long flags),
            cudaGraphInstantiateWithFlags(exec, graph, flags))
DRIVER_CALL(cuGraphInstantiate_v2, NEEDS_CONTEXT,
            (CUgraphExec * exec, CUgraph graph, CUgraphNode *culprit, char *log, size_t log_bytes),
            ((void)GIVE(culprit, NULL), (void)GIVE(log_bytes ? log : NULL, '\0'),
             cudaGraphInstantiateWithFlags(exec, graph, 0)))
DRIVER_CALL(cuGraphLaunch, need_of(stream), (CUgraphExec exec, CUstream stream),
            cudaGraphLaunch(exec, stream))
DRIVER_CALL(cuGraphUpload, need_of(stream), (CUgraphExec exec, CUstream stream),
            cudaGraphUpload(exec, stream))
DRIVER_CALL(cuGraphExecDestroy, NEEDS_INIT, (CUgraphExec exec), cudaGraphExecDestroy(exec))
DRIVER_CALL(cuGraphExecUpdate, NEEDS_INIT,
            (CUgraphExec exec, CUgraph graph, CUgraphExecUpdateResultInfo *outcome),
            cudaGraphExecUpdate(exec, graph, (cudaGraphExecUpdateResultInfo *)outcome))
DRIVER_CALL(cuGraphExecKernelNodeSetParams, NEEDS_INIT,
            (CUgraphExec exec, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *launch),
            put_kernel(node_in(exec, node), launch))
DRIVER_CALL(cuGraphExecMemcpyNodeSetParams, NEEDS_INIT,
            (CUgraphExec exec, CUgraphNode node, const CUDA_MEMCPY3D *copy, CUcontext context),
            put_copy(node_in(exec, node), copy, context))
DRIVER_CALL(cuGraphExecMemsetNodeSetParams, NEEDS_INIT,
            (CUgraphExec exec, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *fill,
             CUcontext context),
            ((void)context,
             cudaGraphExecMemsetNodeSetParams(exec, node, (const struct cudaMemsetParams *)fill)))
DRIVER_CALL(cuGraphExecHostNodeSetParams, NEEDS_INIT,
            (CUgraphExec exec, CUgraphNode node, const CUDA_HOST_NODE_PARAMS *call),
            cudaGraphExecHostNodeSetParams(exec, node, (const struct cudaHostNodeParams *)call))

// ---- Capture ----

DRIVER_CALL(cuStreamBeginCapture, need_of(stream), (CUstream stream, CUstreamCaptureMode mode),
            cudaStreamBeginCapture(stream, (enum cudaStreamCaptureMode)mode))
DRIVER_CALL(cuStreamEndCapture, need_of(stream), (CUstream stream, CUgraph *graph),
            cudaStreamEndCapture(stream, graph))
DRIVER_CALL(cuStreamGetCaptureInfo, need_of(stream),
            (CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
             const CUgraphNode **after, const CUgraphEdgeData **kinds, size_t *count),
            cudaStreamGetCaptureInfo(stream, (enum cudaStreamCaptureStatus *)status,
                                     (unsigned long long *)id, graph, after,
                                     (const cudaGraphEdgeData **)kinds, count))
DRIVER_CALL(cuStreamUpdateCaptureDependencies, need_of(stream),
            (CUstream stream, CUgraphNode *after, const CUgraphEdgeData *kinds, size_t count,
             unsigned flags),
            cudaStreamUpdateCaptureDependencies(stream, after, (const cudaGraphEdgeData *)kinds,
                                                count, flags))
DRIVER_CALL(cuThreadExchangeStreamCaptureMode, NEEDS_INIT, (CUstreamCaptureMode * mode),
            cudaThreadExchangeStreamCaptureMode((enum cudaStreamCaptureMode *)mode))
