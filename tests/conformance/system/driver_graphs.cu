// Graphs through the driver API: built node by node, and captured. Link with -lcuda.
#include "common.h"
#include <cuda.h>

__global__ void affine(int *x, int by) { x[threadIdx.x] = x[threadIdx.x] * by + 1; }

#define DO(call)                                                                                   \
  if (CUresult result = call) printf("%s: %d\n", #call, result)

int main() {
  CUfunction f;
  CUcontext context;
  CUstream stream;
  CUdeviceptr x;
  static int *host, by = 3;
  cudaFree(0), cudaGetFuncBySymbol(&f, (void *)affine);
  DO(cuCtxGetCurrent(&context));
  DO(cuStreamCreate(&stream, 0));
  DO(cuMemAlloc(&x, 32));
  DO(cuMemAllocHost((void **)&host, 32));

  CUgraph graph;
  CUgraphExec ready;
  CUgraphNode fill, kernel, copy, call;
  void *arguments[] = {&x, &by};
  CUDA_MEMSET_NODE_PARAMS filling = {x, 0, 5, 4, 8, 1};
  CUDA_KERNEL_NODE_PARAMS launch = {f, 1, 1, 1, 8, 1, 1, 0, arguments};
  CUDA_HOST_NODE_PARAMS calling = {[](void *) { printf("host %d\n", host[7]); }};
  CUDA_MEMCPY3D box = {};
  box.srcMemoryType = CU_MEMORYTYPE_DEVICE, box.srcDevice = x;
  box.dstMemoryType = CU_MEMORYTYPE_HOST, box.dstHost = host;
  box.WidthInBytes = 32, box.Height = box.Depth = 1;
  DO(cuGraphCreate(&graph, 0));
  DO(cuGraphAddMemsetNode(&fill, graph, 0, 0, &filling, context));
  DO(cuGraphAddKernelNode(&kernel, graph, &fill, 1, &launch));
  DO(cuGraphAddMemcpyNode(&copy, graph, &kernel, 1, &box, context));
  DO(cuGraphAddHostNode(&call, graph, &copy, 1, &calling));
  DO(cuGraphInstantiate(&ready, graph, 0));
  DO(cuGraphLaunch(ready, stream));
  DO(cuStreamSynchronize(stream));

  struct { CUdeviceptr x; int by; } packed = {x, 10};
  size_t size = 12;
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, 0};
  launch.kernelParams = 0, launch.extra = extra;
  DO(cuGraphExecKernelNodeSetParams(ready, kernel, &launch));
  DO(cuGraphLaunch(ready, stream));
  DO(cuStreamSynchronize(stream));
  DO(cuGraphExecDestroy(ready));
  DO(cuGraphDestroy(graph));

  CUstreamCaptureStatus status;
  DO(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  DO(cuLaunchKernel(f, 1, 1, 1, 8, 1, 1, 0, stream, arguments, 0));
  DO(cuMemcpyDtoHAsync(host, x, 32, stream));
  DO(cuStreamIsCapturing(stream, &status));
  DO(cuStreamEndCapture(stream, &graph));
  DO(cuGraphGetNodes(graph, 0, &size));
  printf("status %d, %zu nodes, still %d\n", status, size, host[0]);
  DO(cuGraphInstantiate(&ready, graph, 0));
  DO(cuGraphLaunch(ready, stream));
  DO(cuGraphLaunch(ready, stream));
  DO(cuStreamSynchronize(stream));
  printf("replayed %d\n", host[0]);
}
