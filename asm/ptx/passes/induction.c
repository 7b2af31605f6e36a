// Strength reduction in innermost loops. A value that grows by the same step in each iteration is a
// recurrence. An address that is one becomes base + counter * 2^scale + offset, which the
// load-store unit adds for free, so a loop needs only one counter for each stride that differs by
// more than a scale. The exit test and uses after the loop move to those counters, and the old ones
// die in the next pass.
#include "asm/ptx/passes/linear.h"
#include "asm/ptx/passes/passes.h"

enum { MAX_VARIABLES = 32, MAX_COUNTERS = 12, MAX_BASES = 24, EXPANSION_DEPTH = 3 };

// In iteration k, start + k * step.
struct recurrence {
  struct linear start, step;
  uint32_t variables; // a bit for each of the header's phis that it is computed from
};

struct counter {
  struct operand now, next;
  struct linear start, step;
};

struct reduction {
  struct function *function;
  uint32_t value_count; // before this pass; these three arrays go by value
  struct recurrence **recurrences;
  bool *used_outside;
  struct operand *after_loop;

  const struct loop *loop;
  struct workspace *for_loop; // holds the recurrences of this loop
  struct builder preheader;
  struct block *tail; // the last block that every full iteration runs
  uint32_t entry_edge;
  struct instruction *variables[MAX_VARIABLES];
  uint32_t variable_count;
  uint32_t needed; // variables that stay whatever this pass does
  struct counter counters[MAX_COUNTERS];
  uint32_t counter_count;
  struct linear bases[MAX_BASES];
  struct operand base_values[MAX_BASES];
  uint32_t base_count;
};

static bool is_inside(const struct reduction *reduction, struct operand operand) {
  return is_value(operand) &&
         ir_loop_holds(reduction->loop, ir_value(reduction->function, operand)->definition->block);
}

static struct recurrence *recurrence_at(const struct reduction *reduction, struct operand operand) {
  return is_inside(reduction, operand) && operand.number < reduction->value_count
             ? reduction->recurrences[operand.number]
             : NULL;
}

// Looks through added numbers and shifts, so that related invariants are seen to be.
static struct linear expand_invariant(const struct function *function, struct operand operand,
                                      int depth) {
  const struct instruction *definition =
      is_value(operand) ? ir_value(function, operand)->definition : NULL;
  if (!definition || !depth || (definition->op != ISA_OP_IADD && definition->op != ISA_OP_SHL) ||
      !is_immediate(definition->sources[1]))
    return linear_of(operand);
  struct linear inner = expand_invariant(function, definition->sources[0], depth - 1);
  uint32_t number = definition->sources[1].number;
  return definition->op == ISA_OP_IADD ? linear_add(inner, linear_of(immediate(number)), 1)
                                       : linear_scale(inner, number < 32 ? 1U << number : 0);
}

static bool find_recurrence(const struct reduction *reduction, struct operand operand,
                            struct recurrence *recurrence) {
  if (!is_inside(reduction, operand)) {
    *recurrence = (struct recurrence){
        .start = expand_invariant(reduction->function, operand, EXPANSION_DEPTH)};
    return true;
  }
  const struct recurrence *known = recurrence_at(reduction, operand);
  if (known) *recurrence = *known;
  return known != NULL;
}

static struct recurrence combine(struct recurrence a, struct recurrence b, uint32_t factor) {
  return (struct recurrence){linear_add(a.start, b.start, factor),
                             linear_add(a.step, b.step, factor), a.variables | b.variables};
}

static struct linear multiply(struct reduction *reduction, struct linear a, struct linear b) {
  if (!a.count) return linear_scale(b, a.constant);
  if (!b.count) return linear_scale(a, b.constant);
  struct operand left = linear_compute(&reduction->preheader, a);
  return linear_of(COMPUTE(&reduction->preheader, ISA_OP_IMUL, PLAIN, left,
                           linear_compute(&reduction->preheader, b)));
}

static bool evaluate(struct reduction *reduction, const struct instruction *instruction,
                     bool allows_products, struct recurrence *result) {
  unsigned op = instruction->op;
  struct recurrence a;
  struct recurrence b;
  if ((op != ISA_OP_IADD && op != ISA_OP_ISUB && op != ISA_OP_SHL && op != ISA_OP_IMUL) ||
      !find_recurrence(reduction, instruction->sources[0], &a) ||
      !find_recurrence(reduction, instruction->sources[1], &b))
    return false;
  struct operand second = instruction->sources[1];
  if (op == ISA_OP_IADD || op == ISA_OP_ISUB) {
    *result = combine(a, b, op == ISA_OP_IADD ? 1 : UINT32_MAX);
  } else if (is_immediate(second) && (op == ISA_OP_IMUL || second.number < 32)) {
    *result =
        combine((struct recurrence){0}, a, op == ISA_OP_IMUL ? second.number : 1U << second.number);
  } else if (op == ISA_OP_IMUL && allows_products && (!a.variables || !b.variables)) {
    const struct recurrence *moving = a.variables ? &a : &b;
    struct linear factor = a.variables ? b.start : a.start;
    result->start = multiply(reduction, moving->start, factor);
    result->step = multiply(reduction, moving->step, factor);
    result->variables = moving->variables;
  } else {
    return false;
  }
  return linear_is_valid(&result->start) && linear_is_valid(&result->step);
}

