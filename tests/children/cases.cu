// Launches from a kernel at their limits, and in their rarer forms. Usage: cases NAME
#include <cstdio>
#include <cstring>

__device__ int ran, words[4];

__global__ void count() { atomicAdd(&ran, 1); }
__global__ __launch_bounds__(64) void bounded() { atomicAdd(&ran, 100); }

__global__ void with_tile() {
  __shared__ volatile int tile[8192];
  tile[threadIdx.x] = 100;
  atomicAdd(&ran, tile[0]);
}

__device__ void tell_error() {
  cudaError_t error = cudaGetLastError();
  if (error) printf("%s\n", cudaGetErrorName(error));
}

__global__ void bounds() {
  bounded<<<1, 65>>>();
  tell_error();
  count<<<1, 1, 49152>>>();
  tell_error();
  count<<<1, 1, 49153>>>();
  tell_error();
  with_tile<<<1, 1, 20000>>>();
  tell_error();
}

__global__ void flood() {
  for (int i = 0; i < 101; i++) count<<<1, 1, 0, cudaStreamTailLaunch>>>();
  tell_error();
}

__global__ void endless() {
  ran++;
  endless<<<1, 1>>>();
  tell_error();
}

__global__ void relay(int left) {
  ran++;
  if (left) relay<<<1, 1, 0, cudaStreamTailLaunch>>>(left - 1);
  tell_error();
}

__global__ void no_kernel(void (*kernel)()) { kernel<<<1, 1>>>(); }
__global__ void stray_copy(int *to) { cudaMemcpyAsync(to, words, 4, cudaMemcpyDeviceToDevice); }
__global__ void store(int *to) { *to = 1; }

__global__ void faulting_child() {
  store<<<1, 1>>>(nullptr);
  count<<<1, 1>>>();
}

namespace forms {
struct Empty {};
struct alignas(16) Pair {
  short first, second;
};

template <class T, int factor> __global__ void add(bool wanted, Empty, T value, Pair pair) {
  if (wanted) atomicAdd(&ran, factor * (int)value + pair.second);
}

static __global__ void show() {
  int *copy = (int *)malloc(sizeof words);
  memcpy(copy, words, sizeof words);
  printf("%x %x\n", copy[0], copy[1]);
}

template <class T> __host__ __device__ void from_either_side(T value) {
  add<T, 10><<<1, 1>>>(true, Empty(), value, Pair{0, 1});
}

__device__ __noinline__ int descend(int depth) {
  if (depth) return descend(depth - 1) * 2 + descend(0);
  count<<<0, 1>>>();
  return 1;
}
} // namespace forms

__global__ void all_forms(int one) {
  void (*table[])() = {count, &forms::show};
  cudaMemsetAsync(words, 0xab, 5);
  if (one) table[one]<<<1, 1>>>();
  (*table[one - 1])<<<1, 2>>>();
  ::forms::add<double, 100><<<dim3(1), 1>>>(true, forms::Empty(), 3, forms::Pair{0, 4});
  forms::from_either_side('\2');
  words[2] = forms::descend(one + 1);
  tell_error();
}

int main(int, char **arguments) {
  auto is = [&](const char *name) { return !strcmp(arguments[1], name); };
  int on_host = 0;
  cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 100);
  if (is("bounds")) bounds<<<1, 1>>>();
  if (is("flood")) flood<<<1, 1>>>();
  if (is("endless")) endless<<<1, 1>>>();
  if (is("relay")) relay<<<1, 1>>>(200);
  if (is("no_kernel")) no_kernel<<<1, 1>>>(nullptr);
  if (is("stray_copy")) stray_copy<<<1, 1>>>(&on_host);
  if (is("faulting_child")) faulting_child<<<1, 1>>>();
  if (is("forms")) {
    all_forms<<<1, 1>>>(1);
    forms::from_either_side(100L);
  }
  cudaError_t error = cudaDeviceSynchronize();
  cudaMemcpyFromSymbol(&on_host, ran, sizeof ran);
  printf("error %d, ran %d\n", error, on_host);
  cudaDeviceReset();
  if (is("faulting_child")) {
    relay<<<1, 1>>>(2);
    cudaMemcpyFromSymbol(&on_host, ran, sizeof ran);
    printf("then ran %d\n", on_host);
  }
}
