// What waits for what: the legacy stream, other streams, events, host functions and copies.
#include <atomic>
#include <cstdio>
#include <thread>
#include <unistd.h>

__global__ void await(volatile int *flag, int wanted) {
  while (*flag != wanted) {}
}
__global__ void append(int *number, int digit) { *number = *number * 10 + digit; }
__global__ void square(volatile int *box, int rounds) {
  for (int i = 1; i <= rounds; i++) {
    while (box[0] != i) {}
    box[2] = box[1] * box[1];
    __threadfence_system();
    box[3] = i;
  }
}
__global__ void fault() { __trap(); }

void show(const char *label, cudaError_t error) {
  printf("%s: %s", label, cudaGetErrorName(error));
  printf(", then %s\n", cudaGetErrorName(cudaGetLastError()));
}

std::atomic<bool> is_open;
void gate(void *) {
  while (!is_open) usleep(100);
}

int *number;
int taken() {
  int value;
  cudaDeviceSynchronize();
  cudaMemcpy(&value, number, sizeof value, cudaMemcpyDeviceToHost);
  cudaMemset(number, 0, sizeof value);
  cudaDeviceSynchronize();
  return value;
}

void behind_a_gate(cudaStream_t blocking, cudaStream_t apart, cudaEvent_t event) {
  cudaLaunchHostFunc(0, gate, nullptr);
  append<<<1, 1, 0, blocking>>>(number, 2);
  append<<<1, 1>>>(number, 3);
  append<<<1, 1, 0, cudaStreamPerThread>>>(number, 4);
  append<<<1, 1, 0, apart>>>(number, 1);
  show("a stream apart", cudaStreamSynchronize(apart));
  show("a blocking stream", cudaStreamQuery(blocking));
  is_open = true;
  printf("around the legacy stream %d\n", taken());

  is_open = false;
  cudaLaunchHostFunc(blocking, gate, nullptr);
  show("the legacy stream, beside a busy one", cudaStreamQuery(0));
  append<<<1, 1, 0, blocking>>>(number, 5);
  cudaEventRecord(event, blocking);
  cudaStreamWaitEvent(apart, event);
  cudaEventRecord(event, cudaStreamPerThread); // the wait keeps the earlier record
  append<<<1, 1, 0, apart>>>(number, 6);
  show("the event, recorded again", cudaEventSynchronize(event));
  is_open = true;
  printf("through an event %d\n", taken());

  is_open = false;
  cudaStream_t brief;
  int pageable = 7;
  cudaStreamCreate(&brief);
  cudaLaunchHostFunc(brief, gate, nullptr);
  cudaMemcpyAsync(number, &pageable, sizeof pageable, cudaMemcpyHostToDevice, brief);
  pageable = 0;
  append<<<1, 1, 0, brief>>>(number, 8);
  cudaStreamDestroy(brief);
  append<<<1, 1>>>(number, 9);
  is_open = true;
  printf("a destroyed stream, and a source used again %d\n", taken());
}

void beside_a_kernel(cudaStream_t one, cudaStream_t two, cudaEvent_t event) {
  volatile int *box;
  cudaEvent_t start;
  float milliseconds;
  cudaHostAlloc((void **)&box, 64, cudaHostAllocMapped);
  cudaEventCreate(&start);
  box[0] = box[3] = 0;
  cudaEventRecord(start, one);
  await<<<1, 1, 0, one>>>(box, -1);
  cudaEventRecord(event, one);
  show("its stream", cudaStreamQuery(one));
  show("its event", cudaEventQuery(event));
  show("its time", cudaEventElapsedTime(&milliseconds, start, event));
  void *more;
  show("an allocation", cudaMallocAsync(&more, 256, two));
  cudaLaunchHostFunc(two, [](void *flag) { *(volatile int *)flag = -1; }, (void *)box);
  while (cudaEventQuery(event) == cudaErrorNotReady) {}
  show("a free", cudaFreeAsync(more, two));

  square<<<1, 1, 0, one>>>(box, 3);
  for (int i = 1; i <= 3; i++) {
    box[1] = 10 + i;
    std::atomic_thread_fence(std::memory_order_seq_cst);
    box[0] = i;
    while (box[3] != i) {}
    printf("square %d\n", box[2]);
  }
  cudaDeviceSynchronize();
}

void callbacks(cudaStream_t stream) {
  static std::thread::id caller;
  static cudaError_t inner;
  cudaLaunchHostFunc(stream, [](void *) {
    caller = std::this_thread::get_id();
    inner = cudaDeviceSynchronize();
  }, nullptr);
  cudaStreamSynchronize(stream);
  printf("on another thread %d, %s\n", caller != std::this_thread::get_id(), cudaGetErrorName(inner));

  static std::atomic<int> told{-1}, has_run;
  is_open = false;
  cudaLaunchHostFunc(stream, gate, nullptr);
  fault<<<1, 1, 0, stream>>>();
  cudaLaunchHostFunc(stream, [](void *) { has_run = 1; }, nullptr);
  cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t error, void *) { told = error; }, nullptr, 0);
  is_open = true;
  show("after a fault", cudaStreamSynchronize(stream));
  for (int i = 0; i < 1000 && told < 0; i++) usleep(1000);
  printf("the host function ran %d, and the callback was told %d\n", has_run.load(), told.load());
}

int main() {
  cudaFuncAttributes attributes; // loading a kernel waits for the GPU
  for (void *kernel : {(void *)await, (void *)append, (void *)square, (void *)fault})
    cudaFuncGetAttributes(&attributes, kernel);
  cudaStream_t blocking, apart;
  cudaEvent_t event;
  cudaStreamCreate(&blocking);
  cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
  cudaEventCreate(&event);
  cudaMalloc(&number, sizeof *number);
  taken();
  append<<<1, 1, 0, cudaStreamPerThread>>>(number, 0);
  void *warm;
  cudaMallocAsync(&warm, 256, apart);
  taken();
  behind_a_gate(blocking, apart, event);
  beside_a_kernel(blocking, apart, event);
  callbacks(blocking);
}
