// Strength reduction in innermost loops. An address that is a recurrence becomes
// base + counter * 2^scale + offset, which the load-store unit adds for free, so a loop needs only
// one counter for each stride that differs by more than a scale. The exit test and uses after the
// loop move to those counters, and the old ones die in the next pass.
//
// A counter is a word. That suits any 32-bit address, which wraps with it. A 64-bit address can
// use only a counter that never wraps: the one that climbs to 2^32, and there ends the loop.
// Failing that, it may use a 64-bit variable that the loop keeps anyway.
#include "asm/ptx/passes/passes.h"
#include "asm/ptx/passes/recurrence.h"

enum { MAX_COUNTERS = 12, MAX_BASE_WORDS = 24, EXPANSION_DEPTH = 8 };

struct counter {
  struct operand now, next;
  struct linear start, step;
};

struct reduction {
  struct loop_survey *survey;
  bool *used_outside; // these two go by value
  struct operand *after_loop;

  uint32_t needed; // variables that stay whatever this pass does
  struct counter counters[MAX_COUNTERS];
  uint32_t counter_count;
  const struct counter *climber; // if a 64-bit address wants it
  struct linear climber_start;   // as a pair
  bool climber_is_signed;
  struct linear bases[MAX_BASE_WORDS];
  struct wide base_values[MAX_BASE_WORDS];
  uint32_t base_count, base_words;
};

// How many times the climber's step goes into a pair's, or 0.
static uint64_t climbs_in(const struct loop_survey *survey, const struct recurrence *pair) {
  uint32_t unit = survey->test.unit;
  return pair && unit && !pair->step.count && pair->step.constant % unit == 0
             ? (uint64_t)((int64_t)pair->step.constant / unit)
             : 0;
}

static bool can_use_climber(const struct loop_survey *survey, const struct instruction *access) {
  if (!ir_has_wide_address(access)) return false;
  uint64_t ratio = climbs_in(survey, recurrence_of_pair(survey, wide_at(access->sources)));
  return ratio <= 1U << MAX_SCALE && is_power_of_two((uint32_t)ratio);
}

// The number of sources, from the first on, that this pass can replace or that die with the rest.
static uint32_t replaceable_sources(const struct loop_survey *survey,
                                    const struct instruction *instruction) {
  if (ir_is_access(instruction)) return ir_has_wide_address(instruction) ? 2 : 1;
  bool is_recurrence = instruction->result_count &&
                       recurrence_at(survey, instruction->results[instruction->result_count - 1]);
  bool is_test = instruction == survey->test.compare || instruction == survey->test.lower_words;
  return is_recurrence || is_test ? instruction->source_count : 0;
}

static void find_needed_variables(struct reduction *reduction, bool has_one_exit) {
  const struct loop_survey *survey = reduction->survey;
  FOR_LOOP_BLOCKS (block, survey->function, survey->loop)
    FOR_INSTRUCTIONS (instruction, block) {
      FOR_RESULTS (result, instruction) {
        const struct recurrence *own = recurrence_at(survey, *result);
        if (own && !has_one_exit && reduction->used_outside[result->number])
          reduction->needed |= own->variables;
      }
      for (uint32_t i = replaceable_sources(survey, instruction); i < instruction->source_count;
           i++) {
        const struct recurrence *used = recurrence_at(survey, instruction->sources[i]);
        if (used) reduction->needed |= used->variables;
      }
    }
}

// Variables with uses that this pass cannot rewrite will stay, so they serve as counters.
static void adopt_needed_variables(struct reduction *reduction) {
  const struct loop_survey *survey = reduction->survey;
  for (uint32_t i = 0; i < survey->variable_count && reduction->counter_count < MAX_COUNTERS; i++) {
    const struct loop_variable *variable = &survey->variables[i];
    if (!(reduction->needed >> i & 1) || variable->now.high.kind) continue;
    const struct recurrence *recurrence = recurrence_of_word(survey, variable->now.low);
    reduction->counters[reduction->counter_count++] = (struct counter){
        variable->now.low, variable->next.low, recurrence->start, recurrence->step};
  }
}

