// Finds a loop's recurrences: the values that grow by the same step in each iteration. A word's is
// modulo 2^32 and a pair's modulo 2^64, so a word that is extended to a pair is none.
#include "asm/ptx/passes/recurrence.h"

#include "asm/ptx/passes/passes.h"

static struct wide lone(struct operand word) { return (struct wide){word, UNDEFINED}; }

bool survey_is_inside(const struct loop_survey *survey, struct operand operand) {
  return is_value(operand) &&
         ir_loop_holds(survey->loop, ir_value(survey->function, operand)->definition->block);
}

bool survey_is_invariant(const struct loop_survey *survey, struct wide value) {
  return !survey_is_inside(survey, value.low) && !survey_is_inside(survey, value.high);
}

const struct recurrence *recurrence_at(const struct loop_survey *survey, struct operand operand) {
  return survey_is_inside(survey, operand) && operand.number < survey->value_count
             ? survey->recurrences[operand.number]
             : NULL;
}

const struct recurrence *recurrence_of_word(const struct loop_survey *survey, struct operand word) {
  const struct recurrence *known = recurrence_at(survey, word);
  return known && !known->low.kind ? known : NULL;
}

const struct recurrence *recurrence_of_pair(const struct loop_survey *survey, struct wide pair) {
  const struct recurrence *known = recurrence_at(survey, pair.high);
  return known && known->low.kind && same_operand(known->low, pair.low) ? known : NULL;
}

// From here on, a `struct wide` with no upper half is a word.
static const struct recurrence *recurrence_of(const struct loop_survey *survey, struct wide value) {
  return value.high.kind ? recurrence_of_pair(survey, value)
                         : recurrence_of_word(survey, value.low);
}

static bool find_recurrence(const struct loop_survey *survey, struct wide value,
                            struct recurrence *recurrence) {
  if (survey_is_invariant(survey, value)) {
    *recurrence =
        (struct recurrence){.start = value.high.kind ? linear_expand_pair(survey->function, value)
                                                     : linear_expand(survey->function, value.low)};
    return true;
  }
  const struct recurrence *known = recurrence_of(survey, value);
  if (known) *recurrence = *known;
  return known != NULL;
}

static struct recurrence combine(const struct recurrence *a, const struct recurrence *b,
                                 uint64_t factor) {
  return (struct recurrence){linear_add(a->start, b->start, factor),
                             linear_add(a->step, b->step, factor),
                             .variables = a->variables | b->variables};
}

static struct recurrence scaled(const struct recurrence *a, uint64_t factor) {
  return combine(&(struct recurrence){0}, a, factor);
}

static struct linear multiply(struct loop_survey *survey, struct linear a, struct linear b) {
  if (!a.count) return linear_scale(b, a.constant);
  if (!b.count) return linear_scale(a, b.constant);
  struct operand left = linear_compute(&survey->preheader, a);
  return linear_of(
      binary(&survey->preheader, ISA_OP_IMUL, left, linear_compute(&survey->preheader, b)));
}

static bool evaluate(struct loop_survey *survey, unsigned op, struct wide first, struct wide second,
                     bool allows_products, struct recurrence *result) {
  struct recurrence a;
  struct recurrence b;
  if ((op != ISA_OP_IADD && op != ISA_OP_ISUB && op != ISA_OP_SHL && op != ISA_OP_IMUL) ||
      !find_recurrence(survey, first, &a) || !find_recurrence(survey, second, &b))
    return false;
  bool by_number = !b.variables && !b.start.count;
  if (op == ISA_OP_IADD || op == ISA_OP_ISUB) {
    *result = combine(&a, &b, op == ISA_OP_IADD ? 1 : MINUS_ONE);
  } else if (by_number && (op == ISA_OP_IMUL || b.start.constant < 32)) {
    *result = scaled(&a, op == ISA_OP_IMUL ? b.start.constant : 1U << b.start.constant);
  } else if (op == ISA_OP_IMUL && allows_products && (!a.variables || !b.variables)) {
    const struct recurrence *moving = a.variables ? &a : &b;
    struct linear factor = a.variables ? b.start : a.start;
    *result = (struct recurrence){.variables = moving->variables};
    result->start = multiply(survey, moving->start, factor);
    result->step = multiply(survey, moving->step, factor);
  } else {
    return false;
  }
  return linear_is_valid(&result->start) && linear_is_valid(&result->step);
}

