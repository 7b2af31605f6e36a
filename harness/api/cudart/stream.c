// Streams and events. Work is done before its call returns, so a stream is never busy, and an event
// only notes the simulated time.
#include "harness/api/cudart/cudart.h"
#include "harness/api/cudart/table.h"

enum { GREATEST_PRIORITY = -5 };

struct CUstream_st {
  struct table_entry entry;
  unsigned flags;
  int priority;
  unsigned long long id;
};

struct CUevent_st {
  struct table_entry entry;
  unsigned flags;
  bool is_recorded;
  uint64_t cycle;
};

static struct table streams, events;

void streams_reset(void) {
  table_clear(&streams);
  table_clear(&events);
}

// ---- Streams ----

static const struct CUstream_st *find_stream(cudaStream_t stream) {
  static const struct CUstream_st default_stream;
  bool is_default = !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
  return is_default ? &default_stream : table_find(&streams, stream);
}

cudaError_t check_stream(cudaStream_t stream) {
  ENTER();
  REQUIRE(find_stream(stream), cudaErrorInvalidResourceHandle);
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
  static unsigned long long last_id;
  ENTER();
  REQUIRE(stream && flags <= cudaStreamNonBlocking, cudaErrorInvalidValue);
  cudaStream_t fresh = table_add_handle(&streams, sizeof *fresh);
  REQUIRE(fresh, cudaErrorMemoryAllocation);
  if (priority < GREATEST_PRIORITY) priority = GREATEST_PRIORITY;
  fresh->priority = priority < 0 ? priority : 0;
  fresh->flags = flags;
  fresh->id = ++last_id;
  *stream = fresh;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  ENTER();
  if (least) *least = 0;
  if (greatest) *greatest = GREATEST_PRIORITY;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  ENTER();
  REQUIRE(table_find(&streams, stream), cudaErrorInvalidResourceHandle);
  table_remove(&streams, stream);
  return cudaSuccess;
}

static cudaError_t check_query(cudaStream_t stream, const void *result) {
  CHECK(check_stream(stream));
  REQUIRE(result, cudaErrorInvalidValue);
  return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
  LOCK();
  CHECK(check_query(stream, flags));
  *flags = find_stream(stream)->flags;
  return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
  LOCK();
  CHECK(check_query(stream, priority));
  *priority = find_stream(stream)->priority;
  return cudaSuccess;
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id) {
  LOCK();
  CHECK(check_query(stream, id));
  *id = find_stream(stream)->id;
  return cudaSuccess;
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device) {
  CHECK(check_stream(stream));
  return cudaGetDevice(device);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
  CHECK(check_query(stream, status));
  *status = cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  output_release();
  return check_stream(stream);
}

cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

static cudaError_t check_event(cudaEvent_t event) {
  ENTER();
  REQUIRE(table_find(&events, event), cudaErrorInvalidResourceHandle);
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  REQUIRE(flags <= 1, cudaErrorInvalidValue);
  CHECK(check_stream(stream));
  return check_event(event);
}

// Callbacks run without the lock, since they may wait for other threads that need it.
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags) {
  REQUIRE(callback && flags == 0, cudaErrorInvalidValue);
  cudaError_t status = cudaStreamSynchronize(stream);
  if (status == cudaErrorInvalidResourceHandle) return status;
  callback(stream, status, data);
  return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
  REQUIRE(function, cudaErrorInvalidValue);
  CHECK(cudaStreamSynchronize(stream));
  function(data);
  return cudaSuccess;
}

// ---- Events ----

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

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  output_release();
  return check_event(event);
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  LOCK();
  CHECK(check_event(event));
  table_remove(&events, event);
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  LOCK();
  CHECK(cudaStreamWaitEvent(stream, event, 0));
  event->is_recorded = true;
  event->cycle = gpu_property("now");
  return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  REQUIRE(flags == cudaEventRecordDefault, cudaErrorInvalidValue);
  return cudaEventRecord(event, stream);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  LOCK();
  REQUIRE(milliseconds, cudaErrorInvalidValue);
  CHECK(check_event(start));
  CHECK(check_event(end));
  REQUIRE(start->is_recorded && end->is_recorded &&
              !((start->flags | end->flags) & cudaEventDisableTiming),
          cudaErrorInvalidResourceHandle);
  double cycles = (double)end->cycle - (double)start->cycle;
  *milliseconds = (float)(1000 * cycles / (double)gpu_property("clock_hz"));
  return cudaSuccess;
}
