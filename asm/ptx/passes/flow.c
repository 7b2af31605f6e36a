// Gives the graph the shape that later passes count on. A loop has one way in and one way back, so
// that its threads reconverge in every iteration, and no edge leads from a branch straight to a
// join.
#include "asm/ptx/passes/passes.h"

static void skip_empty_blocks(struct function *function) {
  for (uint32_t index = function->blocks.count; index-- > 0;) {
    struct block *block = function->blocks.at[index];
    for (uint32_t i = 0; i < block->successor_count; i++) {
      const struct block *next = block->successors[i];
      if (next->first->op == IR_JUMP && !ir_is_header(next))
        ir_redirect_edge(function, block, i, next->successors[0]);
    }
    if (block->successor_count == 2 && block->successors[0] == block->successors[1])
      ir_make_jump(block, 0);
  }
}

static struct block *new_block_before(struct function *function, struct block *target,
                                      struct location location) {
  struct builder builder = {function, ir_new_block(function), NULL, location};
  ir_jump(&builder, target);
  return builder.block;
}

// Sends the header's edges from inside its loop, or those from outside, through one new block.
static void funnel_edges(struct function *function, struct block *header, bool from_inside,
                         const block_list *sources) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < sources->count; i++)
    count += ir_loop_holds(header->loop, sources->at[i]) == from_inside;
  if (count < 2) return;
  struct block *funnel = new_block_before(function, header, header->first->location);
  for (uint32_t i = 0; i < sources->count; i++) {
    struct block *from = sources->at[i];
    if (ir_loop_holds(header->loop, from) == from_inside)
      ir_redirect_edge(function, from, from->successors[0] != header, funnel);
  }
}

static void funnel_loops(struct function *function) {
  for (uint32_t index = 0, count = function->blocks.count; index < count; index++) {
    struct block *header = function->blocks.at[index];
    if (!ir_is_header(header)) continue;
    block_list sources = {0};
    for (uint32_t i = 0; i < header->predecessors.count; i++)
      PUSH(function->scratch, sources, header->predecessors.at[i]);
    funnel_edges(function, header, false, &sources);
    funnel_edges(function, header, true, &sources);
  }
}

static void split_critical_edges(struct function *function) {
  for (uint32_t index = 0, count = function->blocks.count; index < count; index++) {
    struct block *block = function->blocks.at[index];
    for (uint32_t i = 0; i < 2 && block->successor_count == 2; i++)
      if (block->successors[i]->predecessors.count > 1)
        ir_redirect_edge(function, block, i,
                         new_block_before(function, block->successors[i], block->last->location));
  }
}

void normalise_flow(struct function *function) {
  ir_merge_blocks(function);
  skip_empty_blocks(function);
  ir_merge_blocks(function);
  funnel_loops(function);
  split_critical_edges(function);
  ir_analyse_flow(function);
}