static void record(struct loop_survey *survey, struct wide value,
                   const struct recurrence *recurrence) {
  struct operand key = value.high.kind ? value.high : value.low;
  if (!is_value(key) || key.number >= survey->value_count) return;
  struct recurrence **slot = &survey->recurrences[key.number];
  if (!recurrence) {
    *slot = NULL;
    return;
  }
  if (!*slot) *slot = NEW(survey->for_loop, struct recurrence, 1);
  **slot = *recurrence;
  (*slot)->low = value.high.kind ? value.low : UNDEFINED;
}

static void evaluate_result(struct loop_survey *survey, const struct instruction *instruction,
                            bool allows_products) {
  struct recurrence recurrence;
  const struct operand *sources = instruction->sources;
  unsigned op = ir_narrow_op(instruction->op);
  bool is_wide = ir_is_wide_arithmetic(instruction);
  if (!is_wide &&
      (op == IR_PHI || instruction->result_count != 1 || instruction->source_count != 2))
    return;
  bool found = evaluate(survey, op, lone(sources[0]), lone(sources[1 + is_wide]), allows_products,
                        &recurrence);
  record(survey, lone(instruction->results[0]), found ? &recurrence : NULL);
  if (!is_wide) return;
  found = sources[1].kind && sources[3].kind &&
          evaluate(survey, op, wide_at(sources), wide_at(sources + 2), false, &recurrence);
  record(survey, wide_at(instruction->results), found ? &recurrence : NULL);
}

static void evaluate_loop(struct loop_survey *survey, bool allows_products) {
  FOR_LOOP_BLOCKS (block, survey->function, survey->loop)
    FOR_INSTRUCTIONS (instruction, block) evaluate_result(survey, instruction, allows_products);
}

// A phi whose next value is a word's sum, or the low word of a pair's, may be a variable. One whose
// next value is the upper word of that pair makes another with it.
static uint32_t find_candidates(const struct loop_survey *survey,
                                struct loop_variable *candidates) {
  uint32_t count = 0;
  for (int upper = 0; upper < 2; upper++)
    FOR_PHIS (phi, survey->loop->header) {
      struct operand first = phi->sources[survey->entry_edge];
      struct operand next = phi->sources[!survey->entry_edge];
      if (count == MAX_VARIABLES || !survey_is_inside(survey, next)) continue;
      const struct instruction *sum = ir_value(survey->function, next)->definition;
      unsigned op = ir_narrow_op(sum->op);
      if ((op != ISA_OP_IADD && op != ISA_OP_ISUB) || same_operand(next, sum->results[0]) == upper)
        continue;
      if (!upper)
        candidates[count++] =
            (struct loop_variable){lone(phi->results[0]), lone(first), lone(next)};
      for (uint32_t i = 0; upper && first.kind && i < count; i++) {
        struct loop_variable low = candidates[i];
        if (!same_wide(low.next, lone(sum->results[0]))) continue;
        candidates[count++] = (struct loop_variable){
            {low.now.low, phi->results[0]}, {low.first.low, first}, {low.next.low, next}};
        break;
      }
    }
  return count;
}

static struct linear itself(struct wide value) {
  return value.high.kind ? linear_of_pair(value) : linear_of(value.low);
}

// First each candidate stands for itself, which shows what an iteration adds to it.
static void find_variables(struct loop_survey *survey) {
  struct loop_variable candidates[MAX_VARIABLES];
  uint32_t count = find_candidates(survey, candidates);
  for (uint32_t i = 0; i < count; i++)
    record(survey, candidates[i].now,
           &(struct recurrence){.start = itself(candidates[i].now), .variables = 1});
  evaluate_loop(survey, false);
  struct recurrence found[MAX_VARIABLES];
  for (uint32_t i = 0; i < count; i++) {
    const struct recurrence *next = recurrence_of(survey, candidates[i].next);
    if (!next) continue;
    struct linear step = linear_add(next->start, itself(candidates[i].now), MINUS_ONE);
    bool steady = linear_is_valid(&step) && !linear_is_zero(&step);
    for (uint32_t j = 0; steady && j < step.count; j++)
      steady = survey_is_invariant(survey, step.terms[j].value);
    if (!steady) continue;
    struct recurrence *recurrence = &found[survey->variable_count];
    find_recurrence(survey, candidates[i].first, recurrence);
    recurrence->step = step;
    recurrence->variables = 1U << survey->variable_count;
    survey->variables[survey->variable_count++] = candidates[i];
  }
  for (uint32_t i = 0; i < count; i++) record(survey, candidates[i].now, NULL);
  for (uint32_t i = 0; i < survey->variable_count; i++)
    record(survey, survey->variables[i].now, &found[i]);
  evaluate_loop(survey, true);
}

