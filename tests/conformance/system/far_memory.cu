// All that a kernel uses lies beyond 4 GiB, and a warp straddles each multiple of 2 GiB.
#include <cstdint>
#include <cstdio>

__device__ int table[4] = {1, 2, 3, 4};
__device__ int *entry = &table[2];
__constant__ int weights[2] = {10, 20};
__managed__ int calls;

__global__ void mark(int *big, long long first, int value) { big[first + threadIdx.x] = value + threadIdx.x; }

__global__ void walk(const int *from, int count, long long stride, long long *sum) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) atomicAdd((unsigned long long *)sum, from[i * stride]);
}

__global__ void behind(const int *end, int *out) { out[threadIdx.x] = end[-1 - (int)threadIdx.x]; }

__global__ void uses_everything(cudaTextureObject_t texture, int n) {
  int own[16], *block = (int *)malloc(8);
  for (int i = 0; i < 16; i++) own[(i * n) % 16] = i;
  *block = *entry + weights[n % 2] + own[n] + tex1Dfetch<int>(texture, n);
  printf("%s %d\n", "far", *block + calls++);
  free(block);
}

int main() {
  const uintptr_t piece = 1ull << 31, size = 9ull << 30;
  int *big, *out, seen[32];
  long long *sum, total;
  printf("%s\n", cudaGetErrorName(cudaMalloc(&big, size)));
  cudaMalloc(&out, sizeof seen), cudaMalloc(&sum, sizeof *sum), cudaMemset(sum, 0, sizeof *sum);
  int *edge = (int *)(((uintptr_t)big + 64 + piece) / piece * piece);
  for (int i = 0; i < 3; i++) mark<<<1, 32>>>(big, edge - big + i * (piece / 4) - 16, 100 * i);
  for (int i = 0; i < 3; i++) {
    behind<<<1, 32>>>(edge + i * (piece / 4) + 16, out);
    cudaMemcpy(seen, out, sizeof seen, cudaMemcpyDeviceToHost);
    printf("%d %d %d %d\n", seen[0], seen[15], seen[16], seen[31]);
  }
  walk<<<1, 2>>>(edge, 3, piece / 4, sum);
  cudaMemcpy(&total, sum, sizeof total, cudaMemcpyDeviceToHost);
  printf("%lld\n", total);

  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {out, cudaCreateChannelDesc<int>(), sizeof seen};
  cudaTextureDesc sampling = {};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  for (int i = 0; i < 2; i++) uses_everything<<<1, 1>>>(texture, 3);
  printf("%s", cudaGetErrorName(cudaDeviceSynchronize()));
  printf(" %d\n", calls);

  char *pinned;
  const size_t pinned_size = 5ull << 30;
  printf("%s\n", cudaGetErrorName(cudaMallocHost(&pinned, pinned_size)));
  mark<<<1, 32>>>((int *)pinned, pinned_size / 4 - 32, 7);
  cudaDeviceSynchronize();
  printf("%d\n", *(int *)(pinned + pinned_size - 4));
}
