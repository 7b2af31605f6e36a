// Stream capture: what it records, and which calls it forbids.
#include "show.h"
#include <thread>

__global__ void scale(int *x, int by, int plus) { x[threadIdx.x] = x[threadIdx.x] * by + plus; }
__global__ void sum(int *x, const int *y) { x[threadIdx.x] += y[threadIdx.x]; }

static cudaStream_t one, two, blocking;
static cudaEvent_t forked, joined, outside;
static cudaGraph_t graph;
static cudaGraphExec_t ready;
static int *x, *y, *pinned, plain[4];
static void *spare;

static const char *name(cudaError_t error) { return cudaGetLastError(), cudaGetErrorName(error); }

static void show_shape(const char *label) {
  size_t nodes = 0, edges = 0, roots = 0;
  cudaGraphGetNodes(graph, nullptr, &nodes), cudaGraphGetRootNodes(graph, nullptr, &roots);
  cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges);
  printf("%s: %zu nodes, %zu edges, %zu roots\n", label, nodes, edges, roots);
}

static void replay(int times) {
  SHOW(cudaGraphInstantiate(&ready, graph, nullptr, nullptr, 0));
  cudaGraphDestroy(graph);
  for (int i = 0; i < times; i++) cudaGraphLaunch(ready, one);
  cudaGraphExecDestroy(ready), cudaStreamSynchronize(one);
}

static void begin() { cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal); }
static void fork_two() { cudaEventRecord(forked, one), cudaStreamWaitEvent(two, forked); }
static void join_two() { cudaEventRecord(joined, two), cudaStreamWaitEvent(one, joined); }

static void fork_and_join() {
  begin();
  cudaMemcpyAsync(y + 1, plain, 4, cudaMemcpyHostToDevice, one);
  fork_two();
  scale<<<1, 2, 0, one>>>(x, 3, 1), scale<<<1, 2, 0, two>>>(y, 2, 5);
  join_two();
  sum<<<1, 2, 0, one>>>(x, y);
  cudaMemcpyAsync(pinned, x, 8, cudaMemcpyDeviceToHost, one);
  cudaLaunchHostFunc(one, [](void *) { show_values("replay", pinned, 2); }, nullptr);
  SHOW(cudaStreamEndCapture(one, &graph));
  show_shape("fork and join");
  plain[0] = 100;
  replay(3);

  begin(), scale<<<1, 1, 0, one>>>(x, 1, 1), fork_two(), scale<<<1, 1, 0, two>>>(x, 1, 1);
  join_two(), join_two(), scale<<<1, 1, 0, one>>>(x, 1, 1);
  cudaMemsetAsync(x, 0, 0, one), cudaMemcpyAsync(x, y, 0, cudaMemcpyDefault, one);
  cudaEventRecordWithFlags(outside, one, cudaEventRecordExternal);
  cudaStreamWaitEvent(one, outside, cudaEventWaitExternal);
  cudaStreamEndCapture(one, &graph), show_shape("a join that adds nothing");
  SHOW(cudaEventQuery(forked));
  SHOW(cudaEventSynchronize(forked));
  SHOW(cudaStreamWaitEvent(two, forked));
  SHOW(cudaEventRecordWithFlags(outside, one, cudaEventRecordExternal));
  SHOW(cudaStreamWaitEvent(one, outside, cudaEventWaitExternal));
  replay(1);
}

static void by_hand() {
  cudaGraphNode_t first, added;
  cudaGraph_t seen;
  cudaGraphCreate(&graph, 0), cudaGraphAddEmptyNode(&first, graph, nullptr, 0);
  SHOW(cudaStreamBeginCaptureToGraph(one, graph, &first, nullptr, 1, cudaStreamCaptureModeGlobal));
  cudaMemsetAsync(x, 1, 4, one);
  cudaStreamCaptureStatus status;
  const cudaGraphNode_t *tails;
  size_t count;
  SHOW(cudaStreamGetCaptureInfo(one, &status, nullptr, &seen, &tails, nullptr, &count));
  printf("status %d, same graph %d, %zu tails\n", status, seen == graph, count);
  cudaGraphAddMemcpyNode1D(&added, graph, tails, count, y, x, 4, cudaMemcpyDefault);
  SHOW(cudaStreamUpdateCaptureDependencies(one, &added, nullptr, 1, 1));
  int *scratch;
  SHOW(cudaMallocAsync(&scratch, 4, one));
  cudaMemcpyAsync(scratch, y, 4, cudaMemcpyDefault, one);
  cudaMemcpyAsync(pinned, scratch, 4, cudaMemcpyDefault, one);
  SHOW(cudaFreeAsync(scratch, one));
  cudaStreamEndCapture(one, &graph), show_shape("by hand"), replay(2);
  printf("%x\n", pinned[0]);
  SHOW(cudaStreamUpdateCaptureDependencies(one, nullptr, nullptr, 0, 1));
  SHOW(cudaStreamEndCapture(one, &graph));
  SHOW(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamBeginCapture(one, (cudaStreamCaptureMode)3));
}

// Prints the call's error, the status after it, and the error of the capture's end.
template <class Call> void during(cudaStream_t stream, int mode, const char *label, Call call) {
  cudaEventRecord(outside, two), cudaMalloc(&spare, 4), cudaDeviceSynchronize();
  cudaStreamBeginCapture(stream, (cudaStreamCaptureMode)mode);
  scale<<<1, 1, 0, stream>>>(x, 1, 1), cudaEventRecord(forked, stream);
  const char *error = name(call());
  cudaStreamCaptureStatus status;
  cudaStreamIsCapturing(stream, &status);
  printf("%d %s: %s, %d, %s\n", mode, label, error, status,
         name(cudaStreamEndCapture(stream, &graph)));
}

