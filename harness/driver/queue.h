// The work that a GPU has been given and has not finished. docs/streams.md describes it.
//
// The device takes its commands in the order of their submission, whichever thread runs it and
// whenever that is, so every run has the same cycles. It passes over only a command that is held:
// one that depends on a wait for a value, or on a host function that takes long.
//
// A thread that waits runs the device itself. Any function here that waits gives up the lock.
#pragma once
#include <pthread.h>
#include <sys/queue.h>

#include "harness/driver/work.h"

enum command_state { COMMAND_WAITING, COMMAND_STARTED, COMMAND_DONE };

struct command {
  TAILQ_ENTRY(command) link;
  struct work work;
  enum command_state state;
  bool is_held;
  uint32_t references;
  uint32_t stream; // its row in a timeline
  uint64_t number;
  uint64_t cycle; // the earliest at which it may start; once it is done, its end
  size_t after_count;
  struct command *after[];
};

// In simulated time these work side by side.
enum engine { ENGINE_CHIP, ENGINE_TO_DEVICE, ENGINE_TO_HOST, ENGINE_COUNT };

struct queue {
  TAILQ_HEAD(, command) pending;
  uint64_t submitted, paced; // counts of commands
  struct command *running;   // a launch
  bool is_in_slice;          // some thread runs it now, without the lock
  struct command *calling;   // a host function
  double calling_since;
  unsigned waiters, pausers; // threads; the second want the device between two slices
  bool knows_holds;          // nothing has ended since a step last looked at every command
  bool is_giving_up;
  pthread_cond_t changed;

  uint64_t host_cycle; // the end of what the host has waited for. Its own calls take no time.
  uint64_t last_cycle, free_from[ENGINE_COUNT];
};

void queue_open(struct queue *);

// Takes over work that has been provided for, to follow `after`, in which any may be NULL. The
// caller gets a reference to the command.
heddle_status queue_submit(heddle_gpu *, struct work *, struct command *const *after, size_t count,
                           uint32_t stream, struct command **);

// These allow NULL, which counts as done.
struct command *command_hold(struct command *);
void command_drop(struct command *);
bool command_is_done(const struct command *);

// Ends each call that submits. It settles the queue if that is long, or if there is managed memory,
// which the host cannot use beside a launch: the caches hold it too.
void queue_pace(heddle_gpu *);

// Waits for a command, and returns the GPU's failure if it has one. heddle_wait waits for all.
heddle_status queue_wait(heddle_gpu *, struct command *);

// Does all that can be done without the host, which takes none of the host's simulated time. After
// that no launch runs; but one that only spins is left standing, if the caller can bear that.
enum settling { SETTLE_WHOLLY, SETTLE_BUT_FOR_SPINNING };
void queue_settle(heddle_gpu *, enum settling);

// Empties the queue. It stops a launch that has stalled, and drops what stays held.
void queue_finish(heddle_gpu *);

// For background.c. A step starts a command, or runs a launch on; false if there is none to take.
bool queue_step(heddle_gpu *);
void queue_call_returned(heddle_gpu *);
void queue_forget(heddle_gpu *); // in a forked child, whose parent has the work
