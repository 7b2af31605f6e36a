// DRAM. Latencies are percentiles over 128 addresses. `bytes` are those of the sectors that were
// asked for, in a cycle and for an SM, so that a slice of a chip compares.
#include "traffic.h"

constexpr size_t Part = 2048 * KiB; // for each SM: five times its share of an H100's L2
char *memory, *data;                // zeros, and noise

// The second half of a kernel's memory mirrors the first.
__constant__ size_t mirror;

struct Copy16 {
  static __device__ unsigned at(char *address, unsigned) {
    *(uint4 *)(address + mirror) = __ldg((uint4 *)address);
    return 0;
  }
};

struct Update16 {
  static __device__ unsigned at(char *address, unsigned value) {
    return Store16::at(address, Load16::at(address, 0) + value);
  }
};

// The SMs advance through memory side by side, as the blocks of an ordinary kernel do.
Sweep side_by_side(unsigned apart, int warps = 32, size_t part = Part) {
  Sweep plan = own_parts(data, part, apart, warps);
  plan.sm_stride = plan.step_stride;
  plan.step_stride *= plan.sms;
  return plan;
}

// The first sweep leaves the L2 as dirty as the second does.
template <class Access> double bytes(const Sweep &plan, int bytes_an_access) {
  sweep_cycles<Access>(plan);
  return bytes_an_access * plan.accesses_an_sm() / sweep_cycles<Access>(plan);
}

constexpr int RandomSteps = 32;

// Each run of `lanes` lanes takes a piece of 16 bytes a lane, at a random place.
template <class Access>
__global__ __launch_bounds__(1024) void scatter(char *first, unsigned pieces, unsigned lanes) {
  unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, all = 0;
  unsigned start = now();
  _Pragma("unroll 8") for (int step = 0; step < RandomSteps; step++) {
    unsigned hash = mix(thread / lanes * RandomSteps + step);
    all ^= Access::at(first + ((size_t)__umulhi(hash, pieces) * lanes + thread % lanes) * 16, hash);
  }
  keep(all);
  __threadfence();
  if (threadIdx.x % 32 == 0) atomicMax(&elapsed, now() - start);
}

template <class Access> double random_bytes(int piece) {
  flush_l2();
  sweep_cycles<Access>(side_by_side(16, 32, Part / 4));
  scatter<Access><<<sm_count(), 1024>>>(data, 2 * Part * sm_count() / piece, piece / 16);
  return 1024 * 16 * RandomSteps / cycles();
}

double cold_latency(size_t stride, int percent) {
  flush_l2();
  return latency<NoAccess, PlainLoad4>({memory, stride}, percent);
}

// Each warp has one load in flight, so its time for a step is the latency under that load.
template <class Access> __global__ void one_at_a_time(char *first, int width, int steps) {
  char *address = first + (size_t)(blockIdx.x * blockDim.x + threadIdx.x) * width;
  unsigned start = now();
  ROLLED for (int step = 0; step < steps; step++) {
    address += Access::at(address, 0) + (size_t)gridDim.x * blockDim.x * width;
  }
  keep((size_t)address);
  if (threadIdx.x % 32 == 0) atomicAdd(&elapsed, (now() - start) / steps);
}

template <class Access> double loaded_latency(int width, int warps) {
  flush_l2();
  one_at_a_time<Access><<<sm_count(), 32 * warps>>>(memory, width, 32);
  return cycles() / (sm_count() * warps);
}

void measure() {
  size_t half = Part * sm_count();
  memory = zeros<char>(2 * half), data = noise(2 * half);
  check(cudaMemcpyToSymbol(mirror, &half, sizeof half));
  for (int percent : {5, 25, 50, 75, 95}) {
    FIGURE("latency_percentile_"s + percent, cold_latency(4352, percent));
  }
  for (int percent : {25, 75}) {
    FIGURE("latency_next_line_percentile_"s + percent, cold_latency(128, percent));
    FIGURE("latency_far_apart_percentile_"s + percent,
           cold_latency(2 * half / (Samples + 1) / 256 * 256, percent));
  }
  for (int warps : {1, 8, 16, 32}) {
    FIGURE("latency_with_lines_in_flight_"s + warps, loaded_latency<Load4>(4, warps));
  }
  for (int warps : {16, 24, 32}) {
    FIGURE("latency_with_lines_in_flight_"s + 4 * warps, loaded_latency<Load16>(16, warps));
  }

  FIGURE("read_16_bytes", bytes<Load16>(side_by_side(16), 512));
  FIGURE("read_4_bytes", bytes<Load4>(side_by_side(4), 128));
  FIGURE("read_own_parts_bytes", bytes<Load16>(own_parts(data, Part, 16), 512));
  FIGURE("read_every_second_sector_bytes", bytes<Load4>(side_by_side(64), 1024));
  FIGURE("read_every_fourth_sector_bytes", bytes<Load4>(side_by_side(128), 1024));
  FIGURE("write_16_bytes", bytes<Store16>(side_by_side(16), 512));
  FIGURE("write_4_bytes", bytes<Store4>(side_by_side(4), 128));
  FIGURE("write_a_word_a_sector_bytes", bytes<Store4>(side_by_side(32), 1024));
  FIGURE("copy_bytes", bytes<Copy16>(side_by_side(16), 1024));
  FIGURE("update_bytes", bytes<Update16>(side_by_side(16), 1024));
  for (int piece : {32, 64, 128, 512}) {
    FIGURE("random_read_"s + piece + "_bytes", random_bytes<Load16>(piece));
    FIGURE("random_write_"s + piece + "_bytes", random_bytes<Store16>(piece));
  }
}
