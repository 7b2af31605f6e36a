#include <stdlib.h>

#include "asm/base/array.h"
#include "harness/driver/capture.h"
#include "harness/driver/gpu.h"

struct stream stream_open(heddle_gpu *gpu, bool is_blocking) {
  return (struct stream){.number = ++gpu->streams.count, .is_blocking = is_blocking};
}

void stream_close(struct stream *stream) {
  if (stream->capture) capture_leave(stream);
  command_replace(&stream->last, NULL);
}

void command_replace(struct command **reference, struct command *command) {
  struct command *old = *reference;
  *reference = command_hold(command);
  command_drop(old);
}

static heddle_status extend(heddle_gpu *gpu, struct command **last, struct work *work,
                            struct command *implied, struct command *other, uint32_t number) {
  struct command *const after[] = {*last, implied, other};
  TRY(queue_submit(gpu, work, after, COUNT_OF(after), number, last));
  command_drop(after[0]);
  return HEDDLE_OK;
}

heddle_status command_extend(heddle_gpu *gpu, struct command **last, struct work *work,
                             struct command *other) {
  return extend(gpu, last, work, NULL, other, 0);
}

heddle_status stream_submit(heddle_gpu *gpu, struct stream *stream, struct work *work,
                            struct command *other) {
  struct streams *all = &gpu->streams;
  heddle_status status = work_provide(gpu, work);
  if (status != HEDDLE_OK) {
    work_clear(work);
    return status;
  }
  if (work->kind == WORK_LAUNCH && !work->launch.priority) work->launch.priority = stream->priority;
  struct command *implied = stream->is_blocking ? all->legacy.last : NULL;
  if (stream == &all->legacy) implied = all->blocking;
  TRY(extend(gpu, &stream->last, work, implied, other, stream->number));
  if (!stream->is_blocking) return HEDDLE_OK;
  return command_extend(gpu, &all->blocking, &(struct work){0}, stream->last);
}

static struct command *implied_work(const heddle_gpu *gpu, const struct stream *stream) {
  return stream == &gpu->streams.legacy ? gpu->streams.blocking : NULL;
}

bool stream_poll(heddle_gpu *gpu, const struct stream *stream) {
  return queue_poll(gpu, implied_work(gpu, stream)) && queue_poll(gpu, stream->last);
}

heddle_status stream_wait(heddle_gpu *gpu, const struct stream *stream) {
  struct command *implied = command_hold(implied_work(gpu, stream));
  (void)queue_wait(gpu, stream->last);
  heddle_status status = queue_wait(gpu, implied);
  command_drop(implied);
  return status;
}

heddle_status gpu_submit(heddle_gpu *gpu, struct work *work) {
  heddle_status status = heddle_wait(gpu);
  if (status == HEDDLE_OK) return stream_submit(gpu, &gpu->streams.legacy, work, NULL);
  work_clear(work);
  return status;
}

// ---- Events ----

struct event *event_hold(struct event *event) {
  if (event) event->references++;
  return event;
}

void event_drop(struct event *event) {
  if (!event || --event->references) return;
  command_drop(event->mark);
  free(event->tails.items);
  free(event);
}

void event_set(struct event *event, struct command *mark) {
  command_replace(&event->mark, mark);
  event->capture_id = 0;
  event->tails.count = 0;
}
