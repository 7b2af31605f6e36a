// Streams: sequences of commands. An event is only a reference to one of those.
#pragma once
#include "harness/driver/queue.h"

// Zeroed, it is idle, and independent of the legacy stream.
struct stream {
  struct command *last;
  uint32_t number;  // 0 for the legacy stream
  bool is_blocking; // it waits for the legacy stream, and that for it
};

struct streams {
  struct stream legacy;
  struct command *blocking; // follows all work of the blocking streams
  uint32_t count;
};

struct stream stream_open(heddle_gpu *, bool is_blocking);
void stream_close(struct stream *); // its work goes on

// Provides for the work and takes it over, even if that fails. It also follows `other`, or NULL.
heddle_status stream_submit(heddle_gpu *, struct stream *, struct work *, struct command *other);

bool stream_is_idle(const heddle_gpu *, const struct stream *);
heddle_status stream_wait(heddle_gpu *, const struct stream *);

// For libheddle: waits, and then submits to the legacy stream.
heddle_status gpu_submit(heddle_gpu *, struct work *);
