// The cases of test_streams.py, by name.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

__device__ volatile int flag, arrived;
__global__ void say(int number) { printf("said %d\n", number); }
__global__ void spin() {
  while (!flag) continue;
}
__global__ void release() { flag = 1; }
__global__ void meet() {
  atomicAdd((int *)&arrived, 1);
  while (arrived < (int)gridDim.x) continue;
}
__global__ void dawdle(int *out, int cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) continue;
  *out = 7;
}
__global__ void fault() { __trap(); }

static cudaStream_t new_stream() {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

static int *pinned_ints(int count) {
  int *pinned;
  cudaHostAlloc(&pinned, count * sizeof *pinned, cudaHostAllocMapped);
  return pinned;
}

static void queue_some(useconds_t pause = 20000) {
  say<<<1, 1>>>(1);
  const auto call = [](void *pause) { usleep((size_t)pause), puts("called"); };
  cudaLaunchHostFunc(0, call, (void *)(size_t)pause);
  say<<<1, 1>>>(2);
}

static const std::map<std::string, void (*)()> cases = {
    {"exit", [] { queue_some(), exit(0); }},
    {"exit_behind_a_slow_host_function", [] { queue_some(400000); }},
    {"exit_behind_a_host_function_that_exits",
     [] {
       int *pinned = pinned_ints(1);
       cudaLaunchHostFunc(0, [](void *) { usleep(100000), exit(0); }, nullptr);
       cudaMemsetAsync(pinned, 0, sizeof *pinned);
       pause();
     }},
    {"reset", [] { queue_some(), cudaDeviceReset(), puts("reset"), say<<<1, 1>>>(3); }},
    {"exit_from_a_host_function",
     [] {
       say<<<1, 1>>>(1);
       cudaLaunchHostFunc(0, [](void *) { exit(0); }, nullptr);
       cudaDeviceSynchronize();
     }},
    {"exit_after_a_fault", [] { fault<<<1, 1>>>(); }},
    {"exit_beside_a_spinner", [] { say<<<1, 1>>>(1), spin<<<1, 1>>>(); }},
    {"reset_beside_a_spinner",
     [] { spin<<<1, 1>>>(), cudaDeviceReset(), say<<<1, 1>>>(cudaDeviceSynchronize()); }},
    {"fork",
     [] {
       queue_some();
       cudaStreamSynchronize(0);
       say<<<1, 1>>>(3);
       int status = 1;
       if (pid_t child = fork())
         waitpid(child, &status, 0);
       else
         _exit(cudaDeviceSynchronize() || (release<<<1, 1>>>(), cudaDeviceSynchronize()));
       cudaDeviceSynchronize();
       printf("child %d\n", status);
     }},
    {"asleep_beside_a_spinner",
     [] {
       say<<<1, 1>>>(1), spin<<<1, 1>>>();
       void *memory;
       cudaMalloc(&memory, 4); // returns once the kernel spins
       fputs("spinning\n", stderr);
       pause();
     }},
    {"spinner_before_its_releaser",
     [] {
       spin<<<1, 1, 0, new_stream()>>>(), release<<<1, 1, 0, new_stream()>>>();
       cudaDeviceSynchronize();
     }},
    {"barrier_over_too_many_blocks", [] { meet<<<1000, 1>>>(), cudaDeviceSynchronize(); }},
    {"freed_too_early",
     [] {
       void *memory;
       cudaMalloc(&memory, 4);
       cudaLaunchHostFunc(0, [](void *) { usleep(20000); }, nullptr);
       cudaFreeAsync(memory, 0);
       puts(cudaGetErrorName(cudaFreeAsync(memory, 0)));
       cudaMemsetAsync(memory, 0, 4);
       puts(cudaGetErrorName(cudaDeviceSynchronize()));
     }},
    {"managed_beside_a_kernel",
     [] {
       int *pair;
       cudaMallocManaged(&pair, 2 * sizeof *pair);
       dawdle<<<1, 1>>>(pair, 50000);
       for (int i = 0; i < 50; i++) pair[1]++, usleep(1000);
       cudaDeviceSynchronize();
       int is_concurrent;
       cudaDeviceGetAttribute(&is_concurrent, cudaDevAttrConcurrentManagedAccess, 0);
       printf("%d %d %d\n", pair[0], pair[1], is_concurrent);
     }},
    {"copies_that_wait",
     [] {
       int *pair = pinned_ints(2), *managed;
       pair[0] = 5, pair[1] = 0;
       cudaMemcpyAsync(pair + 1, pair, sizeof *pair, cudaMemcpyHostToHost);
       printf("%d\n", pair[1]);
       void *device;
       cudaMalloc(&device, sizeof *managed), cudaMallocManaged(&managed, sizeof *managed);
       cudaMemcpy(device, pair, sizeof *pair, cudaMemcpyHostToDevice);
       cudaLaunchHostFunc(0, [](void *) { usleep(400000); }, nullptr);
       cudaMemcpy(managed, device, sizeof *managed, cudaMemcpyDeviceToHost);
       printf("%d\n", *managed);
     }},
    {"overlap",
     [] {
       enum { BYTES = 64000 };
       int *device, *pinned;
       cudaEvent_t start, end;
       float milliseconds;
       cudaMalloc(&device, 2 * BYTES), cudaMallocHost(&pinned, BYTES);
       cudaEventCreate(&start), cudaEventCreate(&end);
       cudaEventRecord(start);
       dawdle<<<1, 1, 0, new_stream()>>>(device + BYTES / 4, 20000);
       cudaMemcpyAsync(device, pinned, BYTES, cudaMemcpyHostToDevice, new_stream());
       cudaDeviceSynchronize();
       cudaEventRecord(end);
       cudaEventElapsedTime(&milliseconds, start, end);
       cudaEventElapsedTime(&milliseconds, start, end);
       printf("%.0f\n", milliseconds * 1e6);
     }},
};

int main(int, char **words) { cases.at(words[1])(); }
