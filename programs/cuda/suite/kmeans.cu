// The step of k-means that finds each point's nearest centre. A thread reads its point's line once
// for each centre, so it runs well only while the L1 holds the lines of all running threads.
#include "../common.h"

constexpr int FEATURES = 32, CENTRES = 8;

__host__ __device__ int nearest_centre(const int *point, const int *centres) {
  int nearest = 0, least = 0;
  for (int centre = 0; centre < CENTRES; centre++) {
    int distance = 0;
    for (int k = 0; k < FEATURES; k++) distance += abs(point[k] - centres[centre * FEATURES + k]);
    if (centre == 0 || distance < least) nearest = centre, least = distance;
  }
  return nearest;
}

__global__ void assign(const int *points, const int *centres, int *nearest, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) nearest[i] = nearest_centre(&points[i * FEATURES], centres);
}

int main(int argc, char **argv) {
  int n = size_from(argc, argv, 512, 1000000);
  std::vector<int> points = random_below(1000, n * FEATURES);
  std::vector<int> centres = random_below(1000, CENTRES * FEATURES);
  std::vector<int> nearest(n);
  int *device_nearest = to_device(nearest);
  assign<<<tiles(n, 128), 128>>>(to_device(points), to_device(centres), device_nearest, n);
  for (int i = 0; i < n; i++) nearest[i] = nearest_centre(&points[i * FEATURES], centres.data());
  check("nearest centres", device_nearest, nearest);
}
