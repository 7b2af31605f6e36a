// What must go on working when a context ends, or a limit changes, or a launch carries an event.
#include <cstdio>
#include <cuda.h>

__device__ __noinline__ int dig(int depth) {
  volatile int frame[32];
  for (int i = 0; i < 32; i++) frame[i] = depth;
  return depth ? dig(depth - 1) + frame[depth % 32] : 0;
}
__global__ void deep(int *x, int depth) { *x = dig(depth); }
__global__ void store(int *x, int value) { *x = value; }

static int *host;
static cudaStream_t stream;

static void hold_stream() {
  host[0] = 0;
  cuStreamWaitValue32(stream, (CUdeviceptr)host, 1, CU_STREAM_WAIT_VALUE_EQ);
}

static void release_stream() { __atomic_store_n(host, 1, __ATOMIC_RELEASE); }

static void end_other_contexts() {
  CUcontext context;
  CUarray array;
  CUDA_ARRAY_DESCRIPTOR shape = {4, 4, CU_AD_FORMAT_FLOAT, 1};
  cuCtxCreate(&context, nullptr, 0, 0);
  cuArrayCreate(&array, &shape);
  cuCtxDestroy(context);
  const int array_result = cuArrayGetDescriptor(&shape, array);

  hold_stream();
  store<<<1, 1, 0, stream>>>(host + 1, 7);
  cuCtxCreate(&context, nullptr, 0, 0);
  cuCtxDestroy(context);
  const int meanwhile = cudaStreamQuery(stream);
  release_stream();
  cudaDeviceSynchronize();
  printf("other context %d %d, array %d\n", meanwhile, host[1], array_result);
}

static void change_the_stack() {
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  deep<<<1, 1, 0, stream>>>(host, 20);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph, 0);
  printf("stack");
  for (size_t bytes : {8192, 256}) {
    *host = 0;
    cudaDeviceSetLimit(cudaLimitStackSize, bytes);
    cudaGraphLaunch(ready, stream);
    cudaDeviceSynchronize();
    printf(" %d", *host);
  }
  puts("");
}

static void launch_with_an_event() {
  cudaLaunchAttribute attribute = {cudaLaunchAttributeLaunchCompletionEvent};
  cudaEvent_t &event = attribute.val.launchCompletionEvent.event;
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  const cudaLaunchConfig_t launch = {1, 1, 0, stream, &attribute, 1};
  hold_stream();
  cudaLaunchKernelEx(&launch, store, host + 1, 5);
  const int meanwhile = cudaEventQuery(event);
  release_stream();
  cudaEventSynchronize(event);
  printf("event %d %d\n", meanwhile, host[1]);
}

int main() {
  cudaMallocHost(&host, 2 * sizeof *host);
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  end_other_contexts();
  change_the_stack();
  launch_with_an_event();
}
