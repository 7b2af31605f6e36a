// Cube maps and gathers.
#include <cstdio>
#include <initializer_list>

__device__ float results[256];

template <class T> cudaTextureObject_t make_texture(const T *texels, cudaExtent extent, unsigned flags, cudaTextureDesc sampling) {
  cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  cudaResourceDesc resource = {};
  cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags);
  cudaMemcpy3DParms copy = {};
  copy.extent = {extent.width, extent.height, extent.depth ? extent.depth : 1};
  copy.srcPtr = {(void *)texels, extent.width * sizeof(T), extent.width, extent.height};
  copy.dstArray = resource.res.array.array, copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
  cudaTextureObject_t texture = 0;
  if (cudaError_t error = cudaCreateTextureObject(&texture, &resource, &sampling, nullptr)) printf("error %d\n", error);
  return texture;
}

void print_results(int count) {
  if (cudaError_t error = cudaDeviceSynchronize()) printf(" error %d", error);
  decltype(results) copy = {};
  cudaMemcpyFromSymbol(copy, results, sizeof copy);
  for (int i = 0; i < count; i++) printf(" %.9g", copy[i]);
  puts("");
}

// The first 27 directions are the corners, edges and middles, where faces tie.
__device__ float3 direction(int i) {
  if (i < 27) return make_float3(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1);
  return make_float3(i * 37 % 101 - 50, i * 53 % 103 - 51, i * 71 % 107 - 53);
}
__global__ void look(cudaTextureObject_t t) {
  float3 d = direction(threadIdx.x);
  results[threadIdx.x] = texCubemap<float>(t, d.x, d.y, d.z);
}
__global__ void look_in_layers(cudaTextureObject_t t) {
  float3 d = direction(threadIdx.x + 27);
  results[threadIdx.x] = texCubemapLayered<float>(t, d.x, d.y, d.z, threadIdx.x % 4 - 1);
}

__constant__ float places[][2] = {{1.25f, 1.75f}, {0.25f, 0.25f}, {3.75f, 2.5f}, {1.499f, 1.497f}, {-1.25f, 5.25f}, {9, -3}};
template <class T> __global__ void gather(cudaTextureObject_t t, float scale, int channel) {
  T four = tex2Dgather<T>(t, places[threadIdx.x][0] * scale, places[threadIdx.x][1] * scale, channel);
  float *out = results + 4 * threadIdx.x;
  out[0] = four.x, out[1] = four.y, out[2] = four.z, out[3] = four.w;
}

int main() {
  float ramp[192];
  uchar4 colours[16];
  short2 pairs[16];
  for (int i = 0; i < 192; i++) ramp[i] = i + 1;
  for (int i = 0; i < 16; i++) colours[i] = make_uchar4(i + 1, i + 51, i + 101, i + 201), pairs[i] = make_short2(-i - 1, i + 101);
  for (int normalized : {1, 0})
    for (int linear : {0, 1})
      for (int mode = 0; mode < 4; mode++) {
        cudaTextureDesc sampling = {};
        for (auto &axis : sampling.addressMode) axis = (cudaTextureAddressMode)mode;
        sampling.filterMode = (cudaTextureFilterMode)linear, sampling.normalizedCoords = normalized;
        look<<<1, 64>>>(make_texture(ramp, {4, 4, 6}, cudaArrayCubemap, sampling));
        printf("cube, normalized %d, linear %d, mode %d:", normalized, linear, mode), print_results(64);
        gather<float4><<<1, 6>>>(make_texture(ramp, {4, 4, 0}, cudaArrayTextureGather, sampling), normalized ? 0.25f : 1, 0);
        printf("gather, normalized %d, linear %d, mode %d:", normalized, linear, mode), print_results(24);
      }
  cudaTextureDesc sampling = {};
  for (int channel = 0; channel < 4; channel++) {
    gather<uchar4><<<1, 2>>>(make_texture(colours, {4, 4, 0}, cudaArrayTextureGather, sampling), 1, channel);
    printf("channel %d of four:", channel), print_results(8);
    gather<short4><<<1, 2>>>(make_texture(pairs, {4, 4, 0}, cudaArrayTextureGather, sampling), 1, channel);
    printf("channel %d of two:", channel), print_results(8);
  }
  gather<float4><<<1, 2>>>(make_texture(ramp, {4, 4, 0}, 0, sampling), 1, 0);
  printf("without the flag:"), print_results(8);
  sampling.readMode = cudaReadModeNormalizedFloat;
  gather<float4><<<1, 2>>>(make_texture(colours, {4, 4, 0}, cudaArrayTextureGather, sampling), 1, 1);
  printf("as floats:"), print_results(8);
  sampling = {};
  sampling.normalizedCoords = 1;
  look_in_layers<<<1, 16>>>(make_texture(ramp, {4, 4, 12}, cudaArrayCubemap | cudaArrayLayered, sampling));
  printf("layers:"), print_results(16);
}
