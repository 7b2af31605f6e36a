// Built with --default-stream per-thread: the null stream does not wait for another that is held.
#include <cuda.h>
#include <stdio.h>

__global__ void mark(int *x) { x[1] += 42; }

int main() {
  int *gate, *x, found[2] = {};
  cudaStream_t held;
  cudaMallocHost(&gate, sizeof *gate), cudaMalloc(&x, sizeof found), cudaStreamCreate(&held);
  *gate = 0;
  mark<<<1, 1>>>(x), cudaDeviceSynchronize(); // a GPU may wait for all work when it loads a kernel
  cuStreamWaitValue32(held, (CUdeviceptr)gate, 1, CU_STREAM_WAIT_VALUE_EQ);
  cudaMemset3DAsync(make_cudaPitchedPtr(x, 8, 8, 1), 0, make_cudaExtent(8, 1, 1));
  cuMemsetD32((CUdeviceptr)x, 7, 1);
  mark<<<1, 1>>>(x);
  cudaMemcpy2D(found, 8, x, 8, 8, 1, cudaMemcpyDeviceToHost);
  printf("%d %d, own %d, legacy %d\n", found[0], found[1], cudaStreamQuery(0),
         cudaStreamQuery(cudaStreamLegacy));
  *gate = 1;
  return cudaDeviceSynchronize();
}
