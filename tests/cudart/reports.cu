// What Heddle adds to CUDA: its messages, its clock and its limits. Usage: reports NAME.
#include <atomic>
#include <cstring>
#include <thread>

#include "show.h"

static cudaIpcMemHandle_t exported;

__global__ void idle() {}
__global__ void spin(volatile int *flag) {
  while (*flag == 0) continue;
}
__global__ void chatter() { printf("line %d\n", threadIdx.x); }

__global__ void count(unsigned *total) {
  for (int i = 0; i < 8; i++) atomicAdd_system(total, 1);
}

// Keeps 96 values alive at once, which is more than a block of 1,024 threads has registers for.
__global__ void hungry(volatile int *v) {
  int kept[96], sum = 0;
#pragma unroll
  for (int i = 0; i < 96; i++) kept[i] = v[i];
#pragma unroll
  for (int i = 95; i >= 0; i--) sum += (kept[i] ^ v[96]) * i;
  if (threadIdx.x == blockDim.x - 1) v[97] = sum;
}

static void time_a_copy_and_a_launch(int *device) {
  static char host[8000];
  cudaEvent_t marks[3];
  for (cudaEvent_t &mark : marks) cudaEventCreate(&mark);
  cudaEventRecord(marks[0]);
  cudaMemcpy2D(device, 80, host, 80, 80, 100, cudaMemcpyHostToDevice);
  cudaEventRecord(marks[1]);
  idle<<<7, 64>>>();
  cudaEventRecord(marks[2]);
  for (int i = 0; i < 2; i++) {
    float ms;
    cudaEventElapsedTime(&ms, marks[i], marks[i + 1]);
    printf("%.0f\n", ms * 1e6);
  }
}

static void launch_hungry(int *v) {
  for (int i = 0; i < 96; i++) v[i] = i;
  for (int threads = 32; threads <= 1024; threads *= 32) {
    int blocks;
    v[97] = 0;
    hungry<<<1, threads>>>(v);
    cudaDeviceSynchronize();
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, hungry, threads, 0);
    printf("%d %d\n", v[97], blocks);
  }
}

// Prints what is left of the total once the host's own additions are taken off.
static void count_beside_the_host() {
  unsigned *total, own = 0;
  cudaMallocHost(&total, sizeof *total);
  *total = 0;
  std::atomic<bool> done{false};
  std::thread host([&] {
    for (; !done; own++) __atomic_fetch_add(total, 1, __ATOMIC_RELAXED);
  });
  count<<<8, 64>>>(total);
  cudaDeviceSynchronize();
  done = true;
  host.join();
  printf("%u\n", *total - own);
}

void outlive_a_reset() {
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  for (int i = 0; i < 2; i++) idle<<<1, 1, 0, cudaStreamPerThread>>>();
  cudaStreamEndCapture(cudaStreamPerThread, &graph);
  cudaGraphDebugDotPrint(graph, "/dev/stderr", 0);
  cudaGraphInstantiate(&ready, graph), cudaDeviceReset();
  SHOW(cudaGraphLaunch(ready, 0));
  SHOW(cudaGraphDestroy(graph));
}

int main(int, char **argv) {
  auto is = [&](const char *name) { return !strcmp(argv[1], name); };
  int *v;
  cudaMallocManaged(&v, 8000);
  if (is("unchecked"))
    for (int i = 0; i < 3; i++) idle<<<1, 2000>>>();
  if (is("checked")) SHOW_LAUNCH(idle<<<1, 2000>>>());
  if (is("large_block")) SHOW_LAUNCH(idle<<<1, 1024>>>());
  if (is("large_buffer")) SHOW(cudaMalloc(&v, 64 << 20));
  if (is("share")) SHOW(cudaIpcGetMemHandle(&exported, v));
  if (is("outlive")) outlive_a_reset();
  if (is("spin")) spin<<<1, 1>>>(v), SHOW(cudaDeviceSynchronize());
  if (is("chatter")) cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4096), chatter<<<1, 1024>>>();
  if (is("order"))
    chatter<<<1, 1>>>(), puts("launched"), cudaDeviceSynchronize(), puts("waited"),
        chatter<<<1, 1>>>();
  if (is("together")) count_beside_the_host();
  if (is("touch")) cudaMalloc(&v, 4), printf("%d\n", *v);
  if (is("null")) printf("%d\n", *(volatile int *)argv[2]);
  if (is("time")) time_a_copy_and_a_launch(v);
  if (is("hungry")) launch_hungry(v);
}
