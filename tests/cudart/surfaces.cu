// Surfaces of every shape, size and boundary mode, against PTX's rules worked out on the host.
// It prints a line for each difference. The calls' errors are those that an H100 gave.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <vector>

#define EXPECT(...) ((__VA_ARGS__) || printf("line %d: %s\n", __LINE__, #__VA_ARGS__))

enum Shape { LINE, PLANE, VOLUME, LINES, PLANES, CUBE, CUBES };
const struct {
  size_t height, depth;
  unsigned flags;
} shapes[] = {{0, 0},
              {3, 0},
              {3, 2},
              {0, 2, cudaArrayLayered},
              {3, 2, cudaArrayLayered},
              {3, 6, cudaArrayCubemap},
              {3, 12, cudaArrayCubemap | cudaArrayLayered}};

// An array, and the bytes that it should hold.
struct Image {
  cudaArray_t array;
  cudaResourceDesc resource = {};
  cudaSurfaceObject_t surface = 0;
  cudaExtent size;
  size_t row_bytes;
  std::vector<unsigned char> bytes;

  template <class Texel> Image(Texel, Shape shape, size_t width = 3) {
    cudaChannelFormatDesc format = cudaCreateChannelDesc<Texel>();
    auto [height, depth, flags] = shapes[shape];
    cudaMalloc3DArray(&array, &format, {width, height, depth}, flags | cudaArraySurfaceLoadStore);
    size = {width, height ? height : 1, depth ? depth : 1};
    row_bytes = width * sizeof(Texel);
    for (size_t i = 0; i < row_bytes * size.height * size.depth; i++) bytes.push_back(i % 251 + 1);
    copy(bytes.data(), cudaMemcpyHostToDevice);
    resource.res.array.array = array;
    EXPECT(cudaCreateSurfaceObject(&surface, &resource) == cudaSuccess);
  }
  ~Image() { cudaDestroySurfaceObject(surface), cudaFreeArray(array); }

  void copy(void *host, cudaMemcpyKind kind) {
    cudaMemcpy3DParms copy = {};
    bool in = kind == cudaMemcpyHostToDevice;
    (in ? copy.dstArray : copy.srcArray) = array;
    (in ? copy.srcPtr : copy.dstPtr) = {host, row_bytes, row_bytes, size.height};
    copy.extent = size, copy.kind = kind;
    EXPECT(cudaMemcpy3D(&copy) == cudaSuccess);
  }
  bool is_as_expected() {
    std::vector<unsigned char> found(bytes.size());
    copy(found.data(), cudaMemcpyDeviceToHost);
    return found == bytes;
  }
  template <class T> T &at(size_t x, size_t row) { return *(T *)&bytes[row * row_bytes + x]; }
};

__device__ uint4 results[8];
template <class T> T result(int index) {
  T value;
  EXPECT(cudaMemcpyFromSymbol(&value, results, sizeof value, index * sizeof value) == cudaSuccess);
  return value;
}

#define EXCHANGE(name, ...)                                                                        \
  *(T *)results = name##read<T>(s, __VA_ARGS__, mode), name##write(value, s, __VA_ARGS__, mode)
template <class T, bool any_shape>
__global__ void exchange(cudaSurfaceObject_t s, Shape shape, int3 at, T value,
                         cudaSurfaceBoundaryMode mode) {
  switch (any_shape ? shape : PLANE) {
  case LINE: EXCHANGE(surf1D, at.x); break;
  case PLANE: EXCHANGE(surf2D, at.x, at.y); break;
  case VOLUME: EXCHANGE(surf3D, at.x, at.y, at.z); break;
  case LINES: EXCHANGE(surf1DLayered, at.x, at.z); break;
  case PLANES: EXCHANGE(surf2DLayered, at.x, at.y, at.z); break;
  case CUBE: EXCHANGE(surfCubemap, at.x, at.y, at.z); break;
  case CUBES: EXCHANGE(surfCubemapLayered, at.x, at.y, at.z); break;
  }
}

