// Every width of access and every atomic, on pinned, registered and managed memory, and on a warp's
// worth of all of them at once. The host's bytes beside those that a kernel writes must survive.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

typedef unsigned long long u64;
enum { THREADS = 96, BYTES = 8192 };

template <class T> __global__ void reverse_odd(T *data) {
  T mine = data[THREADS - 1 - threadIdx.x];
  __syncthreads();
  if (threadIdx.x % 2) data[threadIdx.x] = mine;
}

struct Cells {
  unsigned add, low, high, all, any, odd, up, down, swapped, own[THREADS];
  int least, most;
  float sum;
  double fine;
  u64 wide_add, wide_most, wide_swapped, wide_own[THREADS];
  unsigned short half;
};

__global__ void update(Cells *c) {
  unsigned t = threadIdx.x;
  atomicAdd(&c->add, t), atomicMin(&c->low, 1000 - t), atomicMax(&c->high, t * t);
  atomicAnd(&c->all, ~(1u << t % 20)), atomicOr(&c->any, 1u << t % 20), atomicXor(&c->odd, t * t);
  atomicInc(&c->up, 40), atomicDec(&c->down, 40);
  atomicMin(&c->least, 50 - (int)t), atomicMax(&c->most, (int)t - 200);
  atomicAdd(&c->sum, 0.5f * t), atomicAdd(&c->wide_add, (u64)t << 30);
  atomicMax(&c->wide_most, (u64)t << 33);
  if (t % 32 == 0) atomicAdd(&c->fine, 0.25 * t);
  atomicCAS(&c->swapped, 5, 6), atomicCAS(&c->wide_swapped, 5ull << 32, 6ull << 40);
  if (t == 1) atomicCAS(&c->half, (unsigned short)9, (unsigned short)77);
  unsigned old = atomicExch(&c->own[t], 3 * t);
  atomicExch(&c->wide_own[t], (u64)old << 32 | t);
}

// Neighbouring threads go to different kinds of memory in one instruction.
__global__ void mixed(int *const *places, int *out) {
  __shared__ int near[THREADS];
  int t = threadIdx.x;
  near[t] = 1000 * t;
  __syncthreads();
  int *place = t % 5 == 4 ? near : places[t % 5];
  place[t] += t;
  out[t] = ((volatile int *)place)[t];
}

static unsigned digest(const void *bytes, size_t size) {
  unsigned hash = 0;
  for (size_t i = 0; i < size; i++) hash = hash * 31 + ((const unsigned char *)bytes)[i];
  return hash;
}

static void fill(void *bytes) {
  for (int i = 0; i < BYTES; i++) ((unsigned char *)bytes)[i] = i * 7 + i / 256;
}

template <class T> void try_width(void *memory) {
  fill(memory);
  reverse_odd<<<1, THREADS>>>((T *)memory + 3);
  cudaDeviceSynchronize();
  printf(" %08x", digest(memory, BYTES));
}

static void try_all(const char *name, void *memory) {
  printf("%s", name);
  try_width<char>(memory), try_width<short>(memory), try_width<int>(memory);
  try_width<u64>(memory), try_width<int4>(memory);

  Cells *c = (Cells *)memory;
  memset(c, 0, sizeof *c);
  c->low = c->all = ~0u, c->most = -500, c->swapped = 5, c->wide_swapped = 5ull << 32, c->half = 9;
  for (int i = 0; i < THREADS; i++) c->own[i] = i + 1;
  update<<<1, THREADS>>>(c);
  printf(" %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  printf("  %u %u %u %x %x %x %u %u %u %d %d %g %g %llx %llx %llx %u %08x %08x\n", c->add, c->low,
         c->high, c->all, c->any, c->odd, c->up, c->down, c->swapped, c->least, c->most, c->sum,
         c->fine, c->wide_add, c->wide_most, c->wide_swapped, c->half,
         digest(c->own, sizeof c->own), digest(c->wide_own, sizeof c->wide_own));
}

int main() {
  int *pinned, *managed, *device, *out, **places;
  int *registered = (int *)((char *)aligned_alloc(4096, 4 * BYTES) + 4000);
  cudaMallocHost(&pinned, BYTES), cudaMallocManaged(&managed, BYTES), cudaMalloc(&device, BYTES);
  cudaHostRegister(registered, BYTES, cudaHostRegisterDefault);
  try_all("pinned", pinned), try_all("registered", registered), try_all("managed", managed);

  cudaMallocHost(&places, 4 * sizeof *places), cudaMallocHost(&out, THREADS * sizeof *out);
  places[0] = pinned, places[1] = registered, places[2] = managed, places[3] = device;
  for (int i = 0; i < 4; i++) cudaMemset(places[i], i + 1, BYTES);
  cudaDeviceSynchronize();
  mixed<<<1, THREADS>>>(places, out);
  printf("mixed %s", cudaGetErrorName(cudaDeviceSynchronize()));
  printf(" %08x %08x %08x\n", digest(out, THREADS * sizeof *out), digest(pinned, BYTES),
         digest(registered, BYTES));

  cudaHostUnregister(registered);
  reverse_odd<<<1, THREADS>>>(registered);
  printf("unregistered %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