static const struct counter *new_counter(struct reduction *reduction, struct linear start,
                                         struct linear step) {
  if (reduction->counter_count == MAX_COUNTERS || !linear_is_valid(&start)) return NULL;
  struct loop_survey *survey = reduction->survey;
  struct builder top = ir_before(survey->function, survey->loop->header->first);
  struct builder bottom = ir_before(survey->function, survey->tail->last);
  struct instruction *phi = ir_insert_blank(&top, IR_PHI, 1, 2);
  struct operand now = ir_define(survey->function, phi, 0, false);
  struct operand next = binary(&bottom, ISA_OP_IADD, now, linear_compute(&survey->preheader, step));
  phi->sources[survey->entry_edge] = linear_compute(&survey->preheader, start);
  phi->sources[!survey->entry_edge] = next;
  reduction->counters[reduction->counter_count] = (struct counter){now, next, start, step};
  return &reduction->counters[reduction->counter_count++];
}

static void add_climber_if_wanted(struct reduction *reduction) {
  struct loop_survey *survey = reduction->survey;
  FOR_LOOP_BLOCKS (block, survey->function, survey->loop)
    FOR_INSTRUCTIONS (instruction, block) {
      if (!can_use_climber(survey, instruction)) continue;
      reduction->climber = new_counter(reduction, survey->test.before, survey->test.gap.step);
      const struct instruction *phi =
          ir_value(survey->function, reduction->climber->now)->definition;
      struct operand start = phi->sources[survey->entry_edge];
      // One that is negative throughout keeps the bases near their pointers.
      reduction->climber_is_signed = is_immediate(start) && start.number >= SIGN_BIT;
      reduction->climber_start =
          linear_of_pair(reduction->climber_is_signed ? wide_number((uint64_t)(int32_t)start.number)
                                                      : wide_of(start));
      return;
    }
}

// Equality holds in modular arithmetic, so any counter with the same step can decide it.
static void rewrite_exit_test(struct reduction *reduction) {
  struct loop_survey *survey = reduction->survey;
  const struct exit_test *test = &survey->test;
  const struct counter *counter = reduction->climber;
  if (!counter && !test->lower_words && !(test->gap.variables & ~reduction->needed)) return;
  for (uint32_t i = 0; !reduction->climber && i < reduction->counter_count; i++)
    if (linear_is_multiple(test->gap.step, reduction->counters[i].step, 1))
      counter = &reduction->counters[i];
  if (!counter) counter = new_counter(reduction, test->before, test->gap.step);
  if (!counter) return;
  struct linear bound = linear_add(counter->start, test->before, MINUS_ONE);
  if (!linear_is_valid(&bound)) return;
  ir_rewrite(survey->function, test->compare, ISA_OP_ISETP,
             WITH(.compare = test->compare->modifiers.compare),
             OPERANDS(counter->next, linear_compute(&survey->preheader, bound), truth(true)));
  ir_move(test->compare, survey->tail, survey->tail->last);
}

