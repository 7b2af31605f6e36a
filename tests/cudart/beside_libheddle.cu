// libheddle's calls on the GPU that CUDA uses. Usage: beside_libheddle SAXPY_ASSEMBLY
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <heddle.h>
#include <thread>
#include <vector>

#define EXPECT(condition)                                                                          \
  ((condition) ? 0 : (printf("line %d: %s\n", __LINE__, heddle_error()), exit(1), 0))

constexpr unsigned COUNT = 64;
constexpr size_t BYTES = COUNT * sizeof(float);

__global__ void number(float *x) { x[threadIdx.x] = threadIdx.x; }
__global__ void add_one(float *x) { x[threadIdx.x] += 1; }
__global__ void say(int what) { printf("%d\n", what); }
__global__ void trap() { __trap(); }

// A program's own names must not stand in for the driver's.
extern "C" void lock_take() { abort(); }

static heddle_gpu *gpu;
static const char *assembly;

static heddle_kernel *load_saxpy(heddle_gpu *onto) {
  heddle_module *module;
  heddle_kernel *saxpy;
  EXPECT(!heddle_load(onto, assembly, &module) && !heddle_find_kernel(module, "saxpy", &saxpy));
  return saxpy;
}

// Both kinds of launch take turns on one array, beside other threads that do the same.
static void take_turns(int turns) {
  heddle_kernel *saxpy = load_saxpy(gpu);
  cudaStream_t stream;
  float *x, *y, a = 2, found[COUNT];
  unsigned count = COUNT;
  void *arguments[] = {&a, &x, &y, &count};
  EXPECT(!cudaStreamCreate(&stream) && !cudaMalloc(&x, BYTES));
  EXPECT(!heddle_allocate(gpu, (void **)&y, BYTES) && !cudaMemset(y, 0, BYTES));
  number<<<1, COUNT, 0, stream>>>(x);
  for (int turn = 0; turn < turns; turn++) {
    EXPECT(!heddle_launch(saxpy, {1, 1, 1}, {COUNT, 1, 1}, 0, arguments, 4));
    add_one<<<1, COUNT, 0, stream>>>(y);
    EXPECT(strstr(heddle_statistics(gpu), "\"cycles\""));
  }
  EXPECT(!heddle_copy_to_host(gpu, found, y, BYTES));
  for (unsigned i = 0; i < COUNT; i++) EXPECT(found[i] == turns * (a * i + 1));
  EXPECT(!heddle_free(gpu, x) && !cudaFree(y));
}

static void share_pinned_memory() {
  void *pinned;
  unsigned flags;
  EXPECT(!heddle_allocate_pinned(gpu, &pinned, BYTES) && !cudaHostGetFlags(&flags, pinned));
  EXPECT(!cudaFreeHost(pinned) && !cudaMallocHost(&pinned, BYTES));
  EXPECT(!heddle_free(gpu, pinned) && cudaHostGetFlags(&flags, pinned) == cudaErrorInvalidValue);
}

static void keep_another_gpu_apart() {
  const char *const options[] = {"config", "quad", "stats", "", nullptr};
  heddle_gpu *other;
  uint64_t sms;
  void *x;
  EXPECT(!heddle_open(&other, options) && !heddle_property(other, "sms", &sms) && sms == 4);
  EXPECT(!cudaMalloc(&x, BYTES) && heddle_memory_at(gpu, x) == HEDDLE_DEVICE_MEMORY);
  EXPECT(heddle_memory_at(other, x) == HEDDLE_HOST_MEMORY && !heddle_statistics(other));
  heddle_close(other);
}

static void share_a_fault_and_a_reset() {
  trap<<<1, 1>>>();
  EXPECT(heddle_last_fault(gpu) && heddle_last_fault(gpu)->kind == HEDDLE_TRAP);
  heddle_reset(gpu);
  take_turns(1);
}

int main(int, char **words) {
  assembly = words[1];
  EXPECT(!heddle_open_cuda(&gpu));
  say<<<1, 1>>>(7);
  EXPECT(strstr(heddle_statistics(gpu), "say"));

  std::vector<std::thread> threads;
  for (int i = 0; i < 3; i++) threads.emplace_back(take_turns, 40);
  for (std::thread &thread : threads) thread.join();

  cudaLaunchHostFunc(0, [](void *) { EXPECT(heddle_wait(gpu) == HEDDLE_WRONG_CALL); }, nullptr);
  heddle_close(gpu);
  share_pinned_memory();
  keep_another_gpu_apart();
  share_a_fault_and_a_reset();
  puts("all held");
}
