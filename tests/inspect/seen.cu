// A program to look into. Usage: seen [wild|spin|mismatch|crash|pause|careless]
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

__device__ unsigned long long total;

template <class T>
__global__ void scale(const T *__restrict__ in, // its heading takes two lines
                      T *out, T factor) {
  out[threadIdx.x] = in[threadIdx.x] * factor; // "naïve" </script> \ it's
}

__global__ void finish(double *values) {
  if (threadIdx.x == 1) reinterpret_cast<double2 *>(values)[1] = make_double2(0.25, -7);
  if (threadIdx.x == 2) reinterpret_cast<char *>(values)[25] = 9;
  if (threadIdx.x == 3) atomicCAS(&total, 0, 5000000000);
}

__global__ void wild(int *pointer, int trips) {
  while (trips--) __syncthreads();
  pointer[threadIdx.x] = 1; // wild
}

__global__ void spin(volatile double *flag) {
  while (threadIdx.x == 70 && *flag == 0) continue; // spin
  __syncthreads();                                  // after the spin
}

__global__ void mismatch() {
  if (threadIdx.x < 32)
    asm volatile("bar.sync 1, 64;"); // first barrier
  else
    asm volatile("bar.sync 2, 64;"); // second barrier
}

int main(int argc, char **argv) {
  auto is = [&](const char *name) { return argc > 1 && !strcmp(argv[1], name); };
  double host[32], *x, *y;
  for (int i = 0; i < 32; i++) host[i] = i;
  cudaMalloc(&x, sizeof host);
  cudaMalloc(&y, sizeof host);
  cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice);
  scale<<<1, 32>>>(x, y, 1.5);
  finish<<<1, 32>>>(y);
  scale<<<2, 32>>>(x, y, 0.5);
  cudaMemcpy(host, y, sizeof host, cudaMemcpyDeviceToHost);
  printf("%g\n", host[3]);
  fflush(stdout);
  if (is("wild")) wild<<<1, 64>>>(nullptr, 100);
  if (is("spin")) spin<<<1, 128>>>(x);
  if (is("mismatch")) mismatch<<<1, 64>>>();
  if (is("crash")) abort();
  if (is("pause")) pause();
  return cudaDeviceSynchronize() != cudaSuccess && !is("careless");
}
