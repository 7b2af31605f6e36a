// What stops a kernel that uses a surface. A fault ends the context, so each case has a process.
#include <cstdio>
#include <sys/wait.h>
#include <unistd.h>

enum Access { READ_1D, READ_2D, READ_3D, READ_LAYER, WRITE_2D, READ_WIDE };
const cudaSurfaceBoundaryMode ZERO = cudaBoundaryModeZero, CLAMP = cudaBoundaryModeClamp, TRAP = cudaBoundaryModeTrap;
struct Case {
  const char *name;
  Access access;
  cudaSurfaceBoundaryMode mode;
  int x, y, z;
  cudaExtent extent;
  unsigned flags;
};

__global__ void touch(cudaSurfaceObject_t s, Case c, unsigned *out) {
  if (c.access == READ_1D) *out = surf1Dread<unsigned>(s, c.x, c.mode);
  if (c.access == READ_2D) *out = surf2Dread<unsigned>(s, c.x, c.y, c.mode);
  if (c.access == READ_3D) *out = surf3Dread<unsigned>(s, c.x, c.y, c.z, c.mode);
  if (c.access == READ_LAYER) *out = surf2DLayeredread<unsigned>(s, c.x, c.y, c.z, c.mode);
  if (c.access == WRITE_2D) surf2Dwrite(1u, s, c.x, c.y, c.mode);
  if (c.access == READ_WIDE) {
    uint2 pair = surf2Dread<uint2>(s, c.x, c.y, c.mode);
    *out = pair.x + pair.y;
  }
}

void run(const Case &c) {
  cudaChannelFormatDesc format = cudaCreateChannelDesc<unsigned>();
  cudaResourceDesc resource = {};
  cudaMalloc3DArray(&resource.res.array.array, &format, c.extent, c.flags | cudaArraySurfaceLoadStore);
  unsigned texels[18], *out, value = 0;
  for (int i = 0; i < 18; i++) texels[i] = 0x01010101 * (i + 1);
  cudaMemcpy3DParms copy = {};
  copy.extent = {3, c.extent.height ? c.extent.height : 1, c.extent.depth ? c.extent.depth : 1};
  copy.srcPtr = {texels, 12, 12, copy.extent.height};
  copy.dstArray = resource.res.array.array, copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
  cudaSurfaceObject_t surface;
  cudaCreateSurfaceObject(&surface, &resource);
  cudaMalloc(&out, 4), cudaMemset(out, 0, 4);
  touch<<<1, 1>>>(surface, c, out);
  int error = cudaDeviceSynchronize();
  cudaMemcpy(&value, out, 4, cudaMemcpyDeviceToHost);
  printf("%s: error %d, value %x\n", c.name, error, value);
}

int main() {
  const Case cases[] = {
      {"read past a row", READ_2D, TRAP, 12, 0, 0, {3, 3, 0}},
      {"write above", WRITE_2D, TRAP, 0, -1, 0, {3, 3, 0}},
      {"read across a row's end", READ_WIDE, TRAP, 8, 0, 0, {3, 3, 0}},
      {"read past the layers", READ_LAYER, TRAP, 0, 0, 2, {3, 3, 2}, cudaArrayLayered},
      {"misaligned, trap", READ_2D, TRAP, 6, 0, 0, {3, 3, 0}},
      {"misaligned, clamp", READ_2D, CLAMP, 6, 0, 0, {3, 3, 0}},
      {"misaligned, zero", READ_2D, ZERO, 6, 0, 0, {3, 3, 0}},
      {"misaligned write", WRITE_2D, ZERO, 6, 0, 0, {3, 3, 0}},
      {"misaligned outside, trap", READ_2D, TRAP, 18, 0, 0, {3, 3, 0}},
      {"misaligned outside, clamp", READ_2D, CLAMP, 18, 0, 0, {3, 3, 0}},
      {"misaligned outside, zero", READ_2D, ZERO, 18, 0, 0, {3, 3, 0}},
      {"1d of a plane", READ_1D, TRAP, 4, 0, 0, {3, 3, 0}},
      {"1d of a plane, zero", READ_1D, ZERO, 4, 0, 0, {3, 3, 0}},
      {"2d of a line", READ_2D, TRAP, 4, 0, 0, {3, 0, 0}},
      {"2d of a volume", READ_2D, TRAP, 4, 1, 0, {3, 3, 2}},
      {"2d of layers", READ_2D, TRAP, 4, 1, 0, {3, 3, 2}, cudaArrayLayered},
      {"3d of a plane", READ_3D, TRAP, 4, 1, 0, {3, 3, 0}},
      {"3d of layers", READ_3D, TRAP, 4, 1, 1, {3, 3, 2}, cudaArrayLayered},
      {"3d of layers, zero", READ_3D, ZERO, 4, 1, 1, {3, 3, 2}, cudaArrayLayered},
      {"layer of a volume", READ_LAYER, TRAP, 4, 1, 1, {3, 3, 2}},
      {"layer of a plane", READ_LAYER, TRAP, 4, 1, 0, {3, 3, 0}},
  };
  for (const Case &c : cases) {
    fflush(stdout);
    if (fork() == 0) return run(c), 0;
    wait(nullptr);
  }
}
