#include "harness/api/cudart/stream.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#include "harness/driver/gpu.h"

enum { GREATEST_PRIORITY = -5 };

static struct table streams;
static struct CUstream_st legacy, synchronous;
struct CUstream_st *const SYNCHRONOUS = &synchronous;

void streams_reset(void) {
  for (struct table_entry *entry = streams.first; entry; entry = entry->next)
    stream_close(&((cudaStream_t)entry)->own);
  table_clear(&streams);
  legacy.hints = (struct stream_hints){0};
  set_priority(&legacy, 0);
}

// ---- Finding ----

_Thread_local bool null_stream_is_per_thread;
static pthread_key_t per_thread;
static _Thread_local cudaStream_t own_per_thread;

static void close_per_thread(void *stream) {
  LOCK();
  stream_close(&((cudaStream_t)stream)->own);
  free(stream);
  own_per_thread = NULL;
}

static void make_key(void) { (void)pthread_key_create(&per_thread, close_per_thread); }

static cudaError_t find_per_thread(cudaStream_t *stream) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_key);
  *stream = own_per_thread;
  if (*stream) return cudaSuccess;
  *stream = calloc(1, sizeof **stream);
  REQUIRE(*stream, cudaErrorMemoryAllocation);
  (*stream)->own = stream_open(the_gpu, true);
  own_per_thread = *stream;
  (void)pthread_setspecific(per_thread, *stream);
  return cudaSuccess;
}

cudaError_t find_stream(cudaStream_t *stream) {
  ENTER();
  if (null_stream_is_per_thread && (!*stream || *stream == SYNCHRONOUS))
    *stream = cudaStreamPerThread;
  if (*stream == cudaStreamPerThread) return find_per_thread(stream);
  if (*stream == &legacy || (*stream && *stream == own_per_thread))
    return cudaSuccess; // found already
  if (!*stream || *stream == cudaStreamLegacy || *stream == SYNCHRONOUS)
    *stream = &legacy;
  else
    REQUIRE(table_find(&streams, *stream) == *stream, cudaErrorInvalidResourceHandle);
  return cudaSuccess;
}

cudaError_t check_stream(cudaStream_t stream) { return find_stream(&stream); }

struct stream *queue_of(cudaStream_t found) {
  return found == &legacy ? &the_gpu->streams.legacy : &found->own;
}

cudaError_t find_stream_for_work(cudaStream_t *stream) {
  CHECK(find_stream(stream));
  return from_capture(capture_check_work(the_gpu, queue_of(*stream)));
}

cudaError_t find_uncaptured_stream(cudaStream_t *stream) {
  CHECK(find_stream(stream));
  return from_capture(capture_check_uncapturable(the_gpu, queue_of(*stream)));
}

// ---- Making and describing ----

int nearest_priority(int priority) {
  if (priority < GREATEST_PRIORITY) return GREATEST_PRIORITY;
  return priority < 0 ? priority : 0;
}

void set_priority(cudaStream_t found, int priority) {
  queue_of(found)->priority = nearest_priority(priority);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
  ENTER();
  REQUIRE(stream && flags <= cudaStreamNonBlocking, cudaErrorInvalidValue);
  cudaStream_t fresh = table_add_handle(&streams, sizeof *fresh);
  REQUIRE(fresh, cudaErrorMemoryAllocation);
  fresh->own = stream_open(the_gpu, flags != cudaStreamNonBlocking);
  fresh->context = current_context();
  set_priority(fresh, priority);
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
  stream_close(&stream->own);
  table_remove(&streams, stream);
  return cudaSuccess;
}

static cudaError_t find_for_query(cudaStream_t *stream, const void *result) {
  CHECK(find_stream(stream));
  REQUIRE(result, cudaErrorInvalidValue);
  return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
  LOCK();
  CHECK(find_for_query(&stream, flags));
  *flags = stream == &legacy || stream->own.is_blocking ? cudaStreamDefault : cudaStreamNonBlocking;
  return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
  LOCK();
  CHECK(find_for_query(&stream, priority));
  *priority = queue_of(stream)->priority;
  return cudaSuccess;
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id) {
  LOCK();
  CHECK(find_for_query(&stream, id));
  *id = stream->own.number;
  return cudaSuccess;
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device) {
  CHECK(check_stream(stream));
  return cudaGetDevice(device);
}

// ---- Submitting ----

cudaError_t submit(cudaStream_t stream, struct work *work, struct command *other) {
  LOCK();
  cudaError_t error = find_stream_for_work(&stream);
  if (error != cudaSuccess) work_clear(work);
  CHECK(error);
  if (queue_of(stream)->capture) {
    struct task task = task_of_work(work);
    return from_capture(capture_task(queue_of(stream), &task));
  }
  bool is_launch = work->kind == WORK_LAUNCH;
  context_expect_exit();
  heddle_status status = stream_submit(the_gpu, queue_of(stream), work, other);
  if (is_launch && status == HEDDLE_WRONG_CALL)
    return raise_for_launch(cudaErrorInvalidValue, "%s", heddle_error());
  CHECK(from_status(status));
  driver_note_work(stream);
  queue_pace(the_gpu);
  return cudaSuccess;
}

static void run_host_function(const struct call *call, heddle_status status) {
  output_release();
  if (status == HEDDLE_OK) ((cudaHostFn_t)call->function)(call->data);
}

struct work describe_host_function(cudaHostFn_t function, void *data) {
  return (struct work){WORK_CALL,
                       .call = {run_host_function, (void (*)(void))function, data, NULL}};
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
  REQUIRE(function, cudaErrorInvalidValue);
  struct work work = describe_host_function(function, data);
  return submit(stream, &work, NULL);
}

static void run_callback(const struct call *call, heddle_status status) {
  output_release();
  ((cudaStreamCallback_t)call->function)(call->stream, error_of(status), call->data);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags) {
  REQUIRE(callback && flags == 0, cudaErrorInvalidValue);
  struct call call = {run_callback, (void (*)(void))callback, data, stream};
  LOCK();
  CHECK(find_uncaptured_stream(&stream));
  return submit(stream, &(struct work){WORK_CALL, .call = call}, NULL);
}

// ---- Waiting ----

cudaError_t after_waiting(heddle_status status) {
  output_release();
  return from_status(status);
}

// The device's own thread may need this processor.
cudaError_t not_ready(void) {
  const unsigned depth = lock_leave();
  sched_yield();
  lock_return(depth);
  return cudaErrorNotReady;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  LOCK();
  CHECK(find_uncaptured_stream(&stream));
  CHECK(check_unsafe_call());
  return after_waiting(stream_wait(the_gpu, queue_of(stream)));
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  LOCK();
  CHECK(find_uncaptured_stream(&stream));
  CHECK(check_unsafe_call());
  if (!stream_poll(the_gpu, queue_of(stream))) return not_ready();
  return after_waiting(stream_wait(the_gpu, queue_of(stream)));
}
