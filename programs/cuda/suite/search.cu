// Binary searches in one sorted table. The first steps share a few lines and the last share none,
// so each doubling of a cache holds one more step.
#include <algorithm>

#include "../common.h"

constexpr int QUERIES = 16384, LARGEST = 1 << 30;

__global__ void search(const int *table, int n, const int *queries, int *places) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int low = 0;
  for (int high = n, query = queries[i]; low < high;) {
    int middle = (low + high) / 2;
    if (table[middle] < query)
      low = middle + 1;
    else
      high = middle;
  }
  places[i] = low;
}

int main(int argc, char **argv) {
  int n = size_from(argc, argv, 16384, 100000000);
  std::vector<int> table = random_below(LARGEST, n), queries = random_below(LARGEST, QUERIES);
  std::sort(table.begin(), table.end());
  std::vector<int> places(QUERIES);
  int *device_places = to_device(places);
  search<<<QUERIES / 128, 128>>>(to_device(table), n, to_device(queries), device_places);
  for (int i = 0; i < QUERIES; i++)
    places[i] = int(std::lower_bound(table.begin(), table.end(), queries[i]) - table.begin());
  check("places", device_places, places);
}