static void record(struct reduction *reduction, struct operand value,
                   const struct recurrence *recurrence) {
  if (!is_value(value) || value.number >= reduction->value_count) return;
  struct recurrence **slot = &reduction->recurrences[value.number];
  if (recurrence && !*slot) *slot = NEW(reduction->for_loop, struct recurrence, 1);
  if (recurrence)
    **slot = *recurrence;
  else
    *slot = NULL;
}

static void evaluate_loop(struct reduction *reduction, bool allows_products) {
  FOR_LOOP_BLOCKS (block, reduction->function, reduction->loop)
    FOR_INSTRUCTIONS (instruction, block) {
      struct recurrence recurrence;
      if (instruction->op == IR_PHI || instruction->result_count != 1) continue;
      bool found = evaluate(reduction, instruction, allows_products, &recurrence);
      record(reduction, instruction->results[0], found ? &recurrence : NULL);
    }
}

// First each phi stands for itself, which shows what an iteration adds to it.
static void find_variables(struct reduction *reduction) {
  struct block *header = reduction->loop->header;
  FOR_PHIS (phi, header)
    record(reduction, phi->results[0], &(struct recurrence){.start = linear_of(phi->results[0])});
  evaluate_loop(reduction, false);
  struct recurrence found[MAX_VARIABLES];
  FOR_PHIS (phi, header) {
    const struct recurrence *next = recurrence_at(reduction, phi->sources[!reduction->entry_edge]);
    if (!next || reduction->variable_count == MAX_VARIABLES) continue;
    struct linear step = linear_add(next->start, linear_of(phi->results[0]), UINT32_MAX);
    bool steady = linear_is_valid(&step) && !linear_is_zero(&step);
    for (uint32_t i = 0; steady && i < step.count; i++)
      steady = !is_inside(reduction, step.terms[i].operand);
    if (!steady) continue;
    found[reduction->variable_count] = (struct recurrence){
        expand_invariant(reduction->function, phi->sources[reduction->entry_edge], EXPANSION_DEPTH),
        step, 1U << reduction->variable_count};
    reduction->variables[reduction->variable_count++] = phi;
  }
  FOR_PHIS (phi, header) record(reduction, phi->results[0], NULL);
  for (uint32_t i = 0; i < reduction->variable_count; i++)
    record(reduction, reduction->variables[i]->results[0], &found[i]);
  evaluate_loop(reduction, true);
}

// The comparison that ends the loop, if it tests recurrences for equality and has no other use.
static struct instruction *find_exit_test(const struct reduction *reduction) {
  if (reduction->tail->last->op != IR_BRANCH) return NULL;
  struct operand condition = reduction->tail->last->sources[0];
  struct instruction *test = ir_defined_by(reduction->function, condition, ISA_OP_ISETP);
  struct recurrence side;
  if (!test || !is_inside(reduction, condition) ||
      ir_value(reduction->function, condition)->uses != 1 ||
      test->modifiers.combine != ISA_COMBINE_AND || !same_operand(test->sources[2], truth(true)) ||
      (test->modifiers.compare != ISA_COMPARE_EQ && test->modifiers.compare != ISA_COMPARE_NE))
    return NULL;
  return find_recurrence(reduction, test->sources[0], &side) &&
                 find_recurrence(reduction, test->sources[1], &side)
             ? test
             : NULL;
}

// The block after the loop, if the tail is the only way out.
static struct block *find_only_exit(const struct reduction *reduction) {
  struct block *exit = NULL;
  FOR_LOOP_BLOCKS (block, reduction->function, reduction->loop)
    for (uint32_t i = 0; i < block->successor_count; i++) {
      if (ir_loop_holds(reduction->loop, block->successors[i])) continue;
      if (block != reduction->tail) return NULL;
      exit = block->successors[i];
    }
  return exit;
}

