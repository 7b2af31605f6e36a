// What nvcc accepts, and clang does only once `heddle cc` has mended it.
#include <cstdio>
#include <iostream>

// clang-format off
#define BOTH __host__ __device__
#define MUST_USE [[nodiscard]]
#define API __host__ __device__ [[nodiscard]]
#define UNROLL _Pragma("unroll")

const int warpSize = 32;

__device__ [[nodiscard]] int first() { return 1; }
BOTH [[nodiscard]] [[maybe_unused]] inline int second() { return 2; }
BOTH MUST_USE int third() { return 3; }
API int fourth() { return 4; }
template <class Item> __host__ [[nodiscard]] __device__ Item fifth() { return 5; }
struct Members {
public:
  __device__ [[deprecated("no")]] static int unused() { return 0; }
  __host__ __device__ [[nodiscard]] constexpr int sixth() const { return 6; }
};

__global__ void attributes() {
  __shared__ alignas(64) char aligned[3];
  extern __shared__ __align__(16) char dynamic[];
  volatile size_t address = (size_t)aligned | (size_t)dynamic % 16;
  printf("attributes %d%d%d%d%d%d %d\n", first(), second(), third(), fourth(), fifth<int>(),
         Members().sixth(), (int)(address % 64));
}

struct Empty { Empty() {} ~Empty() {} int x; };
struct Preset { int x = 5; };
struct Busy { __device__ Busy() : x(7) {} int x; };
template <class A, class B> struct Two { Two() {} A a; B b; };
__shared__ Empty outside[2];

template <class Item> __device__ int through_shared(int value) {
  static __shared__ Item one, many[2][3];
  if (threadIdx.x == 1) one.x = value, many[1][2].x = 1;
  __syncthreads();
  return [=] { return one.x + many[1][2].x + (int)(sizeof many / sizeof one); }();
}

__global__ void constructors() {
  __shared__ dim3 shape;
  __shared__ __align__(32) Two<char, Two<int, int>> pairs[warpSize];
  extern __shared__ Preset whole;
  if (threadIdx.x == 1) shape.y = 4, pairs[3].b.a = 5, whole.x = 6, outside[1].x = 7;
  int sums[] = {through_shared<Empty>(10), through_shared<Preset>(20), through_shared<Busy>(30)};
  volatile size_t address = (size_t)pairs;
  if (threadIdx.x == 0)
    printf("constructors %d %d %d %d %d %d %d %d\n", sums[0], sums[1], sums[2], shape.y,
           pairs[3].b.a, whole.x, outside[1].x, (int)(address % 32));
}

// Device code calls the built-in ones all the same, and the host its own.
__device__ int __popc(unsigned) { return -1; }
__device__ float __saturatef(float) { return -1; }
__host__ __device__ float fmaxf(float, float) noexcept { return -1; }
__host__ __device__ int atoi(const char *text) noexcept { return *text; }

__device__ int declared_for_device(int x);
__host__ __device__ int declared_for_device(int x) { return x + 1; }
struct Split { __host__ __device__ int half(int x); };
__host__ __device__ int Split::half(int x) { return x / 2; }

void only_on_host() { std::cout << "host" << std::endl; }
__host__ __device__ void never_in_a_kernel() { if (true) { only_on_host(); } }

__global__ void functions(int seven, char *text) {
  auto place = threadIdx;
  place.y += seven;
  UNROLL
  seven *= 1;
  _Pragma("unroll 2") seven += 0;
  printf("functions %d %g %g %d %d %d %d %u\n", __popc(seven), __saturatef(seven), fmaxf(seven, 2),
         atoi("A"), declared_for_device(seven), Split().half(seven), place.y,
         (unsigned)(text + 3) - (unsigned)text);
}

struct Late;
template <class Item> __device__ Item read_late(Late *late) { return late->value; }
struct Late { int value; };
__global__ void templates() {
  Late late = {3};
  if (blockIdx.y == 1 && threadIdx.x == 2) printf("templates %d\n", read_late<int>(&late));
}

int main() {
  attributes<<<1, 1, 16>>>();
  constructors<<<1, 2, sizeof(Preset)>>>();
  functions<<<1, 1>>>(7, nullptr);
  templates<<<{1, 2}, {3}>>>();
  printf("status %d\n", cudaDeviceSynchronize());
  never_in_a_kernel();
}
// clang-format on
