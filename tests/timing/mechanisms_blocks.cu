// How blocks are dealt to SMs, and how fast they start. Each block notes its SM and its times.
#include "measure.h"
#include "work.h"
#include <map>
#include <set>

struct Visit {
  unsigned sm, start, last_warp_start, end;
};

// Warp 0 stays for a time. The others wait for it at a barrier, or else leave at once.
__global__ void visit(Visit *visits, unsigned stay, bool together) {
  unsigned start = now();
  Visit &own = visits[blockIdx.x];
  if (threadIdx.x == blockDim.x - 1) own.last_warp_start = start;
  if (threadIdx.x == 0) {
    own.sm = this_sm(), own.start = start;
    if (stay) wait_cycles(stay);
    own.end = now();
  }
  if (together) __syncthreads();
}

std::vector<Visit> run(int blocks_an_sm, int threads, unsigned stay, bool together = true) {
  int blocks = blocks_an_sm * sm_count();
  Visit *device = zeros<Visit>(blocks);
  for (int pass = 0; pass < 2; pass++) visit<<<blocks, threads>>>(device, stay, together);
  std::vector<Visit> visits = download(device, blocks);
  check(cudaFree(device));
  return visits;
}

// The median, over SMs, of a figure of an SM's blocks in the order in which they started.
template <class Figure> double typical(const std::vector<Visit> &visits, Figure figure) {
  std::map<unsigned, std::vector<Visit>> by_sm;
  for (const Visit &visit : visits) by_sm[visit.sm].push_back(visit);
  std::vector<double> figures;
  for (auto &[sm, own] : by_sm) {
    std::sort(own.begin(), own.end(), [](Visit a, Visit b) { return int(a.start - b.start) < 0; });
    figures.push_back(figure(own));
  }
  return percentile(figures, 50);
}

double start_to_start(const std::vector<Visit> &own) {
  return (own.back().start - own.front().start) / std::max(1.0, own.size() - 1.0);
}

int resident(int threads) {
  int blocks;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, visit, threads, 0));
  return blocks;
}

// From a block's end to the start of the one that takes its place.
double replacement(int threads) {
  size_t held = resident(threads);
  return typical(run(4 * held, threads, 5000), [=](const std::vector<Visit> &own) {
    std::vector<int> gaps;
    for (size_t i = held; i < own.size(); i++) gaps.push_back(own[i].start - own[i - held].end);
    return gaps.empty() ? 0 : percentile(gaps, 50);
  });
}

// The most blocks that an SM holds at once, when all but one warp of each leave early.
double blocks_with_one_warp_left(int threads) {
  return typical(run(16, threads, 20000, false), [](const std::vector<Visit> &own) {
    return std::count_if(own.begin(), own.end(),
                         [&](Visit visit) { return int(visit.start - own[0].end) < 0; });
  });
}

// Spinning warps fill the schedulers. How long after an SM's first block does its last get a turn?
__global__ void spin(Visit *visits) {
  unsigned start = now();
  if (threadIdx.x == 0) visits[blockIdx.x].sm = this_sm(), visits[blockIdx.x].start = start;
  while (now() - start < 10000) {
  }
}

double last_start_among_spinners() {
  int blocks = resident(256) * sm_count();
  Visit *device = zeros<Visit>(blocks);
  for (int pass = 0; pass < 2; pass++) spin<<<blocks, 256>>>(device);
  return typical(download(device, blocks),
                 [](const std::vector<Visit> &own) { return own.back().start - own[0].start; });
}

// All blocks do the same arithmetic. If the schedulers favour none, they end together.
__global__ void busy(Visit *visits, int trips) {
  Visit &own = visits[blockIdx.x];
  if (threadIdx.x == 0) own.sm = this_sm(), own.start = now();
  Work work(trips);
  ROLLED for (int trip = 0; trip < trips; trip++) work.run<32>();
  keep(work.total());
  if (threadIdx.x == 0) own.end = now();
}

// `Figure` is of an SM's blocks, four of 256 threads.
template <class Figure> double among_busy_blocks(Figure figure) {
  int blocks = 4 * sm_count();
  Visit *device = zeros<Visit>(blocks);
  for (int pass = 0; pass < 2; pass++) busy<<<blocks, 256>>>(device, 64);
  return typical(download(device, blocks), figure);
}

double percent_of_sms_in_first_round(int threads) {
  std::vector<Visit> visits = run(resident(threads), threads, 5000);
  std::set<unsigned> sms;
  for (int block = 0; block < sm_count(); block++) sms.insert(visits[block].sm);
  return 100.0 * sms.size() / sm_count();
}

double most_blocks_on_an_sm(int blocks_an_sm) {
  std::map<unsigned, int> counts;
  int most = 0;
  for (const Visit &visit : run(blocks_an_sm, 256, 5000)) most = std::max(most, ++counts[visit.sm]);
  return most;
}

void measure() {
  for (int threads : {32, 128, 256, 512, 1024}) {
    std::string size = "_threads_"s + threads;
    FIGURE("filling_start_to_start" + size,
           typical(run(resident(threads), threads, 10000), start_to_start));
    FIGURE("steady_start_to_start" + size, typical(run(128, threads, 0, false), start_to_start));
    FIGURE("end_to_next_start" + size, replacement(threads));
  }
  for (int threads : {256, 1024}) {
    FIGURE("first_warp_to_last_threads_"s + threads,
           typical(run(1, threads, 2000), [](const std::vector<Visit> &own) {
             return abs(int(own[0].last_warp_start - own[0].start));
           }));
    FIGURE("blocks_with_one_warp_left_threads_"s + threads, blocks_with_one_warp_left(threads));
  }
  FIGURE("last_start_among_spinners", last_start_among_spinners());
  for (size_t block = 0; block < 4; block++) {
    FIGURE("end_of_busy_block_"s + block, among_busy_blocks([=](const std::vector<Visit> &own) {
             return own[std::min(block, own.size() - 1)].end - own[0].start;
           }));
  }
  FIGURE("percent_of_sms_in_first_round", percent_of_sms_in_first_round(256));
  for (int blocks : {1, 2, 4}) {
    FIGURE("most_blocks_on_an_sm_of_mean_"s + blocks, most_blocks_on_an_sm(blocks));
  }
}
