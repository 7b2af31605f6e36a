// A graph's nodes. The parameters of kernels and copies differ from the runtime's, and the others'
// are laid out alike.
#include <string.h>

#include "harness/api/cuda/driver.h"

// What a call does with a node's parameters: add the node to `graph`, or else change it, in `exec`
// if there is one.
struct destination {
  CUgraphNode *added;
  CUgraph graph;
  const CUgraphNode *after;
  const CUgraphEdgeData *kinds;
  size_t count;
  enum { ADD, SET, SET_IN_EXEC } deed;
  CUgraphNode node;
  CUgraphExec exec;
};

static struct destination new_node(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                   const CUgraphEdgeData *kinds, size_t count) {
  return (struct destination){node, graph, after, kinds, count, .deed = ADD};
}

static struct destination old_node(CUgraphNode node) {
  return (struct destination){.deed = SET, .node = node};
}

static struct destination node_in(CUgraphExec exec, CUgraphNode node) {
  return (struct destination){.deed = SET_IN_EXEC, .node = node, .exec = exec};
}

static cudaError_t put(struct destination to, struct cudaGraphNodeParams *node) {
  if (to.deed == SET) return cudaGraphNodeSetParams(to.node, node);
  if (to.deed == SET_IN_EXEC) return cudaGraphExecNodeSetParams(to.exec, to.node, node);
  return cudaGraphAddNode(to.added, to.graph, to.after, (const cudaGraphEdgeData *)to.kinds,
                          to.count, node);
}

// ---- Kernels ----

static cudaError_t put_kernel(struct destination to, const CUDA_KERNEL_NODE_PARAMS *given) {
  REQUIRE(given, cudaErrorInvalidValue);
  const struct cudaKernelNodeParamsV2 launch = {
      given->func ? given->func : (CUfunction)given->kern,
      {given->gridDimX, given->gridDimY, given->gridDimZ},
      {given->blockDimX, given->blockDimY, given->blockDimZ},
      given->sharedMemBytes,
      given->kernelParams,
      given->extra};
  return put(to, &(struct cudaGraphNodeParams){cudaGraphNodeTypeKernel, .kernel = launch});
}

cudaError_t get_kernel_node(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *result, size_t size) {
  struct cudaKernelNodeParams launch;
  CHECK(cudaGraphKernelNodeGetParams(node, &launch));
  REQUIRE(result, cudaErrorInvalidValue);
  const CUDA_KERNEL_NODE_PARAMS converted = {.func = launch.func,
                                             .gridDimX = launch.gridDim.x,
                                             .gridDimY = launch.gridDim.y,
                                             .gridDimZ = launch.gridDim.z,
                                             .blockDimX = launch.blockDim.x,
                                             .blockDimY = launch.blockDim.y,
                                             .blockDimZ = launch.blockDim.z,
                                             .sharedMemBytes = launch.sharedMemBytes,
                                             .kernelParams = launch.kernelParams,
                                             .kern = launch.func,
                                             .ctx = current_context()};
  memcpy(result, &converted, size);
  return cudaSuccess;
}

DRIVER_CALL(cuGraphAddKernelNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count,
             const CUDA_KERNEL_NODE_PARAMS *launch),
            put_kernel(new_node(node, graph, after, NULL, count), launch))
DRIVER_CALL(cuGraphKernelNodeGetParams, NEEDS_INIT,
            (CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *launch),
            get_kernel_node(node, launch, sizeof *launch))
DRIVER_CALL(cuGraphKernelNodeSetParams, NEEDS_INIT,
            (CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *launch),
            put_kernel(old_node(node), launch))
DRIVER_CALL(cuGraphExecKernelNodeSetParams, NEEDS_INIT,
            (CUgraphExec exec, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *launch),
            put_kernel(node_in(exec, node), launch))
DRIVER_CALL(cuGraphKernelNodeGetAttribute, NEEDS_INIT,
            (CUgraphNode node, CUkernelNodeAttrID id, CUkernelNodeAttrValue *value),
            cudaGraphKernelNodeGetAttribute(node, (cudaLaunchAttributeID)id,
                                            (cudaLaunchAttributeValue *)value))
DRIVER_CALL(cuGraphKernelNodeSetAttribute, NEEDS_INIT,
            (CUgraphNode node, CUkernelNodeAttrID id, const CUkernelNodeAttrValue *value),
            cudaGraphKernelNodeSetAttribute(node, (cudaLaunchAttributeID)id,
                                            (const cudaLaunchAttributeValue *)value))
