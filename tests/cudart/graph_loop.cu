// A graph's loop beside the host: one that the host ends, and ones that outlive what they need.
#include <cuda.h>
#include <signal.h>
#include <unistd.h>

#include "show.h"

__global__ void follow(cudaGraphConditionalHandle condition, volatile int *goes_on, int *rounds) {
  cudaGraphSetConditional(condition, ++*rounds < *goes_on);
}
__global__ void peek(const int *rounds) { printf("%d rounds\n", *rounds); }

static cudaGraph_t graph, body;
static cudaGraphExec_t ready;
static cudaStream_t stream, other;
static int *limit, *rounds;

// Through the driver API, and the capture is left open.
static void begin_loop() {
  CUcontext context;
  cuCtxGetCurrent(&context);
  cudaGraphCreate(&graph, 0);
  CUgraphNodeParams loop = {CU_GRAPH_NODE_TYPE_CONDITIONAL};
  loop.conditional = {0, CU_GRAPH_COND_TYPE_WHILE, 1, nullptr, context};
  cuGraphConditionalHandleCreate(&loop.conditional.handle, graph, context, 1,
                                 CU_GRAPH_COND_ASSIGN_DEFAULT);
  CUgraphNode node;
  cuGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop);
  body = loop.conditional.phGraph_out[0];
  cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0, cudaStreamCaptureModeRelaxed);
  follow<<<1, 1, 0, stream>>>(loop.conditional.handle, limit, rounds);
}

static void launch_loop(int most) {
  begin_loop();
  cudaStreamEndCapture(stream, nullptr);
  cudaGraphInstantiate(&ready, graph);
  *limit = most;
  cudaGraphLaunch(ready, stream);
}

int main(int, char **argv) {
  auto is = [&](const char *name) { return !strcmp(argv[1], name); };
  cudaStreamCreate(&stream), cudaStreamCreate(&other);
  cudaMallocHost(&limit, sizeof *limit);
  cudaMalloc(&rounds, sizeof *rounds), cudaMemset(rounds, 0, sizeof *rounds);
  if (is("stop")) {
    launch_loop(INT_MAX);
    cudaGraphExecDestroy(ready), cudaGraphDestroy(graph);
    SHOW(cudaStreamQuery(stream));
    *(volatile int *)limit = 0;
    SHOW(cudaStreamSynchronize(stream));
  }
  if (is("reset")) {
    launch_loop(3000);
    peek<<<1, 1, 0, stream>>>(rounds);
    cudaDeviceReset();
    SHOW(cudaGraphLaunch(ready, 0));
    cudaGraphExecDestroy(ready), cudaGraphDestroy(graph);
    SHOW(cudaDeviceSynchronize());
  }
  if (is("forget")) launch_loop(INT_MAX);
  if (is("endless")) {
    signal(SIGINT, SIG_DFL); // a shell starts its background jobs with it ignored
    launch_loop(INT_MAX), kill(getpid(), SIGINT), cudaDeviceSynchronize();
  }
  if (is("abandon")) {
    begin_loop();
    cudaGraphDestroy(graph);
    SHOW(cudaStreamEndCapture(stream, nullptr));
    SHOW(cudaDeviceSynchronize());
  }
  if (is("beside")) { // and exits without waiting
    launch_loop(5);
    usleep(atoi(argv[2]));
    peek<<<1, 1, 0, other>>>(rounds);
  }
  if (is("draw")) launch_loop(1), cudaGraphDebugDotPrint(graph, "/dev/stdout", 0);
}
