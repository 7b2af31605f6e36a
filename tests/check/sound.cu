// Sound kernels that look like mistakes. No checker may raise an alarm.
#include <cstdio>
#include <cstdlib>
#include <cuda_fp16.h>

#define T threadIdx.x
const unsigned ALL = ~0U;

__device__ int counter;

__global__ void early_return(int *v, int n) {
  __shared__ int s[96];
  if (T >= n) {
    v[T] = -1;
    return;
  }
  s[T] = T;
  __syncthreads();
  v[T] = s[n - 1 - T];
  atomicAdd(&counter, 1);
}

__global__ void bytes_and_flags(int *v) {
  __shared__ char s[96];
  __shared__ int changed;
  s[T] = T;
  changed = 1;
  __syncthreads();
  v[T] = s[95 - T] + changed;
}

// Lane 0 hears of lane 31's store only by way of lane 16.
__global__ void passed_on(int *v) {
  __shared__ int s;
  if (T == 31) s = 5;
  if (T >= 16) __syncwarp(0xffff0000);
  if (T <= 16) __syncwarp(0x1ffff);
  if (T == 0) v[0] = s;
}

__global__ void producer_and_consumer(int *v) {
  __shared__ int s[32];
  if (T < 32) {
    s[T] = T;
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else if (T < 64) {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    v[T] = s[63 - T];
  }
}

__global__ void locked(int *v) {
  __shared__ int lock, total;
  __shared__ double sum;
  if (T == 0) lock = total = 0, sum = 0;
  __syncthreads();
  if (T % 16 == 0) {
    while (atomicCAS(&lock, 0, 1)) {
    }
    __threadfence_block();
    total += T;
    __threadfence_block();
    if (T % 32)
      atomicExch(&lock, 0);
    else
      *(volatile int *)&lock = 0;
    atomicAdd(&sum, 1.0);
  }
  __syncthreads();
  v[T] = total + (int)sum;
}

__global__ void flagged(int *v) {
  __shared__ volatile int ready, data;
  if (T == 0) ready = 0;
  __syncthreads();
  if (T == 40) data = 7, __threadfence_block(), ready = 1;
  while (!ready) {
  }
  v[T] = data;
}

__global__ void some_lanes(int *v, int n) {
  unsigned mask = __ballot_sync(ALL, T < n);
  int x = T;
  if (T < n)
    for (int step = 16; step; step /= 2) {
      int other = __shfl_down_sync(mask, x, step);
      if (T + step < n) x += other;
    }
  v[T] = x;
}

struct alignas(16) Padded {
  int key;
  double value;
};
__global__ void fill_padded(Padded *p) { p[T].key = T, p[T].value = T; }
__global__ void move_padded(Padded *to, const Padded *from) { to[T] = from[T]; }

__global__ void last_half(__half *v) { atomicAdd(v + 2, __float2half(1)); }

__global__ void heap_and_text(int *v) {
  __shared__ char word[4];
  word[T] = "abc"[T];
  __syncthreads();
  int *own = (int *)malloc(12);
  own[2] = v[T];
  if (T == 0) printf("%s %d\n", word, own[2]);
  free(own);
}

// Division and the maths routines make NaNs on the way to these.
__global__ void no_nan(float *v, int *whole) {
  float zero = v[T], given = v[T + 32];
  v[T] = sqrtf(zero) + 1 / (1 / zero) + (zero > 0 ? zero / zero : 0) + expf(logf(zero)) +
         (float)(acos((double)zero) + sqrt((double)zero));
  v[T + 32] = given * 2 + 1;
  volatile float own[2];
  own[T % 2] = zero / zero;
  own[T % 2] = __int_as_float(T % 2 ? 0x7fffffff : -1);
  whole[T] = __float_as_int(own[T % 2]);
}

int main() {
  int *v, *managed, *pinned;
  Padded *padded;
  __half *halves;
  cudaMalloc(&v, 96 * sizeof *v), cudaMalloc(&padded, 8 * sizeof *padded), cudaMalloc(&halves, 6);
  if (cudaMallocManaged(&managed, 256) || cudaMallocHost(&pinned, 16)) return 1;
  for (int i = 0; i < 64; i++) managed[i] = i < 32 ? 0 : 0x7fc00000;
  for (int i = 0; i < 4; i++) pinned[i] = 42;
  cudaMemset(halves, 0, 6);

  early_return<<<2, 96>>>(v, 45);
  bytes_and_flags<<<2, 96>>>(v);
  passed_on<<<1, 32>>>(v);
  producer_and_consumer<<<1, 96>>>(v);
  locked<<<1, 64>>>(v);
  flagged<<<1, 64>>>(v);
  some_lanes<<<1, 32>>>(v, 21);
  fill_padded<<<1, 4>>>(padded), move_padded<<<1, 4>>>(padded + 4, padded);
  last_half<<<1, 2>>>(halves);
  heap_and_text<<<1, 4>>>(pinned);
  no_nan<<<1, 32>>>((float *)managed, v);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  cudaFree(v), cudaFree(padded), cudaFree(halves), cudaFree(managed), cudaFreeHost(pinned);
}
