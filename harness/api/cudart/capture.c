// The calls that begin, end and steer a capture. The others meet it in stream.c and event.c.
#include <stdlib.h>

#include "harness/api/cudart/graph.h"

cudaError_t from_capture(enum capture_status status) { return raise_error((cudaError_t)status); }

cudaError_t check_unsafe_call(void) {
  ENTER();
  return from_capture(capture_check_unsafe(the_gpu));
}

cudaError_t capture_node(struct stream *stream, struct cudaGraphNodeParams *given) {
  struct task task;
  cudaError_t error = describe_task(&task, given);
  if (error == cudaSuccess && !stream->capture) error = raise_error(cudaErrorIllegalState);
  if (error == cudaSuccess) error = from_capture(capture_task(stream, &task));
  task_clear(the_gpu, &task);
  return error;
}

cudaError_t spoil_capture(cudaStream_t stream, cudaError_t error) {
  LOCK();
  if (find_stream(&stream) == cudaSuccess && queue_of(stream)->capture)
    queue_of(stream)->capture->is_invalid = true;
  return raise_error(error);
}

// ---- Beginning and ending ----

static cudaError_t begin(cudaStream_t stream, enum cudaStreamCaptureMode mode, struct graph *graph,
                         const cudaGraphNode_t *before, size_t count) {
  LOCK();
  CHECK(find_stream(&stream));
  REQUIRE(mode <= cudaStreamCaptureModeRelaxed, cudaErrorInvalidValue);
  return from_capture(capture_begin(the_gpu, queue_of(stream), (enum capture_mode)mode, graph,
                                    as_nodes(before), count));
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
  return begin(stream, mode, NULL, NULL, 0);
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t *before,
                                          const cudaGraphEdgeData *edges, size_t count,
                                          enum cudaStreamCaptureMode mode) {
  LOCK();
  struct graph *found;
  CHECK(find_graph(graph, &found));
  CHECK(check_dependencies(found, before, edges, count));
  return begin(stream, mode, found, before, count);
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
  LOCK();
  CHECK(find_stream(&stream));
  const struct capture *capture = queue_of(stream)->capture;
  REQUIRE(graph || !capture || !capture->owns_graph, cudaErrorInvalidValue);
  struct graph *captured;
  const enum capture_status status = capture_end(queue_of(stream), &captured);
  if (graph) *graph = (cudaGraph_t)captured;
  return from_capture(status);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode) {
  REQUIRE(mode && *mode <= cudaStreamCaptureModeRelaxed, cudaErrorInvalidValue);
  *mode = (enum cudaStreamCaptureMode)capture_exchange_mode((enum capture_mode) * mode);
  return cudaSuccess;
}

// ---- On the way ----

// Every edge is plain, so one array of zeros describes any tails. An array that is outgrown stays,
// since a caller may hold it.
static cudaError_t find_plain_edges(size_t count, const cudaGraphEdgeData **edges) {
  static cudaGraphEdgeData *zeros[64]; // of each power of two
  size_t power = 0;
  while ((size_t)1 << power < count) power++;
  if (!zeros[power]) zeros[power] = calloc((size_t)1 << power, sizeof **zeros);
  REQUIRE(*edges = zeros[power], cudaErrorMemoryAllocation);
  return cudaSuccess;
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *graph,
                                     const cudaGraphNode_t **tails, const cudaGraphEdgeData **edges,
                                     size_t *count) {
  LOCK();
  CHECK(find_stream(&stream));
  REQUIRE(status && (tails || !edges), cudaErrorInvalidValue);
  struct stream *own = queue_of(stream);
  REQUIRE(!capture_blocks(the_gpu, own), cudaErrorStreamCaptureImplicit);
  const struct capture *capture = own->capture;
  *status = capture ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusNone;
  if (!capture || capture->is_invalid) return cudaSuccess;
  *status = cudaStreamCaptureStatusActive;
  nodes_drop_repeats(&own->tails);
  if (id) *id = capture->id;
  if (graph) *graph = (cudaGraph_t)capture->graph;
  if (tails) *tails = (const cudaGraphNode_t *)own->tails.items;
  if (count) *count = own->tails.count;
  return edges ? find_plain_edges(own->tails.count, edges) : cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
  return cudaStreamGetCaptureInfo(stream, status, NULL, NULL, NULL, NULL, NULL);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *tails,
                                                const cudaGraphEdgeData *edges, size_t count,
                                                unsigned flags) {
  LOCK();
  CHECK(find_stream_for_work(&stream));
  struct stream *own = queue_of(stream);
  REQUIRE(flags <= cudaStreamSetCaptureDependencies, cudaErrorInvalidValue);
  REQUIRE(own->capture, cudaErrorIllegalState);
  CHECK(check_dependencies(own->capture->graph, tails, edges, count));
  return from_capture(
      capture_set_tails(own, as_nodes(tails), count, flags == cudaStreamAddCaptureDependencies));
}
