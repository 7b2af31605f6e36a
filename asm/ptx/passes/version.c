// Gives a loop a faster copy, for when its 32-bit indices do not wrap.
//
// An unrolled loop may read b[i], b[i + n] and b[i + 2n]. Any of those sums may wrap, so each costs
// an addition in every iteration. But a test before the loop can show that none will. Then they are
// b[i], (b + n)[i] and (b + 2n)[i], with one index. Threads that fail the test run the loop as it
// was.
#include "asm/ptx/passes/passes.h"
#include "asm/ptx/passes/recurrence.h"

enum {
  MAX_FOLLOWERS = 32,
  MAX_FAR_FOLLOWERS = 7,      // each takes a pair of registers
  INSTRUCTIONS_A_SAVING = 12, // a longer loop gains too little
  MAX_INSTRUCTIONS = 160,
  TEST_INSTRUCTIONS = 4, // about what each index adds to the test
  SMALL = 1 << 29,       // the sum of three words below this has no sign
};

// Accesses whose indices keep a fixed distance from a leading one.
struct convoy {
  struct operand leader;
  const struct instruction *followers[MAX_FOLLOWERS];
  uint32_t count;
  uint32_t far_count; // of those that are not near it
  uint32_t savings;   // the different indices among the followers
};

struct versioning {
  struct loop_survey *survey;
  struct operand *copies; // by value: what stands for it in the copy being made
};

static const struct recurrence *moving_index(const struct loop_survey *survey,
                                             const struct instruction *access) {
  if (!ir_has_wide_address(access) || survey_is_inside(survey, access->sources[0]) ||
      survey_is_inside(survey, access->sources[1]))
    return NULL;
  const struct recurrence *index = recurrence_of_word(survey, access->sources[2]);
  return index && linear_leading_factor(&index->step) > 0 ? index : NULL;
}

static struct linear distance_of(const struct loop_survey *survey, const struct convoy *convoy,
                                 const struct instruction *follower) {
  return linear_add(moving_index(survey, follower)->start,
                    recurrence_of_word(survey, convoy->leader)->start, MINUS_ONE);
}

// A follower that is a small number ahead needs no base of its own, and no test.
static bool is_near(const struct instruction *follower, const struct linear *distance) {
  return !distance->count && distance->constant <= UINT16_MAX &&
         access_takes_offset(follower, (uint32_t)follower->offset + ((uint32_t)distance->constant
                                                                     << follower->modifiers.scale));
}

// Only a phi can lead accesses that come before its own.
static struct convoy find_convoy(const struct loop_survey *survey,
                                 const struct instruction *first) {
  struct convoy convoy = {.leader = first->sources[2]};
  const struct recurrence *leader = moving_index(survey, first);
  if (!leader) return convoy;
  if (ir_defined_by(survey->function, convoy.leader, IR_PHI)) first = survey->tail->first;
  for (const struct instruction *access = first; access && convoy.count < MAX_FOLLOWERS;
       access = access->next) {
    const struct recurrence *index = moving_index(survey, access);
    if (!index || same_operand(access->sources[2], convoy.leader) ||
        !linear_is_multiple(index->step, leader->step, 1))
      continue;
    struct linear distance = distance_of(survey, &convoy, access);
    bool is_far = !is_near(access, &distance);
    if (!linear_is_valid(&distance) || convoy.far_count + is_far > MAX_FAR_FOLLOWERS) continue;
    bool is_new = true;
    for (uint32_t i = 0; i < convoy.count; i++)
      is_new &= !same_operand(convoy.followers[i]->sources[2], access->sources[2]);
    convoy.savings += is_new;
    convoy.far_count += is_far;
    convoy.followers[convoy.count++] = access;
  }
  return convoy;
}

static bool is_worth_copying(const struct loop_survey *survey, const struct convoy *convoy,
                             uint32_t length) {
  const struct exit_test *test = &survey->test;
  uint64_t iterations =
      test->before.count ? UINT32_MAX : (uint32_t)-test->before.constant / test->unit;
  return convoy->savings > 1 && length <= convoy->savings * INSTRUCTIONS_A_SAVING &&
         iterations * convoy->savings > (2ULL + convoy->far_count) * TEST_INSTRUCTIONS;
}