template <class T, bool any_shape = false> void check_accesses(Shape shape = PLANE) {
  const int3 places[] = {{1, 1, 1}, {-1, 0, 1}, {3, 1, 0}, {2, -1, 0},
                         {0, 3, 1}, {2, 0, -1}, {0, 1, 12}};
  Image image(T(), shape);
  int serial = 0;
  for (auto mode : {cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap})
    for (int3 at : places) {
      if (!shapes[shape].height) at.y = 0;
      if (!shapes[shape].depth) at.z = 0;
      int last = image.size.depth - 1;
      int x = std::clamp(at.x, 0, 2), y = std::clamp<int>(at.y, 0, image.size.height - 1);
      int z = shape == VOLUME ? std::clamp(at.z, 0, last) : std::min<unsigned>(at.z, last);
      bool happens = mode == cudaBoundaryModeClamp || (x == at.x && y == at.y && z == at.z);
      if (!happens && mode == cudaBoundaryModeTrap) continue;

      T value, expected = {};
      for (size_t i = 0; i < sizeof value; i++) ((unsigned char *)&value)[i] = 255 - serial++;
      T &texel = image.at<T>(x * sizeof(T), z * image.size.height + y);
      if (happens) expected = texel, texel = value;
      exchange<T, any_shape>
          <<<1, 1>>>(image.surface, shape, {at.x * (int)sizeof(T), at.y, at.z}, value, mode);
      T found = result<T>(0);
      if (memcmp(&found, &expected, sizeof found) || !image.is_as_expected())
        printf("%zu bytes, shape %d, mode %d, at %d %d %d\n", sizeof(T), shape, mode, at.x, at.y,
               at.z);
    }
}

// Rows of 11 bytes: a wide access is still aligned, and one across a row's end is outside.
__global__ void write_wide(cudaSurfaceObject_t s) {
  surf2Dwrite(make_uint2(0, 0), s, 0, 1);
  surf2Dwrite(0u, s, 8, 1, cudaBoundaryModeZero);
  *(int *)results = surf2Dread<signed char>(s, 8, 0);
}

void check_odd_rows() {
  Image image((unsigned char)0, PLANE, 11);
  unsigned char run[20], back[20];
  for (int i = 0; i < 20; i++) image.bytes[7 + i] = run[i] = 200 + i;
  EXPECT(cudaMemcpyToArray(image.array, 7, 0, run, 20, cudaMemcpyHostToDevice) == cudaSuccess);
  EXPECT(cudaMemcpyFromArray(back, image.array, 7, 0, 20, cudaMemcpyDeviceToHost) == cudaSuccess);
  EXPECT(memcmp(run, back, 20) == 0 && image.is_as_expected());
  write_wide<<<1, 1>>>(image.surface);
  memset(&image.bytes[11], 0, 8);
  EXPECT(result<int>(0) == 201 - 256 && image.is_as_expected());
}

#define REDUCE(form, place, letter, value)                                                         \
  asm volatile("sured.b." form " [%0, {" place "}], %1;" ::"l"(s), letter(value))
__global__ void reduce(cudaSurfaceObject_t s) {
  int n = threadIdx.x - 5;
  REDUCE("add.2d.u32.trap", "0, 0", "r", n);
  REDUCE("min.2d.s32.trap", "4, 0", "r", n);
  REDUCE("max.2d.u32.trap", "8, 0", "r", n);
  REDUCE("and.2d.b32.trap", "12, 0", "r", ~(n & 0x101));
  REDUCE("or.2d.b32.clamp", "64, -1", "r", n & 0xc0);
  REDUCE("add.2d.s32.zero", "64, 1", "r", n);
  REDUCE("add.2d.u64.trap", "0, 1", "l", n * (1LL << 28));
  REDUCE("min.2d.s64.clamp", "64, 1", "l", (long long)n);
}

void check_reductions() {
  Image image(0u, PLANE, 6);
  reduce<<<2, 32>>>(image.surface);
  const long long sum = 2 * (31 * 32 / 2 - 5 * 32);
  image.at<int>(0, 0) += sum, image.at<int>(4, 0) = -5, image.at<int>(8, 0) = -1;
  image.at<int>(12, 0) &= ~0x101, image.at<int>(20, 0) |= 0xc0;
  image.at<long long>(0, 1) += sum << 28, image.at<long long>(16, 1) = -5;
  EXPECT(image.is_as_expected());
}

