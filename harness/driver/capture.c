#include "harness/driver/capture.h"

#include <stdlib.h>

#include "harness/driver/gpu.h"

static _Thread_local enum capture_mode thread_mode;

enum capture_mode capture_exchange_mode(enum capture_mode mode) {
  const enum capture_mode old = thread_mode;
  thread_mode = mode;
  return old;
}

static enum capture_status invalidate(struct capture *capture, enum capture_status why) {
  capture->is_invalid = true;
  return why;
}

// The graph would lack something, so it must never be used.
static enum capture_status outcome(struct capture *capture, heddle_status status) {
  if (status == HEDDLE_OK) return CAPTURE_OK;
  return invalidate(capture,
                    status == HEDDLE_WRONG_CALL ? CAPTURE_WRONG_CALL : CAPTURE_OUT_OF_MEMORY);
}

// ---- Checks ----

static enum capture_status forbid(heddle_gpu *gpu, bool (*is_disturbed)(const struct capture *),
                                  enum capture_status why) {
  enum capture_status status = CAPTURE_OK;
  struct capture *capture;
  LIST_FOREACH(capture, &gpu->graphs.captures, link)
  if (is_disturbed(capture)) status = invalidate(capture, why);
  return status;
}

static bool is_any(const struct capture *capture) { return capture != NULL; }
static bool has_blocking_stream(const struct capture *capture) { return capture->blocking_streams; }

static bool restricts_this_thread(const struct capture *capture) {
  if (thread_mode == CAPTURE_RELAXED || capture->mode == CAPTURE_RELAXED) return false;
  return pthread_equal(capture->thread, pthread_self()) ||
         (thread_mode == CAPTURE_GLOBAL && capture->mode == CAPTURE_GLOBAL);
}

enum capture_status capture_check_unsafe(heddle_gpu *gpu) {
  return forbid(gpu, restricts_this_thread, CAPTURE_FORBIDDEN);
}

enum capture_status capture_check_device_wait(heddle_gpu *gpu) {
  return forbid(gpu, is_any, CAPTURE_FORBIDDEN);
}

bool capture_blocks(const heddle_gpu *gpu, const struct stream *stream) {
  const struct capture *capture;
  LIST_FOREACH(capture, &gpu->graphs.captures, link)
  if (stream == &gpu->streams.legacy && has_blocking_stream(capture)) return true;
  return false;
}

enum capture_status capture_check_work(heddle_gpu *gpu, const struct stream *stream) {
  if (stream == &gpu->streams.legacy) return forbid(gpu, has_blocking_stream, CAPTURE_IMPLICIT);
  return stream->capture && stream->capture->is_invalid ? CAPTURE_INVALIDATED : CAPTURE_OK;
}

enum capture_status capture_check_uncapturable(heddle_gpu *gpu, const struct stream *stream) {
  if (stream->capture) return invalidate(stream->capture, CAPTURE_FORBIDDEN);
  return capture_check_work(gpu, stream);
}

struct capture *capture_of_event(const heddle_gpu *gpu, const struct event *event) {
  struct capture *capture;
  LIST_FOREACH(capture, &gpu->graphs.captures, link)
  if (capture->id == event->capture_id) return capture;
  return NULL;
}

enum capture_status capture_check_event(heddle_gpu *gpu, const struct event *event) {
  if (!event->capture_id) return capture_check_unsafe(gpu);
  struct capture *capture = capture_of_event(gpu, event);
  return capture ? invalidate(capture, CAPTURE_OF_EVENT) : CAPTURE_WRONG_CALL;
}

// ---- Recording ----

static void join(struct capture *capture, struct stream *stream) {
  stream->capture = capture;
  capture->blocking_streams += stream->is_blocking;
  LIST_INSERT_HEAD(&capture->streams, stream, capture_link);
}

enum capture_status capture_set_tails(struct stream *stream, struct node *const *tails,
                                      size_t count, bool keeps_old) {
  struct nodes copy = {0}; // the caller's may be the stream's own
  heddle_status status = nodes_append(&copy, tails, count);
  if (!keeps_old) stream->tails.count = 0;
  if (status == HEDDLE_OK) status = nodes_append(&stream->tails, copy.items, copy.count);
  free(copy.items);
  return outcome(stream->capture, status);
}

enum capture_status capture_task(struct stream *stream, struct task *task) {
  struct capture *capture = stream->capture;
  struct nodes *tails = &stream->tails;
  nodes_drop_repeats(tails);
  struct node *node;
  heddle_status status = graph_add(capture->graph, task, tails->items, tails->count, &node);
  return status == HEDDLE_OK ? capture_set_tails(stream, &node, 1, false)
                             : outcome(capture, status);
}

