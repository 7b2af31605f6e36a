// Mistakes that a GPU lets pass. Usage: mistakes NAME. Each line that must be named ends in NAME.
#include <cstdio>
#include <cstring>
#include <cuda_fp16.h>

#define T threadIdx.x
const unsigned ALL = ~0U;

// ---- memory ----

__global__ void one_byte(char *v, int at) {
  v[at] = 1; // one_byte, underrun, ragged, reused, registered
}
__global__ void straddle(int *v) {
  v[T] = v[T] + 1; // straddle
}
__global__ void last_round(int *v, int rounds) {
#pragma unroll 1
  for (int i = 0; i < rounds; i++) v[i * 8 + T] = i; // last_round
}
__global__ void shared_word(int *v) {
  extern __shared__ int dynamic[];
  dynamic[T] = v[T]; // shared_word
}
__global__ void bad_string(const char *text) {
  printf("%.0s", "sound");
  printf("%.0s", text); // bad_string
  printf("%.0s", "sound");
}

// ---- race ----

__global__ void in_one_warp(int *v) {
  __shared__ volatile int s[32];
  s[T] = T;         // in_one_warp
  v[T] = s[31 - T]; // in_one_warp
}
__global__ void half_synced(int *v) {
  __shared__ volatile int s[32];
  s[T] = T; // half_synced
  __syncwarp(T < 16 ? 0xffff : 0xffff0000);
  v[T] = s[T ^ 1];
  v[T] += s[T ^ 16]; // half_synced
}
__global__ void warp_synced(int *v) {
  __shared__ int s[64];
  s[T] = T; // warp_synced
  __syncwarp();
  v[T] = s[T ^ 32]; // warp_synced
}
__global__ void next_tile(int *v, int tiles) {
  __shared__ int s[64];
  for (int i = 0; i < tiles; i++) {
    s[T] = i + T; // next_tile
    __syncthreads();
    v[T] += s[63 - T]; // next_tile
  }
}
__global__ void two_writers(int *v) {
  __shared__ char s[64];
  s[T / 2] = T; // two_writers
  __syncthreads();
  v[T] = s[T];
}
__global__ void early_total(int *v) {
  __shared__ int bins[64];
  bins[T] = 0;
  __syncthreads();
  atomicAdd(&bins[63 - T], 1); // early_total
  v[T] = bins[T];              // early_total
}

// The reads and the writes lie after different barriers, which open together.
__global__ void other_barrier(int *v) {
  __shared__ volatile int s[32];
  if (T < 32) {
    asm volatile("barrier.sync 0; // the readers'" ::: "memory");
    v[T] = s[T]; // other_barrier
  } else {
    asm volatile("barrier.sync 0; // the writers'" ::: "memory");
    s[T - 32] = T; // other_barrier
  }
}
__device__ __noinline__ void put(int *to) {
  *to = T; // in_callee
}
__global__ void in_callee(int *v) {
  __shared__ int s[64];
  put(&s[T]);
  __syncthreads();
  v[T] = s[63 - T]; // in_callee
  put(&s[T]);
}

// ---- init ----

__global__ void read_all(int *v, const int *from) {
  v[T] = from[T]; // partly_copied, copied_on
}
__global__ void count(int *total) {
  atomicAdd(total, 1); // count
}
__global__ void wide(int *v, const int4 *from) {
  int4 four = *from; // wide
  v[0] = four.x + four.y + four.z + four.w;
}

// ---- sync ----

__global__ void skipped(int *v, int some) {
  if (T < some) __syncthreads(); // skipped, skipped_by_warp
  v[T] = 1;                      // skipped, skipped_by_warp
}
__global__ void two_barriers(volatile int *v) {
  if (T < 32) {
    v[0] = 1;
    __syncthreads(); // two_barriers
    v[1] = 2;
  } else {
    atomicAdd((int *)v + 2, 1);
    __syncthreads(); // two_barriers
    atomicMax((int *)v + 3, 5);
  }
}
__global__ void left_out(int *v) {
  v[T] = __ballot_sync(0xffff, v[T]); // left_out
}
__global__ void other_path(int *v) {
  int x = v[T];
  if (T < 16) x = __ballot_sync(ALL, x); // other_path
  v[T] = x;                              // other_path
}
__global__ void gone(int *v) {
  if (T >= 20) return;
  v[T] = __shfl_down_sync(ALL, v[T], 4); // gone
}

// ---- nan ----

__global__ void quotient(float *v) {
  float x = v[T] / v[T + 32]; // quotient
  float y = logf(x + 1);
  v[T] = __shfl_xor_sync(ALL, y, 1) * 2; // quotient
}
__global__ void root(float *v) {
  v[T] = sqrtf(v[T] - 1); // root
}
__global__ void logarithm(float *v) {
  v[T] = logf(v[T] - 1); // logarithm
}
__global__ void infinities(double *v) {
  double big = 1 / v[T];
  v[T] = big - 1 / v[T + 8]; // infinities
}
__global__ void halves(__half *v) {
  v[T] = __hmul(v[T], __float2half(INFINITY)); // halves
}

