// Graphs' nodes of every kind, streams' attributes, libraries and contexts. Link with -lcuda.
#include <atomic>
#include <cstdio>
#include <cstring>
#include <cuda.h>
#include <cuda_runtime.h>
#include <sys/wait.h>
#include <unistd.h>

#define DO(call)                                                                                   \
  if (int result = call) printf("%s: %d\n", #call, result)
#define SHOW(call) printf("%s: %d\n", #call, (int)(call))

__global__ void affine(int *x, int by) { x[threadIdx.x] = x[threadIdx.x] * by + 1; }
__global__ void trap() { __trap(); }

static const char ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                          ".visible .global .u32 count = 40;\n"
                          ".visible .entry add(.param .u32 a, .param .u64 unused) { .reg .b32 r; ld.param.u32 r, [a];"
                          " red.global.add.u32 [count], r; ret; }\n";

static CUcontext context;
static CUstream stream;
static int *host;
static std::atomic<int> destroyed;

static void destroy(void *) { destroyed++; }
static int destroyed_soon() {
  for (int i = 0; i < 500 && !destroyed; i++) usleep(1000);
  return destroyed.exchange(0);
}

static void nodes() {
  CUgraph graph, clone;
  CUgraphExec ready;
  CUgraphNode allocate, fill, kernel, copy, record, release, twin;
  CUevent event, found;
  DO(cuEventCreate(&event, 0));
  DO(cuGraphCreate(&graph, 0));
  CUDA_MEM_ALLOC_NODE_PARAMS room = {}, room_back;
  room.bytesize = 32;
  SHOW(cuGraphAddMemAllocNode(&allocate, graph, 0, 0, &room));
  room.poolProps.allocType = CU_MEM_ALLOCATION_TYPE_PINNED, room.poolProps.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  DO(cuGraphAddMemAllocNode(&allocate, graph, 0, 0, &room));
  DO(cuGraphMemAllocNodeGetParams(allocate, &room_back));
  SHOW(room_back.dptr == room.dptr && room_back.bytesize == 32);

  int by = 3;
  void *arguments[] = {&room.dptr, &by};
  CUgraphNodeParams filling = {CU_GRAPH_NODE_TYPE_MEMSET}, launch = {CU_GRAPH_NODE_TYPE_KERNEL}, copying = {CU_GRAPH_NODE_TYPE_MEMCPY};
  filling.memset = {room.dptr, 0, 5, 4, 8, 1, context};
  launch.kernel = {nullptr, 1, 1, 1, 8, 1, 1, 0, arguments};
  DO(cudaGetFuncBySymbol(&launch.kernel.func, (void *)affine));
  CUDA_MEMCPY3D &box = copying.memcpy.copyParams, box_back;
  copying.memcpy.copyCtx = context;
  box.srcMemoryType = CU_MEMORYTYPE_DEVICE, box.srcDevice = room.dptr;
  box.dstMemoryType = CU_MEMORYTYPE_HOST, box.dstHost = host;
  box.WidthInBytes = 32, box.Height = box.Depth = 1;
  DO(cuGraphAddNode(&fill, graph, &allocate, nullptr, 1, &filling));
  DO(cuGraphAddNode(&kernel, graph, &fill, nullptr, 1, &launch));
  DO(cuGraphAddNode(&copy, graph, &kernel, nullptr, 1, &copying));
  DO(cuGraphAddEventRecordNode(&record, graph, &copy, 1, event));
  SHOW(cuGraphAddMemFreeNode(&release, graph, &record, 1, room.dptr + 4));
  DO(cuGraphAddMemFreeNode(&release, graph, &record, 1, room.dptr));
  SHOW(cuGraphAddMemFreeNode(&twin, graph, &record, 1, room.dptr));
  CUdeviceptr freed;
  CUDA_MEMSET_NODE_PARAMS fill_back;
  DO(cuGraphMemFreeNodeGetParams(release, &freed));
  DO(cuGraphMemsetNodeGetParams(fill, &fill_back));
  DO(cuGraphMemcpyNodeGetParams(copy, &box_back));
  DO(cuGraphEventRecordNodeGetEvent(record, &found));
  printf("%d %d, fill %u %zu, copy %d %d %zu %d\n", freed == room.dptr, found == event, fill_back.value, fill_back.width,
         box_back.srcMemoryType, box_back.dstMemoryType, box_back.WidthInBytes, box_back.dstHost == host);
  SHOW(cuGraphMemcpyNodeGetParams(fill, &box_back));
  SHOW(cuGraphEventWaitNodeGetEvent(record, &found));
  SHOW(cuGraphClone(&clone, graph));
  SHOW(cuGraphDestroyNode(record));

  CUDA_GRAPH_INSTANTIATE_PARAMS how = {CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD, stream};
  cuuint64_t flags;
  DO(cuGraphInstantiateWithParams(&ready, graph, &how));
  DO(cuGraphExecGetFlags(ready, &flags));
  printf("result %d, flags %d\n", how.result_out, (int)flags);
  DO(cuGraphLaunch(ready, stream));
  DO(cuEventSynchronize(event));
  printf("host %d\n", host[7]);
  by = 10;
  DO(cuGraphExecNodeSetParams(ready, kernel, &launch));
  DO(cuGraphLaunch(ready, stream));
  DO(cuStreamSynchronize(stream));
  printf("host %d\n", host[7]);
  SHOW(cuGraphExecNodeSetParams(ready, fill, &launch));
  unsigned is_enabled;
  DO(cuGraphNodeSetEnabled(ready, kernel, 0));
  DO(cuGraphNodeGetEnabled(ready, kernel, &is_enabled));
  DO(cuGraphLaunch(ready, stream));
  DO(cuStreamSynchronize(stream));
  printf("host %d, enabled %u\n", host[7], is_enabled);
  cuuint64_t bytes;
  DO(cuDeviceGetGraphMemAttribute(0, CU_GRAPH_MEM_ATTR_USED_MEM_HIGH, &bytes));
  SHOW(bytes >= 32);
  SHOW(cuDeviceSetGraphMemAttribute(0, CU_GRAPH_MEM_ATTR_USED_MEM_HIGH, &bytes));
  SHOW(cuDeviceGraphMemTrim(0));
  SHOW(cuDeviceGraphMemTrim(99));

  CUuserObject object;
  DO(cuGraphCreate(&graph, 0));
  DO(cuUserObjectCreate(&object, nullptr, destroy, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
  DO(cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE));
  DO(cuStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0, CU_STREAM_CAPTURE_MODE_GLOBAL));
  DO(cuLaunchHostFunc(stream, destroy, host));
  DO(cuStreamEndCapture(stream, &graph));
  size_t count = 1;
  CUDA_HOST_NODE_PARAMS call;
  DO(cuGraphGetNodes(graph, &kernel, &count));
  DO(cuGraphClone(&clone, graph));
  DO(cuGraphNodeFindInClone(&twin, kernel, clone));
  DO(cuGraphHostNodeGetParams(twin, &call));
  DO(cuGraphDestroy(graph));
  printf("same data %d, destroyed %d\n", call.userData == host, destroyed.load());
  DO(cuGraphDestroy(clone));
  SHOW(destroyed_soon());
}

static void show_attributes(const char *label, cudaStream_t of) {
  cudaStreamAttrValue window, policy, priority, domain, map;
  int plain;
  DO(cudaStreamGetAttribute(of, cudaStreamAttributeAccessPolicyWindow, &window));
  DO(cudaStreamGetAttribute(of, cudaStreamAttributeSynchronizationPolicy, &policy));
  DO(cudaStreamGetAttribute(of, cudaStreamAttributePriority, &priority));
  DO(cudaStreamGetAttribute(of, cudaStreamAttributeMemSyncDomain, &domain));
  DO(cudaStreamGetAttribute(of, cudaStreamAttributeMemSyncDomainMap, &map));
  DO(cudaStreamGetPriority(of, &plain));
  const cudaAccessPolicyWindow &w = window.accessPolicyWindow;
  printf("%s: window %zu %g %d %d, policy %d, priority %d %d, domain %d\n", label, w.num_bytes, w.hitRatio, w.hitProp,
         w.missProp, policy.syncPolicy, priority.priority, plain, domain.memSyncDomain);
}

static void attributes() {
  cudaStream_t other;
  int *x;
  DO(cudaMalloc(&x, 4096));
  DO(cudaStreamCreateWithPriority(&other, 0, -1));
  show_attributes("fresh", other);
  show_attributes("legacy", 0);
  cudaStreamAttrValue value = {};
  auto set = [&](cudaLaunchAttributeID id) { return cudaStreamSetAttribute(stream, id, &value); };
  value.accessPolicyWindow = {x, 4096, 1.5f, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
  SHOW(set(cudaStreamAttributeAccessPolicyWindow));
  value.accessPolicyWindow = {x, 4096, 0.5f, cudaAccessPropertyPersisting, cudaAccessPropertyPersisting};
  SHOW(set(cudaStreamAttributeAccessPolicyWindow));
  value.accessPolicyWindow = {x, 4096, 0.5f, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
  SHOW(set(cudaStreamAttributeAccessPolicyWindow));
  value = {};
  SHOW(set(cudaStreamAttributeSynchronizationPolicy));
  value.priority = 9;
  SHOW(set(cudaStreamAttributeSynchronizationPolicy));
  SHOW(set(cudaStreamAttributeMemSyncDomain));
  SHOW(set(cudaStreamAttributePriority));
  value.syncPolicy = cudaSyncPolicyYield;
  SHOW(set(cudaStreamAttributeSynchronizationPolicy));
  value.priority = -99;
  SHOW(set(cudaStreamAttributePriority));
  show_attributes("clamped", stream);
  value.priority = -2;
  SHOW(set(cudaStreamAttributePriority));
  SHOW(cudaStreamSetAttribute(0, cudaStreamAttributePriority, &value));
  value.memSyncDomain = cudaLaunchMemSyncDomainRemote;
  SHOW(set(cudaStreamAttributeMemSyncDomain));
  SHOW(set(cudaLaunchAttributeCooperative));
  SHOW(cudaStreamGetAttribute(stream, cudaLaunchAttributeCooperative, &value));
  show_attributes("set", stream);
  show_attributes("legacy", 0);
  SHOW(cuStreamCopyAttributes(other, stream));
  show_attributes("copied", other);
  CUstreamAttrValue drivers = {};
  drivers.syncPolicy = CU_SYNC_POLICY_SPIN;
  DO(cuStreamSetAttribute(other, CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY, &drivers));
  DO(cuStreamGetAttribute(other, CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW, &drivers));
  SHOW(drivers.accessPolicyWindow.base_ptr == x);
  SHOW(cudaCtxResetPersistingL2Cache());
  SHOW(cuCtxResetPersistingL2Cache());

  CUgraph graph;
  CUgraphNode node;
  CUkernelNodeAttrValue priority, window, cooperative;
  size_t count = 1;
  int by = 2;
  void *arguments[] = {&x, &by};
  DO(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  DO(cudaLaunchCooperativeKernel((void *)affine, dim3(1), dim3(8), arguments, 0, stream));
  DO(cuStreamEndCapture(stream, &graph));
  DO(cuGraphGetNodes(graph, &node, &count));
  DO(cuGraphKernelNodeGetAttribute(node, CU_KERNEL_NODE_ATTRIBUTE_PRIORITY, &priority));
  DO(cuGraphKernelNodeGetAttribute(node, CU_KERNEL_NODE_ATTRIBUTE_ACCESS_POLICY_WINDOW, &window));
  DO(cuGraphKernelNodeGetAttribute(node, CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE, &cooperative));
  printf("captured: priority %d, window %zu, cooperative %d\n", priority.priority, window.accessPolicyWindow.num_bytes,
         cooperative.cooperative);
}

static void libraries() {
  cudaLibrary_t library;
  cudaKernel_t kernel, listed;
  unsigned kernels, by = 2, count;
  void *variable, *arguments[] = {&by, &host};
  size_t offset, size;
  char log[256];
  cudaJitOption options[] = {cudaJitErrorLogBuffer, cudaJitErrorLogBufferSizeBytes};
  void *values[] = {log, (void *)sizeof log};
  SHOW(cudaLibraryLoadFromFile(&library, "no such file.ptx", nullptr, nullptr, 0, nullptr, nullptr, 0));
  SHOW(cudaGetLastError());
  SHOW(cudaLibraryLoadData(&library, ptx, options, values, 2, nullptr, nullptr, 0));
  SHOW(cudaLibraryGetKernel(&kernel, library, "none"));
  SHOW(cudaGetLastError());
  SHOW(cudaLibraryGetGlobal(&variable, &size, library, "none"));
  SHOW(cudaLibraryGetManaged(&variable, &size, library, "count"));
  DO(cudaLibraryGetKernel(&kernel, library, "add"));
  DO(cudaLibraryGetKernelCount(&kernels, library));
  DO(cudaLibraryEnumerateKernels(&listed, 1, library));
  DO(cudaLibraryGetGlobal(&variable, &size, library, "count"));
  DO(cudaLaunchKernel((const void *)kernel, dim3(1), dim3(3), arguments, 0, stream));
  DO(cudaMemcpy(&count, variable, size, cudaMemcpyDefault));
  printf("%u kernel, listed %d, count %u\n", kernels, listed == kernel, count);
  cudaFuncAttributes all;
  SHOW(cudaKernelSetAttributeForDevice(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024, 99));
  DO(cudaKernelSetAttributeForDevice(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024, 0));
  DO(cudaFuncGetAttributes(&all, (const void *)kernel));
  DO(cudaFuncGetParamInfo((const void *)affine, 1, &offset, &size));
  printf("shared %d, parameter %zu %zu\n", all.maxDynamicSharedSizeBytes, offset, size);
  SHOW(cudaFuncGetParamInfo((const void *)affine, 2, &offset, &size));
  SHOW(cudaLibraryUnload(library));
  SHOW(cudaLibraryUnload(nullptr));
}

static void small_calls() {
  CUdeviceptr x;
  CUfunction function;
  CUfunctionLoadingState state;
  CUdevice device = 9;
  char bus[32];
  unsigned value = 1;
  DO(cuMemAlloc(&x, 32));
  DO(cudaGetFuncBySymbol(&function, (void *)affine));
  DO(cuFuncLoad(function));
  DO(cuFuncIsLoaded(&state, function));
  DO(cuDeviceGetPCIBusId(bus, sizeof bus, 0));
  DO(cuDeviceGetByPCIBusId(&device, bus));
  printf("loaded %d, device %d\n", state, device);
  SHOW(cuDeviceGetByPCIBusId(&device, "0007:7f:1f.0"));
  SHOW(cuDeviceGetByPCIBusId(&device, "nonsense"));
  SHOW(cuCtxEnablePeerAccess(context, 0));
  SHOW(cuCtxDisablePeerAccess(context));
  SHOW(cuPointerSetAttribute(&value, CU_POINTER_ATTRIBUTE_IS_MANAGED, x));
  SHOW(cuPointerSetAttribute(&value, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, (CUdeviceptr)bus));
  for (int id : {6, 14, 16, 17}) {
    unsigned long long found = ~0ULL;
    int result = cuPointerGetAttribute(&found, (CUpointer_attribute)id, x);
    printf("attribute %d: %d %llx\n", id, result, found);
  }
  SHOW(cuPointerSetAttribute(&value, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, x));
  value = 0;
  DO(cuPointerGetAttribute(&value, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, x));
  SHOW(value);

  CUstreamBatchMemOpParams steps[3] = {};
  steps[0].operation = CU_STREAM_MEM_OP_WRITE_VALUE_32, steps[0].writeValue.address = x, steps[0].writeValue.value = 5;
  steps[1].operation = CU_STREAM_MEM_OP_WAIT_VALUE_32, steps[1].waitValue.address = x, steps[1].waitValue.value = 4;
  steps[2].operation = CU_STREAM_MEM_OP_WRITE_VALUE_64, steps[2].writeValue.address = (CUdeviceptr)host;
  steps[2].writeValue.value64 = 0x700000006;
  SHOW(cuStreamBatchMemOp(stream, 3, steps, 1));
  SHOW(cuStreamBatchMemOp(stream, 0, steps, 0));
  SHOW(cuStreamBatchMemOp(stream, 3, steps, 0));
  DO(cuStreamSynchronize(stream));
  printf("batch %d %d\n", host[0], host[1]);
  steps[0].writeValue.address = (CUdeviceptr)host, steps[1].operation = (CUstreamBatchMemOpType)99;
  SHOW(cuStreamBatchMemOp(stream, 3, steps, 0));
  DO(cuStreamSynchronize(stream));
  printf("refused batch %d\n", host[0]);
}

static void show_pool(const char *label, cudaMemPool_t pool) {
  unsigned long long threshold, used, most_used, reserved;
  int reuse[3];
  for (int i = 0; i < 3; i++) DO(cudaMemPoolGetAttribute(pool, (cudaMemPoolAttr)(i + 1), &reuse[i]));
  DO(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
  DO(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
  DO(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &most_used));
  DO(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved));
  printf("%s: reuse %d %d %d, threshold %llu, used %llu, at most %llu, reserved enough %d\n", label, reuse[0], reuse[1],
         reuse[2], threshold, used, most_used, reserved >= used);
}

static void pools() {
  cudaMemPool_t usual, own, current;
  cudaMemPoolProps wishes = {};
  void *x, *y, *z;
  unsigned long long value = 4096;
  DO(cudaDeviceGetDefaultMemPool(&usual, 0));
  SHOW(cudaMemPoolCreate(&own, &wishes));
  wishes.allocType = cudaMemAllocationTypePinned, wishes.location = {cudaMemLocationTypeDevice, 99};
  SHOW(cudaMemPoolCreate(&own, &wishes));
  wishes.location.id = 0;
  DO(cudaMemPoolCreate(&own, &wishes));
  show_pool("fresh", own);
  DO(cudaMemPoolSetAttribute(own, cudaMemPoolAttrReleaseThreshold, &value));
  SHOW(cudaMemPoolSetAttribute(own, cudaMemPoolAttrUsedMemCurrent, &value));
  SHOW(cudaMemPoolSetAttribute(own, cudaMemPoolAttrUsedMemHigh, &value));
  DO(cudaMallocFromPoolAsync(&x, 1000, own, stream));
  DO(cudaMallocAsync(&y, 2048, stream));
  DO(cudaDeviceSetMemPool(0, own));
  DO(cudaMallocAsync(&z, 4096, stream));
  show_pool("own", own);
  show_pool("usual", usual);
  DO(cuPointerGetAttribute(&current, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, (CUdeviceptr)z));
  SHOW(current == own);
  DO(cudaFreeAsync(z, stream));
  DO(cudaFree(y));
  DO(cudaStreamSynchronize(stream));
  show_pool("own", own);
  value = 0;
  DO(cudaMemPoolSetAttribute(own, cudaMemPoolAttrUsedMemHigh, &value));
  show_pool("own", own);
  cudaMemAccessFlags access;
  cudaMemAccessDesc wish = {wishes.location, cudaMemAccessFlagsProtReadWrite};
  SHOW(cudaMemPoolSetAccess(own, &wish, 1));
  wish.flags = cudaMemAccessFlagsProtNone;
  SHOW(cudaMemPoolSetAccess(own, &wish, 1));
  DO(cudaMemPoolGetAccess(&access, own, &wishes.location));
  SHOW(access);
  SHOW(cudaMemPoolDestroy(usual));
  SHOW(cuMemPoolDestroy(own));
  DO(cudaDeviceGetMemPool(&current, 0));
  SHOW(current == usual);
  SHOW(cudaMemset(x, 0, 1000));
  SHOW(cudaFreeAsync(x, stream));
  SHOW(cudaStreamSynchronize(stream));
}

// Forms that CUDA 13's header no longer names.
static void older_forms() {
  auto find = [](const char *name, int version) {
    void *call = nullptr;
    DO(cuGetProcAddress(name, &call, version, 0, nullptr));
    return call;
  };
  CUgraph graph;
  CUgraphNode from, to, found[2];
  CUgraphExec ready;
  size_t count = 1;
  DO(cuGraphCreate(&graph, 0));
  DO(cuGraphAddEmptyNode(&from, graph, 0, 0));
  DO(cuGraphAddEmptyNode(&to, graph, 0, 0));
  DO(((CUresult(*)(CUgraph, CUgraphNode *, CUgraphNode *, size_t))find("cuGraphAddDependencies", 12000))(graph, &from, &to, 1));
  DO(((CUresult(*)(CUgraph, CUgraphNode *, CUgraphNode *, size_t *))find("cuGraphGetEdges", 12000))(graph, found, found + 1, &count));
  SHOW(found[0] == from && found[1] == to);
  DO(((CUresult(*)(CUgraphNode, CUgraphNode *, size_t *))find("cuGraphNodeGetDependentNodes", 12000))(from, found, &count));
  SHOW(found[0] == to);
  DO(cuGraphInstantiate(&ready, graph, 0));
  DO(cuGraphDestroyNode(to));
  CUgraphExecUpdateResult outcome;
  auto update = (CUresult(*)(CUgraphExec, CUgraph, CUgraphNode *, CUgraphExecUpdateResult *))find("cuGraphExecUpdate", 11000);
  SHOW(update(ready, graph, found, &outcome));
  SHOW(outcome);
  CUstreamCaptureStatus status;
  cuuint64_t id;
  const CUgraphNode *tails;
  auto ask = (CUresult(*)(CUstream, CUstreamCaptureStatus *, cuuint64_t *, CUgraph *, const CUgraphNode **, size_t *))find(
      "cuStreamGetCaptureInfo", 12000);
  DO(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  DO(cuLaunchHostFunc(stream, destroy, nullptr));
  DO(ask(stream, &status, &id, &graph, &tails, &count));
  printf("status %d, %zu tail\n", status, count);
  DO(cuStreamEndCapture(stream, &graph));
}

// One context's stream waits for the host, while another context works.
static void contexts() {
  CUcontext second;
  CUstream waiting;
  CUmodule module;
  CUfunction add;
  CUdeviceptr x;
  CUdeviceptr count;
  unsigned by = 2, found;
  void *arguments[] = {&by, &host};
  DO(cuStreamCreate(&waiting, CU_STREAM_NON_BLOCKING));
  DO(cuCtxCreate(&second, nullptr, 0, 0));
  DO(cuModuleLoadData(&module, ptx));
  DO(cuModuleGetFunction(&add, module, "add"));
  DO(cuModuleGetGlobal(&count, nullptr, module, "count"));
  DO(cuMemAlloc(&x, 32));
  SHOW(cuCtxEnablePeerAccess(context, 0));
  DO(cuCtxPushCurrent(context));
  DO(cuStreamWaitValue32(waiting, (CUdeviceptr)host, 1, CU_STREAM_WAIT_VALUE_EQ));
  DO(cuStreamWriteValue32(waiting, (CUdeviceptr)(host + 1), 7, 0));
  DO(cuCtxPopCurrent(nullptr));
  DO(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, 0, arguments, nullptr));
  SHOW(cuCtxSynchronize());
  DO(cuMemcpyDtoH(&found, count, sizeof found));
  SHOW(found);
  __atomic_store_n(host, 1, __ATOMIC_RELEASE);
}

// The graphs that hold one object end before a fault is seen, and those of the other do not.
static void faults() {
  cudaGraph_t graphs[2];
  cudaGraphExec_t ready;
  cudaUserObject_t object;
  for (cudaGraph_t &graph : graphs) {
    DO(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    trap<<<1, 1, 0, stream>>>();
    DO(cudaStreamEndCapture(stream, &graph));
    DO(cudaUserObjectCreate(&object, nullptr, destroy, 1, cudaUserObjectNoDestructorSync));
    DO(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  }
  DO(cudaUserObjectCreate(&object, nullptr, destroy, 1, cudaUserObjectNoDestructorSync));
  DO(cudaGraphInstantiateWithFlags(&ready, graphs[0], 0));
  DO(cuStreamWaitValue32(stream, (CUdeviceptr)host, 1, CU_STREAM_WAIT_VALUE_EQ));
  DO(cudaGraphLaunch(ready, stream));
  DO(cudaGraphExecDestroy(ready));
  DO(cudaGraphDestroy(graphs[0]));
  __atomic_store_n(host, 1, __ATOMIC_RELEASE);
  SHOW(cudaStreamSynchronize(stream));
  SHOW(destroyed_soon());
  SHOW(cudaUserObjectRelease(object, 1));
  SHOW(destroyed_soon());
  SHOW(cudaGraphDestroy(graphs[1]));
  SHOW(destroyed_soon());
  SHOW(cudaDeviceReset());
  SHOW(destroyed_soon());
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  for (auto part : {nodes, attributes, libraries, small_calls, pools, older_forms, contexts, faults}) {
    if (fork() == 0) {
      DO(cudaHostAlloc((void **)&host, 32, cudaHostAllocPortable));
      memset(host, 0, 32);
      DO(cuCtxGetCurrent(&context));
      DO(cuStreamCreate(&stream, 0));
      part();
      return 0;
    }
    int status;
    wait(&status);
    if (status) return 1;
  }
}