// Variables with uses that this pass cannot rewrite will stay, so they serve as counters.
static void adopt_needed_variables(struct reduction *reduction, const struct instruction *test,
                                   bool has_one_exit) {
  FOR_LOOP_BLOCKS (block, reduction->function, reduction->loop)
    FOR_INSTRUCTIONS (instruction, block) {
      const struct recurrence *own =
          instruction->result_count ? recurrence_at(reduction, instruction->results[0]) : NULL;
      if (own && !has_one_exit && reduction->used_outside[instruction->results[0].number])
        reduction->needed |= own->variables;
      if (own || instruction == test) continue;
      uint32_t first = ir_is_access(instruction) ? 1 : 0; // an address can be rewritten
      for (uint32_t i = first; i < instruction->source_count; i++) {
        const struct recurrence *used = recurrence_at(reduction, instruction->sources[i]);
        if (used) reduction->needed |= used->variables;
      }
    }
  for (uint32_t i = 0; i < reduction->variable_count && reduction->counter_count < MAX_COUNTERS;
       i++) {
    const struct instruction *phi = reduction->variables[i];
    const struct recurrence *recurrence = recurrence_at(reduction, phi->results[0]);
    if (reduction->needed >> i & 1)
      reduction->counters[reduction->counter_count++] =
          (struct counter){phi->results[0], phi->sources[!reduction->entry_edge], recurrence->start,
                           recurrence->step};
  }
}

static const struct counter *new_counter(struct reduction *reduction, struct linear start,
                                         struct linear step) {
  if (reduction->counter_count == MAX_COUNTERS || !linear_is_valid(&start)) return NULL;
  struct function *function = reduction->function;
  struct builder top = ir_before(function, reduction->loop->header->first);
  struct builder bottom = ir_before(function, reduction->tail->last);
  struct instruction *phi = ir_insert_blank(&top, IR_PHI, 1, 2);
  struct operand now = ir_define(function, phi, 0, false);
  struct operand next =
      COMPUTE(&bottom, ISA_OP_IADD, PLAIN, now, linear_compute(&reduction->preheader, step));
  phi->sources[reduction->entry_edge] = linear_compute(&reduction->preheader, start);
  phi->sources[!reduction->entry_edge] = next;
  reduction->counters[reduction->counter_count] = (struct counter){now, next, start, step};
  return &reduction->counters[reduction->counter_count++];
}

// Equality holds in modular arithmetic, so any counter with the same step can decide it.
static void rewrite_exit_test(struct reduction *reduction, struct instruction *test) {
  struct recurrence sides[2];
  for (int i = 0; i < 2; i++) find_recurrence(reduction, test->sources[i], &sides[i]);
  struct recurrence gap = combine(sides[0], sides[1], UINT32_MAX);
  if (!(gap.variables & ~reduction->needed) || !linear_is_valid(&gap.step)) return;
  if (linear_leading_factor(&gap.step) < 0) gap = combine((struct recurrence){0}, gap, UINT32_MAX);
  struct linear before = linear_add(gap.start, gap.step, UINT32_MAX);
  const struct counter *counter = NULL;
  for (uint32_t i = 0; i < reduction->counter_count; i++)
    if (linear_is_multiple(gap.step, reduction->counters[i].step, 1))
      counter = &reduction->counters[i];
  if (!counter) counter = new_counter(reduction, before, gap.step);
  if (!counter) return;
  struct linear bound = linear_add(counter->start, before, UINT32_MAX);
  if (!linear_is_valid(&bound)) return;
  test->sources[0] = counter->next;
  test->sources[1] = linear_compute(&reduction->preheader, bound);
  ir_move(test, reduction->tail, reduction->tail->last);
}

// Gives undefined once the loop has as many bases as it should hold in registers.
static struct operand base_for(struct reduction *reduction, struct linear base) {
  for (uint32_t i = 0; i < reduction->base_count; i++)
    if (linear_is_multiple(base, reduction->bases[i], 1)) return reduction->base_values[i];
  if (reduction->base_count == MAX_BASES || !linear_is_valid(&base)) return UNDEFINED;
  reduction->bases[reduction->base_count] = base;
  return reduction->base_values[reduction->base_count++] =
             linear_compute(&reduction->preheader, base);
}

// The counter that makes this step with the least scale. If none does, it leaves `scale` alone.
static const struct counter *find_scaled_counter(const struct reduction *reduction,
                                                 struct linear step, uint32_t *scale) {
  for (uint32_t shift = 0; shift <= MAX_SCALE; shift++)
    for (uint32_t i = 0; i < reduction->counter_count; i++)
      if (linear_is_multiple(step, reduction->counters[i].step, 1U << shift)) {
        *scale = shift;
        return &reduction->counters[i];
      }
  return NULL;
}

