// Graphs that are built node by node, changed, cloned and updated.
#include "show.h"
#include <atomic>

__device__ int symbol[4];
__global__ void scale(int *x, int by, int plus) { x[threadIdx.x] = x[threadIdx.x] * by + plus; }
__global__ void shift(int *x, int by, int plus) { x[threadIdx.x] = (x[threadIdx.x] << by) + plus; }

static cudaGraph_t graph, other;
static cudaGraphExec_t ready, second;
static cudaGraphNode_t fill, kernel, copy, host, node;
static int *x, *seen, by = 3, plus = 1;
static void *arguments[] = {&x, &by, &plus};
static cudaKernelNodeParams launch = {(void *)scale, 1, 4, 0, arguments, nullptr};
static cudaMemsetParams pattern;
static cudaHostNodeParams print = {[](void *label) { show_values((char *)label, seen, 4); },
                                   (void *)"seen"};

static void run() { cudaGraphLaunch(ready, 0), cudaDeviceSynchronize(); }
static void run_anew(cudaGraph_t given) { cudaGraphInstantiate(&ready, given), run(); }

static void build() {
  pattern = {x, 0, 7, 4, 4, 1};
  cudaGraphCreate(&graph, 0);
  SHOW(cudaGraphAddHostNode(&host, graph, nullptr, 0, &print));
  SHOW(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &pattern));
  SHOW(cudaGraphAddKernelNode(&kernel, graph, &fill, 1, &launch));
  SHOW(cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, seen, x, 16, cudaMemcpyDeviceToHost));
  SHOW(cudaGraphAddDependencies(graph, &copy, &host, nullptr, 1));
  by = 5, run_anew(graph);

  cudaKernelNodeParams kept;
  cudaGraphKernelNodeGetParams(kernel, &kept);
  printf("kernel %d %u %d\n", kept.func == scale, kept.blockDim.x, *(int *)kept.kernelParams[1]);
  kept.blockDim.x = 2;
  SHOW(cudaGraphKernelNodeSetParams(kernel, &kept));
  cudaMemcpy3DParms box;
  cudaGraphMemcpyNodeGetParams(copy, &box);
  printf("copy %d %zu %zu %d\n", box.srcPtr.ptr == x, box.extent.width, box.extent.depth, box.kind);
  SHOW(cudaGraphMemcpyNodeSetParams(copy, &box));
  cudaMemsetParams filled;
  cudaGraphMemsetNodeGetParams(fill, &filled);
  printf("fill %u %u %zu\n", filled.value, filled.elementSize, filled.width);
  run(), run_anew(graph);

  cudaGraphNode_t all[6], twice[] = {fill, fill};
  size_t count = 6;
  cudaGraphGetNodes(graph, all, &count);
  printf("%zu nodes: %d %d %d\n", count, all[0] == host, all[3] == copy, !all[5]);
  count = 2;
  SHOW(cudaGraphGetNodes(graph, all, &count));
  SHOW(cudaGraphGetEdges(graph, all, all + 2, nullptr, &count));
  printf("%zu\n", count);
  SHOW(cudaGraphAddEmptyNode(&node, graph, twice, 2));
  SHOW(cudaGraphAddEmptyNode(&node, graph, nullptr, 1));
  SHOW(cudaGraphAddDependencies(graph, &copy, &host, nullptr, 1));
  SHOW(cudaGraphAddDependencies(graph, &copy, &copy, nullptr, 1));
  SHOW(cudaGraphRemoveDependencies(graph, &fill, &host, nullptr, 1));
  SHOW(cudaGraphAddDependencies(graph, &host, &fill, nullptr, 1));
  SHOW(cudaGraphInstantiate(&second, graph));
  SHOW(cudaGraphRemoveDependencies(graph, &host, &fill, nullptr, 1));
  SHOW(cudaGraphKernelNodeGetParams(fill, &kept));
  SHOW(cudaGraphMemsetNodeSetParams(kernel, &pattern));
  SHOW(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, seen, x, 0, cudaMemcpyDefault));
  filled.elementSize = 3, kept.gridDim.x = 0;
  SHOW(cudaGraphMemsetNodeSetParams(fill, &filled));
  SHOW(cudaGraphKernelNodeSetParams(kernel, &kept));
  SHOW(cudaGraphLaunch(nullptr, 0));
  SHOW(cudaGraphDestroy(nullptr));
  cudaKernelNodeAttrValue value = {};
  value.priority = -1;
  SHOW(cudaGraphKernelNodeSetAttribute(kernel, cudaKernelNodeAttributePriority, &value));
  value.priority = 0,
  cudaGraphKernelNodeGetAttribute(kernel, cudaKernelNodeAttributePriority, &value);
  printf("priority %d\n", value.priority);
}

