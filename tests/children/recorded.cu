// Launches from a kernel: their order, their arguments, and their errors. Needs -rdc=true.
#include <cstdio>

#define SHOW(call) printf("%s: %d\n", #call, (int)(call))

__device__ int history[64], length, total;

__global__ void note(int mark) { history[atomicAdd(&length, 1)] = mark; }
__global__ void nothing() {}
__global__ void count() { atomicAdd(&total, 1); }
__global__ __launch_bounds__(64) void bounded() {}
__device__ void (*chosen)(int) = note;

__global__ void family(int mark) {
  note<<<1, 1, 0, cudaStreamTailLaunch>>>(mark + 2);
  note<<<1, 1>>>(mark);
  note<<<1, 1>>>(mark + 1);
}

__global__ void tell() {
  for (int i = 0; i < length; i++) printf("%d ", history[i]);
  printf("with a total of %d\n", total);
  length = total = 0;
}

__global__ void order() {
  family<<<1, 1, 0, cudaStreamTailLaunch>>>(30);
  note<<<1, 1, 0, cudaStreamTailLaunch>>>(40);
  tell<<<1, 1, 0, cudaStreamTailLaunch>>>();
  count<<<3, 5, 0, cudaStreamFireAndForget>>>();
  cudaStream_t first, second;
  cudaEvent_t event;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  family<<<1, 1, 0, first>>>(10);
  chosen<<<1, 1, 0, first>>>(13);
  cudaEventRecord(event, first);
  cudaStreamWaitEvent(second, event, 0);
  family<<<1, 1, 0, second>>>(20);
  cudaEventDestroy(event);
  cudaStreamDestroy(first);
  cudaStreamDestroy(second);
}

__global__ void tree(int depth) {
  atomicAdd(&total, 1);
  if (depth) tree<<<1, 3>>>(depth - 1);
}

__global__ void chain(int depth) {
  total++;
  if (depth) chain<<<1, 1>>>(depth - 1);
}

__global__ void relay(int left) {
  total++;
  if (left) relay<<<1, 1, 0, cudaStreamTailLaunch>>>(left - 1);
}

struct Mixed {
  char letter;
  double number;
  int many[100];
};

__global__ void take(char letter, Mixed mixed, short number, int *block) {
  extern __shared__ int room[];
  room[threadIdx.x] = block[threadIdx.x];
  __syncthreads();
  if (threadIdx.x + threadIdx.y + blockIdx.x + blockIdx.y + blockIdx.z) return;
  printf("%c %c %g %d %d, grid %d %d %d, block %d %d, %x %x %x\n", letter, mixed.letter,
         mixed.number, mixed.many[99], number, gridDim.x, gridDim.y, gridDim.z, blockDim.x,
         blockDim.y, room[0], room[2], room[3]);
}

__global__ void release(int *block) { SHOW(cudaFree(block)); }

__global__ void give() {
  int *block;
  SHOW(cudaMalloc((void **)&block, 16));
  block[0] = 5, block[3] = 6;
  SHOW(cudaMemsetAsync(block + 1, 0x1ab, 4));
  SHOW(cudaMemcpyAsync(block + 2, block, 4, cudaMemcpyDeviceToDevice));
  Mixed mixed = {'m', 2.5};
  mixed.many[99] = 99;
  take<<<dim3(1, 2, 3), dim3(4, 2), 16>>>('a', mixed, -7, block);
  release<<<1, 1, 0, cudaStreamTailLaunch>>>(block);
}

__device__ void tell_error(const char *launch) { printf("%s: %d\n", launch, cudaGetLastError()); }

__global__ void errors(int *memory) {
  nothing<<<0, 1>>>();
  tell_error("nothing<<<0, 1>>>()");
  nothing<<<1, 0>>>();
  tell_error("nothing<<<1, 0>>>()");
  nothing<<<1, 1025>>>();
  tell_error("nothing<<<1, 1025>>>()");
  nothing<<<1, dim3(32, 32, 2)>>>();
  tell_error("nothing<<<1, dim3(32, 32, 2)>>>()");
  nothing<<<1, dim3(1, 1, 65)>>>();
  tell_error("nothing<<<1, dim3(1, 1, 65)>>>()");
  nothing<<<1, dim3(65536, 65536)>>>();
  tell_error("nothing<<<1, dim3(65536, 65536)>>>()");
  nothing<<<dim3(1, 65536), 1>>>();
  tell_error("nothing<<<dim3(1, 65536), 1>>>()");
  nothing<<<0x80000000U, 1>>>();
  tell_error("nothing<<<0x80000000U, 1>>>()");
  nothing<<<1, 1, 1 << 20>>>();
  tell_error("nothing<<<1, 1, 1 << 20>>>()");
  bounded<<<1, 64>>>();
  tell_error("bounded<<<1, 64>>>()");
  nothing<<<0, 1>>>();
  nothing<<<1, 1>>>();
  SHOW(cudaPeekAtLastError());
  printf("%s: %s\n", cudaGetErrorName(cudaPeekAtLastError()), cudaGetErrorString(cudaSuccess));
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  cudaStream_t stream;
  cudaEvent_t event;
  void *block;
  int number = -1;
  SHOW(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
  SHOW(cudaStreamCreateWithFlags(&stream, 2));
  SHOW(cudaEventCreateWithFlags(&event, cudaEventDefault));
  SHOW(cudaGetLastError());
  SHOW(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  SHOW(cudaEventRecord(event, cudaStreamTailLaunch));
  SHOW(cudaEventRecord(event, cudaStreamFireAndForget));
  SHOW(cudaStreamWaitEvent(cudaStreamTailLaunch, event, 0));
  SHOW(cudaStreamWaitEvent(cudaStreamFireAndForget, event, 0));
  SHOW(cudaMalloc(&block, (size_t)1 << 30));
  SHOW(cudaMalloc(&block, 0));
  SHOW(cudaFree(nullptr));
  SHOW(cudaMemcpyAsync(memory, memory + 1, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyAsync(memory, memory + 1, 4, cudaMemcpyDefault));
  SHOW(cudaMemcpyAsync(memory, memory + 1, 0, cudaMemcpyDeviceToDevice));
  SHOW(cudaGetDevice(&number));
  SHOW(number);
  SHOW(cudaGetDeviceCount(&number));
  SHOW(number);
}

__global__ void own_errors() {
  if (threadIdx.x == 1) nothing<<<0, 1>>>();
  __syncthreads();
  if (cudaPeekAtLastError()) atomicAdd(&total, 1 + threadIdx.x);
}

int main() {
  int *memory;
  size_t limit;
  cudaMalloc(&memory, 8);
  SHOW(cudaDeviceGetLimit(&limit, cudaLimitDevRuntimePendingLaunchCount));
  SHOW(limit);
  order<<<1, 1>>>();
  tree<<<1, 3>>>(2);
  tell<<<1, 1>>>();
  chain<<<1, 1>>>(40);
  relay<<<1, 1>>>(100);
  tell<<<1, 1>>>();
  own_errors<<<40, 64>>>();
  tell<<<1, 1>>>();
  SHOW(cudaDeviceSynchronize());
  give<<<1, 1>>>();
  SHOW(cudaDeviceSynchronize());
  errors<<<1, 1>>>(memory);
  SHOW(cudaDeviceSynchronize());
}