DRIVER_CALL(cuGraphKernelNodeCopyAttributes, NEEDS_INIT, (CUgraphNode to, CUgraphNode from),
            cudaGraphKernelNodeCopyAttributes(to, from))

// ---- Copies ----

static cudaError_t put_copy(struct destination to, const CUDA_MEMCPY3D *given, CUcontext context) {
  (void)context; // all have the one GPU
  struct cudaGraphNodeParams node = {.type = cudaGraphNodeTypeMemcpy};
  CHECK(convert_copy(&node.memcpy.copyParams, given));
  return put(to, &node);
}

static cudaError_t get_copy(CUgraphNode node, CUDA_MEMCPY3D *result) {
  struct cudaMemcpy3DParms copy;
  CHECK(cudaGraphMemcpyNodeGetParams(node, &copy));
  REQUIRE(result, cudaErrorInvalidValue);
  return convert_copy_back(result, copy);
}

DRIVER_CALL(cuGraphAddMemcpyNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count,
             const CUDA_MEMCPY3D *copy, CUcontext context),
            put_copy(new_node(node, graph, after, NULL, count), copy, context))
DRIVER_CALL(cuGraphMemcpyNodeGetParams, NEEDS_INIT, (CUgraphNode node, CUDA_MEMCPY3D *copy),
            get_copy(node, copy))
DRIVER_CALL(cuGraphMemcpyNodeSetParams, NEEDS_INIT, (CUgraphNode node, const CUDA_MEMCPY3D *copy),
            put_copy(old_node(node), copy, NULL))
DRIVER_CALL(cuGraphExecMemcpyNodeSetParams, NEEDS_INIT,
            (CUgraphExec exec, CUgraphNode node, const CUDA_MEMCPY3D *copy, CUcontext context),
            put_copy(node_in(exec, node), copy, context))

// ---- Any kind ----

static cudaError_t put_any(struct destination to, CUgraphNodeParams *given) {
  REQUIRE(given, cudaErrorInvalidValue);
  if (given->type == CU_GRAPH_NODE_TYPE_KERNEL) return put_kernel(to, &given->kernel);
  if (given->type == CU_GRAPH_NODE_TYPE_MEMCPY)
    return put_copy(to, &given->memcpy.copyParams, given->memcpy.copyCtx);
  if (given->type == CU_GRAPH_NODE_TYPE_BATCH_MEM_OP)
    return raise_aloud(cudaErrorNotSupported, "a graph's nodes for batches of waits and writes are "
                                              "not supported: capture cuStreamBatchMemOp");
  return put(to, (struct cudaGraphNodeParams *)given);
}

DRIVER_CALL(cuGraphAddNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after,
             const CUgraphEdgeData *kinds, size_t count, CUgraphNodeParams *given),
            put_any(new_node(node, graph, after, kinds, count), given))
DRIVER_CALL(cuGraphNodeSetParams, NEEDS_INIT, (CUgraphNode node, CUgraphNodeParams *given),
            put_any(old_node(node), given))
DRIVER_CALL(cuGraphExecNodeSetParams, NEEDS_INIT,
            (CUgraphExec exec, CUgraphNode node, CUgraphNodeParams *given),
            put_any(node_in(exec, node), given))

DRIVER_CALL(cuGraphConditionalHandleCreate, NEEDS_INIT,
            (CUgraphConditionalHandle * handle, CUgraph graph, CUcontext context,
             unsigned default_value, unsigned flags),
            ((void)context, cudaGraphConditionalHandleCreate((cudaGraphConditionalHandle *)handle,
                                                             graph, default_value, flags)))

// ---- Fills, host functions, children and empty nodes ----

DRIVER_CALL(cuGraphAddMemsetNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count,
             const CUDA_MEMSET_NODE_PARAMS *fill, CUcontext context),
            ((void)context, cudaGraphAddMemsetNode(node, graph, after, count,
                                                   (const struct cudaMemsetParams *)fill)))
DRIVER_CALL(cuGraphMemsetNodeGetParams, NEEDS_INIT,
            (CUgraphNode node, CUDA_MEMSET_NODE_PARAMS *fill),
            cudaGraphMemsetNodeGetParams(node, (struct cudaMemsetParams *)fill))
DRIVER_CALL(cuGraphMemsetNodeSetParams, NEEDS_INIT,
            (CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *fill),
            cudaGraphMemsetNodeSetParams(node, (const struct cudaMemsetParams *)fill))
DRIVER_CALL(cuGraphExecMemsetNodeSetParams, NEEDS_INIT,
            (CUgraphExec exec, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *fill,
             CUcontext context),
            ((void)context,
             cudaGraphExecMemsetNodeSetParams(exec, node, (const struct cudaMemsetParams *)fill)))
