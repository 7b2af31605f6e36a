// What a random CUDA program stands on: operations that are defined for every operand, and a main
// that runs each trial on the device and on the host.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <pthread.h>

#define BOTH __host__ __device__
#define CALLED __host__ __device__ __attribute__((noinline))

typedef unsigned char u8;
typedef signed char s8;
typedef unsigned short u16;
typedef short s16;
typedef unsigned u32;
typedef int s32;
typedef unsigned long long u64;
typedef long long s64;
typedef float f32;
typedef double f64;

// A thread has WORDS words of its own in each space, and reaches another's only between barriers.
enum { THREADS = 48, WORDS = 16, TABLE_WORDS = 256 };

struct record {
  u8 a;
  s16 b;
  u32 c;
  u64 d;
  f32 e;
};

template <class T> BOTH T divisor(T b) { return b == 0 || b == T(-1) ? T(3) : b; }

// Neither compiler may fuse these.
#ifdef __CUDA_ARCH__
BOTH inline f32 times(f32 a, f32 b) { return __fmul_rn(a, b); }
BOTH inline f64 times(f64 a, f64 b) { return __dmul_rn(a, b); }
#else
template <class T> BOTH T times(T a, T b) {
  volatile T product = a * b;
  return product;
}
#endif

BOTH inline s32 whole(f64 a) { return a > -2e9 && a < 2e9 ? s32(a) : 7; }

BOTH inline u64 mix(u64 hash, u64 value) {
  return (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 + value;
}

BOTH inline u64 bits(f64 a) {
  u64 word;
  memcpy(&word, &a, sizeof word);
  return a == a ? word : 1;
}

// ---- Pointers as integers. Each of these gives back the address that it takes. ----

// Neither compiler knows what comes out, so the translator must work it out for itself.
BOTH inline u64 opaque(u64 value) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+l"(value));
#endif
  return value;
}

BOTH inline u64 tagged(u64 address, u64 tag) {
  return opaque(address | tag << 48 | (tag & 3)) & 0xfffffffffffc;
}

BOTH inline u64 in_halves(u64 address, u32 key) {
  union {
    u64 whole;
    u32 halves[2];
  } parts = {address};
  parts.halves[key & 1] ^= key;
  parts.whole = opaque(parts.whole);
  parts.halves[key & 1] ^= key;
  return parts.whole;
}

BOTH inline u64 in_pages(u64 address, u32 page) {
  return opaque(address / page) * page + opaque(address % page);
}

BOTH inline u64 from_other(u64 address, u64 other) { return other + opaque(address - other); }

BOTH inline u64 through_memory(u64 address, u32 *array) {
  volatile u32 *words = array;
  u32 low = words[0], high = words[1];
  words[0] = u32(address), words[1] = u32(address >> 32);
  address = words[0] | u64(words[1]) << 32;
  words[0] = low, words[1] = high;
  return address;
}

union handle {
  u32 *pointer;
  u64 number;
};
CALLED inline handle moved(handle from, s64 bytes) { return {(u32 *)(from.number + bytes)}; }
BOTH inline u64 by_value(u64 address, s64 distance) {
  return moved(moved({(u32 *)address}, distance), -u64(distance)).number;
}

// A base from which the array is `first` words away, and a word at an index from such a base.
template <class T> BOTH u64 far_base(u64 address, T first) {
  return opaque(address - u64(first) * 4);
}
template <class T> BOTH u32 &word_at(u64 base, T index) { return *(u32 *)(base + u64(index) * 4); }

// ---- How threads work together. On the host, each is a thread too. ----

struct totals {
  u64 sum;
  s32 peak;
};
__device__ totals device_totals;
static totals host_totals;
static pthread_barrier_t host_barrier;
static pthread_mutex_t host_lock = PTHREAD_MUTEX_INITIALIZER;
static u64 host_offers[THREADS];