static void rewrite_address(struct reduction *reduction, struct instruction *access) {
  const struct recurrence *address = recurrence_at(reduction, access->sources[0]);
  if (!address || linear_is_zero(&address->step)) return;
  uint32_t scale = 0;
  const struct counter *counter = find_scaled_counter(reduction, address->step, &scale);
  if (!counter) {
    if (!(address->variables & ~reduction->needed) && !ir_dominates(access->block, reduction->tail))
      return;
    struct linear start = address->start;
    start.constant = 0;
    counter = new_counter(reduction, start, address->step);
    if (!counter) return;
  }
  struct linear rest = linear_add(address->start, counter->start, -(1U << scale));
  uint32_t offset = rest.constant + (uint32_t)access->offset;
  if (!access_takes_offset(access, offset)) offset = 0;
  rest.constant += (uint32_t)access->offset - offset;
  struct operand base = base_for(reduction, rest);
  if (!base.kind) return;
  struct builder builder = ir_before(reduction->function, access);
  access->sources[0] =
      COMPUTE(&builder, ISA_OP_IADD, PLAIN, base,
              COMPUTE(&builder, ISA_OP_SHL, PLAIN, counter->now, immediate(scale)));
  access->offset = (int32_t)offset;
}

// Computes a value's last state after the loop, from a counter whose step divides its own.
static void rewrite_final_value(struct reduction *reduction, struct operand value,
                                struct block *exit) {
  const struct recurrence *recurrence = recurrence_at(reduction, value);
  if (!recurrence || !reduction->used_outside[value.number] ||
      !(recurrence->variables & ~reduction->needed))
    return;
  for (uint32_t i = 0; i < reduction->counter_count; i++) {
    const struct counter *counter = &reduction->counters[i];
    int64_t unit = linear_leading_factor(&counter->step);
    uint32_t ratio = unit ? (uint32_t)(linear_leading_factor(&recurrence->step) / unit) : 0;
    if (!linear_is_multiple(recurrence->step, counter->step, ratio)) continue;
    struct linear final = linear_add(recurrence->start, recurrence->step, UINT32_MAX);
    final = linear_add(linear_add(final, counter->start, -ratio), linear_of(counter->next), ratio);
    if (!linear_is_valid(&final)) continue;
    struct builder builder = ir_before(reduction->function, exit->first);
    reduction->after_loop[value.number] = linear_compute(&builder, final);
    return;
  }
}

static void reduce_loop(struct reduction *reduction, const struct loop *loop) {
  struct block *latch = ir_latch(reduction->function, loop);
  if (!latch) return;
  struct block *preheader = ir_preheader(loop);
  reduction->loop = loop;
  reduction->preheader = ir_before(reduction->function, preheader->last);
  reduction->entry_edge = preheader->edge_index[0];
  bool latch_is_an_edge = latch->first == latch->last && latch->predecessors.count == 1;
  reduction->tail = latch_is_an_edge ? latch->predecessors.at[0] : latch;
  reduction->variable_count = reduction->counter_count = reduction->base_count = 0;
  reduction->needed = 0;

  find_variables(reduction);
  struct instruction *test = find_exit_test(reduction);
  struct block *exit = find_only_exit(reduction);
  adopt_needed_variables(reduction, test, exit != NULL);
  if (test) rewrite_exit_test(reduction, test);
  FOR_LOOP_BLOCKS (block, reduction->function, reduction->loop)
    FOR_INSTRUCTIONS (instruction, block)
      if (ir_is_access(instruction)) rewrite_address(reduction, instruction);
  FOR_LOOP_BLOCKS (block, reduction->function, reduction->loop)
    FOR_INSTRUCTIONS (instruction, block)
      if (exit && instruction->result_count)
        rewrite_final_value(reduction, instruction->results[0], exit);
  workspace_empty(reduction->for_loop);
}

static bool escapes_its_loop(const struct reduction *reduction, struct operand source,
                             const struct block *user) {
  if (!is_value(source) || source.number >= reduction->value_count) return false;
  const struct loop *loop = ir_value(reduction->function, source)->definition->block->loop;
  return loop && !ir_loop_holds(loop, user);
}

void reduce_strength(struct function *function) {
  bool has_loop = false;
  FOR_BLOCKS (block, function) has_loop |= block->loop != NULL;
  if (!has_loop) return;
  struct workspace *scratch = function->scratch;
  struct reduction *reduction = NEW(scratch, struct reduction, 1);
  reduction->function = function;
  reduction->for_loop = workspace_new_part(&function->translation->workspace);
  reduction->value_count = function->values.count;
  reduction->recurrences = NEW(scratch, struct recurrence *, function->values.count);
  reduction->used_outside = NEW(scratch, bool, function->values.count);
  reduction->after_loop = NEW(scratch, struct operand, function->values.count);
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block)
      FOR_SOURCES (source, instruction)
        if (escapes_its_loop(reduction, *source, block))
          reduction->used_outside[source->number] = true;
  FOR_BLOCKS (block, function)
    if (ir_is_header(block) && !block->loop->has_inner_loop) reduce_loop(reduction, block->loop);
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block)
      FOR_SOURCES (source, instruction)
        if (escapes_its_loop(reduction, *source, block) &&
            reduction->after_loop[source->number].kind)
          *source = reduction->after_loop[source->number];
}
