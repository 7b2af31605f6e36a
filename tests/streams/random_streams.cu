// Threads queue random copies, kernels, events, host functions and graphs of those, and compare
// what they leave with a serial order's result. Usage: random_streams SEED THREADS STEPS
// [PAUSE_MICROSECONDS]
//
// Work on a cell first waits for that cell's last user, so it has just one right result.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <thread>
#include <unistd.h>
#include <vector>

constexpr int CELLS = 6, STREAMS = 5, WORDS = 32, GRAPHS = 3, MOST_GRAPH_STEPS = 6;
constexpr size_t BYTES = WORDS * sizeof(unsigned);

static void must(cudaError_t error, int line = __builtin_LINE()) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(error));
  exit(1);
}

__global__ void mix(unsigned *to, const unsigned *from, unsigned salt) {
  to[threadIdx.x] = to[threadIdx.x] * 31 + from[threadIdx.x] + salt;
}

static void flip(void *words) {
  for (int i = 0; i < WORDS; i++) static_cast<unsigned *>(words)[i] ^= 0x5a5a5a5a + i;
}

struct Cell {
  unsigned *device, *pinned, wanted[WORDS];
  cudaEvent_t used;
};

// ---- One step: on the host, in a stream, and as a graph's nodes ----

enum Kind { FILL, THROUGH_HOST, ONE_WORD, THROUGH_SPARE, MIX, KINDS };

struct Step {
  Kind kind;
  Cell *to, *from;
  unsigned salt;
};

static void predict(const Step &step) {
  unsigned *to = step.to->wanted, *from = step.from->wanted;
  switch (step.kind) {
  case FILL: memset(to, step.salt & 255, BYTES / 2); break;
  case THROUGH_HOST: memmove(to, from, BYTES), flip(to); break;
  case ONE_WORD: to[step.salt % WORDS] = step.salt; break;
  default:
    for (int i = 0; i < WORDS; i++) to[i] = to[i] * 31 + from[i] + step.salt;
  }
}

static void queue(const Step &step, cudaStream_t stream) {
  unsigned *to = step.to->device, *from = step.from->device, *pinned = step.to->pinned, *spare;
  switch (step.kind) {
  case FILL: return must(cudaMemsetAsync(to, step.salt & 255, BYTES / 2, stream));
  case THROUGH_HOST:
    must(cudaMemcpyAsync(pinned, from, BYTES, cudaMemcpyDeviceToHost, stream));
    must(cudaLaunchHostFunc(stream, flip, pinned));
    return must(cudaMemcpyAsync(to, pinned, BYTES, cudaMemcpyHostToDevice, stream));
  case ONE_WORD:
    return must(cudaMemcpyAsync(to + step.salt % WORDS, &step.salt, sizeof step.salt,
                                cudaMemcpyDefault, stream));
  case THROUGH_SPARE:
    must(cudaMallocAsync(&spare, BYTES, stream));
    must(cudaMemcpyAsync(spare, from, BYTES, cudaMemcpyDeviceToDevice, stream));
    mix<<<1, WORDS, 0, stream>>>(to, spare, step.salt);
    return must(cudaFreeAsync(spare, stream));
  default: mix<<<1, WORDS, 0, stream>>>(to, from, step.salt);
  }
}

struct Chain {
  cudaGraphNode_t first, last;
};

