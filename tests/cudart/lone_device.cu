// Questions about other devices, whose answers are an H100's; and two of C++'s rarer overloads.
__global__ void idle() {}

int main() {
  int value, devices[] = {0, 7};
  printf("%d %d\n", cudaDeviceGetP2PAttribute(&value, cudaDevP2PAttrAccessSupported, 0, 0),
         cudaDeviceGetP2PAttribute(&value, cudaDevP2PAttrAccessSupported, 0, 7));
  printf("%d %d %d\n", cudaSetValidDevices(devices, 1), cudaSetValidDevices(devices + 1, 1),
         cudaSetValidDevices(nullptr, 0));

  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaGraphNode_t node;
  cudaGraphExecUpdateResult result;
  cudaGraphCreate(&graph, 0);
  cudaGraphInstantiate(&ready, graph);
  cudaGraphAddEmptyNode(&node, graph, nullptr, 0);
  cudaError_t error = cudaGraphExecUpdate(ready, graph, nullptr, &result);
  printf("%d %d\n", error, result);

  int grid, block;
  error = cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(&grid, &block, idle,
                                                                  [](int n) { return 4 * n; });
  printf("%d %d\n", error, block);
}