#define QUERY(what, field) asm("suq." what ".b32 %0, [%1];" : "=r"(results->field) : "l"(s))
__global__ void query(cudaSurfaceObject_t s) {
  QUERY("width", x);
  QUERY("height", y);
  QUERY("depth", z);
}

void check_queries() {
  Image volume(short2(), VOLUME, 5), planes(short2(), PLANES, 7);
  query<<<1, 1>>>(volume.surface);
  uint4 found = result<uint4>(0);
  EXPECT(found.x == 5 && found.y == 3 && found.z == 2);
  query<<<1, 1>>>(planes.surface);
  found = result<uint4>(0);
  EXPECT(found.x == 7 && found.y == 3 && found.z == 2);
}

__global__ void paint(cudaSurfaceObject_t s, float base) {
  surf2Dwrite(base + threadIdx.x + 10 * threadIdx.y, s, 4 * threadIdx.x, threadIdx.y);
}
__global__ void sample(cudaTextureObject_t t) {
  ((float *)results)[threadIdx.x] = tex2D<float>(t, threadIdx.x, 2.5f);
}

void check_later_fetches() {
  Image image(0.f, PLANE, 7);
  cudaTextureDesc sampling = {};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &image.resource, &sampling, nullptr);
  for (float base : {0.f, 256.f}) {
    paint<<<1, dim3(7, 3)>>>(image.surface, base);
    sample<<<1, 7>>>(texture);
    for (int x = 0; x < 7; x++) EXPECT(result<float>(x) == base + 20 + x);
  }
  cudaDestroyTextureObject(texture);
}

void check_calls() {
  Image image(0.f, PLANE);
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaSurfaceObject_t surface = 0;
  cudaResourceDesc back = {}, plain = {}, linear = {cudaResourceTypeLinear};
  EXPECT(cudaGetSurfaceObjectResourceDesc(&back, image.surface) == cudaSuccess);
  EXPECT(back.resType == cudaResourceTypeArray && back.res.array.array == image.array);
  EXPECT(cudaGetSurfaceObjectResourceDesc(&back, 0) == cudaErrorInvalidValue);
  EXPECT(cudaCreateSurfaceObject(nullptr, &image.resource) == cudaErrorInvalidValue);
  EXPECT(cudaCreateSurfaceObject(&surface, nullptr) == cudaErrorInvalidValue);
  EXPECT(cudaCreateSurfaceObject(&surface, &plain) == cudaErrorInvalidResourceHandle);
  cudaMalloc(&linear.res.linear.devPtr, 1024);
  linear.res.linear.desc = format, linear.res.linear.sizeInBytes = 1024;
  EXPECT(cudaCreateSurfaceObject(&surface, &linear) == cudaErrorInvalidValue);
  cudaMallocArray(&plain.res.array.array, &format, 8, 4);
  EXPECT(cudaCreateSurfaceObject(&surface, &plain) == cudaSuccess);
  EXPECT(cudaDestroySurfaceObject(0) == cudaSuccess);
  EXPECT(cudaDestroySurfaceObject(surface) == cudaSuccess);
  EXPECT(cudaGetSurfaceObjectResourceDesc(&back, surface) == cudaErrorInvalidValue);
  EXPECT(cudaDestroySurfaceObject(surface) == cudaSuccess);

  auto is_refused = [&](cudaExtent extent, unsigned flags) {
    cudaArray_t array;
    return cudaMalloc3DArray(&array, &format, extent, flags) == cudaErrorInvalidValue;
  };
  EXPECT(is_refused({4, 3, 6}, cudaArrayCubemap) && is_refused({4, 4, 12}, cudaArrayCubemap));
  EXPECT(is_refused({4, 4, 8}, cudaArrayCubemap | cudaArrayLayered));
  EXPECT(is_refused({4, 4, 4}, cudaArrayTextureGather));
}

int main() {
  for (int shape = LINE; shape <= CUBES; shape++) check_accesses<unsigned, true>((Shape)shape);
  check_accesses<unsigned char>(), check_accesses<char2>(), check_accesses<uchar4>();
  check_accesses<short>(), check_accesses<short4>(), check_accesses<float2>();
  check_accesses<int4>();
  check_odd_rows();
  check_reductions();
  check_queries();
  check_later_fetches();
  EXPECT(cudaGetLastError() == cudaSuccess);
  check_calls();
  puts("done");
}
