// Events. Recording one puts a mark in a stream, which ends in the cycle that the stream has
// reached.
#include "harness/api/cudart/stream.h"
#include "harness/driver/gpu.h"

static struct table events;

void events_reset(void) {
  for (struct table_entry *entry = events.first; entry; entry = entry->next)
    command_drop(((cudaEvent_t)entry)->mark);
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
  *event = table_add_handle(&events, sizeof **event);
  REQUIRE(*event, cudaErrorMemoryAllocation);
  (*event)->flags = flags;
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  LOCK();
  CHECK(check_event(event));
  command_drop(event->mark);
  table_remove(&events, event);
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  LOCK();
  CHECK(find_stream(&stream));
  CHECK(check_event(event));
  CHECK(from_status(stream_submit(the_gpu, queue_of(stream), &(struct work){0}, NULL)));
  command_drop(event->mark);
  event->mark = command_hold(queue_of(stream)->last);
  return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  REQUIRE(flags == cudaEventRecordDefault, cudaErrorInvalidValue);
  return cudaEventRecord(event, stream);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  LOCK();
  REQUIRE(flags <= 1, cudaErrorInvalidValue);
  CHECK(check_event(event));
  return submit(stream, &(struct work){0}, event->mark);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  LOCK();
  CHECK(check_event(event));
  return after_waiting(queue_wait(the_gpu, event->mark));
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  LOCK();
  CHECK(check_event(event));
  return command_is_done(event->mark) ? cudaEventSynchronize(event) : not_ready();
}

static void warn_of_model_times(void) {
  if (the_gpu->measure.is_partial)
    say_once("the times between events mean nothing: under --measure, the model ran part of the "
             "work, and it counts only instructions");
  else if (the_gpu->kind->open && !the_gpu->kind->has_rtl)
    say_once("the times between events mean nothing: the model counts only instructions, so use "
             "--device rtl for times");
}

// The device catches up first, so that the answer does not depend on the host's speed.
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  ENTER();
  REQUIRE(milliseconds, cudaErrorInvalidValue);
  CHECK(check_event(start));
  CHECK(check_event(end));
  REQUIRE(start->mark && end->mark && !((start->flags | end->flags) & cudaEventDisableTiming),
          cudaErrorInvalidResourceHandle);
  if (!command_is_done(start->mark) || !command_is_done(end->mark))
    queue_settle(the_gpu, SETTLE_BUT_FOR_SPINNING);
  if (!command_is_done(start->mark) || !command_is_done(end->mark)) return not_ready();
  CHECK(from_status(gpu_failure(the_gpu)));
  warn_of_model_times();
  double cycles = (double)end->mark->cycle - (double)start->mark->cycle;
  *milliseconds = (float)(1000 * cycles / (double)gpu_property("clock_hz"));
  return cudaSuccess;
}