static Chain add_nodes(const Step &step, cudaGraph_t graph) {
  unsigned *to = step.to->device, *from = step.from->device, *pinned = step.to->pinned;
  Chain chain = {};
  auto add = [&](auto call, auto... arguments) {
    const cudaGraphNode_t before = chain.last;
    must(call(&chain.last, graph, &before, before ? 1 : 0, arguments...));
    if (!before) chain.first = chain.last;
  };
  auto add_copy = [&](void *target, const void *source, size_t bytes) {
    add(cudaGraphAddMemcpyNode1D, target, source, bytes, cudaMemcpyDefault);
  };
  void *arguments[] = {&to, &from, (void *)&step.salt};
  const cudaKernelNodeParams launch = {(void *)mix, 1, WORDS, 0, arguments};
  const cudaMemsetParams fill = {to, 0, step.salt & 255, 1, BYTES / 2, 1};
  const cudaHostNodeParams call = {flip, pinned};
  cudaMemAllocNodeParams spare = {};
  switch (step.kind) {
  case FILL: add(cudaGraphAddMemsetNode, &fill); break;
  case ONE_WORD: add_copy(to + step.salt % WORDS, &step.salt, sizeof step.salt); break;
  case THROUGH_HOST:
    add_copy(pinned, from, BYTES);
    add(cudaGraphAddHostNode, &call);
    add_copy(to, pinned, BYTES);
    break;
  case THROUGH_SPARE:
    spare.poolProps = {cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice}};
    spare.bytesize = BYTES;
    add(cudaGraphAddMemAllocNode, &spare);
    add_copy(spare.dptr, from, BYTES);
    from = static_cast<unsigned *>(spare.dptr);
    add(cudaGraphAddKernelNode, &launch);
    add(cudaGraphAddMemFreeNode, spare.dptr);
    break;
  default: add(cudaGraphAddKernelNode, &launch);
  }
  return chain;
}

// ---- Graphs. The same `layout` gives the same shape. ----

using Steps = std::vector<Step>;

// Other threads use the legacy stream meanwhile, so these streams must not block.
static cudaGraph_t capture(const Steps &steps, std::mt19937 layout) {
  cudaStream_t streams[3];
  for (cudaStream_t &stream : streams)
    must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  std::vector<cudaEvent_t> events;
  auto record = [&](cudaStream_t stream) {
    must(cudaEventCreate(&events.emplace_back()));
    must(cudaEventRecord(events.back(), stream));
    return events.back();
  };
  must(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeThreadLocal));
  const cudaEvent_t start = record(streams[0]);
  std::map<Cell *, cudaEvent_t> last_use;
  for (const Step &step : steps) {
    cudaStream_t stream = streams[layout() % std::size(streams)];
    for (Cell *cell : {step.to, step.from})
      must(cudaStreamWaitEvent(stream, last_use.count(cell) ? last_use[cell] : start));
    queue(step, stream);
    last_use[step.to] = last_use[step.from] = record(stream);
  }
  for (cudaEvent_t event : events) must(cudaStreamWaitEvent(streams[0], event));
  cudaGraph_t graph;
  must(cudaStreamEndCapture(streams[0], &graph));
  for (cudaEvent_t event : events) must(cudaEventDestroy(event));
  for (cudaStream_t stream : streams) must(cudaStreamDestroy(stream));
  return graph;
}

// The nodes come in any order, so only the edges keep the steps in theirs.
static cudaGraph_t build(const Steps &steps, std::mt19937 layout) {
  cudaGraph_t graph;
  must(cudaGraphCreate(&graph, 0));
  std::vector<size_t> order(steps.size());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), layout);
  std::vector<Chain> chains(steps.size());
  for (size_t i : order) chains[i] = add_nodes(steps[i], graph);
  std::map<Cell *, size_t> last_use;
  for (size_t i = 0; i < steps.size(); i++) {
    std::set<size_t> before;
    for (Cell *cell : {steps[i].to, steps[i].from})
      if (last_use.count(cell)) before.insert(last_use[cell]);
    for (size_t k : before)
      must(cudaGraphAddDependencies(graph, &chains[k].last, &chains[i].first, nullptr, 1));
    last_use[steps[i].to] = last_use[steps[i].from] = i;
  }
  return graph;
}

static bool allocates(const Steps &steps) {
  return std::any_of(steps.begin(), steps.end(), [](Step s) { return s.kind == THROUGH_SPARE; });
}

static cudaGraph_t make_graph(const Steps &steps, std::mt19937 layout) {
  cudaGraph_t graph = layout() % 2 ? capture(steps, layout) : build(steps, layout), parent;
  if (allocates(steps) || layout() % 3) return graph;
  cudaGraphNode_t child;
  must(cudaGraphCreate(&parent, 0));
  must(cudaGraphAddChildGraphNode(&child, parent, nullptr, 0, graph));
  must(cudaGraphDestroy(graph));
  return parent;
}

// ---- A thread ----

struct Worker {
  std::mt19937 random;
  Cell cells[CELLS] = {};
  std::deque<Steps> kept; // a copy's node reads its salt whenever it runs
  struct Graph {
    cudaGraphExec_t ready;
    Steps *steps;
    unsigned layout;
  } graphs[GRAPHS] = {};

