// Branches, divergence, barriers, and the order in which a scheduler takes its warps.
// A latency is one warp's cycles for a step. A cost is the SM's, for each of 32 warps.
#include "measure.h"
#include "work.h"

constexpr int Steps = 16, Trips = 4, LoopTrips = 64;

template <int Instructions> __global__ void loop(int trips) {
  Work work(trips);
  time_trips(trips, [&] { work.run<Instructions>(); });
  keep(work.total());
}

// Each step jumps over 24 instructions, too many to predicate, unless a lane's `mask` has its bit.
// With a mask that all lanes share, the compiler needs no point of reconvergence.
template <bool Uniform> __global__ void guarded(Lanes masks) {
  Work work(masks.offset[0]);
  unsigned mask = masks.offset[Uniform ? 0 : threadIdx.x % 32];
  time_trips(Trips, [&] {
    asm volatile("" : "+r"(mask));
    UNROLLED for (int step = 0; step < Steps; step++) {
      if (mask >> step & 1) work.run<24>(step);
    }
  });
  keep(work.total());
}

// Each step's branch waits for a comparison of a value that the step before made.
__global__ void dependent_branches(float limit) {
  Work work(0.5f);
  time_trips(Trips, [&] {
    UNROLLED for (int step = 0; step < Steps; step++) {
      work.run<1>();
      if (work.chain[0] < limit) work.run<24>(step);
    }
  });
  keep(work.total());
}

__global__ void if_else(Lanes sides) {
  Work work(sides.offset[0]);
  unsigned side = sides.offset[threadIdx.x % 32];
  time_trips(Trips, [&] {
    UNROLLED for (int step = 0; step < Steps; step++) {
      if (side >> step & 1)
        work.run<24>(step);
      else
        work.run<32>(-1 - step);
    }
  });
  keep(work.total());
}

// Lanes leave a loop of one instruction after their own numbers of trips.
__global__ void ragged_loop(Lanes counts) {
  Work work(counts.offset[0]);
  int count = counts.offset[threadIdx.x % 32];
  time_trips(Trips, [&] {
    ROLLED for (int i = 0; i < count; i++) work.run<1>();
    __syncwarp();
  });
  keep(work.total());
}

// Both sides of a branch wait for the L2. One latency means that the sides overlap.
__global__ void divergent_loads(const unsigned *zeros, Lanes sides) {
  Work work(sides.offset[0]);
  unsigned side = sides.offset[threadIdx.x], at = 0;
  time_trips(Steps, [&] {
    if (side) {
      at = __ldcg(zeros + at);
      work.run<24>(__uint_as_float(at));
    } else {
      at = __ldcg(zeros + at + 64);
      work.run<32>(__uint_as_float(at + 1));
    }
    __syncwarp();
  });
  keep(work.total());
}

__device__ __noinline__ float callee(float x) { return fmaf(x, x, 0.25f); }

__global__ void calls() {
  float x = threadIdx.x;
  time_trips(Trips, [&] { UNROLLED for (int step = 0; step < Steps; step++) x = callee(x); });
  keep(x);
}

template <bool Counting> __global__ void barriers() {
  int count = threadIdx.x;
  time_trips(Trips, [&] {
    UNROLLED for (int step = 0; step < Steps; step++) {
      if (Counting)
        count = __syncthreads_count(count);
      else
        __syncthreads();
    }
  });
  keep(count);
}

// Eight groups of four warps, each with its own barrier, stand for eight blocks.
__global__ void group_barriers() {
  time_trips(Trips, [&] {
    UNROLLED for (int step = 0; step < Steps; step++) {
      asm volatile("bar.sync %0, 128;" ::"r"(1 + threadIdx.x / 128) : "memory");
    }
  });
}

// A value goes round the block through shared memory, as in a reduction.
__global__ void exchanges() {
  __shared__ unsigned slots[2][1024];
  unsigned value = threadIdx.x, other = (threadIdx.x + 32) % blockDim.x;
  time_trips(Trips, [&] {
    UNROLLED for (int step = 0; step < Steps; step++) {
      slots[step % 2][threadIdx.x] = value;
      __syncthreads();
      value = slots[step % 2][other];
    }
  });
  keep(value);
}

__global__ void two_warps(int other) {
  Work work(other);
  int warp = threadIdx.x / 32;
  time_trips(Trips, [&] {
    if (warp == 0 || warp == other) work.run<256>();
  });
  keep(work.total());
}

