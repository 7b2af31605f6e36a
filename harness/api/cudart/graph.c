// Graphs as a whole, and their edges.
#include "harness/api/cudart/graph.h"

// ---- Finding ----

cudaError_t find_graph(cudaGraph_t handle, struct graph **graph) {
  ENTER();
  REQUIRE(*graph = handle_find(the_gpu, handle, HANDLE_GRAPH), cudaErrorInvalidValue);
  return cudaSuccess;
}

cudaError_t find_executable(cudaGraphExec_t handle, struct graph **graph) {
  ENTER();
  REQUIRE(*graph = handle_find(the_gpu, handle, HANDLE_EXECUTABLE), cudaErrorInvalidValue);
  return cudaSuccess;
}

cudaError_t find_node(cudaGraphNode_t handle, struct node **node) {
  ENTER();
  REQUIRE(*node = handle_find(the_gpu, handle, HANDLE_NODE), cudaErrorInvalidValue);
  return cudaSuccess;
}

cudaError_t find_node_of_kind(cudaGraphNode_t handle, enum node_kind kind, struct node **node) {
  CHECK(find_node(handle, node));
  REQUIRE((*node)->task.kind == kind && !(*node)->task.is_lost, cudaErrorInvalidValue);
  return cudaSuccess;
}

static cudaError_t find_in_clone(const struct graph *clone, cudaGraphNode_t handle,
                                 struct node **node) {
  CHECK(find_node(handle, node));
  REQUIRE(*node = graph_find_clone(clone, *node), cudaErrorInvalidValue);
  return cudaSuccess;
}

cudaError_t find_executable_node(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                 struct node **node) {
  struct graph *graph;
  CHECK(find_executable(executable, &graph));
  return find_in_clone(graph, handle, node);
}

static cudaError_t find_member(const struct graph *graph, cudaGraphNode_t handle,
                               struct node **node) {
  CHECK(find_node(handle, node));
  REQUIRE((*node)->graph == graph, cudaErrorInvalidValue);
  return cudaSuccess;
}

static cudaError_t check_edges(const cudaGraphEdgeData *edges, size_t count) {
  for (size_t i = 0; edges && i < count; i++)
    if (edges[i].from_port || edges[i].to_port || edges[i].type)
      return raise_aloud(
          cudaErrorNotSupported,
          "a graph's programmatic edges and ports are not supported: give no cudaGraphEdgeData");
  return cudaSuccess;
}

cudaError_t check_dependencies(const struct graph *graph, const cudaGraphNode_t *nodes,
                               const cudaGraphEdgeData *edges, size_t count) {
  REQUIRE(nodes || !count, cudaErrorInvalidValue);
  const uint64_t visit = next_serial(the_gpu);
  for (size_t i = 0; i < count; i++) {
    struct node *node;
    CHECK(find_member(graph, nodes[i], &node));
    REQUIRE(node->visit != visit, cudaErrorInvalidValue);
    node->visit = visit;
  }
  return check_edges(edges, count);
}

// ---- Making and ending ----

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
  ENTER();
  REQUIRE(graph && flags == 0, cudaErrorInvalidValue);
  return from_status(graph_create(the_gpu, (struct graph **)graph));
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph) {
  LOCK();
  struct graph *found;
  CHECK(find_graph(graph, &found));
  REQUIRE(clone, cudaErrorInvalidValue);
  REQUIRE(!allows_no_copy(found), cudaErrorNotSupported);
  return from_status(graph_clone(found, (struct graph **)clone));
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *found, cudaGraphNode_t node,
                                     cudaGraph_t clone) {
  LOCK();
  struct graph *graph;
  struct node *twin;
  CHECK(find_graph(clone, &graph));
  CHECK(find_in_clone(graph, node, &twin));
  REQUIRE(found, cudaErrorInvalidValue);
  *found = (cudaGraphNode_t)twin;
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  ENTER_QUERY();
  struct graph *found = handle_find(the_gpu, graph, HANDLE_GRAPH);
  REQUIRE(found && !found->parent, cudaErrorInvalidValue);
  REQUIRE(!found->is_capturing, cudaErrorIllegalState);
  graph_destroy(found);
  return cudaSuccess;
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  LOCK();
  struct node *found;
  CHECK(find_node(node, &found));
  REQUIRE(!found->graph->has_memory_nodes, cudaErrorNotSupported);
  REQUIRE(!found->graph->is_capturing, cudaErrorIllegalState);
  node_destroy(found);
  return cudaSuccess;
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned flags) {
  LOCK();
  struct graph *found;
  CHECK(find_graph(graph, &found));
  REQUIRE(path, cudaErrorInvalidValue);
  if (graph_write_dot(found, path, flags != 0) == HEDDLE_OK) return cudaSuccess;
  return raise_aloud(cudaErrorOperatingSystem, "cudaGraphDebugDotPrint: %s", heddle_error());
}

