// mma.m8n8k4 on halves: four 8 x 8 x 4 products a warp. Lanes 4g to 4g + 3 and the four that are 16
// further on make product g. As on an H100, it is shuffles and FP32 arithmetic, with no tensor
// core.
#include "asm/ptx/lower/lower.h"

enum { DEPTH = 4, ELEMENTS = 8 }; // of the sum, and those that a lane holds

// An index into a matrix: what the lane gives, plus a number.
struct index {
  struct operand of_lane;
  uint32_t number;
};

struct factor {
  struct operand words[2];
  bool holds_lines; // a lane has a row of A or a column of B; otherwise four lines at one depth
  struct operand elements[ELEMENTS][DEPTH]; // as they are fetched, by their line's number
};

static struct operand lane_bits(struct builder *builder, uint32_t mask) {
  return with_number(builder, ISA_OP_AND, lane_number(builder), mask);
}

static struct operand value_of(struct builder *builder, struct index index) {
  return with_number(builder, ISA_OP_IADD, index.of_lane, index.number);
}

// One of the four halves that member 0 to 7 of this lane's group holds.
static struct operand fetch_half(struct builder *builder, const struct operand words[2],
                                 struct operand member, struct operand half) {
  struct operand upper =
      with_number(builder, ISA_OP_SHL, with_number(builder, ISA_OP_AND, member, 4), 2);
  struct operand lane = binary(builder, ISA_OP_OR, lane_bits(builder, 12),
                               with_number(builder, ISA_OP_AND, member, 3));
  lane = binary(builder, ISA_OP_OR, lane, upper);
  struct operand selector =
      with_number(builder, ISA_OP_IADD, with_number(builder, ISA_OP_IMUL, half, 0x22), 0x10);
  struct operand low = from_lane(builder, words[0], lane);
  struct operand high = from_lane(builder, words[1], lane);
  return half_to_single(builder, COMPUTE(builder, ISA_OP_PRMT, PLAIN, low, high, selector));
}

static struct operand element_of(struct builder *builder, struct factor *factor, struct index line,
                                 uint32_t depth) {
  struct operand *element = &factor->elements[line.number][depth];
  if (element->kind) return *element;
  struct operand at = value_of(builder, line);
  if (factor->holds_lines)
    return *element = fetch_half(builder, factor->words, at, immediate(depth));
  struct operand member =
      with_number(builder, ISA_OP_OR, with_number(builder, ISA_OP_AND, at, 4), depth);
  return *element =
             fetch_half(builder, factor->words, member, with_number(builder, ISA_OP_AND, at, 3));
}

// Where a lane's element of the result lies. With halves it has a whole row.
static void locate_element(struct builder *builder, uint32_t element, struct type type,
                           struct index *row, struct index *column) {
  bool of_halves = type.bits == 16;
  struct operand lower_rows = shift_right(builder, lane_bits(builder, 16), immediate(2), false);
  *row =
      (struct index){binary(builder, ISA_OP_OR, lower_rows, lane_bits(builder, of_halves ? 3 : 1)),
                     of_halves ? 0 : element & 2};
  *column = of_halves ? (struct index){immediate(0), element}
                      : (struct index){lane_bits(builder, 2), element & 5};
}

void lower_quad_product(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  struct factor a = {.holds_lines = require_choice(lowering, "col row")};
  struct factor b = {.holds_lines = require_choice(lowering, "row col")};
  struct type to = take_type(lowering, FLOATS, 16 | 32);
  for (int i = 0; i < 2; i++) take_type(lowering, FLOATS, 16);
  struct type from = take_type(lowering, FLOATS, 16 | to.bits);
  struct operand c[ELEMENTS];
  struct operand d[ELEMENTS] = {0};
  read_fragment(lowering, 1, 2, a.words);
  read_fragment(lowering, 2, 2, b.words);
  read_fragment(lowering, 3, from.bits / 4, c);
  for (uint32_t i = 0; i < ELEMENTS; i++) {
    struct index row;
    struct index column;
    locate_element(builder, i, to, &row, &column);
    struct operand sum = immediate(SIGN_BIT); // -0, which changes no product
    for (uint32_t k = 0; k < DEPTH; k++) {
      struct operand of_a = element_of(builder, &a, row, k);
      sum = COMPUTE(builder, ISA_OP_FFMA, PLAIN, of_a, element_of(builder, &b, column, k), sum);
    }
    struct operand addend = from.bits == 32 ? c[i] : UNDEFINED;
    if (to.bits == 16) {
      addend =
          half_to_single(builder, shift_right(builder, c[i / 2], immediate(i % 2 * 16), false));
    } else if (from.bits == 16) {
      struct operand member = value_of(builder, row);
      addend = fetch_half(builder, &c[i / 4 * 2], member,
                          with_number(builder, ISA_OP_AND, value_of(builder, column), 3));
    }
    sum = binary(builder, ISA_OP_FADD, sum, addend);
    if (to.bits == 32)
      d[i] = sum;
    else
      d[i / 2] = insert_field(builder, i % 2 ? d[i / 2] : immediate(0), i % 2 * 16, 16,
                              single_to_half(builder, sum));
  }
  write_fragment(lowering, to.bits / 4, d);
}
