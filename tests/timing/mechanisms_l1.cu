// The L1. A latency is for a load whose address needs the one before, with a 64-bit addition
// between. A cost is the SM's cycles for a warp's instruction, with 16 warps.
#include "traffic.h"

constexpr int Steps = 16, Trips = 4, Warps = 16;
char *memory, *data; // zeros, and noise

GLOBAL_ACCESS(LoadAndStore, "ld.global.u32 a, [%1]; add.u32 a, a, %2; st.global.u32 [%1], a;");
GLOBAL_ACCESS(LoadAndAtomic, "ld.global.u32 a, [%1]; red.global.add.u32 [%1], a;");
GLOBAL_ACCESS(LoadAndFence, "ld.global.u32 %0, [%1]; membar.gl;");

template <class Access, bool Chained>
__global__ void hits(char *address, Lanes lanes, unsigned zero) {
  address += lanes.offset[threadIdx.x % 32];
  unsigned all = 0;
  time_trips(Trips, [&] {
    UNROLLED for (int step = 0; step < Steps; step++) {
      if (Chained)
        address += Access::at(address, zero);
      else
        all ^= Access::at(address + step * 512, zero);
    }
    address += zero;
  });
  keep(all + (size_t)address);
}

template <class Access> double cost(Lanes lanes, int warps = Warps) {
  hits<Access, false><<<1, 32 * warps>>>(memory, lanes, 0);
  return cycles() / (Trips * Steps * warps);
}

template <class Access> void both(const std::string &name, Lanes lanes) {
  FIGURE(name + "_latency",
         (hits<Access, true><<<1, 32>>>(memory, lanes, 0), cycles() / (Trips * Steps)));
  FIGURE(name + "_cost", cost<Access>(lanes));
}

// One warp reads 32 lines at a time, and waits for them. A single miss shows.
__global__ void walk(char *first, int steps, int apart) {
  unsigned read = 0;
  time_trips(1, [&] {
    if (threadIdx.x >= 32) return;
    ROLLED for (int step = 0; step < steps; step++) {
      read = Load4::at(first + (step * 32 + threadIdx.x) * apart + threadIdx.x % 8 * 4 + read, 0);
    }
    keep(read);
  });
}

double walk_cycles(int lines, int apart, int shared) {
  check(cudaFuncSetAttribute(walk, cudaFuncAttributeMaxDynamicSharedMemorySize, shared));
  walk<<<1, 256, shared>>>(memory, lines / 32, apart);
  return cycles() / (lines / 32);
}

// The most lines of which nearly all stay, found to within 32.
int lines_held(int apart, int shared) {
  double hit = walk_cycles(128, apart, shared);
  int fits = 128, spills = 4096;
  while (spills - fits > 32) {
    int lines = (fits + spills) / 64 * 32;
    (walk_cycles(lines, apart, shared) < hit + 50 ? fits : spills) = lines;
  }
  return fits;
}

// A warp sends `Loads` loads that miss the L1, and waits for them all.
template <int Loads> __global__ void burst(char *address, Lanes lanes) {
  address += lanes.offset[threadIdx.x];
  time_trips(4, [&] {
    unsigned read[Loads], all = 0;
    UNROLLED for (int i = 0; i < Loads; i++) read[i] = PastL1Load4::at(address + i * 4096, 0);
    UNROLLED for (unsigned word : read) all |= word;
    address += all;
  });
  keep((size_t)address);
}

template <int Loads> void bursts() {
  FIGURE("burst_"s + Loads, (burst<Loads><<<1, 32>>>(memory, lanes_apart(4)), cycles() / 4));
  FIGURE("burst_"s + Loads + "_of_32_lines",
         (burst<Loads><<<1, 32>>>(memory, lanes_apart(128)), cycles() / 4));
}

// Warp 0 times hits while the block's other warps, if any, keep missing.
__global__ void hits_among_misses(char *first) {
  __shared__ volatile bool done;
  done = false;
  unsigned read = Load4::at(first, 0);
  __syncthreads();
  if (threadIdx.x < 32) {
    wait_cycles(1000 + read);
    unsigned start = now();
    _Pragma("unroll 16") for (int i = 0; i < 64; i++) read = Load4::at(first + read, 0);
    elapsed = now() - start;
    done = true;
  }
  while (!done) read = PastL1Load4::at(first + 4096 + 4 * threadIdx.x + read, 0);
  keep(read);
}

__global__ void local_array(int zero) {
  volatile unsigned own[16];
  for (int i = 0; i < 16; i++) own[i + zero] = 0;
  unsigned at = zero;
  time_trips(Trips, [&] {
    UNROLLED for (int step = 0; step < Steps; step++) own[at + zero] = zero, at = own[at];
  });
  keep(at);
}

