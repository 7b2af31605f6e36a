// Graphs: work that is described once, with its order, and launched many times. docs/graphs.md
// describes them. An executable graph is a clone that has been sorted, and keeps its shape.
#pragma once
#include "asm/base/span.h"
#include "harness/driver/stream.h"

// Starts each record whose address a program holds, so that a stale one is known as such.
enum handle_kind { HANDLE_GRAPH, HANDLE_EXECUTABLE, HANDLE_NODE, HANDLE_USER_OBJECT };
struct handle {
  struct span span;
  enum handle_kind kind;
};

// Memory that a node allocates. Its address is the same in every launch, so its room is kept for as
// long as any node names it.
struct graph_memory {
  struct span span;
  size_t references;
  bool is_allocated;         // in the order of submission
  uint64_t freeing_graph;    // the last that was given a node to free it
  uint64_t visit;            // of the launch that is about to allocate it
  struct command *last_free; // which follows every use
};

// A word of device memory that kernels set, and one conditional node reads.
struct condition {
  uint64_t address, allocation; // the first is the program's handle, and the second a number
  size_t references;
  const struct node *node; // that the program added, or NULL
  bool has_default;
  uint32_t default_value; // at the start of each launch
  struct command *last_use;
};

enum choice { CHOICE_IF, CHOICE_WHILE, CHOICE_SWITCH }; // as CUDA numbers them

// Something of the program's, which is destroyed once no graph and no launch needs it.
struct user_object {
  struct handle handle;
  uint64_t references, graph_references; // the first counts the second too
  struct work destructor;
  struct command *last_use;
};

struct share {
  struct user_object *object;
  uint64_t references;
};

// What the API keeps only to hand back.
struct memo {
  void *bytes;
  size_t size;
};

enum node_kind { // as CUDA numbers them
  NODE_KERNEL,
  NODE_COPY,
  NODE_FILL,
  NODE_HOST,
  NODE_CHILD,
  NODE_EMPTY,
  NODE_WAIT,
  NODE_RECORD,
  NODE_ALLOCATE = 10,
  NODE_FREE,
  NODE_AWAIT,
  NODE_CONDITIONAL,
};

// What a node does. It owns, or holds a reference to, all that it names.
struct task {
  enum node_kind kind;
  bool is_lost; // with its module, or in a reset
  struct work work;
  struct graph *child; // a conditional node's has a child for each body
  struct condition *condition;
  enum choice choice;
  struct event *event;
  struct graph_memory *memory;
  struct memo note;
};

struct node {
  struct handle handle;
  struct graph *graph;
  uint64_t id, original; // the second is the id of the node that it is a clone of
  struct task task;
  struct memo attributes;
  struct nodes before, after;
  bool is_disabled;

  // For whichever walk is under way.
  uint64_t visit;
  size_t waiting;
  struct node *twin;
  struct command *command;
};

struct graph {
  struct handle handle;
  LIST_ENTRY(graph) link;
  heddle_gpu *gpu;
  uint64_t id, original;
  struct node *parent; // if it is a child
  struct nodes nodes;  // from the oldest
  struct share *shares;
  size_t share_count;
  struct condition **conditions; // that were made for it
  size_t condition_count;
  bool has_memory_nodes, has_conditional_nodes, is_capturing;

  // Only for one that is executable.
  struct nodes order;
  uint64_t flags;
  int priority; // of the stream that it was last launched in
  struct command *last_launch;
};

struct graphs {
  LIST_HEAD(, graph) all;
  LIST_HEAD(, capture) captures;
  void *handles, *memories; // trees
  uint64_t serial;          // for ids and visits
  size_t open_visits;       // to conditional nodes
  uint32_t last_rounds;     // that their loops may still take, in an exit or a reset; or else 0
  uint64_t memory_bytes, most_used_bytes, most_reserved_bytes;
};

// ---- graph.c: building. A function that is given a task takes it over, even if it fails. ----

void *handle_new(heddle_gpu *, size_t size, enum handle_kind); // zeroed, or NULL
void *handle_find(const heddle_gpu *, const void *address, enum handle_kind);
void handle_free(heddle_gpu *, struct handle *);
uint64_t next_serial(heddle_gpu *);