#define DURING(stream, mode, ...) during(stream, mode, #__VA_ARGS__, [] { return __VA_ARGS__; })
#define STRICT_AND_RELAXED(...) DURING(one, 0, __VA_ARGS__), DURING(one, 2, __VA_ARGS__)

template <class Call> cudaError_t elsewhere(Call call) {
  cudaError_t error;
  std::thread([&] { error = call(); }).join();
  return error;
}

static cudaError_t allocate() { return cudaMalloc(&spare, 4); }
static cudaError_t end() { return cudaStreamEndCapture(one, &graph); }
static cudaError_t launch(cudaStream_t on) {
  return scale<<<1, 1, 0, on>>>(x, 1, 1), cudaGetLastError();
}
static void callback(cudaStream_t, cudaError_t, void *) {}

static cudaError_t allocate_relaxed() {
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  cudaThreadExchangeStreamCaptureMode(&mode);
  cudaError_t error = allocate();
  return cudaThreadExchangeStreamCaptureMode(&mode), error;
}

static cudaError_t merge() {
  cudaStreamBeginCapture(two, cudaStreamCaptureModeRelaxed);
  cudaError_t error = cudaStreamWaitEvent(two, forked);
  return printf("the other: %s\n", name(cudaStreamEndCapture(two, &graph))), error;
}

static void forbidden() {
  static cudaStreamCaptureStatus status;
  static float time;
  STRICT_AND_RELAXED(allocate());
  STRICT_AND_RELAXED(cudaFree(spare));
  STRICT_AND_RELAXED(cudaFree(nullptr));
  STRICT_AND_RELAXED(cudaMallocHost(&spare, 4));
  STRICT_AND_RELAXED(cudaMallocManaged(&spare, 1ull << 50));
  STRICT_AND_RELAXED(cudaMallocAsync(&spare, 4, two));
  STRICT_AND_RELAXED(cudaFreeAsync(spare, two));
  STRICT_AND_RELAXED(cudaDeviceSynchronize());
  STRICT_AND_RELAXED(cudaStreamSynchronize(one));
  STRICT_AND_RELAXED(cudaStreamQuery(one));
  STRICT_AND_RELAXED(cudaStreamSynchronize(two));
  STRICT_AND_RELAXED(cudaStreamQuery(two));
  STRICT_AND_RELAXED(cudaEventQuery(outside));
  STRICT_AND_RELAXED(cudaEventSynchronize(outside));
  STRICT_AND_RELAXED(cudaEventQuery(forked));
  STRICT_AND_RELAXED(cudaEventSynchronize(forked));
  STRICT_AND_RELAXED(cudaEventElapsedTime(&time, outside, forked));
  STRICT_AND_RELAXED(cudaMemcpy(plain, x, 4, cudaMemcpyDeviceToHost));
  STRICT_AND_RELAXED(elsewhere(end));
  DURING(one, 0, cudaMemcpyAsync(plain, x, 4, cudaMemcpyDeviceToHost, one));
  DURING(one, 0, cudaFreeAsync(spare, one));
  DURING(one, 0, allocate_relaxed());
  DURING(one, 0, elsewhere(allocate));
  DURING(one, 1, elsewhere(allocate));
  DURING(one, 1, allocate());
  DURING(one, 0, cudaStreamWaitEvent(one, outside));
  DURING(one, 0, cudaStreamWaitEvent(cudaStreamLegacy, forked));
  DURING(one, 0, cudaStreamAddCallback(one, callback, nullptr, 0));
  DURING(one, 0, cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal));
  DURING(one, 0, merge());
  DURING(one, 0, (fork_two(), cudaSuccess));
  DURING(one, 0, (fork_two(), launch(two)));
  DURING(one, 0, (fork_two(), cudaStreamEndCapture(two, &graph)));
  DURING(one, 0, (allocate(), launch(one)));
  DURING(one, 0, (allocate(), cudaEventRecord(joined, one)));
  DURING(one, 0, (scale<<<0, 1, 0, one>>>(x, 1, 1), cudaGetLastError()));
  DURING(one, 0, launch(cudaStreamLegacy));
  DURING(blocking, 0, launch(cudaStreamLegacy));
  DURING(blocking, 0, cudaMemcpy(plain, x, 4, cudaMemcpyDeviceToHost));
  DURING(blocking, 0, cudaStreamIsCapturing(cudaStreamLegacy, &status));
  DURING(blocking, 2, cudaStreamSynchronize(cudaStreamLegacy));
  DURING(cudaStreamPerThread, 0, launch(cudaStreamPerThread));
  cudaGraphInstantiate(&ready, graph);
  DURING(one, 0, cudaGraphLaunch(ready, one));
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking), cudaStreamCreate(&blocking);
  cudaStreamCreateWithFlags(&two, cudaStreamNonBlocking);
  cudaEventCreate(&forked), cudaEventCreate(&joined), cudaEventCreate(&outside);
  cudaMalloc(&x, 8), cudaMalloc(&y, 8), cudaMallocHost(&pinned, 8);
  cudaMemset(x, 0, 8), cudaMemset(y, 0, 8), cudaDeviceSynchronize();
  fork_and_join(), by_hand(), forbidden();
}