DRIVER_CALL(cuGraphAddHostNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count,
             const CUDA_HOST_NODE_PARAMS *call),
            cudaGraphAddHostNode(node, graph, after, count,
                                 (const struct cudaHostNodeParams *)call))
DRIVER_CALL(cuGraphHostNodeGetParams, NEEDS_INIT, (CUgraphNode node, CUDA_HOST_NODE_PARAMS *call),
            cudaGraphHostNodeGetParams(node, (struct cudaHostNodeParams *)call))
DRIVER_CALL(cuGraphHostNodeSetParams, NEEDS_INIT,
            (CUgraphNode node, const CUDA_HOST_NODE_PARAMS *call),
            cudaGraphHostNodeSetParams(node, (const struct cudaHostNodeParams *)call))
DRIVER_CALL(cuGraphExecHostNodeSetParams, NEEDS_INIT,
            (CUgraphExec exec, CUgraphNode node, const CUDA_HOST_NODE_PARAMS *call),
            cudaGraphExecHostNodeSetParams(exec, node, (const struct cudaHostNodeParams *)call))
DRIVER_CALL(cuGraphAddChildGraphNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count,
             CUgraph child),
            cudaGraphAddChildGraphNode(node, graph, after, count, child))
DRIVER_CALL(cuGraphChildGraphNodeGetGraph, NEEDS_INIT, (CUgraphNode node, CUgraph *child),
            cudaGraphChildGraphNodeGetGraph(node, child))
DRIVER_CALL(cuGraphExecChildGraphNodeSetParams, NEEDS_INIT,
            (CUgraphExec exec, CUgraphNode node, CUgraph child),
            cudaGraphExecChildGraphNodeSetParams(exec, node, child))
DRIVER_CALL(cuGraphAddEmptyNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count),
            cudaGraphAddEmptyNode(node, graph, after, count))

// ---- Events ----

DRIVER_CALL(cuGraphAddEventRecordNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count,
             CUevent event),
            cudaGraphAddEventRecordNode(node, graph, after, count, event))
DRIVER_CALL(cuGraphEventRecordNodeGetEvent, NEEDS_INIT, (CUgraphNode node, CUevent *event),
            cudaGraphEventRecordNodeGetEvent(node, event))
DRIVER_CALL(cuGraphEventRecordNodeSetEvent, NEEDS_INIT, (CUgraphNode node, CUevent event),
            cudaGraphEventRecordNodeSetEvent(node, event))
DRIVER_CALL(cuGraphExecEventRecordNodeSetEvent, NEEDS_INIT,
            (CUgraphExec exec, CUgraphNode node, CUevent event),
            cudaGraphExecEventRecordNodeSetEvent(exec, node, event))
DRIVER_CALL(cuGraphAddEventWaitNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count,
             CUevent event),
            cudaGraphAddEventWaitNode(node, graph, after, count, event))
DRIVER_CALL(cuGraphEventWaitNodeGetEvent, NEEDS_INIT, (CUgraphNode node, CUevent *event),
            cudaGraphEventWaitNodeGetEvent(node, event))
DRIVER_CALL(cuGraphEventWaitNodeSetEvent, NEEDS_INIT, (CUgraphNode node, CUevent event),
            cudaGraphEventWaitNodeSetEvent(node, event))
DRIVER_CALL(cuGraphExecEventWaitNodeSetEvent, NEEDS_INIT,
            (CUgraphExec exec, CUgraphNode node, CUevent event),
            cudaGraphExecEventWaitNodeSetEvent(exec, node, event))

// ---- Memory ----

DRIVER_CALL(cuGraphAddMemAllocNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count,
             CUDA_MEM_ALLOC_NODE_PARAMS *room),
            cudaGraphAddMemAllocNode(node, graph, after, count,
                                     (struct cudaMemAllocNodeParams *)room))
DRIVER_CALL(cuGraphMemAllocNodeGetParams, NEEDS_INIT,
            (CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS *room),
            cudaGraphMemAllocNodeGetParams(node, (struct cudaMemAllocNodeParams *)room))
DRIVER_CALL(cuGraphAddMemFreeNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count,
             CUdeviceptr pointer),
            cudaGraphAddMemFreeNode(node, graph, after, count, (void *)pointer))
DRIVER_CALL(cuGraphMemFreeNodeGetParams, NEEDS_INIT, (CUgraphNode node, CUdeviceptr *pointer),
            cudaGraphMemFreeNodeGetParams(node, pointer))
