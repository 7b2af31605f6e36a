// Replaces a loop of one block with two loops that are made from its instructions.
#pragma once
#include "asm/ptx/passes/recurrence.h"

struct loop_copier {
  struct loop_survey *survey;
  struct operand *copies; // by value: what stands for it in the copy being made
  struct block *exit;
  LIST(struct instruction *) exit_phis;
};

struct loop_copy {
  struct block *entry, *body;
};

// Runs `replace` on each loop of one block that does not mind which of a warp's threads run it
// together, since they may take different copies. Returns whether that replaced any.
bool replace_loops(struct function *function,
                   bool (*replace)(struct loop_copier *copier, void *context), void *context);

struct operand in_copy(const struct loop_copier *copier, struct operand operand);
struct builder new_loop_block(const struct loop_copier *copier);
// A phi's copy has no sources yet.
struct instruction *copy_loop_instruction(struct loop_copier *copier, struct builder *builder,
                                          const struct instruction *old);
// Ends a block as the loop ends an iteration.
void copy_loop_branch(const struct loop_copier *copier, struct builder *builder,
                      struct block *again, struct block *done);
// The whole loop, with blocks for its ways in, back and out.
struct loop_copy copy_loop(struct loop_copier *copier);

// After the two loops, phis define the old one's values, so no later use changes. Call these when
// the first, and then the second, has been copied and leads to the exit.
void finish_first_copy(struct loop_copier *copier);
// It leaves the preheader without an end, and gives the place for one.
struct builder finish_second_copy(struct loop_copier *copier);
