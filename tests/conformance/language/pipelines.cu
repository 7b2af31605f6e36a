// cuda_pipeline.h's primitives, and the barrier that goes with them.
#include <cstdio>
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline.h>

__global__ void copies(const uint4 *in) {
  __shared__ uint4 tile[5];
  for (uint4 &item : tile) item = {9, 9, 9, 9};
  __pipeline_memcpy_async(&tile[0], in, 4);
  __pipeline_memcpy_async(&tile[1], in, 8);
  __pipeline_commit();
  __pipeline_memcpy_async(&tile[2], in, 16);
  __pipeline_memcpy_async(&tile[3], in, 16, 8);
  __pipeline_memcpy_async(&tile[4], in, 4, 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  for (uint4 item : tile) printf("%u %u %u %u\n", item.x, item.y, item.z, item.w);
}

__global__ void phases(const unsigned *in) {
  __shared__ __mbarrier_t barrier;
  __shared__ unsigned tile[3][64];
  if (threadIdx.x == 0) __mbarrier_init(&barrier, 64);
  __syncthreads();
  unsigned sum = 0;
  for (int phase = 0; phase < 3; phase++) {
    __pipeline_memcpy_async(&tile[phase][threadIdx.x], &in[(threadIdx.x + phase) % 4], 4);
    __pipeline_arrive_on(&barrier);
    if (phase == 1 && threadIdx.x >= 32) {
      __mbarrier_arrive_and_drop(&barrier);
      return;
    }
    __mbarrier_token_t token = __mbarrier_arrive(&barrier);
    while (!__mbarrier_test_wait(&barrier, token)) continue;
    sum = 10 * sum + tile[phase][phase < 2 ? 63 : 31];
  }
  if (threadIdx.x == 0) printf("phases %u\n", sum);
}

int main() {
  uint4 *in;
  cudaMallocManaged(&in, sizeof *in);
  *in = {1, 2, 3, 4};
  copies<<<1, 1>>>(in);
  phases<<<1, 64>>>(&in->x);
  printf("status %d\n", cudaDeviceSynchronize());
}
