// The forms of calls that programs built for CUDA 11 and 12 use.
#include "harness/api/cuda/older_forms.h"

// ---- Graphs, whose edges had no kinds ----

static cudaError_t update(CUgraphExec exec, CUgraph graph, CUgraphNode *culprit,
                          CUgraphExecUpdateResult *result) {
  cudaGraphExecUpdateResultInfo outcome;
  const cudaError_t error = cudaGraphExecUpdate(exec, graph, &outcome);
  (void)GIVE(culprit, outcome.errorNode);
  (void)GIVE(result, (CUgraphExecUpdateResult)outcome.result);
  return error;
}

DRIVER_CALL(cuGraphAddDependencies, NEEDS_INIT,
            (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t count),
            cudaGraphAddDependencies(graph, from, to, NULL, count))
DRIVER_CALL(cuGraphRemoveDependencies, NEEDS_INIT,
            (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t count),
            cudaGraphRemoveDependencies(graph, from, to, NULL, count))
DRIVER_CALL(cuGraphGetEdges, NEEDS_INIT,
            (CUgraph graph, CUgraphNode *from, CUgraphNode *to, size_t *count),
            cudaGraphGetEdges(graph, from, to, NULL, count))
DRIVER_CALL(cuGraphNodeGetDependencies, NEEDS_INIT,
            (CUgraphNode node, CUgraphNode *nodes, size_t *count),
            cudaGraphNodeGetDependencies(node, nodes, NULL, count))
DRIVER_CALL(cuGraphNodeGetDependentNodes, NEEDS_INIT,
            (CUgraphNode node, CUgraphNode *nodes, size_t *count),
            cudaGraphNodeGetDependentNodes(node, nodes, NULL, count))
DRIVER_CALL(cuGraphAddNode, NEEDS_INIT,
            (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count,
             CUgraphNodeParams *given),
            (cudaError_t)cuGraphAddNode_v2(node, graph, after, NULL, count, given))
DRIVER_CALL(cuGraphKernelNodeGetParams, NEEDS_INIT,
            (CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *launch),
            get_kernel_node(node, launch, offsetof(CUDA_KERNEL_NODE_PARAMS, kern)))
DRIVER_CALL(cuGraphInstantiate_v2, NEEDS_CONTEXT,
            (CUgraphExec * exec, CUgraph graph, CUgraphNode *culprit, char *log, size_t log_bytes),
            ((void)GIVE(culprit, NULL), (void)GIVE(log_bytes ? log : NULL, '\0'),
             cudaGraphInstantiateWithFlags(exec, graph, 0)))
DRIVER_CALL(cuGraphExecUpdate, NEEDS_INIT,
            (CUgraphExec exec, CUgraph graph, CUgraphNode *culprit,
             CUgraphExecUpdateResult *result),
            update(exec, graph, culprit, result))
DRIVER_CALL(cuStreamGetCaptureInfo, need_of(stream),
            (CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id),
            (cudaError_t)cuStreamGetCaptureInfo_v3(stream, status, id, NULL, NULL, NULL, NULL))
DRIVER_CALL(cuStreamGetCaptureInfo_v2, need_of(stream),
            (CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
             const CUgraphNode **after, size_t *count),
            (cudaError_t)cuStreamGetCaptureInfo_v3(stream, status, id, graph, after, NULL, count))
DRIVER_CALL(cuStreamUpdateCaptureDependencies, need_of(stream),
            (CUstream stream, CUgraphNode *after, size_t count, unsigned flags),
            cudaStreamUpdateCaptureDependencies(stream, after, NULL, count, flags))

// ---- Hints, which took a device's number ----

static CUmemLocation location_of(CUdevice device) {
  const bool is_host = device == CU_DEVICE_CPU;
  return (CUmemLocation){is_host ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE, device};
}

DRIVER_CALL(cuMemPrefetchAsync, need_of(stream),
            (CUdeviceptr pointer, size_t size, CUdevice device, CUstream stream),
            (cudaError_t)cuMemPrefetchAsync_v2(pointer, size, location_of(device), 0, stream))
DRIVER_CALL(cuMemAdvise, NEEDS_CONTEXT,
            (CUdeviceptr pointer, size_t size, CUmem_advise advice, CUdevice device),
            (cudaError_t)cuMemAdvise_v2(pointer, size, advice, location_of(device)))