// ---- Edges ----

static cudaError_t change_edge(const struct graph *graph, cudaGraphNode_t from, cudaGraphNode_t to,
                               bool adds) {
  struct node *first, *second;
  CHECK(find_member(graph, from, &first));
  CHECK(find_member(graph, to, &second));
  REQUIRE(first != second && node_follows(second, first) != adds, cudaErrorInvalidValue);
  if (adds) return from_status(node_link(first, second));
  node_unlink(first, second);
  return cudaSuccess;
}

// All of them, or none.
static cudaError_t change_edges(cudaGraph_t handle, const cudaGraphNode_t *from,
                                const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                size_t count, bool adds) {
  LOCK();
  struct graph *graph;
  CHECK(find_graph(handle, &graph));
  REQUIRE(!count || (from && to), cudaErrorInvalidValue);
  REQUIRE(adds || !graph->has_memory_nodes, cudaErrorNotSupported);
  CHECK(check_edges(edges, count));
  for (size_t i = 0; i < count; i++) {
    cudaError_t error = change_edge(graph, from[i], to[i], adds);
    if (error == cudaSuccess) continue;
    while (i-- > 0) (void)change_edge(graph, from[i], to[i], !adds);
    return error;
  }
  return cudaSuccess;
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                     size_t count) {
  return change_edges(graph, from, to, edges, count, true);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                        size_t count) {
  return change_edges(graph, from, to, edges, count, false);
}

// ---- Questions ----

// A caller's array, which takes as many as fit. Without one, the caller learns how many there are.
struct listing {
  cudaGraphNode_t *nodes;
  size_t room, count;
};

static void list(struct listing *listing, struct node *node) {
  if (!listing->nodes)
    listing->count++;
  else if (listing->count < listing->room)
    listing->nodes[listing->count++] = (cudaGraphNode_t)node;
}

static size_t end_listing(const struct listing *listing, cudaGraphEdgeData *edges) {
  for (size_t i = 0; listing->nodes && i < listing->room; i++) {
    if (i >= listing->count) listing->nodes[i] = NULL;
    if (edges) edges[i] = (cudaGraphEdgeData){0};
  }
  return listing->count;
}

static cudaError_t list_all(const struct nodes *all, bool only_roots, cudaGraphNode_t *nodes,
                            cudaGraphEdgeData *edges, size_t *count) {
  REQUIRE(count && (nodes || !edges), cudaErrorInvalidValue);
  struct listing listing = {nodes, *count, 0};
  for (size_t i = 0; i < all->count; i++)
    if (!only_roots || !all->items[i]->before.count) list(&listing, all->items[i]);
  *count = end_listing(&listing, edges);
  return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
  LOCK();
  struct graph *found;
  CHECK(find_graph(graph, &found));
  return list_all(&found->nodes, false, nodes, NULL, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
  LOCK();
  struct graph *found;
  CHECK(find_graph(graph, &found));
  return list_all(&found->nodes, true, nodes, NULL, count);
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                         cudaGraphEdgeData *edges, size_t *count) {
  LOCK();
  struct node *found;
  CHECK(find_node(node, &found));
  return list_all(&found->before, false, nodes, edges, count);
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                           cudaGraphEdgeData *edges, size_t *count) {
  LOCK();
  struct node *found;
  CHECK(find_node(node, &found));
  return list_all(&found->after, false, nodes, edges, count);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              cudaGraphEdgeData *edges, size_t *count) {
  LOCK();
  struct graph *found;
  CHECK(find_graph(graph, &found));
  REQUIRE(count && !from == !to && (from || !edges), cudaErrorInvalidValue);
  struct listing starts = {from, *count, 0}, ends = {to, *count, 0};
  for (size_t i = 0; i < found->nodes.count; i++) {
    struct node *node = found->nodes.items[i];
    for (size_t k = 0; k < node->before.count; k++) {
      list(&starts, node->before.items[k]);
      list(&ends, node);
    }
  }
  (void)end_listing(&starts, NULL);
  *count = end_listing(&ends, edges);
  return cudaSuccess;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *type) {
  LOCK();
  struct node *found;
  CHECK(find_node(node, &found));
  REQUIRE(type, cudaErrorInvalidValue);
  *type = (enum cudaGraphNodeType)found->task.kind;
  return cudaSuccess;
}
