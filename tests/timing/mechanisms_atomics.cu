// Atomics on global memory, and fences. A cost is an SM's cycles for a warp's instruction. Where
// all SMs meet at one place, a chip_cost is the cycles between any two warps' instructions.
#include "traffic.h"

GLOBAL_ACCESS(Add, "red.global.add.u32 [%1], %2;");
GLOBAL_ACCESS(AddFloat, "red.global.add.f32 [%1], %2;");
GLOBAL_ACCESS(AddWide, "cvt.u64.u32 wide, %2; red.global.add.u64 [%1], wide;");
GLOBAL_ACCESS(AddDouble, "cvt.u64.u32 wide, %2; red.global.add.f64 [%1], wide;");
GLOBAL_ACCESS(Swap, "atom.global.cas.b32 %0, [%1], %2, %2;");

char *memory;

template <class Access> double meeting_cost(Lanes lanes) {
  Sweep plan = {memory, lanes, 0, 0, 0, 2, 1, 4};
  return steady_cost<Access>(plan, 2) / plan.sms;
}

template <class Access> void rates(const std::string &name, unsigned bytes) {
  FIGURE(name + "_one_word_chip_cost", meeting_cost<Access>(lanes_apart(0)));
  FIGURE(name + "_adjacent_words_chip_cost", meeting_cost<Access>(lanes_apart(bytes)));
  for (unsigned apart : {bytes, 32u, 128u}) {
    Sweep plan = own_parts(memory, 64 * KiB, apart, 16);
    std::string spread = name + "_apart_" + apart;
    int rounds = std::max(2u, apart / 16);
    FIGURE(spread + "_every_sm_cost", steady_cost<Access>(plan, rounds));
    plan.sms = 1;
    FIGURE(spread + "_one_sm_cost", steady_cost<Access>(plan, rounds));
  }
  Sweep words = {memory, lanes_apart(0), 128, 2048, 16 * KiB, 8, 1, 16};
  FIGURE(name + "_a_word_a_warp_every_sm_cost", steady_cost<Access>(words, 1));
  Lanes random = lanes_at([=](unsigned) { return draw() % 256 * bytes; });
  Sweep bins = {memory, random, 0, 0, 256 * bytes, 8, 1, 16};
  FIGURE(name + "_256_bins_every_sm_cost", steady_cost<Access>(bins, 1));
}

GLOBAL_ACCESS(BlockFence, "membar.cta;");
GLOBAL_ACCESS(DeviceFence, "membar.gl;");
GLOBAL_ACCESS(SystemFence, "membar.sys;");
GLOBAL_ACCESS(LightFence, "fence.acq_rel.gpu;");

template <class Earlier, class Fence> __global__ void fences(char *address) {
  time_trips(8, [&] {
    Earlier::at(address + 4 * threadIdx.x, 0);
    Fence::at(address, 0);
  });
}

template <class Fence> void fence(const std::string &name) {
  FIGURE(name, (fences<NoAccess, Fence><<<1, 32>>>(memory), cycles() / 8));
  FIGURE(name + "_after_store", (fences<Store4, Fence><<<1, 32>>>(memory), cycles() / 8));
  FIGURE(name + "_after_store_32_warps",
         (fences<Store4, Fence><<<1, 1024>>>(memory), cycles() / 8));
}

void measure() {
  memory = zeros<char>(sm_count() * 64 * KiB + 1024 * KiB);
  for (int percent : {5, 25, 75, 95}) { // first, while memory still holds zeros
    FIGURE("fetch_add_percentile_"s + percent, latency<FetchAdd, FetchAdd>({memory}, percent));
  }
  rates<Add>("add", 4);
  rates<FetchAdd>("fetch_add", 4);
  rates<AddFloat>("fp32_add", 4);
  rates<AddWide>("add_64_bits", 8);
  rates<AddDouble>("fp64_add", 8);
  rates<Swap>("cas", 4);
  fence<BlockFence>("block_fence");
  fence<DeviceFence>("device_fence");
  fence<LightFence>("acquire_release_fence");
  fence<SystemFence>("system_fence");
}
