// mov, which also packs a list of narrow values into a wide one, and unpacks it.
#include "asm/ptx/lower/lower.h"

enum { MAX_LANES = 4 };

static struct type part_type(struct lowering *lowering, struct type whole, uint32_t count) {
  if ((count != 1 && count != 2 && count != 4) || whole.bits / count < 8) refuse_form(lowering);
  return (struct type){TYPE_BITS, whole.bits / count};
}

static void pack(struct lowering *lowering, const struct argument *list, struct type type,
                 struct operand words[MAX_VALUE_WORDS]) {
  struct type part = part_type(lowering, type, list->items.count);
  for (uint32_t i = 0; i < list->items.count; i++) {
    unsigned bit = i * part.bits;
    struct operand *word = &words[bit / 32];
    if (bit % 32)
      *word = insert_field(&lowering->builder, *word, bit % 32, part.bits,
                           read_argument(lowering, &list->items.at[i], part).low);
    else
      read_words(lowering, &list->items.at[i], part, word);
  }
}

static void unpack(struct lowering *lowering, const struct argument *list, struct type type,
                   const struct operand words[MAX_VALUE_WORDS]) {
  struct type part = part_type(lowering, type, list->items.count);
  for (uint32_t i = 0; i < list->items.count; i++) {
    unsigned bit = i * part.bits;
    const struct operand *word = &words[bit / 32];
    if (bit % 32)
      write_argument(lowering, &list->items.at[i], part,
                     wide_of(shift_right(&lowering->builder, *word, immediate(bit % 32), false)));
    else
      write_words(lowering, &list->items.at[i], part, word);
  }
}

// Takes the present values of variables, which the writes that follow may change.
static void snapshot(struct builder *builder, struct operand *words, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    struct operand copy = ir_new_value(builder->function, false);
    assign_variables(builder, &copy, &words[i], 1);
    words[i] = copy;
  }
}

static struct argument source_lane(struct lowering *lowering, uint32_t lanes, uint32_t lane) {
  struct argument source = *take_argument(lowering, 1);
  bool is_special = source.kind == ARGUMENT_NAME && !source.symbol && !source.component.length;
  if (!is_special) return take_list(lowering, 1, lanes)[lane];
  source.component = (struct text){&"xyzw"[lane], 1};
  return source;
}

static void move_vector(struct lowering *lowering, uint32_t lanes) {
  struct type type = take_type(lowering, DATA, 16 | 32 | 64);
  struct operand words[MAX_LANES][MAX_VALUE_WORDS];
  for (uint32_t i = 0; i < lanes; i++) {
    struct argument source = source_lane(lowering, lanes, i);
    read_words(lowering, &source, type, words[i]);
    snapshot(&lowering->builder, words[i], words_in(type));
  }
  const struct argument *destinations = take_list(lowering, 0, lanes);
  for (uint32_t i = 0; i < lanes; i++) write_words(lowering, &destinations[i], type, words[i]);
}

void lower_move(struct lowering *lowering) {
  uint32_t lanes = take_lanes(lowering);
  if (lanes > 1) {
    move_vector(lowering, lanes);
    return;
  }
  struct type type = take_type(lowering, DATA | PREDICATES, 1 | 16 | 32 | 64 | 128);
  const struct argument *destination = take_argument(lowering, 0);
  const struct argument *source = take_argument(lowering, 1);
  struct operand words[MAX_VALUE_WORDS];
  (source->kind == ARGUMENT_LIST ? pack : read_words)(lowering, source, type, words);
  if (destination->kind == ARGUMENT_LIST) {
    snapshot(&lowering->builder, words, words_in(type));
    unpack(lowering, destination, type, words);
  } else {
    write_words(lowering, destination, type, words);
  }
}