static struct instruction *sole_comparison(const struct loop_survey *survey,
                                           struct operand outcome) {
  struct instruction *compare = ir_defined_by(survey->function, outcome, ISA_OP_ISETP);
  return compare && survey_is_inside(survey, outcome) && used_once(survey->function, outcome) &&
                 (compare->modifiers.compare == ISA_COMPARE_EQ ||
                  compare->modifiers.compare == ISA_COMPARE_NE)
             ? compare
             : NULL;
}

static bool is_plain(const struct instruction *compare) {
  return compare->modifiers.combine == ISA_COMBINE_AND &&
         same_operand(compare->sources[2], truth(true));
}

// The difference of the sides, with the sign that makes it grow.
static bool find_gap(struct loop_survey *survey, struct wide a, struct wide b,
                     struct recurrence *gap) {
  if (!evaluate(survey, ISA_OP_ISUB, a, b, false, gap)) return false;
  if (linear_leading_factor(&gap->step) < 0) *gap = scaled(gap, MINUS_ONE);
  return true;
}

// Pairs that meet after a known number of steps, less than 2^31 apart, meet when their low words
// do.
static bool low_words_decide(struct loop_survey *survey, const struct instruction *low,
                             const struct instruction *high) {
  struct recurrence gap;
  return low->modifiers.compare == high->modifiers.compare && high->sources[0].kind &&
         find_gap(survey, (struct wide){low->sources[0], high->sources[0]},
                  (struct wide){low->sources[1], high->sources[1]}, &gap) &&
         !gap.start.count && !gap.step.count && -gap.start.constant < SIGN_BIT &&
         gap.step.constant && -gap.start.constant % gap.step.constant == 0;
}

static struct exit_test find_exit_test(struct loop_survey *survey) {
  const struct exit_test none = {0};
  const struct block *tail = survey->tail;
  if (tail->last->op != IR_BRANCH) return none;
  struct operand condition = tail->last->sources[0];
  struct exit_test test = {.compare = sole_comparison(survey, condition)};
  if (!test.compare) return none;
  bool way_if_equal = (test.compare->modifiers.compare == ISA_COMPARE_EQ) == condition.negate;
  bool ends_if_equal = !ir_loop_holds(survey->loop, tail->successors[way_if_equal]);
  const struct instruction *words = test.compare;
  if (words->modifiers.combine == ISA_COMBINE_CHAIN && !words->sources[2].negate) {
    words = test.lower_words = sole_comparison(survey, words->sources[2]);
    if (!words || !ends_if_equal || !low_words_decide(survey, words, test.compare)) return none;
  }
  if (!is_plain(words) ||
      !find_gap(survey, lone(words->sources[0]), lone(words->sources[1]), &test.gap))
    return none;
  test.before = linear_add(test.gap.start, test.gap.step, MINUS_ONE);
  if (!linear_is_valid(&test.before)) return none;
  uint32_t step = (uint32_t)test.gap.step.constant;
  if (ends_if_equal && !test.gap.step.count && is_power_of_two(step) &&
      linear_is_aligned(survey->function, &test.before, step))
    test.unit = step;
  return test;
}

struct block *survey_only_exit(const struct loop_survey *survey) {
  struct block *exit = NULL;
  FOR_LOOP_BLOCKS (block, survey->function, survey->loop)
    for (uint32_t i = 0; i < block->successor_count; i++) {
      if (ir_loop_holds(survey->loop, block->successors[i])) continue;
      if (block != survey->tail) return NULL;
      exit = block->successors[i];
    }
  return exit;
}

struct loop_survey *survey_start(struct function *function) {
  bool has_loop = false;
  FOR_BLOCKS (block, function) has_loop |= block->loop != NULL;
  if (!has_loop) return NULL;
  struct loop_survey *survey = NEW(function->scratch, struct loop_survey, 1);
  survey->function = function;
  survey->value_count = function->values.count;
  survey->recurrences = NEW(function->scratch, struct recurrence *, function->values.count);
  survey->for_loop = workspace_new_part(&function->translation->workspace);
  return survey;
}

bool survey_loop(struct loop_survey *survey, const struct block *header) {
  if (!ir_is_header(header) || header->loop->has_inner_loop) return false;
  struct block *latch = ir_latch(survey->function, header->loop);
  if (!latch) return false;
  workspace_empty(survey->for_loop);
  struct block *preheader = ir_preheader(header->loop);
  survey->loop = header->loop;
  survey->preheader = ir_before(survey->function, preheader->last);
  survey->entry_edge = preheader->edge_index[0];
  bool latch_is_an_edge = latch->first == latch->last && latch->predecessors.count == 1;
  survey->tail = latch_is_an_edge ? latch->predecessors.at[0] : latch;
  survey->variable_count = 0;
  find_variables(survey);
  survey->test = find_exit_test(survey);
  return true;
}
