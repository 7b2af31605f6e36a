// Device malloc and free in one pattern of use. The last launch is the one to time.
// Usage: heap PATTERN CALLS
#include <cstdio>
#include <cstdlib>
#include <string>

enum { BLOCK = 50, SMALL = 48, HEADER = 16, SPARE = 4096 };

__managed__ int refusals;

__device__ size_t size_for(int call, size_t least, size_t spread) {
  return least + (call * 2654435761U >> 8) % spread;
}

__global__ void take(void **blocks, int each, size_t least, size_t spread) {
  for (int i = 0; i < each; i++) {
    int call = (blockIdx.x * blockDim.x + threadIdx.x) * each + i;
    void *block = malloc(size_for(call, least, spread));
    if (!block) atomicAdd(&refusals, 1);
    if (blocks)
      blocks[call] = block;
    else
      free(block);
  }
}

__global__ void give_back(void **blocks, int stride) {
  free(blocks[(blockIdx.x * blockDim.x + threadIdx.x) * stride]);
}

__global__ void fill_up() {
  for (size_t size = 1 << 23; size; size /= 2)
    while (void *block = malloc(size)) *(volatile char *)block = 0;
}

int main(int count, char **words) {
  std::string pattern = count == 3 ? words[1] : "";
  int calls = count == 3 ? atoi(words[2]) : 0, grid = calls / BLOCK, refused = 0;
  if (calls <= 0 || calls % BLOCK) {
    fprintf(stderr, "usage: heap PATTERN CALLS, where CALLS is a multiple of %d\n", BLOCK);
    return 2;
  }
  void **blocks;
  cudaMalloc(&blocks, 2 * calls * sizeof *blocks);
  if (pattern == "fresh") {
    take<<<grid, BLOCK>>>(nullptr, 1, SMALL, 1);
  } else if (pattern == "wrapped") { // the heap holds a third of what the last launch takes
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 2 * calls * (SMALL + HEADER) + SPARE);
    take<<<grid, BLOCK>>>(nullptr, 3, SMALL, 1);
    take<<<grid, BLOCK>>>(nullptr, 6, SMALL, 1);
  } else if (pattern == "mixed") {
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 2 * calls * 1000 + SPARE);
    take<<<grid, BLOCK>>>(nullptr, 4, 1, 1000);
    take<<<grid, BLOCK>>>(nullptr, 6, 1, 1000);
  } else { // a full heap, in which every other block is then freed
    take<<<1, 1>>>(blocks, 2 * calls, SMALL, pattern == "uneven" ? 2000 : 1);
    fill_up<<<1, 1>>>();
    give_back<<<grid, BLOCK>>>(blocks, 2);
    refused = pattern == "refused" ? calls : 0;
    if (pattern == "alone")
      take<<<1, 1>>>(blocks, calls, SMALL, 1);
    else
      take<<<grid, BLOCK>>>(blocks, 1, refused ? 2 * SMALL : SMALL, 1);
  }
  if (!cudaDeviceSynchronize() && refusals == refused) return 0;
  fprintf(stderr, "%s; %d calls were refused\n", cudaGetErrorString(cudaGetLastError()), refusals);
  return 1;
}
