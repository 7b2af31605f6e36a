// The cases of test_overlap.py, by name.
#include <atomic>
#include <csignal>
#include <cstdio>
#include <map>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

__device__ volatile int arrived;
__constant__ int table[4];

__global__ void count(int *out, int rounds) {
  int sum = 0;
  for (int i = 0; i < rounds; i++) sum = sum * 3 + i;
  out[blockIdx.x] = sum;
}
__global__ void count_after_telling(volatile int *started, int *out, int rounds) {
  *started = 1;
  for (int i = 0; i < rounds; i++) *out = *out * 3 + i;
}
__global__ void urgent(int *out) { *out = 1; }
__global__ void read_all(const int *in, int *out, int words) {
  int sum = 0;
  for (int i = threadIdx.x; i < words; i += blockDim.x) sum += in[i];
  atomicAdd(out, sum);
}
__global__ void fill(int *out, int value) { out[blockIdx.x * blockDim.x + threadIdx.x] = value; }
__global__ void crash() { __trap(); }

__device__ void meet(int blocks) {
  atomicAdd((int *)&arrived, 1);
  while (arrived < blocks) continue;
}
__global__ void meet_all(int blocks) { meet(blocks); }

// Each of the three has parameters that it loads, local memory and text of its own meanwhile.
struct Words {
  int at[4];
};
__global__ void keep_own(const __grid_constant__ Words words, int index) {
  volatile int local[8];
  for (int i = 0; i < 8; i++) local[(i + index) % 8] = words.at[0];
  printf("kernel %d", words.at[0]);
  meet(3);
  printf(": %d %d %d\n", words.at[index], table[index], local[index]);
}

// The count and the flag share a sector, which the kernel keeps dirty in the L2.
__global__ void count_until_told(volatile int *pair) {
  int rounds = 0;
  while (!pair[1]) pair[0] = ++rounds;
  pair[2] = pair[0] == rounds;
}
__global__ void answer(volatile int *box, int rounds) {
  for (int i = 1; i <= rounds; i++) {
    while (box[0] != i) continue;
    box[1] = i;
  }
}

__global__ void take_turns(volatile int *turn, int first, int end) {
  for (int mine = first; mine < end; mine += 2) {
    while (*turn != mine) continue;
    *turn = mine + 1;
  }
}
__global__ void fetch_when_told(volatile int *flag, cudaTextureObject_t texture, int *out) {
  while (!*flag) continue;
  *out = tex1Dfetch<int>(texture, 0);
}

// These parameters do not fit the bank, and only the first kernel loads them.
struct ManyWords {
  int at[2000];
};
__global__ void load_when_told(volatile int *flag, const __grid_constant__ ManyWords words) {
  while (!*flag) continue;
  *flag = words.at[*flag];
}
__global__ void tell(volatile int *flag, int value, ManyWords) { *flag = value; }

__global__ void keep_much_local(volatile int *flag) {
  volatile int local[2048];
  local[*flag] = 7;
  while (!*flag) continue;
  *flag = local[*flag - 1];
}

static cudaStream_t new_stream(int priority = 0) {
  cudaStream_t stream;
  cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority);
  return stream;
}

static int *device_ints(int count) {
  int *ints;
  cudaMalloc(&ints, count * sizeof *ints), cudaMemset(ints, 0, count * sizeof *ints);
  cudaDeviceSynchronize();
  return ints;
}

static volatile int *pinned_flag() {
  int *flag;
  cudaMallocHost(&flag, sizeof *flag);
  *flag = 0;
  return flag;
}