static void update_from(cudaGraph_t given) {
  cudaGraphExecUpdateResultInfo info;
  SHOW(cudaGraphExecUpdate(ready, given, &info));
  printf("result %d, with a node %d\n", info.result, info.errorNode != nullptr), run();
}

static void update() {
  cudaGraphInstantiate(&ready, graph);
  SHOW(cudaGraphExecKernelNodeSetParams(ready, kernel, &launch));
  pattern.value = 2, print.userData = (void *)"changed";
  SHOW(cudaGraphExecMemsetNodeSetParams(ready, fill, &pattern));
  SHOW(cudaGraphExecHostNodeSetParams(ready, host, &print));
  run();
  SHOW(cudaGraphNodeSetEnabled(ready, kernel, 0));
  SHOW(cudaGraphNodeSetEnabled(ready, host, 0));
  update_from(graph);
  cudaGraphNodeSetEnabled(ready, kernel, 1);

  cudaGraphClone(&other, graph);
  SHOW(cudaGraphNodeFindInClone(&node, kernel, other));
  SHOW(cudaGraphExecKernelNodeSetParams(ready, node, &launch));
  launch.func = (void *)shift, cudaGraphKernelNodeSetParams(node, &launch);
  update_from(other);
  SHOW(cudaGraphAddEmptyNode(&node, other, &kernel, 1));
  cudaGraphAddEmptyNode(&node, other, nullptr, 0), update_from(other);
  SHOW(cudaGraphDestroyNode(node));
  cudaGraphNode_t ends[2];
  cudaGraphNodeFindInClone(ends, fill, other), cudaGraphNodeFindInClone(ends + 1, host, other);
  cudaGraphAddDependencies(other, ends, ends + 1, nullptr, 1), update_from(other);
  cudaGraphDestroy(other);

  // The same graph, with its nodes added in another order.
  cudaGraphNode_t chain[4];
  cudaGraphCreate(&other, 0), cudaGraphAddMemsetNode(chain, other, nullptr, 0, &pattern);
  cudaGraphAddKernelNode(chain + 1, other, chain, 1, &launch);
  cudaGraphAddMemcpyNode1D(chain + 2, other, chain + 1, 1, seen, x, 16, cudaMemcpyDeviceToHost);
  cudaGraphAddHostNode(chain + 3, other, chain + 2, 1, &print), update_from(other);
  cudaGraphDestroyNode(chain[3]), cudaGraphAddEmptyNode(chain + 3, other, chain + 2, 1);
  update_from(other);
}

