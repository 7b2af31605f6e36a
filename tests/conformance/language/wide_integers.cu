// 128-bit integers: the device must agree with the host on every operation, over many widths.
#include <cstdio>
#include <cstring>

using Unsigned = unsigned __int128;
using Signed = __int128;

struct Results {
  Unsigned integers[14];
  double doubles[2];
  float floats[4];
};

struct Pair {
  Unsigned of[2];
};
__device__ Pair table = {{(Unsigned)5 << 100 | 3, 7}};
__constant__ Signed factors[2] = {-3, (Signed)1 << 70};

__host__ __device__ __noinline__ Pair divide(Pair operands) {
  return {{operands.of[0] / operands.of[1], operands.of[0] % operands.of[1]}};
}

__host__ __device__ __noinline__ Results compute(Unsigned a, Unsigned b) {
  Pair divided = divide({{a, b}});
  Signed negative = -(Signed)(a >> 1);
  double real = (double)(a >> 2);
  return {{divided.of[0], divided.of[1], (Unsigned)(negative / (Signed)b),
           (Unsigned)(negative % (Signed)b), a / 10, a % 1000000007, a * b, a << (b & 127),
           (Unsigned)(negative >> (b & 127)), (Unsigned)(real * 3), (Unsigned)(Signed)-real,
           (Unsigned)(float)real, (Unsigned)(Signed)(float)-real, a < b ? a - b : a + b},
          {(double)a, (double)negative},
          {(float)(a >> 1), (float)negative, (float)b, (float)(Signed)b}};
}

__global__ void each(const Pair *operands, Results *results) {
  results[threadIdx.x] = compute(operands[threadIdx.x].of[0], operands[threadIdx.x].of[1]);
}

__global__ void from_memory(Pair given, Signed scalar, int index) {
  Unsigned sum = given.of[index] + table.of[!index] + scalar * factors[index];
  printf("%llx %llx\n", (unsigned long long)(sum >> 64), (unsigned long long)sum);
}

int main() {
  const int count = 256;
  Pair *operands;
  Results *results;
  cudaMallocManaged(&operands, count * sizeof *operands);
  cudaMallocManaged(&results, count * sizeof *results);
  Unsigned random = 1;
  for (int i = 0; i < count; i++) {
    random = random * ((Unsigned)0x2360ed051fc65da4 << 64 | 0x4385df649fccf645) + 1;
    // The second half lie at a tie between two floats or doubles, or just above it.
    Unsigned tie = ((Unsigned)1 << 127 | (Unsigned)1 << (i & 1 ? 103 : 74)) >> i / 4 % 32;
    operands[i] = {
        {i < 128 ? random >> i : tie + (i >> 1 & 1), random * random >> (i * 7 % 127 + 1) | 1}};
  }
  each<<<1, count>>>(operands, results);
  from_memory<<<1, 1>>>({{1, (Unsigned)9 << 64}}, -2, 1);
  printf("status %d\n", cudaDeviceSynchronize());
  int wrong = 0;
  for (int i = 0; i < count; i++) {
    Results wanted = compute(operands[i].of[0], operands[i].of[1]);
    wrong += memcmp(&wanted, &results[i], sizeof wanted) != 0;
  }
  printf("%d of %d differ from the host's\n", wrong, count);
}
