// Conditional nodes: graphs whose kernels choose what runs next, and how often.
#include "show.h"

using Condition = cudaGraphConditionalHandle;
__device__ int trail[64], steps;
__global__ void note(int mark) { trail[steps++] = mark; }
__global__ void choose(Condition condition, const int *value) {
  cudaGraphSetConditional(condition, *value);
}
__global__ void count_down(Condition condition, int *left) {
  cudaGraphSetConditional(condition, --*left > 0);
}

static cudaGraph_t graph, other, *bodies;
static cudaGraphExec_t ready, second;
static cudaGraphNode_t node, conditional;
static Condition condition, inner;
static cudaStream_t stream;
static int *x, *shared;

template <class Body> static void capture_into(cudaGraph_t target, Body body) {
  size_t count = 0;
  cudaGraphGetNodes(target, nullptr, &count);
  cudaGraphNode_t all[16];
  if (count) cudaGraphGetNodes(target, all, &count);
  cudaStreamBeginCaptureToGraph(stream, target, all, nullptr, count, cudaStreamCaptureModeRelaxed);
  body();
  if (cudaStreamEndCapture(stream, nullptr)) puts("the capture failed");
}

static void add_note(cudaGraph_t target, int mark) {
  capture_into(target, [&] { note<<<1, 1, 0, stream>>>(mark); });
}

// It follows all that the graph has so far.
static cudaError_t add(cudaGraph_t target, Condition on, int type, unsigned size) {
  size_t count = 0;
  cudaGraphGetNodes(target, nullptr, &count);
  cudaGraphNode_t all[16];
  if (count) cudaGraphGetNodes(target, all, &count);
  cudaGraphNodeParams given = {cudaGraphNodeTypeConditional};
  given.conditional = {on, (cudaGraphConditionalNodeType)type, size, nullptr};
  cudaError_t error = cudaGraphAddNode(&conditional, target, all, nullptr, count, &given);
  if (error == cudaSuccess) bodies = given.conditional.phGraph_out;
  return error;
}

static void start(unsigned first = 0, unsigned flags = 0) {
  cudaGraphCreate(&graph, 0);
  cudaGraphConditionalHandleCreate(&condition, graph, first, flags);
}

static void show_trail(const char *label) {
  int marks[64], count = 0;
  if (cudaDeviceSynchronize()) puts("the launch failed");
  cudaMemcpyFromSymbol(&count, steps, sizeof count);
  cudaMemcpyFromSymbol(marks, trail, sizeof marks);
  show_values(label, marks, count);
  cudaMemcpyToSymbol(steps, &(count = 0), sizeof count);
}

static void run(const char *label, int value) {
  cudaMemcpy(x, &value, sizeof value, cudaMemcpyHostToDevice);
  printf("%d: ", value);
  cudaGraphLaunch(ready, stream);
  show_trail(label);
}

static void build_choice(int type, unsigned size, int first_mark) {
  start();
  capture_into(graph, [] { choose<<<1, 1, 0, stream>>>(condition, x); });
  add(graph, condition, type, size);
  for (unsigned i = 0; i < size; i++) add_note(bodies[i], first_mark + i);
  add_note(graph, 99);
}

static void choices(const char *label, int type, unsigned size) {
  build_choice(type, size, 10);
  cudaGraphInstantiate(&ready, graph);
  cudaGraphDestroy(graph);
  for (int value : {0, 1, 2, 3, -1}) run(label, value);
  cudaGraphExecDestroy(ready);
}

// The outer loop counts x[0] down, and the inner one x[1], which the outer sets to 2.
static void loops() {
  start(1, cudaGraphCondAssignDefault);
  add(graph, condition, cudaGraphCondTypeWhile, 1);
  cudaGraph_t outer = bodies[0];
  SHOW(cudaGraphConditionalHandleCreate(&inner, outer));
  capture_into(outer, [] {
    note<<<1, 1, 0, stream>>>(1);
    cudaMemcpyAsync(x + 1, shared, sizeof *x, cudaMemcpyHostToDevice, stream);
    choose<<<1, 1, 0, stream>>>(inner, x + 1);
  });
  SHOW(add(outer, inner, cudaGraphCondTypeWhile, 1));
  add_note(bodies[0], 2);
  capture_into(bodies[0], [] { count_down<<<1, 1, 0, stream>>>(inner, x + 1); });
  capture_into(outer, [] { count_down<<<1, 1, 0, stream>>>(condition, x); });
  add_note(graph, 99);
  *shared = 2;
  SHOW(cudaGraphInstantiate(&ready, graph));
  run("nested", 3), run("nested", 1);
  cudaGraphLaunch(ready, stream), cudaGraphLaunch(ready, 0);
  cudaGraphExecDestroy(ready), cudaGraphDestroy(graph);
  show_trail("destroyed after two launches");
}

