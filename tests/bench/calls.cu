// Prints the CPU seconds that one call takes. Usage: calls launch|copy|memcpy
#include <cstdio>
#include <cstring>
#include <ctime>
#include <vector>

__global__ void empty() {}

template <typename Work> double seconds_of(int times, Work work) {
  clock_t start = clock();
  for (int i = 0; i < times; i++) work();
  cudaDeviceSynchronize();
  return double(clock() - start) / CLOCKS_PER_SEC / times;
}

int main(int, char **words) {
  constexpr size_t BYTES = 256 << 20;
  auto launch = [] { empty<<<1, 1>>>(); };
  seconds_of(1, launch);
  if (!strcmp(words[1], "launch")) {
    printf("%g\n", seconds_of(1000, launch));
    return cudaGetLastError();
  }
  std::vector<char> source(BYTES, 1);
  void *device, *volatile fresh = malloc(BYTES);
  cudaMalloc(&device, BYTES);
  printf("%g\n", seconds_of(1, [&] {
           if (strcmp(words[1], "copy"))
             memcpy(fresh, source.data(), BYTES);
           else
             cudaMemcpy(device, source.data(), BYTES, cudaMemcpyHostToDevice);
         }));
  return cudaGetLastError();
}
