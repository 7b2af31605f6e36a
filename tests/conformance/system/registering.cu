// What may be registered, and what each call on host memory answers.
#include <cstdio>
#include <sys/mman.h>

#define SHOW(...) (printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName((__VA_ARGS__))), (void)cudaGetLastError())

__global__ void move(char *to, const char *from) { *to = *from + 1; }

int main() {
  char *page = (char *)mmap(nullptr, 5 * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char *constant = page + 2 * 4096, *closed = page + 4 * 4096, *device, *managed, *pinned, *seen;
  constant[0] = 40;
  mprotect(constant, 4096, PROT_READ), mprotect(closed, 4096, PROT_NONE);
  cudaMalloc(&device, 256), cudaMallocManaged(&managed, 256), cudaMallocHost(&pinned, 256);
  SHOW(cudaHostRegister(device, 256, 0));
  SHOW(cudaHostRegister(managed, 256, 0));
  SHOW(cudaHostRegister(pinned, 256, 0));
  SHOW(cudaHostRegister(closed, 256, 0));
  SHOW(cudaHostRegister(constant, 256, cudaHostRegisterReadOnly));
  SHOW(cudaHostRegister(page + 100, 100, 0));
  SHOW(cudaHostRegister(page + 150, 100, 0));
  SHOW(cudaHostRegister(page + 1000, 100, 0));
  SHOW(cudaHostGetDevicePointer(&seen, page + 120, 0));
  printf("the same pointer: %d\n", seen == page + 120);
  SHOW(cudaFree(page + 100));
  SHOW(cudaFreeHost(page + 100));
  SHOW(cudaHostUnregister(pinned));
  SHOW(cudaHostUnregister(page + 120));
  SHOW(cudaHostUnregister(page + 1000));
  move<<<1, 1>>>(page + 3000, constant);
  SHOW(cudaDeviceSynchronize());
  printf("elsewhere in a registered page: %d\n", page[3000]);
  move<<<1, 1>>>(constant, page + 100);
  SHOW(cudaDeviceSynchronize());
}
