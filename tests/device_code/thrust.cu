// Thrust's and CUB's scans, sorts and reductions against the host's. They keep pointers and
// integers in the same words, and pass pointers inside structs. It needs nvcc, which brings their
// headers.
#include <algorithm>
#include <cstdio>
#include <cub/cub.cuh>
#include <numeric>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <vector>

static int failures;

static void expect(bool holds, const char *what, size_t count) {
  if (!holds) printf("wrong: %s of %zu\n", what, count);
  failures += !holds;
}

template <class T> bool same(const thrust::device_vector<T> &found, const std::vector<T> &wanted) {
  std::vector<T> copy(found.size());
  thrust::copy(found.begin(), found.end(), copy.begin());
  return copy == wanted;
}

struct by_last_digit {
  template <class T> __host__ __device__ bool operator()(T a, T b) const { return a % 10 < b % 10; }
};

template <class T> void check_thrust(const std::vector<T> &values) {
  size_t count = values.size();
  const thrust::device_vector<T> given(values);
  thrust::device_vector<T> found(count);
  std::vector<T> wanted(count);
  thrust::exclusive_scan(given.begin(), given.end(), found.begin());
  std::exclusive_scan(values.begin(), values.end(), wanted.begin(), T(0));
  expect(same(found, wanted), "exclusive_scan", count);
  thrust::inclusive_scan(given.begin(), given.end(), found.begin());
  std::inclusive_scan(values.begin(), values.end(), wanted.begin());
  expect(same(found, wanted), "inclusive_scan", count);
  expect(thrust::reduce(given.begin(), given.end()) == wanted.back(), "reduce", count);

  found = given, wanted = values;
  thrust::sort(found.begin(), found.end());
  std::sort(wanted.begin(), wanted.end());
  expect(same(found, wanted), "sort", count);
  found = given, wanted = values;
  thrust::stable_sort(found.begin(), found.end(), by_last_digit());
  std::stable_sort(wanted.begin(), wanted.end(), by_last_digit());
  expect(same(found, wanted), "stable_sort", count);
}

// CUB is called twice: to say how much scratch memory it needs, and to work.
template <class Call> void with_scratch(Call call) {
  size_t bytes = 0;
  call(nullptr, bytes);
  thrust::device_vector<char> scratch(bytes);
  call(scratch.data().get(), bytes);
}

static void check_cub(const std::vector<int> &values) {
  int count = values.size();
  thrust::device_vector<int> given(values), found(count);
  int *in = given.data().get(), *out = found.data().get();
  std::vector<int> wanted(count);
  with_scratch(
      [&](void *at, size_t &size) { cub::DeviceScan::ExclusiveSum(at, size, in, out, count); });
  std::exclusive_scan(values.begin(), values.end(), wanted.begin(), 0);
  expect(same(found, wanted), "DeviceScan", count);
  with_scratch(
      [&](void *at, size_t &size) { cub::DeviceRadixSort::SortKeys(at, size, in, out, count); });
  std::partial_sort_copy(values.begin(), values.end(), wanted.begin(), wanted.end());
  expect(same(found, wanted), "DeviceRadixSort", count);
  with_scratch([&](void *at, size_t &size) { cub::DeviceReduce::Max(at, size, in, out, count); });
  expect(found[0] == wanted.back(), "DeviceReduce", count);
}

int main() {
  check_thrust(std::vector<int>(8, 1));
  for (size_t count : {1, 1000, 20011}) {
    std::vector<int> words(count);
    std::vector<long long> pairs(count);
    for (size_t i = 0; i < count; i++) {
      words[i] = int(i * 2654435761U % 20001) - 10000;
      pairs[i] = words[i] * 0x123456789LL;
    }
    check_thrust(words);
    check_thrust(pairs);
    check_cub(words);
  }
  expect(!cudaDeviceSynchronize(), "the last error", 0);
  if (!failures) puts("Thrust and CUB agree with the host");
  return failures != 0;
}