// Gives undefined once the loop has as many bases as it should hold in registers.
static struct wide base_for(struct reduction *reduction, struct linear base) {
  for (uint32_t i = 0; i < reduction->base_count; i++)
    if (base.is_wide == reduction->bases[i].is_wide &&
        linear_is_multiple(base, reduction->bases[i], 1))
      return reduction->base_values[i];
  uint32_t words = reduction->base_words + 1 + base.is_wide;
  if (words > MAX_BASE_WORDS || !linear_is_valid(&base)) return (struct wide){0};
  reduction->base_words = words;
  reduction->bases[reduction->base_count] = base;
  struct builder *preheader = &reduction->survey->preheader;
  return reduction->base_values[reduction->base_count++] =
             base.is_wide ? linear_compute_pair(preheader, base)
                          : wide_of(linear_compute(preheader, base));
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

// Makes the address rest + index * 2^scale, for a later pass to fold into the access.
static void set_address(struct reduction *reduction, struct instruction *access, struct linear rest,
                        struct wide index, uint32_t scale) {
  uint32_t offset = (uint32_t)rest.constant + (uint32_t)access->offset;
  if (!access_takes_offset(access, offset)) offset = 0;
  rest.constant += (uint64_t)((int64_t)access->offset - (int32_t)offset);
  struct wide base = base_for(reduction, rest);
  if (!base.low.kind) return;
  struct builder builder = ir_before(reduction->survey->function, access);
  unsigned bits = rest.is_wide ? 64 : 32;
  struct wide address =
      wide_add(&builder, base, wide_shift_left(&builder, index, immediate(scale), bits), bits);
  access->sources[0] = address.low;
  if (rest.is_wide) access->sources[1] = address.high;
  access->offset = (int32_t)offset;
}

static struct linear expand_in_loop(const struct loop_survey *survey, struct wide pair, int depth) {
  const struct instruction *definition = ir_wide_definition(survey->function, pair);
  if (!definition || !depth || !survey_is_inside(survey, pair.low))
    return linear_expand_pair(survey->function, pair);
  struct linear a = expand_in_loop(survey, wide_at(definition->sources), depth - 1);
  struct linear b = expand_in_loop(survey, wide_at(definition->sources + 2), depth - 1);
  if (definition->op == IR_WIDE_MULTIPLY)
    return b.count ? linear_of_pair(pair) : linear_scale(a, b.constant);
  return linear_add(a, b, definition->op == IR_WIDE_ADD ? 1 : MINUS_ONE);
}

// In a[row * n + k], summed in 64 bits, all but k can join the base, even if k is no recurrence.
static void gather_invariants(struct reduction *reduction, struct instruction *access) {
  const struct loop_survey *survey = reduction->survey;
  struct linear address = expand_in_loop(survey, wide_at(access->sources), EXPANSION_DEPTH);
  if (!linear_is_valid(&address) || address.count < 3) return;
  const struct term *moving = NULL;
  for (const struct term *term = address.terms; term < address.terms + address.count; term++) {
    if (survey_is_invariant(survey, term->value)) continue;
    if (moving) return;
    moving = term;
  }
  // A pointer that moves is better left as the base.
  if (!moving || moving->factor > 1U << MAX_SCALE || !is_power_of_two(moving->factor) ||
      (moving->factor == 1 && !ir_is_extended_word(survey->function, moving->value)))
    return;
  set_address(reduction, access,
              linear_add(address, linear_of_pair(moving->value), -moving->factor), moving->value,
              (uint32_t)__builtin_ctzll(moving->factor));
}

static void rewrite_pointer(struct reduction *reduction, struct instruction *access) {
  const struct loop_survey *survey = reduction->survey;
  const struct recurrence *pointer = recurrence_of_pair(survey, wide_at(access->sources));
  if (can_use_climber(survey, access)) {
    uint64_t ratio = climbs_in(survey, pointer);
    struct builder builder = ir_before(survey->function, access);
    set_address(reduction, access, linear_add(pointer->start, reduction->climber_start, -ratio),
                extend_to_wide(&builder, reduction->climber->now, reduction->climber_is_signed),
                (uint32_t)__builtin_ctzll(ratio));
    return;
  }
  bool may_die = pointer && pointer->variables & ~reduction->needed;
  for (uint32_t i = 0; may_die && i < survey->variable_count; i++) {
    const struct recurrence *index = recurrence_of_pair(survey, survey->variables[i].now);
    // A step by a number is one imad.wide, which is no dearer than a 64-bit index.
    if (!index || !(reduction->needed >> i & 1) || !index->step.count) continue;
    for (uint32_t scale = 0; scale <= MAX_SCALE; scale++) {
      if (!linear_is_multiple(pointer->step, index->step, 1U << scale)) continue;
      set_address(reduction, access, linear_add(pointer->start, index->start, -(1ULL << scale)),
                  survey->variables[i].now, scale);
      return;
    }
  }
  gather_invariants(reduction, access);
}

static void rewrite_address(struct reduction *reduction, struct instruction *access) {
  const struct recurrence *address = recurrence_of_word(reduction->survey, access->sources[0]);
  if (!address || linear_is_zero(&address->step)) return;
  uint32_t scale = 0;
  const struct counter *counter = find_scaled_counter(reduction, address->step, &scale);
  if (!counter) {
    if (!(address->variables & ~reduction->needed) &&
        !ir_dominates(access->block, reduction->survey->tail))
      return;
    struct linear start = address->start;
    start.constant = 0;
    counter = new_counter(reduction, start, address->step);
    if (!counter) return;
  }
  set_address(reduction, access, linear_add(address->start, counter->start, -(1ULL << scale)),
              wide_of(counter->now), scale);
}

// Computes a word's last state after the loop, from a counter whose step divides its own.
static void rewrite_final_word(struct reduction *reduction, struct operand word,
                               const struct recurrence *recurrence, struct builder *exit) {
  for (uint32_t i = 0; i < reduction->counter_count; i++) {
    const struct counter *counter = &reduction->counters[i];
    int64_t unit = linear_leading_factor(&counter->step);
    uint64_t ratio = unit ? (uint64_t)(linear_leading_factor(&recurrence->step) / unit) : 0;
    if (!linear_is_multiple(recurrence->step, counter->step, ratio)) continue;
    struct linear final = linear_add(recurrence->start, recurrence->step, MINUS_ONE);
    final = linear_add(linear_add(final, counter->start, -ratio), linear_of(counter->next), ratio);
    if (!linear_is_valid(&final)) continue;
    reduction->after_loop[word.number] = linear_compute(exit, final);
    return;
  }
}

// In the last iteration, the climber is one step short of 2^32.
static void rewrite_final_pair(struct reduction *reduction, struct operand high,
                               const struct recurrence *recurrence, struct builder *exit) {
  uint64_t ratio = climbs_in(reduction->survey, recurrence);
  if (!reduction->climber || !ratio) return;
  uint64_t last = (reduction->climber_is_signed ? 0 : 1ULL << 32) - reduction->survey->test.unit;
  struct linear climbed =
      linear_add(linear_of_pair(wide_number(last)), reduction->climber_start, MINUS_ONE);
  struct linear final = linear_add(recurrence->start, climbed, ratio);
  if (!linear_is_valid(&final)) return;
  struct wide pair = linear_compute_pair(exit, final);
  reduction->after_loop[recurrence->low.number] = pair.low;
  reduction->after_loop[high.number] = pair.high;
}

static void rewrite_final_values(struct reduction *reduction, struct block *exit) {
  const struct loop_survey *survey = reduction->survey;
  struct builder builder = ir_before(survey->function, exit->first);
  FOR_LOOP_BLOCKS (block, survey->function, survey->loop)
    FOR_INSTRUCTIONS (instruction, block)
      FOR_RESULTS (result, instruction) {
        const struct recurrence *recurrence = recurrence_at(survey, *result);
        if (!recurrence || !reduction->used_outside[result->number] ||
            !(recurrence->variables & ~reduction->needed))
          continue;
        if (recurrence->low.kind)
          rewrite_final_pair(reduction, *result, recurrence, &builder);
        else if (!reduction->after_loop[result->number].kind)
          rewrite_final_word(reduction, *result, recurrence, &builder);
      }
}

static void reduce_loop(struct reduction *reduction) {
  const struct loop_survey *survey = reduction->survey;
  reduction->needed = reduction->counter_count = reduction->base_count = reduction->base_words = 0;
  reduction->climber = NULL;
  struct block *exit = survey_only_exit(survey);
  find_needed_variables(reduction, exit != NULL);
  add_climber_if_wanted(reduction);
  adopt_needed_variables(reduction);
  if (survey->test.compare) rewrite_exit_test(reduction);
  FOR_LOOP_BLOCKS (block, survey->function, survey->loop)
    FOR_INSTRUCTIONS (instruction, block) {
      if (ir_has_wide_address(instruction))
        rewrite_pointer(reduction, instruction);
      else if (ir_is_access(instruction))
        rewrite_address(reduction, instruction);
    }
  if (exit) rewrite_final_values(reduction, exit);
}

static bool escapes_its_loop(const struct loop_survey *survey, struct operand source,
                             const struct block *user) {
  if (!is_value(source) || source.number >= survey->value_count) return false;
  const struct loop *loop = ir_value(survey->function, source)->definition->block->loop;
  return loop && !ir_loop_holds(loop, user);
}

void reduce_strength(struct function *function) {
  struct loop_survey *survey = survey_start(function);
  if (!survey) return;
  struct reduction *reduction = NEW(function->scratch, struct reduction, 1);
  reduction->survey = survey;
  reduction->used_outside = NEW(function->scratch, bool, function->values.count);
  reduction->after_loop = NEW(function->scratch, struct operand, function->values.count);
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block)
      FOR_SOURCES (source, instruction)
        if (escapes_its_loop(survey, *source, block))
          reduction->used_outside[source->number] = true;
  FOR_BLOCKS (block, function)
    if (survey_loop(survey, block)) reduce_loop(reduction);
  FOR_BLOCKS (block, function)
    FOR_INSTRUCTIONS (instruction, block)
      FOR_SOURCES (source, instruction)
        if (escapes_its_loop(survey, *source, block) && reduction->after_loop[source->number].kind)
          *source = reduction->after_loop[source->number];
}
