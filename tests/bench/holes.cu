// The CPU seconds that allocating takes among many holes. Usage: holes device|managed|pinned N
#include <cstdio>
#include <cstring>
#include <ctime>
#include <vector>

static const char *kind;

static void *take(size_t size) {
  void *pointer;
  cudaError_t error = !strcmp(kind, "managed")  ? cudaMallocManaged(&pointer, size)
                      : !strcmp(kind, "pinned") ? cudaMallocHost(&pointer, size)
                                                : cudaMalloc(&pointer, size);
  if (error) exit(1);
  return pointer;
}

static void give(void *pointer) {
  if (!strcmp(kind, "pinned") ? cudaFreeHost(pointer) : cudaFree(pointer)) exit(1);
}

int main(int count, char **words) {
  if (count != 3) return 2;
  kind = words[1];
  std::vector<void *> held(atoi(words[2]));
  clock_t start = clock();
  for (size_t i = 0; i < held.size(); i++) held[i] = take(200 + i % 3 * 256);
  for (size_t i = 0; i < held.size(); i += 2) give(held[i]);
  for (size_t i = 0; i < held.size(); i += 2)
    held[i] = take(i % 4 ? 1000 : 100); // fits none, or any
  for (void *pointer : held) give(pointer);
  printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
}