__global__ void overflow(float *v, int rounds) {
  float x = v[T] + 2, y = 0;
#pragma unroll 1
  for (int i = 0; i < rounds; i++) {
    y += x * v[T + 32]; // overflow
    x *= x;
  }
  v[T] = y; // overflow
}
__global__ void scaled(float *v, float factor) {
  v[T] *= factor; // scaled
}
__global__ void printed(float *v, int at) {
  volatile float own[4] = {};
  own[at] = v[T] / v[T + 1]; // printed
  printf("%f\n", own[at]);   // printed
}

// ---- leak ----

__global__ void forgotten(int *v) {
  v[T] = 1; // forgotten
}

int main(int argc, char **argv) {
  auto is = [&](const char *name) { return argc > 1 && !strcmp(argv[1], name); };
  char *first, *odd;
  int *v, *fresh, host[64] = {};
  cudaMalloc(&first, 256), cudaMalloc(&v, 256), cudaMalloc(&odd, 99), cudaMalloc(&fresh, 256);
  cudaMemset(first, 'a', 256), cudaMemset(v, 0, 256), cudaMemset(odd, 0, 99);

  if (is("one_byte"))
    for (int i = 0; i < 3; i++) one_byte<<<2, 4>>>(first, 256);
  if (is("underrun")) one_byte<<<1, 1>>>((char *)v, -1);
  if (is("ragged")) one_byte<<<1, 1>>>(odd, 99);
  if (is("straddle")) straddle<<<1, 25>>>((int *)odd);
  if (is("last_round")) last_round<<<1, 9>>>(v, 8);
  if (is("reused")) {
    char *stale = first;
    cudaFree(first), cudaMalloc(&first, 256);
    one_byte<<<1, 1>>>(stale, 7);
  }
  if (is("registered")) {
    alignas(256) static char page[256];
    cudaHostRegister(page, 99, cudaHostRegisterDefault);
    one_byte<<<1, 1>>>(page, 99);
  }
  if (is("shared_word")) shared_word<<<1, 11, 40>>>(v);
  if (is("bad_string")) bad_string<<<1, 1>>>(first);

  if (is("in_one_warp")) in_one_warp<<<1, 32>>>(v);
  if (is("half_synced")) half_synced<<<1, 32>>>(v);
  if (is("warp_synced")) warp_synced<<<1, 64>>>(v);
  if (is("next_tile")) next_tile<<<1, 64>>>(v, 3);
  if (is("two_writers")) two_writers<<<1, 64>>>(v);
  if (is("early_total")) early_total<<<1, 64>>>(v);
  if (is("other_barrier")) other_barrier<<<1, 64>>>(v);
  if (is("in_callee")) in_callee<<<1, 64>>>(v);

  if (is("partly_copied") || is("copied_on") || is("wide"))
    cudaMemcpy(fresh, host, is("wide") ? 12 : 255, cudaMemcpyHostToDevice);
  if (is("partly_copied")) read_all<<<1, 64>>>(v, fresh);
  if (is("copied_on"))
    cudaMemcpy(first, fresh, 256, cudaMemcpyDeviceToDevice), read_all<<<1, 64>>>(v, (int *)first);
  if (is("count")) count<<<1, 64>>>(fresh);
  if (is("wide")) wide<<<1, 1>>>(v, (int4 *)fresh);

  if (is("skipped")) skipped<<<1, 32>>>(v, 16);
  if (is("skipped_by_warp")) skipped<<<1, 64>>>(v, 32);
  if (is("two_barriers")) two_barriers<<<1, 64>>>(v);
  if (is("left_out")) left_out<<<1, 32>>>(v);
  if (is("other_path")) other_path<<<1, 32>>>(v);
  if (is("gone")) gone<<<1, 32>>>(v);

  if (is("quotient")) quotient<<<1, 32>>>((float *)v);
  if (is("root")) root<<<1, 32>>>((float *)v);
  if (is("logarithm")) logarithm<<<1, 32>>>((float *)v);
  if (is("infinities")) infinities<<<1, 8>>>((double *)v);
  if (is("overflow")) overflow<<<1, 32>>>((float *)v, 10);
  if (is("scaled")) scaled<<<1, 32>>>((float *)v, INFINITY);
  if (is("printed")) printed<<<1, 1>>>((float *)v, 1);
  if (is("halves")) halves<<<1, 32>>>((__half *)v);

  if (is("forgotten"))
    forgotten<<<1, 32>>>(fresh);
  else
    cudaFree(fresh);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  cudaFree(first), cudaFree(v), cudaFree(odd);
  return argc > 2 ? 9 : 0;
}
