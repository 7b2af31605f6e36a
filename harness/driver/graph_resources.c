// What graphs keep alive: their memory, and the program's own objects. Each ends through the queue,
// after the last command that may use it.
#include <stdlib.h>

#include "asm/base/array.h"
#include "harness/driver/gpu.h"

// Only the host's memory can fail this, and then the resource stays.
void end_after(heddle_gpu *gpu, struct command *last_use, struct work *ending) {
  if (work_provide(gpu, ending) == HEDDLE_OK) (void)command_extend(gpu, &last_use, ending, NULL);
  command_drop(last_use);
}

// ---- Memory ----

heddle_status graph_memory_create(heddle_gpu *gpu, size_t size, struct graph_memory **result) {
  struct graphs *graphs = &gpu->graphs;
  void *start;
  TRY(heddle_allocate(gpu, &start, size));
  struct graph_memory *memory = malloc(sizeof *memory);
  if (memory) *memory = (struct graph_memory){.span = {(uintptr_t)start, size}, .references = 1};
  if (!memory || !tsearch(memory, &graphs->memories, span_compare)) {
    free(memory);
    (void)memory_free(gpu, start);
    return fail_host_memory();
  }
  const uint64_t bytes = graphs->memory_bytes += size;
  if (bytes > graphs->most_used_bytes) graphs->most_used_bytes = bytes;
  if (bytes > graphs->most_reserved_bytes) graphs->most_reserved_bytes = bytes;
  *result = memory;
  return HEDDLE_OK;
}

struct graph_memory *graph_memory_at(const heddle_gpu *gpu, const void *start) {
  struct graph_memory *memory =
      span_find(&gpu->graphs.memories, (struct span){(uintptr_t)start, 1});
  return memory && memory->span.start == (uintptr_t)start ? memory : NULL;
}

static void release_if_unused(heddle_gpu *gpu, struct graph_memory *memory) {
  if (memory->references || memory->is_allocated) return;
  end_after(gpu, memory->last_free,
            &(struct work){WORK_FREE, .freed = host_pointer(memory->span.start)});
  gpu->graphs.memory_bytes -= memory->span.size;
  tdelete(memory, &gpu->graphs.memories, span_compare);
  free(memory);
}

struct graph_memory *graph_memory_hold(struct graph_memory *memory) {
  if (memory) memory->references++;
  return memory;
}

void graph_memory_drop(heddle_gpu *gpu, struct graph_memory *memory) {
  if (!memory) return;
  memory->references--;
  release_if_unused(gpu, memory);
}

void graph_memory_free(heddle_gpu *gpu, struct graph_memory *memory, struct command *after) {
  memory->is_allocated = false;
  command_replace(&memory->last_free, after);
  release_if_unused(gpu, memory);
}

static void forget_memory(void *memory) {
  command_drop(((struct graph_memory *)memory)->last_free);
  free(memory);
}

void graph_memory_forget_all(heddle_gpu *gpu) {
  struct graphs *graphs = &gpu->graphs;
  tdestroy(graphs->memories, forget_memory);
  graphs->memories = NULL;
  graphs->memory_bytes = graphs->most_used_bytes = graphs->most_reserved_bytes = 0;
}

// ---- User objects ----

void user_object_release(heddle_gpu *gpu, struct user_object *object, uint64_t count,
                         struct command *after) {
  if (command_extend(gpu, &object->last_use, &(struct work){0}, after) != HEDDLE_OK) return;
  object->references -= count;
  if (object->references) return;
  end_after(gpu, object->last_use, &object->destructor);
  handle_free(gpu, &object->handle);
}

heddle_status graph_retain(struct graph *graph, struct user_object *object, uint64_t count) {
  if (!ARRAY_APPEND(graph->shares, graph->share_count, (struct share){object, count}))
    return fail_host_memory();
  object->references += count;
  object->graph_references += count;
  return HEDDLE_OK;
}

static void release_share(const struct graph *graph, struct share *share, uint64_t count) {
  share->references -= count;
  share->object->graph_references -= count;
  user_object_release(graph->gpu, share->object, count, graph->last_launch);
}

heddle_status graph_release(struct graph *graph, struct user_object *object, uint64_t count) {
  uint64_t held = 0;
  for (size_t i = 0; i < graph->share_count; i++)
    if (graph->shares[i].object == object) held += graph->shares[i].references;
  if (count > held) return fail(HEDDLE_WRONG_CALL, "the graph has fewer references than that");
  for (size_t i = graph->share_count; count && i-- > 0;) {
    struct share *share = &graph->shares[i];
    if (share->object != object) continue;
    const uint64_t part = count < share->references ? count : share->references;
    release_share(graph, share, part);
    count -= part;
    if (!share->references) *share = graph->shares[--graph->share_count];
  }
  return HEDDLE_OK;
}

heddle_status graph_retain_all(struct graph *graph, const struct graph *like) {
  for (size_t i = 0; i < like->share_count; i++)
    TRY(graph_retain(graph, like->shares[i].object, like->shares[i].references));
  return HEDDLE_OK;
}

void graph_release_all(struct graph *graph) {
  for (size_t i = 0; i < graph->share_count; i++)
    release_share(graph, &graph->shares[i], graph->shares[i].references);
  free(graph->shares);
  graph->shares = NULL;
  graph->share_count = 0;
}
