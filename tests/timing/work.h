// Filler for the benchmarks of control and fetch: multiply-adds that one warp can issue each cycle.
#pragma once

struct Work {
  float chain[8], factor;

  __device__ explicit Work(float factor) : factor(factor) {
#pragma unroll
    for (int i = 0; i < 8; i++) chain[i] = threadIdx.x + i;
  }

  // Runs with different tags cannot be merged by the compiler.
  template <int Instructions> __device__ __forceinline__ void run(float tag = 1) {
#pragma unroll
    for (int i = 0; i < Instructions; i++)
      asm volatile("fma.rn.f32 %0, %0, %1, %2;" : "+f"(chain[i % 8]) : "f"(factor), "f"(tag));
  }

  __device__ float total() const {
    float sum = 0;
#pragma unroll
    for (float value : chain) sum += value;
    return sum;
  }
};
