// Breadth-first search, a launch to a level. Only the threads of the frontier work, each on its own
// number of edges, and they touch memory at random.
#include "graph.h"

constexpr int UNSEEN = -1;

// Returns whether it found a new node.
__host__ __device__ bool visit(int node, int level, const int *starts, const int *targets,
                               int *levels) {
  bool found = false;
  if (levels[node] != level) return false;
  for (int k = starts[node]; k < starts[node + 1]; k++)
    if (levels[targets[k]] == UNSEEN) levels[targets[k]] = level + 1, found = true;
  return found;
}

__global__ void expand(int level, const int *starts, const int *targets, int *levels, int *deepest,
                       int n) {
  int node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node < n && visit(node, level, starts, targets, levels)) *deepest = level + 1;
}

int main(int argc, char **argv) {
  int n = size_from(argc, argv, 4096, 10000000);
  Graph graph = random_graph(n);
  std::vector<int> levels(n, UNSEEN);
  levels[0] = 0;
  int *starts = to_device(graph.starts), *targets = to_device(graph.targets);
  int *device_levels = to_device(levels), *deepest = to_device(std::vector<int>{0});
  for (int level = 0; from_device(deepest, 1)[0] == level; level++)
    expand<<<tiles(n, 128), 128>>>(level, starts, targets, device_levels, deepest, n);

  for (int level = 0, deepest_here = 0; deepest_here == level; level++)
    for (int node = 0; node < n; node++)
      if (visit(node, level, graph.starts.data(), graph.targets.data(), levels.data()))
        deepest_here = level + 1;
  check("levels", device_levels, levels);
}