// A condition takes its default value once a launch, and not in each round of a loop.
static void defaults() {
  for (bool is_the_bodys : {true, false}) {
    start(1, cudaGraphCondAssignDefault);
    add(graph, condition, cudaGraphCondTypeWhile, 1);
    cudaGraph_t outer = bodies[0];
    cudaGraphConditionalHandleCreate(&inner, is_the_bodys ? outer : graph, 1,
                                     cudaGraphCondAssignDefault);
    SHOW(add(outer, inner, cudaGraphCondTypeIf, 2));
    add_note(bodies[0], 1), add_note(bodies[1], 0);
    cudaMemset(x + 1, 0, sizeof *x);
    capture_into(outer, [] {
      choose<<<1, 1, 0, stream>>>(inner, x + 1);
      count_down<<<1, 1, 0, stream>>>(condition, x);
    });
    SHOW(cudaGraphInstantiate(&ready, graph));
    run("defaults", 3), run("defaults", 2);
    cudaGraphExecDestroy(ready), cudaGraphDestroy(graph);
  }
}

static void updates() {
  build_choice(cudaGraphCondTypeIf, 2, 10);
  cudaGraphInstantiate(&ready, graph);
  size_t count = 1;
  cudaGraphGetNodes(bodies[0], &node, &count);
  int mark = 7;
  void *arguments[] = {&mark};
  cudaKernelNodeParams launch = {(void *)note, 1, 1, 0, arguments, nullptr};
  SHOW(cudaGraphExecKernelNodeSetParams(ready, node, &launch));
  run("changed", 1);
  SHOW(cudaGraphNodeSetEnabled(ready, node, 0));
  run("disabled", 1);
  cudaGraphNodeSetEnabled(ready, node, 1);
  cudaGraphExecUpdateResultInfo info;
  build_choice(cudaGraphCondTypeIf, 2, 20);
  SHOW(cudaGraphExecUpdate(ready, graph, &info));
  cudaGraphDestroy(graph);
  run("updated", 1), run("updated", 0);
  build_choice(cudaGraphCondTypeSwitch, 2, 30);
  SHOW(cudaGraphExecUpdate(ready, graph, &info));
  printf("another type: %d\n", info.result);
  build_choice(cudaGraphCondTypeIf, 1, 30);
  SHOW(cudaGraphExecUpdate(ready, graph, &info));
  printf("another size: %d\n", info.result);
}

static void wrong_calls() {
  start();
  cudaGraphCreate(&other, 0);
  SHOW(cudaGraphConditionalHandleCreate(nullptr, graph));
  SHOW(cudaGraphConditionalHandleCreate(&inner, nullptr));
  SHOW(cudaGraphConditionalHandleCreate(&inner, graph, 0, 2));
  SHOW(add(graph, condition, cudaGraphCondTypeIf, 0));
  SHOW(add(graph, condition, cudaGraphCondTypeIf, 3));
  SHOW(add(graph, condition, cudaGraphCondTypeWhile, 2));
  SHOW(add(graph, condition, cudaGraphCondTypeSwitch, 0));
  SHOW(add(graph, condition, 3, 1));
  start();
  cudaGraphInstantiateParams how = {};
  SHOW(cudaGraphInstantiateWithParams(&ready, graph, &how));
  printf("an unused condition: %d\n", how.result_out);
  SHOW(add(graph, condition, cudaGraphCondTypeIf, 1));
  cudaGraphNodeType type;
  cudaGraphNodeGetType(conditional, &type);
  printf("type %d\n", type);
  cudaGraph_t body = bodies[0];
  SHOW(cudaGraphChildGraphNodeGetGraph(conditional, &other));
  SHOW(add(graph, condition, cudaGraphCondTypeIf, 1));
  SHOW(cudaGraphClone(&other, graph));
  cudaGraphCreate(&other, 0);
  SHOW(cudaGraphAddChildGraphNode(&node, other, nullptr, 0, graph));
  SHOW(cudaGraphInstantiate(&ready, graph));
  SHOW(cudaGraphInstantiate(&second, graph));
  SHOW(cudaGraphExecDestroy(ready));
  cudaHostNodeParams host = {[](void *) {}, nullptr};
  SHOW(cudaGraphAddHostNode(&node, body, nullptr, 0, &host));
  SHOW(cudaGraphInstantiateWithParams(&ready, graph, &how));
  printf("a host node in a body: %d\n", how.result_out);
}

int main() {
  cudaStreamCreate(&stream);
  cudaMalloc(&x, 2 * sizeof *x);
  cudaMallocHost(&shared, sizeof *shared);
  choices("if", cudaGraphCondTypeIf, 1);
  choices("if or else", cudaGraphCondTypeIf, 2);
  choices("switch", cudaGraphCondTypeSwitch, 3);
  loops();
  updates();
  defaults();
  wrong_calls();
}
