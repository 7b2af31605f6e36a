// The source of heap.elf, which holds this release's malloc and free.
// Each thread fills a block of its own, and frees the one that it took in the launch before.
extern "C" __global__ void churn(unsigned *sums) {
  static __device__ unsigned *kept[32];
  unsigned t = threadIdx.x, *fresh = (unsigned *)malloc(4 * (t + 1));
  for (unsigned i = 0; i <= t; i++) fresh[i] = t + i;
  for (unsigned i = 0; kept[t] && i <= t; i++) sums[t] += kept[t][i];
  free(kept[t]);
  kept[t] = fresh;
}
