// Arrays, textures and surfaces through the driver API. Link with -lcuda.
#include <cstdio>
#include <cstring>
#include <cuda.h>
#include <cuda_runtime.h>

#define DO(call)                                                                                   \
  if (int result = call) printf("%s: %d\n", #call, result)
#define SHOW(call) printf("%s: %d\n", #call, (int)(call))

template <class T> __global__ void fetch(cudaTextureObject_t texture, float x, float y, float *out) {
  *out = tex2D<T>(texture, x, y);
}
__global__ void fetch_index(cudaTextureObject_t texture, float *out) { *out = tex1Dfetch<float2>(texture, 3).y; }
__global__ void fetch_volume(cudaTextureObject_t texture, float *out) { *out = tex3D<float>(texture, 1.5f, 0.5f, 1.5f); }
__global__ void negate(cudaSurfaceObject_t surface) {
  surf2Dwrite(-surf2Dread<float>(surface, 4 * threadIdx.x, threadIdx.y), surface, 4 * threadIdx.x, threadIdx.y);
}

static float *out, numbers[64], back[64];

static CUresult make(CUarray *array, size_t width, size_t height, CUarray_format format, unsigned channels) {
  CUDA_ARRAY_DESCRIPTOR shape = {width, height, format, channels};
  return cuArrayCreate(array, &shape);
}

static CUDA_MEMCPY2D into(CUarray array, const void *host, size_t width, size_t height) {
  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_HOST, copy.srcHost = host, copy.srcPitch = width;
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY, copy.dstArray = array;
  copy.WidthInBytes = width, copy.Height = height;
  return copy;
}

static void show_rows(const char *label, CUarray array) {
  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_ARRAY, copy.srcArray = array;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST, copy.dstHost = back, copy.dstPitch = 20;
  copy.WidthInBytes = 20, copy.Height = 3;
  DO(cuMemcpy2D(&copy));
  printf("%s", label);
  for (int i = 0; i < 15; i++) printf(" %g", back[i]);
  puts("");
}

static CUresult texture_of(CUtexObject *texture, CUarray array, unsigned flags, int filter = 0) {
  CUDA_RESOURCE_DESC resource = {};
  CUDA_TEXTURE_DESC sampling = {};
  resource.res.array.hArray = array;
  sampling.flags = flags, sampling.filterMode = (CUfilter_mode)filter;
  return cuTexObjectCreate(texture, &resource, &sampling, nullptr);
}

template <class T> static void sample(const char *label, CUarray array, unsigned flags, int filter, float x, float y) {
  CUtexObject texture;
  if (int result = texture_of(&texture, array, flags, filter)) return (void)printf("%s: %d\n", label, result);
  CUDA_TEXTURE_DESC sampling;
  cudaTextureDesc runtimes;
  fetch<T><<<1, 1>>>(texture, x, y, out);
  DO(cuCtxSynchronize());
  DO(cuTexObjectGetTextureDesc(&sampling, texture));
  DO(cudaGetTextureObjectTextureDesc(&runtimes, texture));
  printf("%s: %g, flags %u, read mode %d\n", label, *out, sampling.flags, runtimes.readMode);
  DO(cuTexObjectDestroy(texture));
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  cudaMallocHost(&out, sizeof *out);
  for (int i = 0; i < 64; i++) numbers[i] = i;
  CUarray plane, other, line, bytes, words, volume;
  CUDA_ARRAY_DESCRIPTOR shape;
  CUDA_ARRAY3D_DESCRIPTOR box = {4, 2, 3, CU_AD_FORMAT_FLOAT, 1, 0};

  SHOW(make(&plane, 0, 3, CU_AD_FORMAT_FLOAT, 1));
  SHOW(make(&plane, 5, 3, CU_AD_FORMAT_FLOAT, 3));
  SHOW(make(&plane, 5, 3, CU_AD_FORMAT_FLOAT, 0));
  SHOW(make(&plane, 5, 3, (CUarray_format)7, 1));
  SHOW(make(&plane, 1 << 20, 3, CU_AD_FORMAT_FLOAT, 1));
  DO(make(&plane, 5, 3, CU_AD_FORMAT_FLOAT, 1));
  DO(make(&other, 5, 3, CU_AD_FORMAT_FLOAT, 1));
  DO(make(&line, 16, 0, CU_AD_FORMAT_FLOAT, 1));
  DO(make(&bytes, 4, 2, CU_AD_FORMAT_UNSIGNED_INT8, 1));
  DO(make(&words, 4, 2, CU_AD_FORMAT_SIGNED_INT32, 1));
  DO(cuArray3DCreate(&volume, &box));
  SHOW(cuArrayGetDescriptor(&shape, volume));
  DO(cuArrayGetDescriptor(&shape, line));
  printf("line %zu %zu %d %u\n", shape.Width, shape.Height, shape.Format, shape.NumChannels);
  cudaArray_t runtimes;
  cudaChannelFormatDesc format = cudaCreateChannelDesc<short2>();
  DO(cudaMallocArray(&runtimes, &format, 7, 2, cudaArraySurfaceLoadStore));
  DO(cuArray3DGetDescriptor(&box, (CUarray)runtimes));
  printf("runtime's %zu %zu %zu %d %u %u\n", box.Width, box.Height, box.Depth, box.Format, box.NumChannels, box.Flags);

  // Copies of boxes.
  CUDA_MEMCPY2D copy = into(plane, numbers, 20, 3);
  DO(cuMemcpy2D(&copy));
  copy = into(plane, numbers + 40, 8, 2), copy.dstXInBytes = 12, copy.dstY = 1;
  DO(cuMemcpy2DAsync(&copy, 0));
  show_rows("plane", plane);
  copy.dstXInBytes = 16;
  SHOW(cuMemcpy2D(&copy));
  copy.dstXInBytes = 2;
  SHOW(cuMemcpy2D(&copy));
  copy = into(other, numbers, 6, 2);
  SHOW(cuMemcpy2D(&copy));
  copy = into(plane, numbers, 20, 3);
  DO(cuMemcpy2D(&copy));
  copy = into(other, nullptr, 20, 3), copy.srcMemoryType = CU_MEMORYTYPE_ARRAY, copy.srcArray = plane;
  DO(cuMemcpy2D(&copy));
  show_rows("other", other);
  copy = into(bytes, nullptr, 4, 2), copy.srcMemoryType = CU_MEMORYTYPE_ARRAY, copy.srcArray = plane;
  SHOW(cuMemcpy2D(&copy));
  CUDA_MEMCPY3D deep = {};
  deep.srcMemoryType = CU_MEMORYTYPE_HOST, deep.srcHost = numbers, deep.srcPitch = 16, deep.srcHeight = 2;
  deep.dstMemoryType = CU_MEMORYTYPE_ARRAY, deep.dstArray = volume;
  deep.WidthInBytes = 16, deep.Height = 2, deep.Depth = 3;
  DO(cuMemcpy3D(&deep));
  deep.dstZ = 1;
  SHOW(cuMemcpy3D(&deep));

  // Copies of runs.
  CUdeviceptr linear;
  DO(cuMemAlloc(&linear, 1024));
  DO(cuMemcpyHtoA(line, 0, numbers, 64));
  DO(cuMemcpyAtoD(linear, line, 16, 32));
  DO(cuMemcpyDtoA(line, 0, linear, 8));
  DO(cuMemcpyHtoAAsync(line, 60, numbers + 50, 4, 0));
  DO(cuMemcpyAtoA(line, 8, plane, 12, 8));
  DO(cuMemcpyAtoHAsync(back, line, 0, 64, 0));
  DO(cuCtxSynchronize());
  printf("line %g %g %g %g %g %g\n", back[0], back[1], back[2], back[3], back[4], back[15]);
  SHOW(cuMemcpyHtoA(line, 60, numbers, 8));
  SHOW(cuMemcpyHtoA(line, 2, numbers, 4));
  SHOW(cuMemcpyHtoA(line, 0, numbers, 6));
  SHOW(cuMemcpyAtoH(back, line, 0, 0));
  SHOW(cuMemcpyHtoA(other, 12, numbers + 20, 24));
  SHOW(cuMemcpyHtoA(other, 44, numbers + 30, 4));
  show_rows("run", other);

  // Textures.
  const unsigned char small[] = {0, 51, 102, 153, 204, 255, 1, 2};
  const int large[] = {1, -2, 3, -4, 5, -6, 7, -8};
  copy = into(bytes, small, 4, 2);
  DO(cuMemcpy2D(&copy));
  copy = into(words, large, 16, 2);
  DO(cuMemcpy2D(&copy));
  sample<float>("floats", plane, 0, 0, 2.5f, 1.5f);
  sample<float>("floats as integers", plane, CU_TRSF_READ_AS_INTEGER, 0, 2.5f, 1.5f);
  sample<float>("floats, filtered", plane, 0, 1, 2, 1);
  sample<float>("floats, wrapped", plane, CU_TRSF_NORMALIZED_COORDINATES, 0, 1.3f, 0.5f);
  sample<float>("bytes", bytes, 0, 0, 1.5f, 0.5f);
  sample<unsigned char>("bytes as integers", bytes, CU_TRSF_READ_AS_INTEGER, 0, 1.5f, 0.5f);
  sample<int>("words", words, 0, 0, 1.5f, 1.5f);
  sample<int>("words as integers", words, CU_TRSF_READ_AS_INTEGER, 0, 1.5f, 1.5f);
  CUtexObject texture;
  SHOW(texture_of(&texture, plane, 0x1000));
  DO(texture_of(&texture, volume, 0));
  fetch_volume<<<1, 1>>>(texture, out);
  DO(cuCtxSynchronize());
  printf("volume %g\n", *out);

  CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_LINEAR}, found;
  CUDA_TEXTURE_DESC sampling = {};
  resource.res.linear = {linear, CU_AD_FORMAT_FLOAT, 2, 256};
  DO(cuMemcpyHtoD(linear, numbers, 256));
  DO(cuTexObjectCreate(&texture, &resource, &sampling, nullptr));
  fetch_index<<<1, 1>>>(texture, out);
  DO(cuCtxSynchronize());
  DO(cuTexObjectGetResourceDesc(&found, texture));
  printf("linear %g, %d %d %u %zu\n", *out, found.resType, found.res.linear.format, found.res.linear.numChannels,
         found.res.linear.sizeInBytes);
  resource.resType = CU_RESOURCE_TYPE_PITCH2D;
  resource.res.pitch2D = {linear, CU_AD_FORMAT_FLOAT, 1, 5, 4, 64};
  DO(cuTexObjectCreate(&texture, &resource, &sampling, nullptr));
  fetch<float><<<1, 1>>>(texture, 2.5f, 3.5f, out);
  DO(cuCtxSynchronize());
  DO(cuTexObjectGetResourceDesc(&found, texture));
  printf("pitched %g, %zu %zu %zu\n", *out, found.res.pitch2D.width, found.res.pitch2D.height, found.res.pitch2D.pitchInBytes);
  resource.res.pitch2D.pitchInBytes = 20;
  SHOW(cuTexObjectCreate(&texture, &resource, &sampling, nullptr));
  resource.resType = (CUresourcetype)9;
  SHOW(cuTexObjectCreate(&texture, &resource, &sampling, nullptr));

  // Surfaces.
  CUsurfObject surface;
  resource.resType = CU_RESOURCE_TYPE_PITCH2D;
  SHOW(cuSurfObjectCreate(&surface, &resource));
  box = {5, 3, 0, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_SURFACE_LDST};
  DO(cuArrayDestroy(other));
  DO(cuArray3DCreate(&other, &box));
  copy = into(other, numbers + 1, 20, 3);
  DO(cuMemcpy2D(&copy));
  resource = {CU_RESOURCE_TYPE_ARRAY}, resource.res.array.hArray = other;
  DO(cuSurfObjectCreate(&surface, &resource));
  negate<<<1, dim3(5, 2)>>>(surface);
  show_rows("surface", other);
  DO(cuSurfObjectGetResourceDesc(&found, surface));
  SHOW(found.res.array.hArray == other);
  SHOW(cuSurfObjectDestroy(surface));
  SHOW(cudaGetLastError());
  SHOW(cuTexObjectDestroy(0));
  SHOW(cuArrayDestroy(nullptr));
  SHOW(cuArrayGetDescriptor(&shape, nullptr));
  copy.dstArray = nullptr;
  SHOW(cuMemcpy2D(&copy));
  SHOW(texture_of(&texture, nullptr, 0));
}
