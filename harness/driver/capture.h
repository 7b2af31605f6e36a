// Capture: what is given to a stream becomes a node of a graph, and does not run.
//
//   begin(one)   A on one   record(e, one)   wait(two, e)   B on one   C on two
//
// Each stream of a capture has its tails, the nodes that its next one will follow, and an event
// carries a copy of them. So `two` joins with the tail A, and both B and C follow A.
#pragma once
#include "harness/driver/graph.h"

// Which threads may not allocate or wait meanwhile: all, the one that began it, or none.
enum capture_mode { CAPTURE_GLOBAL, CAPTURE_THREAD_LOCAL, CAPTURE_RELAXED };

enum capture_status { // as CUDA numbers them
  CAPTURE_OK,
  CAPTURE_WRONG_CALL,
  CAPTURE_OUT_OF_MEMORY,
  CAPTURE_ILLEGAL_STATE = 401,
  CAPTURE_FORBIDDEN = 900,
  CAPTURE_INVALIDATED,
  CAPTURE_MERGE,
  CAPTURE_UNMATCHED,
  CAPTURE_UNJOINED,
  CAPTURE_ISOLATION,
  CAPTURE_IMPLICIT,
  CAPTURE_OF_EVENT,
  CAPTURE_WRONG_THREAD,
};

struct capture {
  LIST_ENTRY(capture) link;
  uint64_t id;
  struct graph *graph;
  bool owns_graph, is_invalid;
  enum capture_mode mode;
  pthread_t thread;
  struct stream *origin;
  LIST_HEAD(, stream) streams;
  size_t blocking_streams;
  struct nodes loose; // the tails of streams that have left
};

// Into a graph, after some of its nodes; or, for NULL, into a new one.
enum capture_status capture_begin(heddle_gpu *, struct stream *, enum capture_mode, struct graph *,
                                  struct node *const *tails, size_t count);
enum capture_status capture_end(struct stream *, struct graph **);
void capture_leave(struct stream *);                        // which is closing
void capture_abandon(const struct graph *);                 // a child that is going with its parent
enum capture_mode capture_exchange_mode(enum capture_mode); // this thread's

// ---- For a stream that is being captured ----

enum capture_status capture_task(struct stream *, struct task *); // which it takes over
enum capture_status capture_record(struct stream *, struct event *);
enum capture_status capture_set_tails(struct stream *, struct node *const *tails, size_t count,
                                      bool keeps_old);

// If either is of a capture.
enum capture_status capture_wait(heddle_gpu *, struct stream *, const struct event *);

// ---- Whether a call may go on. If not, the captures that it would disturb become invalid. ----

enum capture_status capture_check_work(heddle_gpu *, const struct stream *);
enum capture_status capture_check_uncapturable(heddle_gpu *, const struct stream *);
enum capture_status capture_check_event(heddle_gpu *, const struct event *); // a wait or a query
enum capture_status capture_check_unsafe(heddle_gpu *); // one that a capture's mode decides
enum capture_status capture_check_device_wait(heddle_gpu *);

bool capture_blocks(const heddle_gpu *, const struct stream *);             // the legacy stream
struct capture *capture_of_event(const heddle_gpu *, const struct event *); // unless it has ended
