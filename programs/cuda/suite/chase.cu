// Each thread follows a chain of links through one table. They lead anywhere, so a table that the
// caches cannot hold costs a DRAM row at nearly every step.
#include "../common.h"

constexpr int THREADS = 1024, STEPS = 64;

__host__ __device__ int end_of_chain(int chain, const int *links, int n) {
  int place = 0;
  // Adding the chain's number keeps two that meet from going on together.
  for (int step = 0; step < STEPS; step++) place = links[(place + chain * step + chain) % n];
  return place;
}

__global__ void chase(const int *links, int n, int *ends) {
  int chain = blockIdx.x * blockDim.x + threadIdx.x;
  ends[chain] = end_of_chain(chain, links, n);
}

int main(int argc, char **argv) {
  int n = size_from(argc, argv, 32768, 100000000);
  std::vector<int> links = random_below(n, n), ends(THREADS);
  int *device_ends = to_device(ends);
  chase<<<THREADS / 128, 128>>>(to_device(links), n, device_ends);
  for (int chain = 0; chain < THREADS; chain++) ends[chain] = end_of_chain(chain, links.data(), n);
  check("ends of chains", device_ends, ends);
}
