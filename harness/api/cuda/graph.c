// Graphs as a whole, and capture. The handles are the runtime's.
#include "harness/api/cuda/driver.h"

// ---- Building ----

DRIVER_CALL(cuGraphCreate, NEEDS_INIT, (CUgraph * graph, unsigned flags),
            cudaGraphCreate(graph, flags))
DRIVER_CALL(cuGraphClone, NEEDS_INIT, (CUgraph * clone, CUgraph graph),
            cudaGraphClone(clone, graph))
DRIVER_CALL(cuGraphDestroy, NEEDS_INIT, (CUgraph graph), cudaGraphDestroy(graph))
DRIVER_CALL(cuGraphDestroyNode, NEEDS_INIT, (CUgraphNode node), cudaGraphDestroyNode(node))
DRIVER_CALL(cuGraphAddDependencies, NEEDS_INIT,
            (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
             const CUgraphEdgeData *kinds, size_t count),
            cudaGraphAddDependencies(graph, from, to, (const cudaGraphEdgeData *)kinds, count))
DRIVER_CALL(cuGraphRemoveDependencies, NEEDS_INIT,
            (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
             const CUgraphEdgeData *kinds, size_t count),
            cudaGraphRemoveDependencies(graph, from, to, (const cudaGraphEdgeData *)kinds, count))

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
DRIVER_CALL(cuGraphNodeFindInClone, NEEDS_INIT,
            (CUgraphNode * twin, CUgraphNode node, CUgraph clone),
            cudaGraphNodeFindInClone(twin, node, clone))
DRIVER_CALL(cuGraphDebugDotPrint, NEEDS_INIT, (CUgraph graph, const char *path, unsigned flags),
            cudaGraphDebugDotPrint(graph, path, flags))

// ---- Running ----

DRIVER_CALL(cuGraphInstantiateWithFlags, NEEDS_CONTEXT,
            (CUgraphExec * exec, CUgraph graph, unsigned long long flags),
            cudaGraphInstantiateWithFlags(exec, graph, flags))
DRIVER_CALL(cuGraphInstantiateWithParams, NEEDS_CONTEXT,
            (CUgraphExec * exec, CUgraph graph, CUDA_GRAPH_INSTANTIATE_PARAMS *wishes),
            cudaGraphInstantiateWithParams(exec, graph, (cudaGraphInstantiateParams *)wishes))
DRIVER_CALL(cuGraphExecGetFlags, NEEDS_INIT, (CUgraphExec exec, cuuint64_t *flags),
            cudaGraphExecGetFlags(exec, (unsigned long long *)flags))
DRIVER_CALL(cuGraphLaunch, need_of(stream), (CUgraphExec exec, CUstream stream),
            cudaGraphLaunch(exec, stream))
DRIVER_CALL(cuGraphUpload, need_of(stream), (CUgraphExec exec, CUstream stream),
            cudaGraphUpload(exec, stream))
DRIVER_CALL(cuGraphExecDestroy, NEEDS_INIT, (CUgraphExec exec), cudaGraphExecDestroy(exec))
DRIVER_CALL(cuGraphExecUpdate, NEEDS_INIT,
            (CUgraphExec exec, CUgraph graph, CUgraphExecUpdateResultInfo *outcome),
            cudaGraphExecUpdate(exec, graph, (cudaGraphExecUpdateResultInfo *)outcome))
DRIVER_CALL(cuGraphNodeSetEnabled, NEEDS_INIT,
            (CUgraphExec exec, CUgraphNode node, unsigned is_enabled),
            cudaGraphNodeSetEnabled(exec, node, is_enabled))
DRIVER_CALL(cuGraphNodeGetEnabled, NEEDS_INIT,
            (CUgraphExec exec, CUgraphNode node, unsigned *is_enabled),
            cudaGraphNodeGetEnabled(exec, node, is_enabled))

// ---- What graphs keep alive ----

DRIVER_CALL(cuDeviceGetGraphMemAttribute, NEEDS_INIT,
            (CUdevice device, CUgraphMem_attribute attribute, void *value),
            cudaDeviceGetGraphMemAttribute(device, (enum cudaGraphMemAttributeType)attribute,
                                           value))
DRIVER_CALL(cuDeviceSetGraphMemAttribute, NEEDS_INIT,
            (CUdevice device, CUgraphMem_attribute attribute, void *value),
            cudaDeviceSetGraphMemAttribute(device, (enum cudaGraphMemAttributeType)attribute,
                                           value))
DRIVER_CALL(cuDeviceGraphMemTrim, NEEDS_INIT, (CUdevice device), cudaDeviceGraphMemTrim(device))
DRIVER_CALL(cuUserObjectCreate, NEEDS_INIT,
            (CUuserObject * object, void *data, CUhostFn destroy, unsigned count, unsigned flags),
            cudaUserObjectCreate(object, data, destroy, count, flags))
DRIVER_CALL(cuUserObjectRetain, NEEDS_INIT, (CUuserObject object, unsigned count),
            cudaUserObjectRetain(object, count))
DRIVER_CALL(cuUserObjectRelease, NEEDS_INIT, (CUuserObject object, unsigned count),
            cudaUserObjectRelease(object, count))
DRIVER_CALL(cuGraphRetainUserObject, NEEDS_INIT,
            (CUgraph graph, CUuserObject object, unsigned count, unsigned flags),
            cudaGraphRetainUserObject(graph, object, count, flags))
DRIVER_CALL(cuGraphReleaseUserObject, NEEDS_INIT,
            (CUgraph graph, CUuserObject object, unsigned count),
            cudaGraphReleaseUserObject(graph, object, count))

// ---- Capture ----

DRIVER_CALL(cuStreamBeginCapture, need_of(stream), (CUstream stream, CUstreamCaptureMode mode),
            cudaStreamBeginCapture(stream, (enum cudaStreamCaptureMode)mode))
DRIVER_CALL(cuStreamBeginCaptureToGraph, need_of(stream),
            (CUstream stream, CUgraph graph, const CUgraphNode *after, const CUgraphEdgeData *kinds,
             size_t count, CUstreamCaptureMode mode),
            cudaStreamBeginCaptureToGraph(stream, graph, after, (const cudaGraphEdgeData *)kinds,
                                          count, (enum cudaStreamCaptureMode)mode))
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
