// The work that a GPU has been given and has not finished. docs/streams.md describes it.
//
// Each command bears the host's simulated time. The device takes them in the order of those times,
// whichever thread runs it and whenever that is, so every run has the same cycles. It runs only
// when the host waits or polls, or has long been silent: until then, an earlier command may still
// come.
//
// A thread that waits runs the device itself. Any function here that waits gives up the lock.
#pragma once
#include <pthread.h>
#include <sys/queue.h>

#include "harness/driver/work.h"

enum command_state { COMMAND_WAITING, COMMAND_READY, COMMAND_STARTED, COMMAND_DONE };

// Lies in a command, and in the list of one that it follows.
struct dependence {
  struct command *follower;
  SLIST_ENTRY(dependence) link;
};

struct command {
  TAILQ_ENTRY(command) link, ready_link;
  struct work work;
  enum command_state state;
  uint32_t references;
  uint32_t stream; // its row in a timeline
  uint64_t number;
  uint64_t cycle;     // the earliest at which it may start; once it is done, its end
  uint64_t looked_in; // the epoch in which it last found its value wanting
  SLIST_HEAD(, dependence) followers;
  size_t unfinished; // of the commands that it follows
  struct dependence dependences[];
};

// In simulated time these work side by side, and beside the launches.
enum engine { ENGINE_IN_DRAM, ENGINE_TO_DEVICE, ENGINE_TO_HOST, ENGINE_COUNT };

struct queue {
  TAILQ_HEAD(, command) pending, ready;
  uint64_t submitted, paced; // counts of commands
  uint64_t calls;            // that gave it work or found it busy: the host is not silent
  uint64_t epoch;            // counts what may have changed a value in memory
  bool is_in_slice;          // some thread runs the device now, without the lock
  struct command *calling;   // a host function
  double calling_since;
  unsigned overdue_calls; // that have taken longer than the device would wait
  bool is_call_overdue;
  unsigned waiters;   // threads
  unsigned settlers;  // those of them that want the device at rest,
  unsigned pausers;   // and those of these who can bear a launch that spins
  uint64_t unsettled; // the last command that any settler wants done
  bool is_giving_up;
  pthread_cond_t changed;

  uint64_t host_cycle;  // only waiting and polling move it on
  uint64_t past_cycle;  // no query may find the device short of this
  uint64_t poll_cycles; // what the host's last poll took
  uint64_t last_cycle, free_from[ENGINE_COUNT];
};

// ---- queue.c ----

void queue_open(struct queue *);

// Takes over work that has been provided for, to follow `after`, in which any may be NULL. The
// caller gets a reference to the command.
heddle_status queue_submit(heddle_gpu *, struct work *, struct command *const *after, size_t count,
                           uint32_t stream, struct command **);

// The same, to follow all that is queued now.
heddle_status queue_submit_last(heddle_gpu *, struct work *);

// These allow NULL, which counts as done.
struct command *command_hold(struct command *);
void command_drop(struct command *);
bool command_is_done(const struct command *);

void command_start(struct queue *, struct command *);
void command_complete(struct queue *, struct command *);
void queue_forget(heddle_gpu *); // in a forked child, whose parent has the work

// ---- schedule.c ----

// A step starts a command, or runs the launches on. False if there is none to take.
enum stepper { FOR_WAITING_HOST, FOR_SILENT_HOST };
bool queue_step(heddle_gpu *, enum stepper);
bool queue_has_command(heddle_gpu *); // that could start, now or at a later cycle
bool queue_awaits_call(struct queue *);
void queue_call_returned(heddle_gpu *);

// Seconds for which the device waits for the host. A program that has let that pass is talking to
// the GPU, and gets half as long each time.
double patience_after(unsigned times);

// ---- wait.c ----

// Ends each call that submits. It lets the device catch up if the queue is long, and settles it if
// there is managed memory, which the host cannot use beside a launch: the caches hold it too.
void queue_pace(heddle_gpu *);

// Waits for a command, and returns the GPU's failure if it has one. heddle_wait waits for all.
heddle_status queue_wait(heddle_gpu *, struct command *);

// Whether the command is done. Asking takes simulated time, and so runs the device for a moment.
bool queue_poll(heddle_gpu *, struct command *);

// Does all that can be done without the host, which takes none of the host's simulated time. After
// that no launch runs; but those that only spin are left standing, if the caller can bear that.
enum settling { SETTLE_WHOLLY, SETTLE_BUT_FOR_SPINNING };
void queue_settle(heddle_gpu *, enum settling);

// Empties the queue. It stops launches that have stalled, and drops what still waits for the host.
void queue_finish(heddle_gpu *);