// Sixteen warps compete for the schedulers, or for their special-function units. When does each
// end?
template <int Instructions, bool Special> __global__ void race(unsigned *ends, int trips) {
  __shared__ volatile unsigned start;
  Work work(trips);
  ROLLED for (int pass = 0; pass < 3; pass++) {
    if (threadIdx.x == 0) start = now();
    __syncthreads();
    unsigned started = start;
    for (float &value : work.chain) value += started; // so that nothing moves above the barrier
    ROLLED for (int trip = 0; trip < trips; trip++) {
      if (!Special) work.run<Instructions>();
      UNROLLED for (int i = 0; Special && i < Instructions; i++) {
        asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(work.chain[i % 8]));
      }
    }
    keep(work.total());
    ends[threadIdx.x / 32] = now() - started;
    __syncthreads();
  }
}

template <int Instructions, bool Special> void race_ends(const std::string &name, int trips) {
  static unsigned *device = zeros<unsigned>(16);
  race<Instructions, Special><<<1, 512>>>(device, trips);
  std::vector<unsigned> ends = download(device, 16);
  for (int warp : {0, 4, 8, 12}) FIGURE(name + "_end_of_warp_" + warp, ends[warp]);
}

template <class Kernel, class... Arguments>
void latency_and_cost(const std::string &name, int steps, Kernel kernel, Arguments... arguments) {
  FIGURE(name + "_latency", (kernel<<<1, 32>>>(arguments...), cycles() / steps));
  FIGURE(name + "_cost", (kernel<<<1, 1024>>>(arguments...), cycles() / steps / 32));
}

void measure() {
  const int steps = Steps * Trips;
  Lanes none = lanes_apart(0), all = lanes_at([](unsigned) { return ~0u; });
  Lanes odd = lanes_at([](unsigned lane) { return lane % 2 ? ~0u : 0; });
  latency_and_cost("loop_of_1", LoopTrips, loop<1>, LoopTrips);
  latency_and_cost("loop_of_8", LoopTrips, loop<8>, LoopTrips);
  latency_and_cost("loop_of_32", LoopTrips, loop<32>, LoopTrips);
  latency_and_cost("uniform_skip", steps, guarded<true>, none);
  latency_and_cost("uniform_enter_24", steps, guarded<true>, all);
  latency_and_cost("all_lanes_skip", steps, guarded<false>, none);
  latency_and_cost("all_lanes_enter_24", steps, guarded<false>, all);
  latency_and_cost("odd_lanes_enter_24", steps, guarded<false>, odd);
  latency_and_cost("fma_compare_skip", steps, dependent_branches, -1.0f);
  latency_and_cost("all_lanes_if_24", steps, if_else, all);
  latency_and_cost("all_lanes_else_32", steps, if_else, none);
  latency_and_cost("divergent_if_24_else_32", steps, if_else, odd);
  latency_and_cost("even_loop", 32 * Trips, ragged_loop, lanes_at([](unsigned) { return 32; }));
  latency_and_cost("ragged_loop", 32 * Trips, ragged_loop,
                   lanes_at([](unsigned lane) { return lane + 1; }));
  latency_and_cost("call", steps, calls);
  unsigned *words = zeros<unsigned>(128);
  FIGURE("load_on_one_side", (divergent_loads<<<1, 32>>>(words, all), cycles() / Steps));
  FIGURE("loads_on_both_sides", (divergent_loads<<<1, 32>>>(words, odd), cycles() / Steps));

  for (int warps : {1, 2, 4, 8, 16, 32}) {
    FIGURE("barrier_warps_"s + warps, (barriers<false><<<1, 32 * warps>>>(), cycles() / steps));
  }
  FIGURE("barrier_eight_groups_of_4", (group_barriers<<<1, 1024>>>(), cycles() / steps));
  for (int warps : {1, 8, 32}) {
    FIGURE("counting_barrier_warps_"s + warps,
           (barriers<true><<<1, 32 * warps>>>(), cycles() / steps));
    FIGURE("store_barrier_load_warps_"s + warps,
           (exchanges<<<1, 32 * warps>>>(), cycles() / steps));
  }

  for (int other : {1, 2, 3, 4, 5, 8}) {
    FIGURE("issue_warp_0_beside_"s + other, (two_warps<<<1, 512>>>(other), cycles() / Trips / 256));
  }
  race_ends<512, false>("race_straight", 1);
  race_ends<64, false>("race_loop_of_64", 32);
  race_ends<8, false>("race_loop_of_8", 128);
  race_ends<64, true>("race_exp2", 2);
}