static void nest() {
  cudaEvent_t event, kept;
  cudaEventCreate(&event), cudaGraphCreate(&other, 0);
  cudaGraphNode_t child, record, store, load;
  SHOW(cudaGraphAddChildGraphNode(&child, other, nullptr, 0, graph));
  SHOW(
      cudaGraphAddMemcpyNodeToSymbol(&store, other, &child, 1, symbol, x, 8, 8, cudaMemcpyDefault));
  SHOW(cudaGraphAddMemcpyNodeFromSymbol(&load, other, &store, 1, seen, symbol, 16, 0,
                                        cudaMemcpyDefault));
  cudaGraphNodeParams general = {};
  general.type = cudaGraphNodeTypeEventRecord, general.eventRecord.event = event;
  SHOW(cudaGraphAddNode(&record, other, &load, nullptr, 1, &general));
  cudaGraphEventRecordNodeGetEvent(record, &kept);
  cudaGraphInstantiate(&ready, other), cudaGraphLaunch(ready, 0), cudaEventSynchronize(kept);
  show_values("symbol", seen, 4);
  cudaGraphKernelNodeSetParams(kernel, &launch);
  SHOW(cudaGraphExecChildGraphNodeSetParams(ready, child, graph));
  run();
  cudaGraph_t inner;
  cudaGraphChildGraphNodeGetGraph(child, &inner);
  size_t count = 1;
  cudaGraphGetRootNodes(inner, &node, &count), pattern.value = 9;
  SHOW(cudaGraphExecMemsetNodeSetParams(ready, node, &pattern));
  run();
}

static void memory() {
  cudaMemAllocNodeParams wanted = {};
  wanted.poolProps.allocType = cudaMemAllocationTypePinned, wanted.bytesize = 16;
  wanted.poolProps.location.type = cudaMemLocationTypeDevice;
  cudaGraphCreate(&graph, 0);
  SHOW(cudaGraphAddMemAllocNode(&node, graph, nullptr, 0, &wanted));
  pattern.dst = wanted.dptr, cudaGraphAddMemsetNode(&fill, graph, &node, 1, &pattern);
  SHOW(cudaGraphAddMemFreeNode(&node, graph, &fill, 1, x));
  SHOW(cudaGraphClone(&other, graph));
  SHOW(cudaGraphDestroyNode(fill));
  cudaGraphCreate(&other, 0);
  SHOW(cudaGraphAddChildGraphNode(&node, other, nullptr, 0, graph));
  run_anew(graph);
  SHOW(cudaGraphInstantiate(&second, graph));
  SHOW(cudaGraphLaunch(ready, 0));
  SHOW(cudaFreeAsync(wanted.dptr, 0));
  SHOW(cudaGraphLaunch(ready, 0));
  SHOW(cudaFree(wanted.dptr));
  cudaGraphExecDestroy(ready);
  SHOW(cudaGraphInstantiateWithFlags(&ready, graph, cudaGraphInstantiateFlagAutoFreeOnLaunch));
  run();
  SHOW(cudaGraphLaunch(ready, 0));
  cudaGraphExecDestroy(ready), cudaGraphDestroy(graph);
  cudaMemcpy(seen, wanted.dptr, 16, cudaMemcpyDefault), show_values("outlives its graph", seen, 4);
  size_t used;
  cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &used);
  printf("in use %d\n", used >= 16);
  SHOW(cudaGraphAddMemFreeNode(&node, other, nullptr, 0, wanted.dptr));
  SHOW(cudaGraphAddMemFreeNode(&fill, other, &node, 1, wanted.dptr));
  run_anew(other);
  SHOW(cudaGraphLaunch(ready, 0));
  cudaDeviceSynchronize(), cudaGraphExecDestroy(ready), cudaGraphDestroy(other);
  SHOW(cudaDeviceGraphMemTrim(0));
  cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &used);
  printf("reserved %zu\n", used);
}

static void user_objects() {
  static std::atomic<int> ended;
  cudaUserObject_t object;
  SHOW(cudaUserObjectCreate(&object, nullptr, [](void *) { ended++; }, 1, 0));
  // clang-format off: the call's text is printed
  SHOW(cudaUserObjectCreate(&object, &ended, [](void *) { ended++; }, 1, cudaUserObjectNoDestructorSync));
  // clang-format on
  cudaGraphCreate(&graph, 0), cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch);
  SHOW(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  cudaGraphInstantiate(&ready, graph), cudaGraphDestroy(graph), run();
  printf("ended %d\n", ended.load());
  cudaGraphExecDestroy(ready);
  while (!ended) cudaDeviceSynchronize();
  printf("ended %d\n", ended.load());
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  cudaMalloc(&x, 16), cudaMallocHost(&seen, 16);
  build(), update(), nest(), memory(), user_objects();
}
