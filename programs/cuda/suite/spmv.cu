// A sparse matrix times a vector, a row to a thread. Rows differ in length, so lanes fall idle, and
// the vector is read at random.
#include "graph.h"

__host__ __device__ int row_product(int row, const int *starts, const int *columns,
                                    const int *values, const int *x) {
  int sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
  return sum;
}

__global__ void multiply(const int *starts, const int *columns, const int *values, const int *x,
                         int *y, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < n) y[row] = row_product(row, starts, columns, values, x);
}

int main(int argc, char **argv) {
  int n = size_from(argc, argv, 4096, 10000000);
  Graph shape = random_graph(n);
  std::vector<int> values = random_below(100, shape.targets.size()), x = random_below(100, n), y(n);
  int *device_y = to_device(y);
  multiply<<<tiles(n, 128), 128>>>(to_device(shape.starts), to_device(shape.targets),
                                   to_device(values), to_device(x), device_y, n);
  for (int row = 0; row < n; row++)
    y[row] = row_product(row, shape.starts.data(), shape.targets.data(), values.data(), x.data());
  check("sparse product", device_y, y);
}
