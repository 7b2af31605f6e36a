// Draws a graph in Graphviz's DOT language. A child is a box of its own, beside its node.
#include <inttypes.h>
#include <stdlib.h>

#include "asm/base/output.h"
#include "harness/driver/gpu.h"

static void write_kernel_name(FILE *file, const char *symbol) {
  char *readable = demangled(symbol);
  fputs("\\n", file);
  for (const char *letter = readable ? readable : symbol; *letter; letter++) {
    if (*letter == '&') {
      fputs("&amp;", file);
      continue;
    }
    if (*letter == '"' || *letter == '\\') fputc('\\', file);
    fputc(*letter, file);
  }
  free(readable);
}

static void write_details(FILE *file, const struct task *task) {
  const struct launch *launch = &task->work.launch;
  const struct copy *copy = &task->work.copy;
  const enum work_kind kind = task->work.kind;
  if (kind == WORK_LAUNCH)
    fprintf(file, "\\n<<<(%u,%u,%u), (%u,%u,%u), %u>>>", launch->grid.x, launch->grid.y,
            launch->grid.z, launch->block.x, launch->block.y, launch->block.z,
            launch->dynamic_bytes);
  if (kind == WORK_COPY || kind == WORK_FILL)
    fprintf(file, "\\n%zu x %zu x %zu bytes to %p", copy->width, copy->rows, copy->slices,
            (const void *)copy->to.start);
  if (kind == WORK_COPY) fprintf(file, " from %p", (const void *)copy->from.start);
  if (kind == WORK_FILL) fprintf(file, " of %#" PRIx64, copy->pattern);
  if (task->memory)
    fprintf(file, "\\n%" PRIu64 " bytes at %#" PRIx64, task->memory->span.size,
            task->memory->span.start);
}

static void write_node(FILE *file, const struct node *node, bool is_detailed) {
  static const char *const names[] = {
      [NODE_KERNEL] = "kernel",       [NODE_COPY] = "copy",           [NODE_FILL] = "fill",
      [NODE_HOST] = "host function",  [NODE_CHILD] = "child graph",   [NODE_EMPTY] = "empty",
      [NODE_WAIT] = "wait for event", [NODE_RECORD] = "record event", [NODE_ALLOCATE] = "allocate",
      [NODE_FREE] = "free",           [NODE_AWAIT] = "wait for value"};
  const struct task *task = &node->task;
  static const char *const choices[] = {[CHOICE_IF] = "if, on graph",
                                        [CHOICE_WHILE] = "while, on graph",
                                        [CHOICE_SWITCH] = "switch, on graph"};
  fprintf(file, "  node%" PRIu64 " [label=\"%s", node->id,
          task->condition ? choices[task->choice] : names[task->kind]);
  if (task->child) fprintf(file, " %" PRIu64, task->child->id);
  if (task->work.kind == WORK_LAUNCH)
    write_kernel_name(file, heddle_kernel_name(task->work.launch.kernel));
  if (is_detailed) write_details(file, task);
  fputs("\"];\n", file);
  for (size_t i = 0; i < node->before.count; i++)
    fprintf(file, "  node%" PRIu64 " -> node%" PRIu64 ";\n", node->before.items[i]->id, node->id);
}

static void write_graph(FILE *file, const struct graph *graph, bool is_detailed) {
  const struct nodes *nodes = &graph->nodes;
  fprintf(file, "subgraph cluster%" PRIu64 " {\n  label=\"graph %" PRIu64 "\";\n", graph->id,
          graph->id);
  for (size_t i = 0; i < nodes->count; i++) write_node(file, nodes->items[i], is_detailed);
  fputs("}\n", file);
  for (size_t i = 0; i < nodes->count; i++)
    if (nodes->items[i]->task.child) write_graph(file, nodes->items[i]->task.child, is_detailed);
}

heddle_status graph_write_dot(const struct graph *graph, const char *path, bool is_detailed) {
  struct output output;
  if (!output_open(&output, path, error_text())) return HEDDLE_WRONG_CALL;
  fputs("digraph {\nnode [shape=box];\n", output.stream);
  write_graph(output.stream, graph, is_detailed);
  fputs("}\n", output.stream);
  return output_finish(&output, error_text()) ? HEDDLE_OK : HEDDLE_WRONG_CALL;
}
