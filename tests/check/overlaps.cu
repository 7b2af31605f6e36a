// Kernels that run side by side, and copies and frees that come meanwhile. A comment names the
// cases whose alarm is at its line.
#include <cstdio>
#include <cstring>

__global__ void rotate(int *out, int trips, bool waits) {
  __shared__ int tile[64];
  for (int trip = 0; trip < trips; trip++) {
    tile[threadIdx.x] = trip + threadIdx.x; // race
    if (waits) __syncthreads();
    out[threadIdx.x] = tile[(threadIdx.x + 32) % 64]; // race overrun
    __syncthreads();
  }
}

// Each reading follows a step of another stream.
__global__ void read_twice(const int *in, int *out, volatile int *step) {
#pragma unroll 1
  for (int round = 1; round <= 2; round++) {
    while (*step < round) continue;
    out[round] = *(const volatile int *)in; // unwritten freed
    __threadfence();
    step[1] = round;
  }
}

__global__ void await(volatile int *step, int round) {
  while (step[1] < round) continue;
}

int main(int, char **argv) {
  auto is = [&](const char *name) { return !strcmp(argv[1], name); };
  cudaStream_t first, second;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  int *whole, *small, *in, *blank, *step;
  cudaMalloc(&whole, 256);
  cudaMalloc(&small, 252);
  cudaMallocAsync(&in, 4, second);
  cudaMalloc(&blank, 4);
  cudaMalloc(&step, 8);
  cudaMemset(step, 0, 8);
  cudaDeviceSynchronize();

  if (is("sound") || is("race") || is("overrun") || is("both")) {
    rotate<<<1, 64, 0, first>>>(is("both") ? small : whole, 20, true);
    rotate<<<1, 64, 0, second>>>(is("overrun") || is("both") ? small : whole, 3, !is("race"));
  } else {
    read_twice<<<1, 1, 0, first>>>(in, whole, step);
    cudaMemsetAsync(in, 0, 4, second);
    cudaMemsetAsync(step, 1, 1, second);
    await<<<1, 1, 0, second>>>(step, 1);
    if (is("unwritten")) cudaMemcpyAsync(in, blank, 4, cudaMemcpyDeviceToDevice, second);
    if (is("freed")) cudaFreeAsync(in, second);
    cudaMemsetAsync(step, 2, 1, second);
  }
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
