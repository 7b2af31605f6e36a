// Accesses that reach across the end of a surface's row, and the sizes that a kernel is told.
#include <cstdio>
#include <initializer_list>

__device__ unsigned found[4];

// Every byte is used, or ptxas would narrow the access.
template <class T> __global__ void read_edge(cudaSurfaceObject_t s, int row_bytes) {
  int last = (row_bytes - 1) / sizeof(T) * sizeof(T);
  T values[] = {surf2Dread<T>(s, last, 0, cudaBoundaryModeZero),
                surf2Dread<T>(s, last, 0, cudaBoundaryModeClamp),
                surf2Dread<T>(s, 256, 0, cudaBoundaryModeClamp)};
  for (int i = 0; i < 3; i++) {
    found[i] = 0;
    for (int byte = 0; byte < sizeof(T); byte++) found[i] += ((unsigned char *)&values[i])[byte];
  }
}

__global__ void ask(cudaSurfaceObject_t s) {
  asm("suq.width.b32 %0, [%1];" : "=r"(found[0]) : "l"(s));
  asm("suq.height.b32 %0, [%1];" : "=r"(found[1]) : "l"(s));
  asm("suq.depth.b32 %0, [%1];" : "=r"(found[2]) : "l"(s));
}

void show() {
  unsigned values[3];
  cudaMemcpyFromSymbol(values, found, sizeof values);
  printf("  %u %u %u", values[0], values[1], values[2]);
}

template <class T> cudaSurfaceObject_t make(cudaExtent extent, unsigned flags = 0) {
  cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  cudaResourceDesc resource = {};
  cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags | cudaArraySurfaceLoadStore);
  unsigned char row[256];
  for (int i = 0; i < 256; i++) row[i] = i + 1;
  if (!extent.depth)
    cudaMemcpy2DToArray(resource.res.array.array, 0, 0, row, 256, extent.width * sizeof(T), 1,
                        cudaMemcpyHostToDevice);
  cudaSurfaceObject_t surface;
  cudaCreateSurfaceObject(&surface, &resource);
  return surface;
}

template <class T> void edges(size_t width) {
  cudaSurfaceObject_t s = make<T>({width, 2, 0});
  int bytes = width * sizeof(T);
  printf("%zu of %zu bytes:", width, sizeof(T));
  read_edge<unsigned char><<<1, 1>>>(s, bytes), show();
  read_edge<unsigned short><<<1, 1>>>(s, bytes), show();
  read_edge<unsigned><<<1, 1>>>(s, bytes), show();
  read_edge<uint2><<<1, 1>>>(s, bytes), show();
  read_edge<uint4><<<1, 1>>>(s, bytes), show();
  printf("\n");
}

int main() {
  for (size_t width : {1, 3, 5, 17, 18, 19, 20, 21, 24, 28, 31}) edges<unsigned char>(width);
  for (size_t width : {1, 9, 10, 11}) edges<unsigned short>(width);
  for (size_t width : {1, 5, 6, 7}) edges<unsigned>(width);
  for (size_t width : {1, 3}) edges<uint2>(width);
  for (cudaSurfaceObject_t s : {make<int>({5, 0, 0}), make<int>({5, 3, 0}), make<int>({5, 3, 2}),
                                make<int>({5, 0, 2}, cudaArrayLayered),
                                make<int>({5, 3, 2}, cudaArrayLayered)})
    ask<<<1, 1>>>(s), show();
  printf("\n%s\n", cudaGetErrorName(cudaGetLastError()));
}
