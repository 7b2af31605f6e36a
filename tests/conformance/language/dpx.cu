// The minima and maxima for dynamic programming, on values at the edges of each type.
#include <cstdio>

__constant__ unsigned edges[] = {0,          1,          0x7fff8000, 0x80007fff, 0x7fffffff,
                                 0x80000000, 0xffffffff, 0x0001ffff, 0x12348765};

#define DIGEST(name, ...)                                                                          \
  {                                                                                                \
    unsigned digest = 0;                                                                           \
    bool high = false, low = false;                                                                \
    _Pragma("unroll 1") for (int i = 0; i < 9 * 9 * 3; i++) {                                      \
      unsigned a = edges[i % 9], b = edges[i / 9 % 9], c = edges[(i + i / 9 + 3 * (i / 81)) % 9];  \
      unsigned result = name(__VA_ARGS__);                                                         \
      digest = (digest ^ digest >> 15) * 31 + result + 5 * high + 11 * low + 0 * c;                \
    }                                                                                              \
    printf(#name " %08x\n", digest);                                                               \
  }

#define OF_TYPE(pick, type)                                                                        \
  DIGEST(__vi##pick##3_##type, a, b, c) DIGEST(__viadd##pick##_##type, a, b, c)
#define WORDS(pick, type) OF_TYPE(pick, type) DIGEST(__vib##pick##_##type, a, b, &low)
#define HALVES(pick, type) OF_TYPE(pick, type) DIGEST(__vib##pick##_##type, a, b, &high, &low)
#define RELU(pick, type) OF_TYPE(pick, type##_relu) DIGEST(__vi##pick##_##type##_relu, a, b)
#define FAMILY(pick)                                                                               \
  WORDS(pick, s32)                                                                                 \
  WORDS(pick, u32) HALVES(pick, s16x2) HALVES(pick, u16x2) RELU(pick, s32) RELU(pick, s16x2)

__global__ void minima() { FAMILY(min); }
__global__ void maxima() { FAMILY(max); }

int main() {
  minima<<<1, 1>>>();
  maxima<<<1, 1>>>();
  printf("status %d\n", cudaDeviceSynchronize());
  printf("on the host %d %x\n", __vimax3_s32_relu(-4, -2, -9), __viaddmin_u16x2(0xffff, 2, ~0u));
}
