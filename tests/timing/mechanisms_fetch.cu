// The caches of instructions and of constants. An H100's instruction has 16 bytes, so 64 fill a
// KiB.
#include "measure.h"
#include "work.h"

// A loop of straight code, which a prefetcher can follow.
template <int Instructions> __global__ void straight(int trips) {
  Work work(trips);
  time_trips(trips, [&] { work.run<Instructions>(); });
  keep(work.total());
}

// A loop that jumps over 64 instructions at a time.
template <int Jumps> __global__ void jumping(int trips, Lanes limits) {
  Work work(trips);
  int limit = limits.offset[0];
  time_trips(trips, [&] {
    asm volatile("" : "+r"(limit));
    UNROLLED for (int jump = 0; jump < Jumps; jump++) {
      if (limit == jump + 1) work.run<64>(jump);
    }
  });
  keep(work.total());
}

template <int Instructions> void straight_code() {
  std::string name = "straight_"s + Instructions;
  int trips = std::max(1, 2048 / Instructions), total = trips * Instructions;
  FIGURE(name + "_one_warp", (straight<Instructions><<<1, 32>>>(trips), cycles() / total));
  FIGURE(name + "_four_warps", (straight<Instructions><<<1, 128>>>(trips), cycles() / total));
  FIGURE(name + "_every_sm",
         (straight<Instructions><<<sm_count(), 128>>>(trips), cycles() / total));
}

template <int Jumps> void jumping_code() {
  FIGURE("jump_among_"s + Jumps, (jumping<Jumps><<<1, 32>>>(2, Lanes{}), cycles() / (2 * Jumps)));
}

constexpr int TableWords = 15 * 1024, Steps = 32;
__constant__ unsigned table[TableWords];

// Each entry holds the offset of the next.
__global__ void constant_chain(int trips, Lanes first) {
  unsigned at = first.offset[threadIdx.x];
  time_trips(trips, [&] {
    UNROLLED for (int step = 0; step < 16; step++) at = *(unsigned *)((char *)table + at);
  });
  keep(at);
}

__global__ void constant_loads(Lanes lanes, int zero) {
  char *at = (char *)table + lanes.offset[threadIdx.x % 32];
  unsigned all = 0;
  time_trips(2, [&] {
    UNROLLED for (int step = 0; step < Steps; step++) all ^= *(unsigned *)(at + 16 * step);
    at += zero;
  });
  keep(all);
}

// Multiply-adds whose operands are constants at fixed places.
template <int Words> __global__ void constant_operands(float x) {
  Work work(x + threadIdx.x);
  time_trips(2, [&] {
    UNROLLED for (int i = 0; i < Words; i++) {
      work.chain[i % 8] = fmaf(work.chain[i % 8], work.factor, __uint_as_float(table[i]));
    }
  });
  keep(work.total());
}

// Constants at an index that a loop counts, which ptxas loads through its uniform registers.
__global__ void constant_rows(int rows) {
  Work work(rows + threadIdx.x);
  time_trips(1, [&] {
    ROLLED for (int row = 0; row < rows; row++) {
      UNROLLED for (int i = 0; i < 8; i++) work.chain[i] += __uint_as_float(table[8 * row + i]);
    }
  });
  keep(work.total());
}

double constant_latency(int bytes, int stride) {
  std::vector<unsigned> next(TableWords);
  for (int at = 0; at < bytes; at += stride) next[at / 4] = (at + stride) % bytes;
  check(cudaMemcpyToSymbol(table, next.data(), sizeof table));
  int trips = std::max(1, bytes / stride / 16);
  constant_chain<<<1, 1>>>(trips, Lanes{});
  return cycles() / (16 * trips);
}

void measure() {
  straight_code<128>();
  straight_code<512>();
  straight_code<1920>();
  straight_code<2304>();
  straight_code<7680>();
  straight_code<12288>();
  jumping_code<4>();
  jumping_code<8>();
  jumping_code<16>();
  jumping_code<32>();
  jumping_code<64>();
  jumping_code<192>();

  for (int kib : {1, 2, 3, 4, 16, 32, 60}) {
    FIGURE("constant_latency_kib_"s + kib, constant_latency(kib * 1024, 64));
  }
  for (int stride : {16, 32, 128}) {
    FIGURE("constant_latency_kib_8_stride_"s + stride, constant_latency(8192, stride));
  }
  for (int addresses : {1, 2, 4, 32}) {
    Lanes lanes = lanes_at([=](unsigned lane) { return lane % addresses * 4; });
    FIGURE("constant_cost_addresses_"s + addresses,
           (constant_loads<<<1, 512>>>(lanes, 0), cycles() / (2 * Steps * 16)));
  }
  for (int rows : {16, 32, 64}) {
    std::string name = "constant_counted_index_bytes_"s + 32 * rows;
    FIGURE(name + "_one_warp", (constant_rows<<<1, 32>>>(rows), cycles() / (8 * rows)));
    FIGURE(name + "_cost", (constant_rows<<<1, 1024>>>(rows), cycles() / (8 * rows * 32)));
  }
  FIGURE("constant_operand_kib_1", (constant_operands<256><<<1, 32>>>(1), cycles() / (2 * 256)));
  FIGURE("constant_operand_kib_4", (constant_operands<1024><<<1, 32>>>(1), cycles() / (2 * 1024)));
}
