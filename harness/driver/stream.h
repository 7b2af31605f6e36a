// Streams, which are sequences of commands, and events, which each refer to one of those.
#pragma once
#include "harness/driver/queue.h"

// Of a graph.
struct nodes {
  struct node **items;
  size_t count;
};

// Zeroed, it is idle, and independent of the legacy stream.
struct stream {
  struct command *last;
  uint32_t number;  // 0 for the legacy stream
  int priority;     // of its launches, from 0 down
  bool is_blocking; // it waits for the legacy stream, and that for it

  struct capture *capture; // or NULL; capture.h explains these
  LIST_ENTRY(stream) capture_link;
  struct nodes tails;
};

struct event {
  size_t references;    // the program's, and those of graphs
  void *handle;         // the program's name for it
  struct command *mark; // NULL until it is recorded
  uint64_t capture_id;  // 0 unless it was last recorded in a capture
  struct nodes tails;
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

bool stream_poll(heddle_gpu *, const struct stream *); // whether it is idle
heddle_status stream_wait(heddle_gpu *, const struct stream *);

// The first two allow NULL.
struct event *event_hold(struct event *);
void event_drop(struct event *);
void event_set(struct event *, struct command *mark);

// These move a reference on: to a command, or to new work that follows it and `other`.
void command_replace(struct command **, struct command *);
heddle_status command_extend(heddle_gpu *, struct command **, struct work *, struct command *other);

// For libheddle: waits, and then submits to the legacy stream.
heddle_status gpu_submit(heddle_gpu *, struct work *);