// One SM reads DRAM, so the latency and the loads that it can have in flight set the rate.
double lone_sm_bytes(unsigned apart, int shared) {
  Sweep plan = own_parts(data, 1024 * KiB, apart);
  plan.sms = 1, plan.shared = shared;
  flush_l2();
  if (apart == 16) return 512 * plan.accesses_an_sm() / sweep_cycles<Load16>(plan);
  return 32 * std::min(apart, 32u) * plan.accesses_an_sm() / sweep_cycles<Load4>(plan);
}

void rates() {
  both<Load1>("load_1", lanes_apart(1));
  both<Load4>("load_4", lanes_apart(4));
  both<Load8>("load_8", lanes_apart(8));
  both<Load16>("load_16", lanes_apart(16));
  both<ReadOnly4>("read_only_4", lanes_apart(4));
  both<Load4>("load_4_broadcast", lanes_apart(0));
  both<Load16>("load_16_broadcast", lanes_apart(0));
  both<Load4>("load_4_unaligned", lanes_at([](unsigned lane) { return 4 * lane + 4; }));
  FIGURE("load_4_one_warp", cost<Load4>(lanes_apart(4), 1));
  for (int apart : {8, 16, 32, 64, 128, 512}) both<Load4>("apart_"s + apart, lanes_apart(apart));
  // Every lane has its own bank, so only the tags can hold these back.
  for (int lines : {2, 4, 8, 16, 32}) {
    both<Load4>("lines_"s + lines,
                lanes_at([=](unsigned lane) { return lane * lines / 32 * 128 + 4 * lane; }));
  }
  for (int apart : {256, 512, 1024, 4096}) {
    FIGURE("lines_32_apart_"s + apart + "_cost", cost<Load4>(lanes_apart(apart + 4)));
  }
  FIGURE("lines_8_interleaved_cost",
         cost<Load4>(lanes_at([](unsigned lane) { return lane % 8 * 128 + 4 * lane; })));
  FIGURE("rows_8_of_16_bytes_apart_512_cost", // as a matrix fragment is loaded
         cost<Load4>(lanes_at([](unsigned lane) { return lane / 4 * 512 + lane % 4 * 4; })));
  Lanes random = lanes_at([](unsigned) { return draw() % 4096 * 4; });
  FIGURE("random_in_16_kib_cost", cost<Load4>(random));
}

void sizes() {
  int most = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  for (int kib : {0, 2, 4, 8, 16, 48}) {
    FIGURE("kib_beside_blocks_of_kib_"s + kib, lines_held(128, kib * KiB) / 8);
  }
  FIGURE("kib_beside_the_largest_block", lines_held(128, most) / 8);
  for (int apart : {64, 256, 1024}) FIGURE("sectors_held_apart_"s + apart, lines_held(apart, 0));
  for (int kib : {64, 128, 192, 208, 224, 256, 320})
    FIGURE("walk_kib_"s + kib, walk_cycles(8 * kib, 128, 0));
}

void policies() {
  for (int offset : {0, 28, 32, 64, 128}) {
    FIGURE("load_then_load_at_"s + offset,
           latency<PlainLoad4, PlainLoad4>({memory, 4352, 1, offset}));
  }
  FIGURE("load_in_a_later_launch", latency<NoAccess, PlainLoad4>({memory}));
  FIGURE("store_word_then_load_it", latency<Store4, PlainLoad4>({memory}));
  FIGURE("store_word_then_load_the_next", latency<Store4, PlainLoad4>({memory, 4352, 1, 4}));
  FIGURE("store_sector_then_load", latency<Store4, PlainLoad4>({memory, 4352, 8}));
  FIGURE("store_line_then_load", latency<Store4, PlainLoad4>({memory, 4352, 32}));
  FIGURE("load_and_store_then_load", latency<LoadAndStore, PlainLoad4>({memory}));
  FIGURE("load_and_atomic_then_load", latency<LoadAndAtomic, PlainLoad4>({memory}));
  FIGURE("load_and_fence_then_load", latency<LoadAndFence, PlainLoad4>({memory}));
  FIGURE("load_past_l1_then_load", latency<PastL1Load4, PlainLoad4>({memory}));
  FIGURE("local_store_and_load", (local_array<<<1, 32>>>(0), cycles() / (Trips * Steps)));
}

void misses() {
  FIGURE("hit_alone", (hits_among_misses<<<1, 32>>>(memory), cycles() / 64));
  FIGURE("hit_among_misses", (hits_among_misses<<<1, 1024>>>(memory), cycles() / 64));
  bursts<1>();
  bursts<4>();
  bursts<16>();
  bursts<32>();
  bursts<64>();
  int most = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  for (int apart : {4, 16, 128}) {
    FIGURE("lone_sm_dram_bytes_apart_"s + apart, lone_sm_bytes(apart, 0));
    FIGURE("lone_sm_dram_bytes_apart_"s + apart + "_smallest_l1", lone_sm_bytes(apart, most));
  }
}

void measure() {
  memory = zeros<char>(4096 * KiB), data = noise(1024 * KiB);
  rates();
  sizes();
  policies();
  misses();
}
