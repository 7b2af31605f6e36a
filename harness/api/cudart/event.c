// Events. Recording one puts a mark in a stream, which ends in the cycle that the stream has
// reached.
#include <stdlib.h>

#include "harness/api/cudart/graph.h"

static struct table events;

void events_reset(void) {
  for (struct table_entry *entry = events.first; entry; entry = entry->next)
    event_drop(((cudaEvent_t)entry)->own);
  table_clear(&events);
}

cudaError_t check_event(cudaEvent_t event) {
  ENTER();
  REQUIRE(table_find(&events, event), cudaErrorInvalidResourceHandle);
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  ENTER();
  REQUIRE(event && !(flags & ~(unsigned)(cudaEventBlockingSync | cudaEventDisableTiming |
                                         cudaEventInterprocess)),
          cudaErrorInvalidValue);
  struct event *own = malloc(sizeof *own);
  *event = own ? table_add_handle(&events, sizeof **event) : NULL;
  if (!*event) free(own);
  REQUIRE(*event, cudaErrorMemoryAllocation);
  *own = (struct event){.references = 1, .handle = *event};
  (*event)->own = own;
  (*event)->flags = flags;
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  LOCK();
  CHECK(check_event(event));
  event_drop(event->own);
  table_remove(&events, event);
  return cudaSuccess;
}

// An external record or wait becomes a node of the graph that is being captured.
static cudaError_t capture_external(struct stream *stream, enum node_kind kind, cudaEvent_t event) {
  REQUIRE(stream->capture, cudaErrorIllegalState);
  return from_capture(
      capture_task(stream, &(struct task){.kind = kind, .event = event_hold(event->own)}));
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  LOCK();
  REQUIRE(flags <= cudaEventRecordExternal, cudaErrorInvalidValue);
  CHECK(find_stream_for_work(&stream));
  CHECK(check_event(event));
  struct stream *own = queue_of(stream);
  if (flags) return capture_external(own, NODE_RECORD, event);
  if (own->capture) return from_capture(capture_record(own, event->own));
  CHECK(from_status(stream_submit(the_gpu, own, &(struct work){0}, NULL)));
  event_set(event->own, own->last);
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  LOCK();
  REQUIRE(flags <= cudaEventWaitExternal, cudaErrorInvalidValue);
  CHECK(check_event(event));
  CHECK(find_stream_for_work(&stream));
  struct stream *own = queue_of(stream);
  if (flags) return capture_external(own, NODE_WAIT, event);
  if (own->capture || event->own->capture_id)
    return from_capture(capture_wait(the_gpu, own, event->own));
  return submit(stream, &(struct work){0}, event->own->mark);
}

static cudaError_t check_uncaptured_event(cudaEvent_t event) {
  CHECK(check_event(event));
  return from_capture(capture_check_event(the_gpu, event->own));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  LOCK();
  CHECK(check_uncaptured_event(event));
  return after_waiting(queue_wait(the_gpu, event->own->mark));
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  LOCK();
  CHECK(check_uncaptured_event(event));
  return queue_poll(the_gpu, event->own->mark) ? cudaEventSynchronize(event) : not_ready();
}

static void warn_of_model_times(void) {
  if (the_gpu->measure.is_partial)
    say_once("the times between events mean nothing: under --measure, the model ran part of the "
             "work, and it counts only instructions");
  else if (gpu_is_model(the_gpu))
    say_once("the times between events mean nothing: the model counts only instructions, so use "
             "--device rtl for times");
}

// The device catches up first, so that the answer does not depend on the host's speed.
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  ENTER();
  REQUIRE(milliseconds, cudaErrorInvalidValue);
  CHECK(check_event(start));
  CHECK(check_event(end));
  REQUIRE(!capture_of_event(the_gpu, start->own) && !capture_of_event(the_gpu, end->own),
          cudaErrorCapturedEvent);
  REQUIRE(start->own->mark && end->own->mark &&
              !((start->flags | end->flags) & cudaEventDisableTiming),
          cudaErrorInvalidResourceHandle);
  if (!command_is_done(start->own->mark) || !command_is_done(end->own->mark))
    queue_settle(the_gpu, SETTLE_BUT_FOR_SPINNING);
  if (!command_is_done(start->own->mark) || !command_is_done(end->own->mark)) return not_ready();
  CHECK(from_status(gpu_failure(the_gpu)));
  warn_of_model_times();
  double cycles = (double)end->own->mark->cycle - (double)start->own->mark->cycle;
  *milliseconds = (float)(1000 * cycles / (double)gpu_property("clock_hz"));
  return cudaSuccess;
}