enum capture_status capture_record(struct stream *stream, struct event *event) {
  event_set(event, NULL);
  event->capture_id = stream->capture->id;
  nodes_drop_repeats(&stream->tails);
  return outcome(stream->capture,
                 nodes_append(&event->tails, stream->tails.items, stream->tails.count));
}

enum capture_status capture_wait(heddle_gpu *gpu, struct stream *stream,
                                 const struct event *event) {
  if (!event->capture_id)
    return event->mark ? invalidate(stream->capture, CAPTURE_ISOLATION) : CAPTURE_OK;
  struct capture *capture = capture_of_event(gpu, event);
  if (!capture) return CAPTURE_WRONG_CALL;
  if (capture->is_invalid) return CAPTURE_INVALIDATED;
  if (stream == &gpu->streams.legacy) return invalidate(capture, CAPTURE_IMPLICIT);
  if (!stream->capture) join(capture, stream);
  if (stream->capture != capture)
    return invalidate(capture, invalidate(stream->capture, CAPTURE_MERGE));
  return capture_set_tails(stream, event->tails.items, event->tails.count, true);
}

// ---- Beginning and ending ----

enum capture_status capture_begin(heddle_gpu *gpu, struct stream *stream, enum capture_mode mode,
                                  struct graph *graph, struct node *const *tails, size_t count) {
  if (stream == &gpu->streams.legacy) return CAPTURE_FORBIDDEN;
  if (stream->capture || (graph && graph->is_capturing)) return CAPTURE_ILLEGAL_STATE;
  const bool owns_graph = !graph;
  struct capture *capture = malloc(sizeof *capture);
  if (!capture || (owns_graph && graph_create(gpu, &graph) != HEDDLE_OK)) {
    free(capture);
    return CAPTURE_OUT_OF_MEMORY;
  }
  *capture = (struct capture){.id = next_serial(gpu),
                              .graph = graph,
                              .owns_graph = owns_graph,
                              .mode = mode,
                              .thread = pthread_self(),
                              .origin = stream};
  graph->is_capturing = true;
  LIST_INSERT_HEAD(&gpu->graphs.captures, capture, link);
  join(capture, stream);
  return capture_set_tails(stream, tails, count, false);
}

static void leave(struct stream *stream) {
  struct capture *capture = stream->capture;
  (void)outcome(capture, nodes_append(&capture->loose, stream->tails.items, stream->tails.count));
  capture->blocking_streams -= stream->is_blocking;
  LIST_REMOVE(stream, capture_link);
  free(stream->tails.items);
  stream->tails = (struct nodes){0};
  stream->capture = NULL;
}

// Once the others have left: each of their tails must lead on to something, or be the origin's too.
static bool is_joined(const struct capture *capture) {
  const struct nodes *tails = &capture->origin->tails;
  const uint64_t visit = next_serial(capture->graph->gpu);
  for (size_t i = 0; i < tails->count; i++) tails->items[i]->visit = visit;
  for (size_t i = 0; i < capture->loose.count; i++) {
    const struct node *tail = capture->loose.items[i];
    if (tail->visit != visit && !tail->after.count) return false;
  }
  return true;
}

static enum capture_status verdict(const struct capture *capture) {
  if (capture->mode != CAPTURE_RELAXED && !pthread_equal(capture->thread, pthread_self()))
    return CAPTURE_WRONG_THREAD;
  if (capture->is_invalid) return CAPTURE_INVALIDATED;
  return is_joined(capture) ? CAPTURE_OK : CAPTURE_UNJOINED;
}

enum capture_status capture_end(struct stream *stream, struct graph **graph) {
  struct capture *capture = stream->capture;
  *graph = NULL;
  if (!capture) return CAPTURE_ILLEGAL_STATE;
  if (stream != capture->origin) return invalidate(capture, CAPTURE_UNMATCHED);
  while (LIST_FIRST(&capture->streams) != stream) leave(LIST_FIRST(&capture->streams));
  const enum capture_status status = verdict(capture);
  leave(stream);
  capture->graph->is_capturing = false;
  if (status == CAPTURE_OK)
    *graph = capture->graph;
  else if (capture->owns_graph)
    graph_destroy(capture->graph);
  LIST_REMOVE(capture, link);
  free(capture->loose.items);
  free(capture);
  return status;
}

void capture_leave(struct stream *stream) {
  if (stream != stream->capture->origin) {
    leave(stream);
    return;
  }
  stream->capture->is_invalid = true;
  (void)capture_end(stream, &(struct graph *){NULL});
}

void capture_abandon(const struct graph *graph) {
  struct capture *capture = LIST_FIRST(&graph->gpu->graphs.captures);
  while (capture->graph != graph) capture = LIST_NEXT(capture, link);
  capture_leave(capture->origin);
}