  Step choose_step() {
    const Kind kind = Kind(std::min<unsigned>(random() % (KINDS + 1), MIX));
    return {kind, &cells[random() % CELLS], &cells[random() % CELLS], unsigned(random())};
  }

  // Its earlier launches may still be queued.
  void renew(Graph &graph) {
    const bool updates = graph.ready && !allocates(*graph.steps) && random() % 2;
    Steps &steps =
        kept.emplace_back(updates ? *graph.steps : Steps(1 + random() % MOST_GRAPH_STEPS));
    for (Step &step : steps)
      if (updates)
        step.salt = random();
      else
        step = choose_step();
    if (!updates) graph.layout = random();
    graph.steps = &steps;
    const cudaGraph_t made = make_graph(steps, std::mt19937(graph.layout));
    cudaGraphExecUpdateResultInfo outcome;
    if (graph.ready && !updates) must(cudaGraphExecDestroy(graph.ready));
    must(updates ? cudaGraphExecUpdate(graph.ready, made, &outcome)
                 : cudaGraphInstantiate(&graph.ready, made, 0));
    must(cudaGraphDestroy(made));
  }

  template <class Deed> void in_order(const Steps &steps, cudaStream_t stream, Deed deed) {
    for (const Step &step : steps)
      for (Cell *cell : {step.to, step.from}) must(cudaStreamWaitEvent(stream, cell->used));
    deed();
    for (const Step &step : steps) {
      predict(step);
      for (Cell *cell : {step.to, step.from}) must(cudaEventRecord(cell->used, stream));
    }
  }

  void take_turn(cudaStream_t stream) {
    if (random() % 5) {
      const Step step = choose_step();
      return in_order({step}, stream, [&] { queue(step, stream); });
    }
    Graph &graph = graphs[random() % GRAPHS];
    if (!graph.ready || random() % 2) renew(graph);
    in_order(*graph.steps, stream, [&] { must(cudaGraphLaunch(graph.ready, stream)); });
  }
};

static void run(unsigned seed, int turns, int pause, int *wrong) {
  Worker worker = {std::mt19937(seed)};
  std::mt19937 &random = worker.random;
  cudaStream_t streams[STREAMS] = {cudaStreamLegacy, cudaStreamPerThread};
  for (int i = 2; i < STREAMS; i++) must(cudaStreamCreateWithFlags(&streams[i], i % 2));
  for (Cell &cell : worker.cells) {
    must(cudaMalloc(&cell.device, BYTES));
    must(cudaMallocHost(&cell.pinned, BYTES));
    must(cudaMemset(cell.device, 0, BYTES));
    must(cudaEventCreate(&cell.used));
    must(cudaEventRecord(cell.used));
  }
  for (int turn = 0; turn < turns; turn++) {
    worker.take_turn(streams[random() % STREAMS]);
    if (random() % 16 == 0) must(cudaEventSynchronize(worker.cells[random() % CELLS].used));
    if (random() % 4 == 0 && pause) usleep(pause);
  }
  for (Worker::Graph &graph : worker.graphs)
    if (graph.ready) must(cudaGraphExecDestroy(graph.ready));
  for (Cell &cell : worker.cells) {
    unsigned found[WORDS];
    while (cudaEventQuery(cell.used) == cudaErrorNotReady) continue;
    must(cudaMemcpy(found, cell.device, BYTES, cudaMemcpyDeviceToHost));
    *wrong += memcmp(found, cell.wanted, BYTES) != 0;
    must(cudaFree(cell.device));
    must(cudaFreeHost(cell.pinned));
  }
  must(cudaGetLastError());
}

int main(int count, char **words) {
  if (count < 4) return 2;
  std::vector<int> wrong(atoi(words[2]));
  std::vector<std::thread> threads;
  for (size_t i = 0; i < wrong.size(); i++)
    threads.emplace_back(run, 100 * atoi(words[1]) + i, atoi(words[3]),
                         count > 4 ? atoi(words[4]) : 0, &wrong[i]);
  int total = 0;
  for (size_t i = 0; i < wrong.size(); i++) threads[i].join(), total += wrong[i];
  printf("%d wrong\n", total);
  return total != 0;
}
