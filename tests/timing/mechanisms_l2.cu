// The L2 and the network. Latencies are percentiles over 128 addresses. A cost is an SM's cycles
// for a warp's instruction, and `bytes` are for a cycle and an SM, so a slice of a chip compares.
#include "traffic.h"

char *memory, *data; // zeros, and noise

template <class Earlier> __global__ void touch(Places places, unsigned zero) {
  for (int i = 0; i <= Samples; i++)
    keep(Earlier::at(places.first + i * places.stride + 4 * threadIdx.x, zero));
}

// An atomic leaves a line only where it belongs, which may be in the far half of the L2.
double first_load_of_a_resident_line(int percent) {
  flush_l2();
  touch<FetchAdd><<<1, 32>>>({memory}, 0);
  return latency<NoAccess, PastL1Load4>({memory}, percent);
}

template <class Earlier> double after_flush(int lanes, int offset, int percent = 50) {
  flush_l2();
  return latency<Earlier, PastL1Load4>({memory, 4352, lanes, offset}, percent);
}

void latencies() {
  for (int percent : {5, 25, 50, 75, 95}) {
    FIGURE("second_load_percentile_"s + percent, after_flush<PastL1Load4>(1, 0, percent));
  }
  for (int percent : {5, 25, 75, 95}) {
    FIGURE("first_load_percentile_"s + percent, first_load_of_a_resident_line(percent));
  }
  for (int offset : {32, 64, 96, 128}) {
    FIGURE("miss_then_load_at_"s + offset, after_flush<PlainLoad4>(1, offset));
  }
  for (int percent : {25, 75}) {
    std::string end = "_percentile_"s + percent;
    FIGURE("store_sector_then_load" + end, after_flush<Store4>(8, 0, percent));
    FIGURE("store_sector_then_load_the_next" + end, after_flush<Store4>(8, 32, percent));
    FIGURE("store_word_then_load_it" + end, after_flush<Store4>(1, 0, percent));
    FIGURE("store_word_then_load_the_next" + end, after_flush<Store4>(1, 4, percent));
  }
}

template <class Access> void one_and_all(const std::string &name, Sweep plan, int rounds) {
  FIGURE(name + "_every_sm_cost", steady_cost<Access>(plan, rounds));
  plan.sms = 1;
  FIGURE(name + "_one_sm_cost", steady_cost<Access>(plan, rounds));
}

void rates() {
  const size_t part = 128 * KiB;
  one_and_all<PastL1Load16>("load_16", own_parts(data, part, 16), 4);
  one_and_all<Store16>("store_16", own_parts(data, part, 16), 2);
  for (int apart : {4, 8, 32, 64, 128}) {
    int rounds = std::max(2, apart / 16);
    one_and_all<PastL1Load4>("load_4_apart_"s + apart, own_parts(data, part, apart, 16), rounds);
    one_and_all<Store4>("store_4_apart_"s + apart, own_parts(data, part, apart, 16), rounds);
  }
  Sweep sectors = own_parts(data, part, 16);
  sectors.lanes = lanes_at([](unsigned lane) { return lane / 2 * 128 + lane % 2 * 16; });
  sectors.warp_stride *= 4, sectors.step_stride *= 4, sectors.steps /= 4;
  one_and_all<Store16>("store_16_whole_sectors_of_16_lines", sectors, 8);

  Sweep repeated = own_parts(data, part, 4);
  repeated.step_stride = 0;
  one_and_all<Store4>("store_4_again_and_again", repeated, 2);

  Sweep plan = own_parts(data, part, 16);
  for (int eighths : {1, 2, 4, 6}) {
    plan.sms = std::max(1, sm_count() * eighths / 8);
    FIGURE("load_bytes_eighths_of_sms_"s + eighths, 512 / steady_cost<PastL1Load16>(plan, 4));
    FIGURE("store_bytes_eighths_of_sms_"s + eighths, 512 / steady_cost<Store16>(plan, 2));
  }
  plan.sms = std::min(2, sm_count());
  FIGURE("load_bytes_two_neighbours", 512 / steady_cost<PastL1Load16>(plan, 4));
  FIGURE("store_bytes_two_neighbours", 512 / steady_cost<Store16>(plan, 2));

  Sweep large = own_parts(data, 4 * part, 16);
  large.sms = 1;
  FIGURE("load_bytes_one_sm_kib_512", 512 / steady_cost<PastL1Load16>(large, 2));
  FIGURE("load_bytes_one_sm_kib_512_through_l1", 512 / steady_cost<Load16>(large, 2));
  large.first = memory;
  FIGURE("load_bytes_one_sm_kib_512_of_zeros", 512 / steady_cost<PastL1Load16>(large, 2));

  Sweep common = own_parts(data, part, 16);
  common.sm_stride = 0;
  FIGURE("load_bytes_all_read_one_part", 512 / steady_cost<PastL1Load16>(common, 4));
  Sweep hot = own_parts(data, 32 * KiB, 4);
  hot.sm_stride = hot.warp_stride = hot.step_stride = 0;
  hot.steps = 2;
  FIGURE("load_one_line_chip_cost", steady_cost<PastL1Load4>(hot, 1) / hot.sms);
}

__global__ void read_clocks(unsigned *clocks) { clocks[this_sm()] = now(); }

// The SMs of a cluster, a GPC, share a link to the L2. They also share a clock, which gives them
// away.
void one_cluster() {
  unsigned *device = zeros<unsigned>(sm_count());
  read_clocks<<<sm_count(), 1024>>>(device);
  std::vector<unsigned> clocks = download(device, sm_count());
  Sweep plan = own_parts(data, 128 * KiB, 16);
  int members = 0;
  for (int sm = 0; sm < plan.sms; sm++) {
    plan.resting[sm] = abs(int(clocks[sm] - clocks.back())) > 5000;
    members += !plan.resting[sm];
  }
  FIGURE("cluster_sms", members);
  FIGURE("cluster_load_bytes_in_all", members * 512 / steady_cost<PastL1Load16>(plan, 4));
  FIGURE("cluster_store_bytes_in_all", members * 512 / steady_cost<Store16>(plan, 2));
  plan.lanes = lanes_apart(128), plan.warp_stride = 4096, plan.steps = 1;
  FIGURE("cluster_load_lone_sectors_in_all", members * 32 / steady_cost<PastL1Load4>(plan, 8));
  FIGURE("cluster_store_lone_words_in_all", members * 32 / steady_cost<Store4>(plan, 8));
}

// An H100 has 388 KiB of L2 for each SM.
void capacity() {
  for (int kib : {128, 192, 256, 288, 320, 352, 384, 512}) {
    Sweep plan = own_parts(data, kib * KiB, 16);
    FIGURE("load_bytes_own_kib_"s + kib, 512 / steady_cost<PastL1Load16>(plan, 2));
    FIGURE("store_bytes_own_kib_"s + kib, 512 / steady_cost<Store16>(plan, 2));
    plan.turn = plan.sms / 3;
    FIGURE("load_bytes_in_turns_kib_"s + kib, 512 / steady_cost<PastL1Load16>(plan, 3));
  }
}

void measure() {
  memory = zeros<char>(1024 * KiB), data = noise(sm_count() * 512 * KiB);
  latencies();
  rates();
  one_cluster();
  capacity();
}
