// Puts callees before their callers, and finds out whether the stack's depth has a bound.
//
// That order serves twice. A caller can keep values in the registers that its callee leaves alone.
// And with callees at lower PCs, threads that made a call run before those that wait at a later
// join.
#include "asm/ptx/passes/passes.h"

enum progress { UNSEEN, OPEN, DONE };

struct search {
  struct translation *translation;
  enum progress *progress; // by the function's index in the program
};

static void visit(struct search *search, struct function *function) {
  struct translation *translation = search->translation;
  enum progress *progress = &search->progress[function->symbol->index];
  translation->kernel->needs_stack |= *progress == OPEN;
  if (*progress != UNSEEN) return;
  *progress = OPEN;
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block)
      if (instruction->callee && instruction->callee->kind == CALLEE_FUNCTION)
        visit(search, instruction->callee->function);
  *progress = DONE;
  PUSH(&translation->workspace, translation->functions, function);
}

void order_functions(struct translation *translation) {
  struct search search = {translation, NEW(&translation->workspace, enum progress,
                                           translation->program->functions.count)};
  struct function **lowered = translation->functions.at; // the kernel is first
  uint32_t count = translation->functions.count;
  translation->functions.at = NULL;
  translation->functions.count = translation->functions.capacity = 0;
  translation->kernel->needs_stack |= translation->address_taken != NULL;
  while (count--) visit(&search, lowered[count]);
}
