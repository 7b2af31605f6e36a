// Spellings and functions that nvcc accepts, and that clang does only with Heddle's help.
#include <cuda_fp16.h>
#include <mma.h>
#include <stdio.h>
#include <type_traits>

static_assert(std::is_trivially_copyable<half>::value, "");
using Sums = nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float>;
static_assert(std::is_same<Sums::storage_element_type, float>::value, "");

// clang-format off
#define EACH(i, count) for (int i = 0; i < count; i++)

#pragma unroll
__device__ __inline_hint__ int stray_pragmas(int x) {
#pragma unroll 4 // don't
  x += 1;
#pragma unroll \
  2
  if (x) x *= 3;
#pragma unroll
#pragma unroll
  for (int i = 0; i < 2; i++) x += 10;
#pragma unroll 2
  EACH(i, 4) x += 100;
  return x;
#pragma unroll
}

#define SHARED __shared__
__device__ int returns_early(int x) {
  if (x < 0) return;
  return x;
}

__global__ void declarations() {
  __device__ __shared__ int first;
  __shared__ __device__ char second;
  extern __shared__ int sized[4];
  __shared__ extern int also_sized[4];
  extern __shared__ int unsized[ ];
  __shared__ alignas(64) char aligned[3];
  if (threadIdx.x == 1) first = 1, second = 2, sized[0] = 3, also_sized[0] = 4, unsized[0] = 5;
  __syncthreads();
  if (threadIdx.x == 1) return;
  volatile size_t address = (size_t)aligned;
  printf("shared %d %d %d %d %d %d\n", first, second, sized[0], also_sized[0], unsized[0], (int)(address % 64));
  printf("pragmas %d %d\n", stray_pragmas(first), returns_early(second));
}
// clang-format on

// Device code calls the library's all the same.
__device__ float fminf(float, float) { return -1; }
__device__ double fabs(double) { return -1; }
#ifdef __clang__ // nvcc's device compiler takes this too, but its host compiler does not
__device__ int abs(int) { return -1; }
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
__device__ int __reduce_add_sync(unsigned, int x) { return x; } // enough for one thread
#endif

__global__ void functions(float one, float infinity) {
  printf("own %g %g %d %d\n", fminf(one, 2), fabs(-3.0 * one), abs(-4 * (int)one),
         __reduce_add_sync(1, 5));
  const float values[] = {one, -infinity, infinity * 0};
  for (float x : values)
    printf("tests %d%d%d %d%d%d\n", __isnanf(x), __isinff(x), __finitef(x), __isnan(x), __isinf(x),
           __finite(x));
  printf("signs %d %d %g\n", __signbitf(-one), __signbit(one), fdivide(one, 8));
}

__global__ void halves(float infinity) {
  SHARED volatile half shared[2];
  const float values[] = {1.7f, -300, -0.0f, infinity * 0};
  for (float x : values) {
    shared[0] = __float2half(x);
    shared[1] = shared[0];
    half a = shared[1], b;
    b = shared[0];
    half2 pair = {a, __float2half(0.3f)};
    half2 product = __hcmadd(pair, __floats2half2_rn(1.1f, -2.3f), pair);
    printf("halves %04x %04x %04x %04x %d %d\n", __half_as_ushort(__hfma_relu(a, __habs(b), b)),
           __half_as_ushort(__hfma2_relu(pair, pair, pair).x), __half_as_ushort(product.x),
           __half_as_ushort(product.y), __half2char_rz(a), __half2uchar_rz(a));
    // PTX leaves open the last bit of an approximation, and a NaN's sign.
    if (x == x) printf("tanh %.2g\n", __half2float(h2tanh_approx(pair).x));
  }
}

main() {
  declarations<<<1, 2, sizeof(int)>>>();
  functions<<<1, 1>>>(1, INFINITY);
  halves<<<1, 1>>>(INFINITY);
  return cudaDeviceSynchronize();
}