// Whether every index starts small, and grows by a small amount in all. The steps are as many as
// a counter can climb from `before` and stay below 2^32.
static struct operand test_for_no_wrap(struct loop_survey *survey, const struct convoy *convoy) {
  struct builder *builder = &survey->preheader;
  const struct recurrence *leader = recurrence_of_word(survey, convoy->leader);
  struct linear room = linear_add(linear_of(immediate(UINT32_MAX)), survey->test.before, MINUS_ONE);
  struct operand steps = shift_right(builder, linear_compute(builder, room),
                                     immediate((uint32_t)__builtin_ctz(survey->test.unit)), false);
  struct wide bits =
      wide_multiply(builder, wide_of(steps), wide_of(linear_compute(builder, leader->step)));
  bits.low = binary(builder, ISA_OP_OR, bits.low, linear_compute(builder, leader->start));
  for (uint32_t i = 0; i < convoy->count; i++) {
    struct linear distance = distance_of(survey, convoy, convoy->followers[i]);
    if (is_near(convoy->followers[i], &distance)) continue;
    const struct recurrence *index = moving_index(survey, convoy->followers[i]);
    bits.low = binary(builder, ISA_OP_OR, bits.low, linear_compute(builder, index->start));
  }
  return wide_compare(builder, ISA_COMPARE_LT, bits, wide_number(SMALL), U64, false);
}

// Both indices are small, so their difference has the right sign.
static void follow_leader(const struct versioning *versioning, const struct convoy *convoy,
                          const struct instruction *access, struct instruction *copy,
                          struct builder *entry) {
  struct linear distance = distance_of(versioning->survey, convoy, access);
  copy->sources[2] = versioning->copies[convoy->leader.number];
  if (is_near(access, &distance)) {
    copy->offset += (int32_t)(distance.constant << access->modifiers.scale);
    return;
  }
  struct wide elements = extend_to_wide(entry, linear_compute(entry, distance), true);
  struct wide bytes = wide_multiply(entry, elements, wide_number(1U << access->modifiers.scale));
  struct wide base = wide_add(entry, wide_at(access->sources), bytes, 64);
  copy->sources[0] = base.low;
  copy->sources[1] = base.high;
}

static struct operand in_copy(const struct versioning *versioning, struct operand operand) {
  if (survey_is_inside(versioning->survey, operand))
    operand.number = versioning->copies[operand.number].number;
  return operand;
}

static struct instruction *copy_instruction(struct versioning *versioning, struct builder *builder,
                                            const struct instruction *old) {
  builder->location = old->location;
  struct instruction *copy =
      ir_insert_blank(builder, old->op, old->result_count, old->source_count);
  copy->modifiers = old->modifiers;
  copy->offset = old->offset;
  copy->callee = old->callee;
  for (uint32_t i = 0; old->op != IR_PHI && i < old->source_count; i++)
    copy->sources[i] = in_copy(versioning, old->sources[i]);
  for (uint32_t i = 0; i < old->result_count; i++)
    if (is_value(old->results[i]))
      versioning->copies[old->results[i].number] = ir_define(
          builder->function, copy, i, ir_value(builder->function, old->results[i])->is_predicate);
  return copy;
}

static struct builder new_block(const struct loop_survey *survey) {
  return (struct builder){survey->function, ir_new_block(survey->function), NULL,
                          survey->tail->last->location};
}

