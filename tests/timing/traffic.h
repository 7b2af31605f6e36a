// Two instruments for global memory: `follow` for latencies and `sweep` for rates. `follow` needs
// zeros, so that adding what it read leaves an address unchanged. `sweep` moves noise.
#pragma once
#include "accesses.h"
#include "measure.h"

constexpr size_t KiB = 1024;

// Fills the L2 with other, clean, lines.
__global__ void read_all(char *bytes, size_t size) {
  size_t first = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
  unsigned all = 0;
  for (size_t at = 16 * first; at < size; at += 16 * threads) all ^= Load16::at(bytes + at, 0);
  keep(all);
}

inline void flush_l2() {
  static size_t size = 3 * (size_t)attribute(cudaDevAttrL2CacheSize);
  static char *other = zeros<char>(size);
  read_all<<<2 * sm_count(), 1024>>>(other, size);
}

__device__ inline unsigned mix(unsigned number) {
  number *= 0x9e3779b1;
  number = (number ^ number >> 15) * 0x85ebca6b;
  return (number ^ number >> 13) * 0xc2b2ae35;
}

__global__ void write_noise(unsigned *words, size_t count) {
  size_t first = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
  for (size_t i = first; i < count; i += threads) words[i] = mix(i + 1);
}

inline char *noise(size_t size) {
  char *bytes = zeros<char>(size);
  write_noise<<<2 * sm_count(), 1024>>>((unsigned *)bytes, size / 4);
  return bytes;
}

constexpr int Samples = 128;

struct Places {
  char *first;
  size_t stride = 4096 + 256; // reaches every slice and set, and no place shares a fill
  int lanes = 1;              // how many words the earlier access touches
  int offset = 0;             // from the earlier access to the timed one
};

// Makes an earlier access at each place, and lets them finish. Then it times one at each, in turn.
template <class Earlier, class Timed>
__global__ void follow(Places places, unsigned *clocks, unsigned zero) {
  __shared__ unsigned seen[Samples + 2];
  unsigned read = 0;
  if (threadIdx.x < places.lanes) {
    ROLLED for (int i = 0; i <= Samples; i++) read |=
        Earlier::at(places.first + i * places.stride + 4 * threadIdx.x, zero);
  }
  __syncwarp();
  if (threadIdx.x) return;
  wait_cycles(4000 + read);
  char *address = places.first + places.offset;
  _Pragma("unroll 4") for (int i = 0; i <= Samples; i++, address += places.stride) {
    read = Timed::at(address + read, zero);
    seen[i] = now();
  }
  ROLLED for (int i = 0; i <= Samples; i++) clocks[i] = seen[i] + read;
}

// A percentile of the times from one access to the next, which include adding to the address.
template <class Earlier, class Timed> double latency(Places places, int percent = 50) {
  static unsigned *device = zeros<unsigned>(Samples + 1);
  follow<Earlier, Timed><<<1, 32>>>(places, device, 0);
  std::vector<unsigned> clocks = download(device, Samples + 1), times;
  for (int i = 0; i < Samples; i++) times.push_back(clocks[i + 1] - clocks[i]);
  return percentile(times, percent);
}

// Each SM runs one block, whose warps make `steps` accesses, `rounds` times over.
struct Sweep {
  char *first;
  Lanes lanes;
  size_t warp_stride, step_stride, sm_stride;
  int steps, rounds = 1, warps = 32, sms = sm_count();
  int turn = 0;           // after each round, an SM moves on by this many SMs' parts
  int shared = 0;         // bytes of shared memory, which the L1 loses
  bool resting[256] = {}; // SMs among the first `sms` that take no part

  double accesses_an_sm() const { return (double)warps * steps * rounds; }
};

// Each SM has `bytes` of its own, in which lanes are `apart` bytes from each other.
inline Sweep own_parts(char *first, size_t bytes, unsigned apart, int warps = 32) {
  size_t step = 32 * apart * warps;
  return {first, lanes_apart(apart), 32 * apart, step, bytes, int(bytes / step), 1, warps};
}

template <class Access> __global__ __launch_bounds__(1024) void sweep(const Sweep plan) {
  if (this_sm() >= plan.sms || plan.resting[this_sm()]) return;
  char *own =
      plan.first + threadIdx.x / 32 * plan.warp_stride + plan.lanes.offset[threadIdx.x % 32];
  unsigned part = this_sm(), all = 0, value = mix(blockIdx.x * blockDim.x + threadIdx.x + 1);
  __syncthreads();
  unsigned start = now();
  ROLLED for (int round = 0; round < plan.rounds; round++) {
    char *address = own + part * plan.sm_stride;
    _Pragma("unroll 8") for (int step = 0; step < plan.steps; step++) {
      all ^= Access::at(address, value);
      address += plan.step_stride;
    }
    part += plan.turn;
    if (part >= plan.sms) part -= plan.sms;
  }
  keep(all);
  __threadfence();
  if (threadIdx.x % 32 == 0) atomicMax(&elapsed, now() - start);
}

// The slowest SM's cycles, from whatever the caches hold.
template <class Access> double sweep_cycles(const Sweep &plan) {
  check(cudaFuncSetAttribute(sweep<Access>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             plan.shared));
  sweep<Access><<<sm_count(), 32 * plan.warps, plan.shared>>>(plan);
  return cycles();
}

// An SM's cycles for a warp's access, with the caches warm, and without starting and stopping.
template <class Access> double steady_cost(Sweep plan, int rounds) {
  plan.rounds = rounds;
  double accesses = plan.accesses_an_sm();
  sweep_cycles<Access>(plan);
  double shorter = sweep_cycles<Access>(plan);
  plan.rounds = 3 * rounds;
  return (sweep_cycles<Access>(plan) - shorter) / (2 * accesses);
}
