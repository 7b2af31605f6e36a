#include "asm/base/array.h"
#include "harness/driver/gpu.h"

struct stream stream_open(heddle_gpu *gpu, bool is_blocking) {
  return (struct stream){.number = ++gpu->streams.count, .is_blocking = is_blocking};
}

void stream_close(struct stream *stream) {
  command_drop(stream->last);
  stream->last = NULL;
}

static heddle_status extend(heddle_gpu *gpu, struct command **last, struct work *work,
                            struct command *implied, struct command *other, uint32_t number) {
  struct command *const after[] = {*last, implied, other};
  TRY(queue_submit(gpu, work, after, COUNT_OF(after), number, last));
  command_drop(after[0]);
  return HEDDLE_OK;
}

heddle_status stream_submit(heddle_gpu *gpu, struct stream *stream, struct work *work,
                            struct command *other) {
  struct streams *all = &gpu->streams;
  heddle_status status = work_provide(gpu, work);
  if (status != HEDDLE_OK) {
    work_clear(work);
    return status;
  }
  struct command *implied = stream->is_blocking ? all->legacy.last : NULL;
  if (stream == &all->legacy) implied = all->blocking;
  TRY(extend(gpu, &stream->last, work, implied, other, stream->number));
  if (!stream->is_blocking) return HEDDLE_OK;
  return extend(gpu, &all->blocking, &(struct work){0}, stream->last, NULL, 0);
}

static struct command *implied_work(const heddle_gpu *gpu, const struct stream *stream) {
  return stream == &gpu->streams.legacy ? gpu->streams.blocking : NULL;
}

bool stream_is_idle(const heddle_gpu *gpu, const struct stream *stream) {
  return command_is_done(stream->last) && command_is_done(implied_work(gpu, stream));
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
