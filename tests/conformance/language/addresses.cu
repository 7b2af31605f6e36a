// Addresses that are known only at run time, in places where C++ expects constants; and kernels and
// variables in use before main.
#include <cstdio>

__managed__ int left[2] = {1, 2}, right = 3;
__device__ int counter = 40;
__shared__ int outside[4];

__global__ void count(int step) { counter += step, right += step; }

struct Early {
  int seen;
  Early() {
    int start = 50;
    cudaMemcpyToSymbol(counter, &start, sizeof start);
    count<<<1, 1>>>(2);
    cudaMemcpyFromSymbol(&seen, counter, sizeof seen);
    left[1] += right;
  }
} early;

struct View {
  int *items;
  int count;
};

__device__ __noinline__ int *chosen(int which, int *fallback) {
  __shared__ int a[1], b[1], c[1], d[1];
  switch (which) {
  case 0: return a;
  case 1: return b;
  case 2: return c;
  case 3: return d;
  case 4: return outside;
  }
  return fallback;
}

__global__ void tables(int one) {
  __shared__ int ping[4], pong[4];
  extern __shared__ int dynamic[];
  int *const sides[2][2] = {{ping, pong + 1}, {&outside[2], dynamic}};
  View views[] = {{ping + 3, 1}, {&counter, 2}, {pong, 3}};
  for (int i = 0; i < 4 * one; i++) *sides[i / 2][i % 2] = 10 + i;
  *views[one - 1].items = views[one + 1].count;
  for (int i = 0; i < 5 * one; i++) *chosen(i, nullptr) = 20 + i;
  printf("shared %d %d %d %d %d %d %d %d\n", ping[0], pong[1], outside[2], dynamic[0], ping[3],
         *views[one].items, *chosen(one, nullptr), outside[0]);
}

int main(int count, char **) {
  tables<<<1, 1, sizeof(int)>>>(count);
  printf("status %d\n", cudaDeviceSynchronize());
  int *both[] = {&left[1], &right};
  static int *kept = &right;
  printf("managed %d %d %d, early %d\n", *both[count - 1], *both[count], *kept, early.seen);
}
