// What the values of an innermost loop do from one iteration to the next, and when the loop ends.
#pragma once
#include "asm/ptx/passes/linear.h"

enum { MAX_VARIABLES = 32 };

// In iteration k, start + k * step. The upper word of a pair stands for the whole pair.
struct recurrence {
  struct linear start, step;
  uint32_t variables; // a bit for each of the loop's variables that it is computed from
  struct operand low; // the other word of a pair; undefined for a word
};

// A phi of the header, or a pair of them, that is a recurrence.
struct loop_variable {
  struct wide now, first, next; // a word has no `high`
};

// A comparison for equality that decides the tail's branch, and has no other use.
struct exit_test {
  struct instruction *compare;           // NULL if there is none
  const struct instruction *lower_words; // where it compares pairs
  struct recurrence gap;                 // between its sides
  struct linear before;                  // the gap, a step before the first iteration
  // Where not 0, a word that climbs from `before` in steps of this many never wraps until it
  // reaches 2^32, and there the loop ends.
  uint32_t unit;
};

struct loop_survey {
  struct function *function;
  uint32_t value_count;            // when the survey began; later values are no recurrences
  struct recurrence **recurrences; // by value
  struct workspace *for_loop;      // holds the recurrences of one loop

  const struct loop *loop;
  struct builder preheader;
  struct block *tail; // the last block that every full iteration runs
  uint32_t entry_edge;
  struct loop_variable variables[MAX_VARIABLES];
  uint32_t variable_count;
  struct exit_test test;
};

struct loop_survey *survey_start(struct function *function); // NULL if the function has no loop
// Forgets the last loop. Gives false unless the block heads an innermost loop with one way back.
bool survey_loop(struct loop_survey *survey, const struct block *header);

bool survey_is_inside(const struct loop_survey *survey, struct operand operand);
bool survey_is_invariant(const struct loop_survey *survey, struct wide value);
// These give NULL for what is no recurrence, or comes from outside the loop.
const struct recurrence *recurrence_at(const struct loop_survey *survey, struct operand operand);
const struct recurrence *recurrence_of_word(const struct loop_survey *survey, struct operand word);
const struct recurrence *recurrence_of_pair(const struct loop_survey *survey, struct wide pair);
struct block *survey_only_exit(const struct loop_survey *survey); // if the tail is the only way out
