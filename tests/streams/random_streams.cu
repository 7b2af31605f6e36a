// Threads queue random copies, kernels, events and host functions, and compare what those leave
// with a serial order's result. Usage: random_streams SEED THREADS STEPS [PAUSE_MICROSECONDS]
//
// Work on a cell first waits for the event of that cell's last user, so it has just one right
// result.
#include <cstdio>
#include <cstdlib>
#include <random>
#include <thread>
#include <unistd.h>
#include <vector>

constexpr int CELLS = 6, STREAMS = 5, WORDS = 32;
constexpr size_t BYTES = WORDS * sizeof(unsigned);

static void must(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorName(error));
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

static void take_step(std::mt19937 &random, cudaStream_t stream, Cell &to, const Cell &from) {
  unsigned salt = random(), *spare;
  switch (random() % 6) {
  case 0:
    must(cudaMemsetAsync(to.device, salt & 255, BYTES / 2, stream));
    memset(to.wanted, salt & 255, BYTES / 2);
    break;
  case 1:
    must(cudaMemcpyAsync(to.pinned, from.device, BYTES, cudaMemcpyDeviceToHost, stream));
    must(cudaLaunchHostFunc(stream, flip, to.pinned));
    must(cudaMemcpyAsync(to.device, to.pinned, BYTES, cudaMemcpyHostToDevice, stream));
    memmove(to.wanted, from.wanted, BYTES);
    flip(to.wanted);
    break;
  case 2:
    to.wanted[salt % WORDS] = salt;
    must(cudaMemcpyAsync(to.device + salt % WORDS, &salt, sizeof salt, cudaMemcpyDefault, stream));
    break;
  case 3:
    must(cudaMallocAsync(&spare, BYTES, stream));
    must(cudaMemcpyAsync(spare, from.device, BYTES, cudaMemcpyDeviceToDevice, stream));
    mix<<<1, WORDS, 0, stream>>>(to.device, spare, salt);
    must(cudaFreeAsync(spare, stream));
    for (int i = 0; i < WORDS; i++) to.wanted[i] = to.wanted[i] * 31 + from.wanted[i] + salt;
    break;
  default:
    mix<<<1, WORDS, 0, stream>>>(to.device, from.device, salt);
    for (int i = 0; i < WORDS; i++) to.wanted[i] = to.wanted[i] * 31 + from.wanted[i] + salt;
  }
}

static void run(unsigned seed, int steps, int pause, int *wrong) {
  std::mt19937 random(seed);
  cudaStream_t streams[STREAMS] = {cudaStreamLegacy, cudaStreamPerThread};
  for (int i = 2; i < STREAMS; i++) must(cudaStreamCreateWithFlags(&streams[i], i % 2));
  Cell cells[CELLS] = {};
  for (Cell &cell : cells) {
    must(cudaMalloc(&cell.device, BYTES));
    must(cudaMallocHost(&cell.pinned, BYTES));
    must(cudaMemset(cell.device, 0, BYTES));
    must(cudaEventCreate(&cell.used));
    must(cudaEventRecord(cell.used));
  }
  for (int step = 0; step < steps; step++) {
    cudaStream_t stream = streams[random() % STREAMS];
    Cell &to = cells[random() % CELLS], &from = cells[random() % CELLS];
    for (Cell *cell : {&to, &from}) must(cudaStreamWaitEvent(stream, cell->used));
    take_step(random, stream, to, from);
    for (Cell *cell : {&to, &from}) must(cudaEventRecord(cell->used, stream));
    if (random() % 16 == 0) must(cudaEventSynchronize(cells[random() % CELLS].used));
    if (random() % 4 == 0 && pause) usleep(pause);
  }
  for (Cell &cell : cells) {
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