#ifdef __CUDA_ARCH__
BOTH inline void add_to_total(u64 value) { atomicAdd(&device_totals.sum, value); }
BOTH inline void raise_peak(s32 value) { atomicMax(&device_totals.peak, value); }
BOTH inline void meet() { __syncthreads(); }
BOTH inline u32 count(u32, bool holds) { return __syncthreads_count(holds); }
BOTH inline u64 shuffle(u32 id, u64 value, u32 flips) {
  return __shfl_xor_sync(id < 32 ? ~0u : (1u << (THREADS - 32)) - 1, value, flips);
}
#else
BOTH inline void add_to_total(u64 value) {
  __atomic_fetch_add(&host_totals.sum, value, __ATOMIC_RELAXED);
}
BOTH inline void raise_peak(s32 value) {
  pthread_mutex_lock(&host_lock);
  if (value > host_totals.peak) host_totals.peak = value;
  pthread_mutex_unlock(&host_lock);
}
BOTH inline void meet() { pthread_barrier_wait(&host_barrier); }
BOTH inline u32 count(u32 id, bool holds) {
  u32 total = 0;
  host_offers[id] = holds;
  meet();
  for (u64 offer : host_offers) total += offer;
  meet();
  return total;
}
BOTH inline u64 shuffle(u32 id, u64 value, u32 flips) {
  host_offers[id] = value;
  meet();
  value = host_offers[id ^ flips];
  meet();
  return value;
}
#endif

// ---- A trial on each side ----

typedef u64 trial(u32 id, const u32 *table, u32 *global, u32 *shared);

// What a trial reads and leaves.
struct memory {
  alignas(16) u32 table[TABLE_WORDS], global[THREADS * WORDS];
  u64 results[THREADS];
};

template <trial run>
BOTH void run_thread(u32 id, const u32 *table, u32 *global, u32 *shared, u64 *results) {
  for (int i = 0; i < WORDS; i++) shared[id * WORDS + i] = table[id + i];
  results[id] = run(id, table, global + id * WORDS, shared + id * WORDS);
}

template <trial run> __global__ void launch(const u32 *table, u32 *global, u64 *results) {
  __shared__ __align__(16) u32 shared[THREADS * WORDS];
  run_thread<run>(threadIdx.x, table, global, shared, results);
}

// The same, with arguments that look like no pointers to what they reach.
template <trial run> __global__ void launch_far(u64 base, s64 distance, handle tagged_results) {
  __shared__ __align__(16) u32 shared[THREADS * WORDS];
  memory *all = (memory *)(base + distance);
  run_thread<run>(threadIdx.x, all->table, all->global, shared,
                  (u64 *)(tagged_results.number >> 8));
}

template <trial run> void start(memory *all) {
  launch<run><<<1, THREADS>>>(all->table, all->global, all->results);
}

template <trial run> void start_far(memory *all) {
  u64 base = u64(&host_totals);
  launch_far<run><<<1, THREADS>>>(base, u64(all) - base, {(u32 *)(u64(all->results) << 8 | 0x5a)});
}

static memory on_host, *on_device;

template <trial run> void *host_thread(void *id) {
  alignas(16) static u32 shared[THREADS * WORDS];
  run_thread<run>(u32(size_t(id)), on_host.table, on_host.global, shared, on_host.results);
  return nullptr;
}

static bool agrees(const char *name, void (*start_kernel)(memory *), void *(*thread)(void *)) {
  if (!on_device) {
    cudaMallocManaged(&on_device, sizeof *on_device);
    pthread_barrier_init(&host_barrier, nullptr, THREADS);
  }
  for (int i = 0; i < TABLE_WORDS; i++)
    on_host.table[i] = u32(mix(mix(i, 1), 2) >> (32 + i % 5 * 7));
  for (int i = 0; i < THREADS * WORDS; i++) on_host.global[i] = on_host.table[i % TABLE_WORDS];
  *on_device = on_host;
  totals found = host_totals = {};
  cudaMemcpyToSymbol(device_totals, &found, sizeof found);
  start_kernel(on_device);
  cudaError_t error = cudaGetLastError();
  if (!error) error = cudaMemcpyFromSymbol(&found, device_totals, sizeof found);
  if (error) {
    printf("%s: %s\n", name, cudaGetErrorString(error));
    return false;
  }

  pthread_t threads[THREADS];
  for (size_t id = 0; id < THREADS; id++)
    if (pthread_create(&threads[id], nullptr, thread, (void *)id)) abort();
  for (pthread_t each : threads) pthread_join(each, nullptr);
  for (u32 id = 0; id < THREADS; id++) {
    if (on_device->results[id] == on_host.results[id]) continue;
    printf("%s: thread %u has %llx on the device, %llx on the host\n", name, id,
           on_device->results[id], on_host.results[id]);
    return false;
  }
  bool same = !memcmp(on_device->global, on_host.global, sizeof on_host.global) &&
              found.sum == host_totals.sum && found.peak == host_totals.peak;
  if (!same) printf("%s: global memory differs\n", name);
  return same;
}

#define AGREES(trial, start) agrees(#trial, start<trial>, host_thread<trial>)
