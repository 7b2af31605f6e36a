// Data goes to the device, through a kernel and back, in chunks. Streams let those three overlap.
#include "experiment.h"

constexpr int COUNT = 1 << 16, BLOCK = 256, ROUNDS = 8;

__host__ __device__ unsigned scrambled(unsigned value) {
  for (int i = 0; i < ROUNDS; i++) value = value * (2 * value + 1);
  return value;
}

__global__ void scramble(unsigned *values) {
  unsigned &value = values[blockIdx.x * blockDim.x + threadIdx.x];
  value = scrambled(value);
}

static void pipeline(unsigned *host, unsigned *device, int chunks, cudaStream_t *streams,
                     int count) {
  const int size = COUNT / chunks;
  for (int chunk = 0; chunk < chunks; chunk++) {
    cudaStream_t stream = streams[chunk % count];
    unsigned *here = host + chunk * size, *there = device + chunk * size;
    must(cudaMemcpyAsync(there, here, size * sizeof *here, cudaMemcpyHostToDevice, stream));
    scramble<<<size / BLOCK, BLOCK, 0, stream>>>(there);
    must(cudaMemcpyAsync(here, there, size * sizeof *here, cudaMemcpyDeviceToHost, stream));
  }
}

int main() {
  start_plot("Copies beside kernels", "chunks (log)", "thousands of cycles");
  cudaStream_t streams[4];
  for (cudaStream_t &stream : streams) must(cudaStreamCreate(&stream));
  unsigned *host, *device = filled(COUNT, 0U);
  must(cudaMallocHost(&host, COUNT * sizeof *host));
  for (int count : {1, 4})
    for (int chunks = 1; chunks <= 32; chunks *= 2) {
      for (int i = 0; i < COUNT; i++) host[i] = i;
      double cycles = nanoseconds_of([&] { pipeline(host, device, chunks, streams, count); });
      for (int i = 0; i < COUNT; i++)
        if (host[i] != scrambled(i)) fail("element %d is wrong", i);
      plot(count == 1 ? "one stream" : "four streams", chunks, cycles / 1000);
    }
}
