// The source of kernels.elf, which uses each part of the format.
__constant__ unsigned weights[4] = {3, 5, 7, 11};
__device__ unsigned offsets[2] = {100, 200};
__device__ unsigned *second_offset = &offsets[1]; // a relocation

__device__ __noinline__ unsigned fibonacci(unsigned n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

// Variables, a stack, shared memory, a barrier, a routine, an atomic and printf.
extern "C" __global__ void integers(unsigned *out, unsigned divisor) {
  __shared__ unsigned values[64];
  unsigned t = threadIdx.x;
  values[t] = fibonacci(t % 8) * weights[t % 4] + *second_offset;
  __syncthreads();
  atomicAdd(&out[t % 4], values[63 - t] / divisor);
  if (t == 0) printf("%u threads\n", blockDim.x);
}

// Literals, and the FP64 unit.
extern "C" __global__ void reals(double *out, float scale) {
  out[threadIdx.x] = sqrtf(scale * threadIdx.x * threadIdx.x) * 1234567.890625 + 0.1;
}