static int fetch(const int *from) {
  int value;
  cudaDeviceSynchronize(), cudaMemcpy(&value, from, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

static void talk_through(volatile int *box) {
  box[0] = box[1] = box[2] = 0;
  answer<<<1, 1>>>(box, 5);
  for (int i = 1; i <= 5; i++) {
    box[0] = i;
    while (box[1] != i) box[2] = box[2] + 1, usleep(100), box[2] = box[2] - 1;
  }
  cudaDeviceSynchronize();
  printf("%d %d\n", box[1], box[2]);
}

// The L2 has the first word, which is 1. `padding` makes managed memory too large for a mirror.
static int *cached_managed_word(size_t padding) {
  int *word;
  cudaMallocManaged(&word, sizeof *word + padding);
  *word = 1;
  read_all<<<1, 1>>>(word, device_ints(1), 1);
  return word;
}

static void write_managed_from_a_thread(size_t padding) {
  int *word = cached_managed_word(padding), *out = device_ints(2);
  volatile int *started = pinned_flag();
  std::thread writer([=] {
    while (!*started) usleep(100);
    *word = 2;
  });
  count_after_telling<<<1, 1>>>(started, out + 1, 10000);
  writer.join();
  read_all<<<1, 1>>>(word, out, 1);
  printf("%d\n", fetch(out));
}

static void write_managed_from_a_host_function(size_t padding) {
  int *word = cached_managed_word(padding), *out = device_ints(2);
  cudaStream_t one = new_stream(), other = new_stream();
  cudaEvent_t event;
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  cudaEventCreate(&event);
  cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal);
  cudaEventRecord(event, one), cudaStreamWaitEvent(other, event);
  count<<<1, 1, 0, one>>>(out + 1, 3000);
  cudaMemsetAsync(out, 0, sizeof *out, other); // so that the function comes once count runs
  cudaLaunchHostFunc(other, [](void *word) { *(int *)word = 2; }, word);
  read_all<<<1, 1, 0, other>>>(word, out, 1);
  cudaEventRecord(event, other), cudaStreamWaitEvent(one, event);
  cudaStreamEndCapture(one, &graph);
  cudaGraphInstantiate(&runnable, graph), cudaGraphLaunch(runnable, one);
  printf("%d\n", fetch(out));
}

enum { WORDS = 4096, BEYOND_A_MIRROR = 16 << 20 };

static const std::map<std::string, void (*)()> cases = {
    {"alone_then_together",
     [] {
       int *out = device_ints(8), can_overlap;
       count<<<2, 64>>>(out, 300), cudaDeviceSynchronize();
       count<<<2, 64, 0, new_stream()>>>(out, 300), count<<<2, 64, 0, new_stream()>>>(out + 4, 300);
       cudaDeviceGetAttribute(&can_overlap, cudaDevAttrConcurrentKernels, 0);
       printf("%d %d\n", can_overlap, fetch(out) == fetch(out + 5));
     }},
    {"priority",
     [] {
       int *out = device_ints(1000), *other = device_ints(1);
       cudaStream_t late = new_stream(-1), plain = new_stream();
       count<<<400, 256, 0, new_stream()>>>(out, 10);
       urgent<<<1, 1, 0, plain>>>(other);
       cudaMemsetAsync(other, 0, sizeof *other, late); // so that it comes once count has the SMs
       urgent<<<1, 1, 0, late>>>(other);
     }},
    {"priority_beside_a_grid_that_meets",
     [] {
       int *out = device_ints(1);
       cudaStream_t late = new_stream(-1);
       count<<<1, 1, 0, new_stream()>>>(out, 500);
       meet_all<<<4, 1024, 0, new_stream()>>>(4096);
       cudaMemsetAsync(out, 0, sizeof *out, late);
       meet_all<<<4, 1024, 0, late>>>(8192);
       puts(cudaGetErrorName(cudaDeviceSynchronize()));
     }},
    {"own_things",
     [] {
       const int constants[] = {5, 6, 7, 8};
       cudaMemcpyToSymbol(table, constants, sizeof constants);
       for (int i = 1; i <= 3; i++)
         keep_own<<<1, 1, 0, new_stream()>>>(Words{{i, 10 * i, 100 * i, 1000 * i}}, i);
     }},
    {"fault_beside_a_spinner",
     [] {
       meet_all<<<1, 1, 0, new_stream()>>>(2), crash<<<1, 1, 0, new_stream()>>>();
       puts(cudaGetErrorName(cudaDeviceSynchronize()));
       cudaDeviceReset();
       meet_all<<<4, 1024>>>(4096); // it needs every SM back
       puts(cudaGetErrorName(cudaDeviceSynchronize()));
     }},
    {"interrupt_two_spinners",
     [] {
       meet_all<<<1, 1, 0, new_stream()>>>(3), meet_all<<<1, 1, 0, new_stream()>>>(3);
       void *memory;
       cudaMalloc(&memory, 4); // returns once both spin
       raise(SIGINT), pause();
     }},
    {"read_again",
     [] {
       int *in = device_ints(WORDS), *out = device_ints(1), one = 1;
       fill<<<WORDS / 256, 256>>>(in, 2);
       read_all<<<1, 256>>>(in, out, WORDS), read_all<<<1, 256>>>(in, out, WORDS);
       cudaMemcpy(in + 1001, &one, sizeof one, cudaMemcpyHostToDevice);
       read_all<<<1, 256>>>(in, out, WORDS);
       printf("%d\n", fetch(out) - 6 * WORDS);
     }},
    {"read_managed_again",
     [] {
       int *in, *out = device_ints(1);
       cudaMallocManaged(&in, WORDS * sizeof *in);
       fill<<<WORDS / 256, 256>>>(in, 2);
       read_all<<<1, 256>>>(in, out, WORDS), read_all<<<1, 256>>>(in, out, WORDS);
       cudaDeviceSynchronize(), in[1001]--;
       read_all<<<1, 256>>>(in, out, WORDS);
       printf("%d\n", fetch(out) - 6 * WORDS);
     }},
    {"copy_into_a_dirty_sector",
     [] {
       int *pair = device_ints(3), *seen, one = 1;
       cudaMallocHost(&seen, sizeof *seen);
       cudaStream_t copying = new_stream();
       count_until_told<<<1, 1, 0, new_stream()>>>(pair);
       for (*seen = 0; *seen < 100; cudaStreamSynchronize(copying))
         cudaMemcpyAsync(seen, pair, sizeof *seen, cudaMemcpyDeviceToHost, copying);
       cudaMemcpyAsync(pair + 1, &one, sizeof one, cudaMemcpyHostToDevice, copying);
       printf("%d\n", fetch(pair + 2));
     }},
    {"talk_through_managed_memory",
     [] {
       int *box;
       cudaMallocManaged(&box, 3 * sizeof *box), talk_through(box);
     }},
    {"talk_beside_managed_memory",
     [] {
       int *box, *managed;
       cudaMallocManaged(&managed, 1), cudaMallocHost(&box, 3 * sizeof *box), talk_through(box);
     }},
    {"write_managed_meanwhile",
     [] {
       for (size_t padding : {0, +BEYOND_A_MIRROR})
         write_managed_from_a_thread(padding), write_managed_from_a_host_function(padding);
     }},
    {"exit_while_polling_much_managed_memory",
     [] {
       int *flag;
       cudaMallocManaged(&flag, BEYOND_A_MIRROR);
       *flag = 0, take_turns<<<1, 1>>>(flag, 1, 2);
     }},
    {"take_turns",
     [] {
       int *turn = device_ints(1);
       for (int first : {0, 1}) take_turns<<<1, 1, 0, new_stream()>>>(turn, first, 100);
       printf("%d\n", fetch(turn));
     }},
    {"large_parameters",
     [] {
       int *flag = device_ints(1);
       ManyWords words = {};
       words.at[1999] = 7;
       load_when_told<<<1, 1, 0, new_stream()>>>(flag, words);
       tell<<<1, 1, 0, new_stream()>>>(flag, 1999, {});
       printf("%d\n", fetch(flag));
     }},
    {"allocate_beside_local_memory",
     [] {
       volatile int *flag = pinned_flag();
       size_t bytes;
       void *all;
       keep_much_local<<<1, 1, 0, new_stream()>>>(flag);
       cudaMemGetInfo(&bytes, nullptr);
       if (!cudaMalloc(&all, bytes)) cudaMemset(all, 0, bytes), cudaStreamSynchronize(0);
       *flag = 1;
       cudaDeviceSynchronize();
       printf("%d %s\n", *flag, cudaGetErrorName(cudaMalloc(&all, bytes)));
     }},
    {"textures_beside_a_spinner",
     [] {
       volatile int *flag = pinned_flag();
       int *texels = device_ints(8), *out = device_ints(1);
       const cudaTextureDesc sampling = {};
       cudaResourceDesc resource = {cudaResourceTypeLinear};
       resource.res.linear = {texels, cudaCreateChannelDesc<int>(), 32};
       cudaTextureObject_t used, other;
       fill<<<1, 8>>>(texels, 7);
       cudaCreateTextureObject(&used, &resource, &sampling, nullptr);
       fetch_when_told<<<1, 1>>>(flag, used, out);
       cudaDestroyTextureObject(used);
       resource.res.linear.devPtr = out;
       cudaCreateTextureObject(&other, &resource, &sampling, nullptr);
       *flag = 1;
       printf("%d\n", fetch(out));
     }},
    {"terminate_a_forked_child",
     [] {
       volatile int *flag = pinned_flag();
       take_turns<<<1, 1>>>(flag, 1, 2);
       int status;
       if (fork() == 0) raise(SIGTERM), _exit(0);
       wait(&status), *flag = 1;
       printf("%d %s\n", WIFSIGNALED(status), cudaGetErrorName(cudaDeviceSynchronize()));
     }},
    {"query_behind_a_host_function",
     [] {
       static std::atomic<bool> has_run;
       int *out = device_ints(1 << 20);
       cudaEvent_t filled;
       cudaEventCreate(&filled);
       cudaMemsetAsync(out, 1, 4 << 20), cudaEventRecord(filled);
       cudaLaunchHostFunc(0, [](void *) { has_run = true; }, nullptr);
       cudaMalloc(&out, 4); // which lets the device catch up
       while (!has_run) continue;
       puts(cudaGetErrorName(cudaEventQuery(filled)));
     }},
    {"polls",
     [] {
       enum { BYTES = 8 << 20 };
       int *out = device_ints(BYTES / 4), *pinned, kernel_polls = 0, copy_polls = 0;
       cudaMallocHost(&pinned, BYTES);
       for (count<<<1, 1>>>(out, 60000); cudaStreamQuery(0);) kernel_polls++;
       cudaMemcpyAsync(out, pinned, BYTES, cudaMemcpyHostToDevice);
       while (cudaStreamQuery(0)) copy_polls++;
       cudaMemcpyAsync(out, pinned, BYTES, cudaMemcpyHostToDevice), usleep(600000);
       printf("%d %d %s\n", kernel_polls, copy_polls, cudaGetErrorName(cudaStreamQuery(0)));
     }},
};

int main(int, char **words) { cases.at(words[1])(); }