// Copies the loop, with blocks for its ways in, back and out. Gives the first.
static struct block *copy_loop(struct versioning *versioning, const struct convoy *convoy,
                               struct block *exit) {
  const struct loop_survey *survey = versioning->survey;
  struct builder entry = new_block(survey);
  struct builder body = new_block(survey);
  struct builder back = new_block(survey);
  struct builder out = new_block(survey);
  const struct instruction *branch = survey->tail->last;
  FOR_INSTRUCTIONS (old, survey->tail) {
    if (old == branch) break;
    struct instruction *copy = copy_instruction(versioning, &body, old);
    for (uint32_t i = 0; i < convoy->count; i++)
      if (convoy->followers[i] == old) follow_leader(versioning, convoy, old, copy, &entry);
  }
  struct instruction *copy = body.block->first;
  FOR_PHIS (phi, survey->tail) {
    copy->sources[0] = phi->sources[survey->entry_edge];
    copy->sources[1] = in_copy(versioning, phi->sources[!survey->entry_edge]);
    copy = copy->next;
  }
  bool ends_if_true = survey->tail->successors[0] == exit;
  body.location = branch->location;
  ir_jump(&entry, body.block);
  ir_branch(&body, in_copy(versioning, branch->sources[0]), ends_if_true ? out.block : back.block,
            ends_if_true ? back.block : out.block);
  ir_jump(&back, body.block);
  ir_jump(&out, exit);
  return entry.block;
}

// Two copies replace the loop. After them, phis define its old values, so no later use changes.
static void replace_loop(struct versioning *versioning, const struct convoy *convoy,
                         struct block *exit) {
  struct loop_survey *survey = versioning->survey;
  struct function *function = survey->function;
  struct operand never_wraps = test_for_no_wrap(survey, convoy);
  struct block *fast = copy_loop(versioning, convoy, exit);
  struct builder after = ir_before(function, exit->first);
  LIST(struct instruction *) phis = {0};
  FOR_INSTRUCTIONS (old, survey->tail)
    FOR_RESULTS (result, old) {
      if (!is_value(*result)) continue;
      struct instruction *phi = ir_insert_blank(&after, IR_PHI, 1, 3);
      phi->results[0] = *result;
      phi->sources[1] = in_copy(versioning, *result);
      PUSH(function->scratch, phis, phi);
    }
  struct block *slow = copy_loop(versioning, &(struct convoy){0}, exit);
  for (uint32_t i = 0; i < phis.count; i++) {
    phis.at[i]->sources[2] = in_copy(versioning, phis.at[i]->results[0]);
    ir_value(function, phis.at[i]->results[0])->definition = phis.at[i];
  }
  ir_remove_edge(survey->tail, survey->tail->successors[0] != exit);
  struct builder fork = survey->preheader;
  ir_remove_edge(fork.block, 0);
  ir_remove(fork.before);
  fork.before = NULL;
  ir_branch(&fork, negated(never_wraps), slow, fast);
}

// A warp's threads may run different copies, so the loop must not mind which of them run together.
static bool version_loop(struct versioning *versioning) {
  const struct loop_survey *survey = versioning->survey;
  if (survey->tail != survey->loop->header || !survey->test.unit) return false;
  struct block *exit = survey_only_exit(survey);
  uint32_t length = 0;
  FOR_INSTRUCTIONS (instruction, survey->tail) {
    enum effect effect = ir_effect(instruction);
    if (instruction->next && (effect == EFFECT_COLLECTIVE || effect >= EFFECT_ORDER)) return false;
    length += instruction->op != IR_PHI;
  }
  if (length > MAX_INSTRUCTIONS || exit->first->op == IR_PHI) return false;
  struct convoy best = {0};
  FOR_INSTRUCTIONS (access, survey->tail) {
    struct convoy convoy = ir_has_wide_address(access) ? find_convoy(survey, access) : best;
    if (convoy.savings > best.savings) best = convoy;
  }
  if (!is_worth_copying(survey, &best, length)) return false;
  replace_loop(versioning, &best, exit);
  return true;
}

void version_loops(struct function *function) {
  struct versioning versioning = {survey_start(function), NULL};
  if (!versioning.survey) return;
  versioning.copies = NEW(function->scratch, struct operand, function->values.count);
  bool changed = false;
  FOR_BLOCKS (block, function)
    if (survey_loop(versioning.survey, block)) changed |= version_loop(&versioning);
  if (!changed) return;
  ir_analyse_flow(function);
  ir_remove_dead_code(function);
}
