// A random graph in compressed rows. As in real ones, most nodes have few edges and some have many.
#pragma once
#include "../common.h"

struct Graph {
  std::vector<int> starts; // node i's edges are those from starts[i] up to starts[i + 1]
  std::vector<int> targets;
};

inline Graph random_graph(int nodes) {
  Graph graph{{0}, {}};
  for (int rank : random_below(64, nodes))
    graph.starts.push_back(graph.starts.back() + 2 + 64 / (rank + 1));
  graph.targets = random_below(nodes, graph.starts.back());
  return graph;
}