heddle_status note_set(struct memo *, const void *bytes, size_t size);
heddle_status nodes_append(struct nodes *, struct node *const *items, size_t count);
void nodes_drop_repeats(struct nodes *);

struct task task_of_work(struct work *); // which it takes over
heddle_status task_clone(heddle_gpu *, struct task *, const struct task *original);
void task_clear(heddle_gpu *, struct task *);

heddle_status graph_create(heddle_gpu *, struct graph **);
heddle_status graph_clone(const struct graph *, struct graph **);
void graph_destroy(struct graph *); // its launches go on

heddle_status graph_add(struct graph *, struct task *, struct node *const *before, size_t count,
                        struct node **);
void node_set_task(struct node *, struct task *);
void node_destroy(struct node *);
bool node_follows(const struct node *to, const struct node *from); // directly
heddle_status node_link(struct node *from, struct node *to);
void node_unlink(struct node *from, struct node *to);

// The clone of a node, which may lie in a child; or NULL.
struct node *graph_find_clone(const struct graph *clone, const struct node *original);

// The module is going; or, for NULL, the GPU is being reset. Nodes that need it are lost.
void graphs_forget(heddle_gpu *, const heddle_module *);

// ---- graph_launch.c: the last three take a sorted graph, as an executable one is ----

heddle_status graph_sort(struct graph *);
heddle_status graph_instantiate(const struct graph *, uint64_t flags, struct graph **);
bool graph_is_instantiated(const struct graph *);
heddle_status graph_upload(struct graph *);
heddle_status graph_submit(struct graph *, struct command *start, uint32_t stream);
heddle_status graph_launch(struct graph *, struct stream *, bool frees_first); // queue_pace follows

// ---- graph_condition.c ----

// The graph owns it, and it serves a node there or in a child. It may have no default value.
heddle_status condition_create(struct graph *, const uint32_t *default_value, struct condition **);
struct condition *condition_find(const struct graph *, uint64_t address); // or NULL
struct condition *condition_hold(struct condition *);                     // these allow NULL
void condition_drop(heddle_gpu *, struct condition *);

// Before a launch's nodes, after them, and at the end of its call. The last gives up the lock.
heddle_status conditions_begin(const struct graph *, struct stream *);
void conditions_end(const struct graph *, struct command *end);
void conditions_pace(heddle_gpu *);

// queue_finish, which also stops a loop that goes on: it may be waiting for the host.
void conditions_finish(heddle_gpu *);

// Submits a conditional node to follow `last`, and moves that on to its end.
heddle_status conditional_submit(heddle_gpu *, const struct task *, struct command **last,
                                 uint32_t stream);

// ---- graph_update.c ----

// As CUDA numbers them.
enum mismatch_kind { MISMATCH_NONE, MISMATCH_SHAPE = 2, MISMATCH_KIND, MISMATCH_CHOICE = 6 };
struct mismatch {
  enum mismatch_kind kind;
  struct node *node, *from; // of the newer graph, or NULL
};

// Gives an executable graph the tasks of a newer one, unless the two do not match.
heddle_status graph_update(struct graph *executable, struct graph *newer, struct mismatch *);

// ---- graph_resources.c ----

// Queues the work that ends a resource, and drops the reference to its last use.
void end_after(heddle_gpu *, struct command *last_use, struct work *ending);

heddle_status graph_memory_create(heddle_gpu *, size_t size, struct graph_memory **);
struct graph_memory *graph_memory_at(const heddle_gpu *, const void *start); // or NULL
struct graph_memory *graph_memory_hold(struct graph_memory *);               // these allow NULL
void graph_memory_drop(heddle_gpu *, struct graph_memory *);
void graph_memory_free(heddle_gpu *, struct graph_memory *, struct command *after);
void graph_memory_forget_all(heddle_gpu *);

void user_object_release(heddle_gpu *, struct user_object *, uint64_t count, struct command *after);
heddle_status graph_retain(struct graph *, struct user_object *, uint64_t count);
heddle_status graph_release(struct graph *, struct user_object *, uint64_t count);
heddle_status graph_retain_all(struct graph *, const struct graph *like);
void graph_release_all(struct graph *);

// ---- graph_dot.c ----

heddle_status graph_write_dot(const struct graph *, const char *path, bool is_detailed);
