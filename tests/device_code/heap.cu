// Device malloc: blocks never overlap, freed memory serves any size, and NULL means no room.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

enum { HEAP_BYTES = 1 << 19, OWN_BYTES = 256 + 16, HEADER_BYTES = 16 };
enum { WHOLE_HEAP = HEAP_BYTES - OWN_BYTES - HEADER_BYTES };
enum { BLOCKS = 4, THREADS = 40, SLOTS = 4, ALL_SLOTS = BLOCKS * THREADS * SLOTS };

struct slot {
  unsigned *words;
  unsigned bytes, mark;
};
__managed__ slot slots[ALL_SLOTS];
__managed__ unsigned damaged, refused;

__device__ void empty(slot &own) {
  for (unsigned i = 0; own.words && i < own.bytes / 4; i += 3)
    if (own.words[i] != own.mark) atomicAdd(&damaged, 1);
  free(own.words);
  own.words = nullptr;
}

// Each launch gives a thread other slots, so that blocks are freed far from where they were made.
__global__ void churn(unsigned seed, unsigned most_bytes) {
  unsigned thread = blockIdx.x * THREADS + threadIdx.x, random = seed * 977 + thread;
  slot *own = slots + (thread + 53 * seed) % (BLOCKS * THREADS) * SLOTS;
  for (int turn = 0; turn < 6; turn++) {
    random = random * 1664525 + 1013904223;
    slot &chosen = own[random >> 30];
    empty(chosen);
    chosen.bytes = (random >> 4) % most_bytes >> (random >> 26 & 7);
    chosen.mark = random;
    chosen.words = (unsigned *)malloc(chosen.bytes);
    if (!chosen.words) atomicAdd(&refused, 1);
    for (unsigned i = 0; chosen.words && i < chosen.bytes / 4; i += 3) chosen.words[i] = random;
  }
}

__global__ void empty_all() { empty(slots[blockIdx.x * blockDim.x + threadIdx.x]); }

__managed__ void *volatile taken;
__global__ void take_and_free(size_t bytes) { free(taken = malloc(bytes)); }

__global__ void free_twice() {
  taken = malloc(8);
  for (int i = 0; i < 2; i++) free(taken);
}

static void require(bool holds, const char *what) {
  if (holds) return;
  printf("not so: %s (%s)\n", what, cudaGetErrorString(cudaGetLastError()));
  exit(1);
}

static char *try_size(size_t bytes) {
  take_and_free<<<1, 1>>>(bytes);
  require(!cudaDeviceSynchronize(), "malloc and free run");
  return (char *)taken;
}

// The most that one more block could hold, from where the live ones lie.
static long largest_gap(char *first) {
  std::vector<slot> live;
  for (const slot &each : slots)
    if (each.words) live.push_back(each);
  live.push_back({(unsigned *)(first + WHOLE_HEAP + HEADER_BYTES), 0, 0});
  std::sort(live.begin(), live.end(), [](slot a, slot b) { return a.words < b.words; });
  long largest = 0;
  char *next = first; // where the next block's contents could start
  for (const slot &each : live) {
    char *start = (char *)each.words;
    require(start >= next && size_t(start) % 16 == 0, "blocks are aligned and apart");
    largest = std::max(largest, start - next - HEADER_BYTES);
    next = start + (std::max(each.bytes, 1U) + 15) / 16 * 16 + HEADER_BYTES;
  }
  return largest;
}

int main() {
  cudaDeviceSetLimit(cudaLimitMallocHeapSize, HEAP_BYTES);
  char *first = try_size(WHOLE_HEAP);
  require(first && !try_size(WHOLE_HEAP + 1) && !try_size(-1), "the heap has its size");
  unsigned seed = 0;
  for (unsigned most_bytes : {60, 900, 9000, 100, 150000, 400}) {
    refused = 0;
    churn<<<BLOCKS, THREADS>>>(++seed, most_bytes);
    require(!cudaDeviceSynchronize() && !damaged, "blocks keep their contents");
    require(seed > 2 || !refused, "a heap that is mostly empty refuses nothing");
    require(most_bytes < 100000 || refused, "a heap that is asked too much refuses some");
    long gap = largest_gap(first);
    require(!gap || try_size(gap), "the largest gap can be had");
    require(!try_size(gap + 1), "nothing larger can");
  }
  empty_all<<<BLOCKS * SLOTS, THREADS>>>();
  require(try_size(WHOLE_HEAP) == first && !damaged, "freed blocks join into the whole heap");
  free_twice<<<1, 1>>>();
  require(cudaDeviceSynchronize(), "freeing twice faults");
  puts("the heap holds");
}
