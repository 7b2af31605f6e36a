// The video instructions, which work on the bytes, halves or words of their operands. For example,
//   vadd.u32.u32.s32.sat.add d, a.b1, b.h0, c
// adds a's unsigned byte 1 to b's signed half 0, clamps that sum, and adds c.
//
// No GPU of 7.5 or later has most of them, and NVIDIA's assembler makes sequences that depart from
// PTX's manual in places. Heddle gives what an H100 does; each such place is marked "H100".
#include "asm/ptx/lower/lower.h"

#define S32 ((struct type){TYPE_SIGNED, 32})
#define S64 ((struct type){TYPE_SIGNED, 64})

enum operation { ADD, SUBTRACT, DISTANCE, LEAST, GREATEST, AVERAGE, COMPARE, LEFT, RIGHT };
enum secondary { NO_SECONDARY = -1, THEN_ADD, THEN_LEAST, THEN_GREATEST };
enum { SHIFTED_BITS = 34 }; // what vshl keeps of its result, with the sign, to clamp it

struct video {
  enum operation operation;
  enum isa_compare relation;
  bool result_signed, a_signed, b_signed;
  bool saturates;
};

// Part of a word.
struct field {
  unsigned first, bits;
};

static bool take_signedness(struct lowering *lowering) {
  return take_type(lowering, INTEGERS, 32).kind == TYPE_SIGNED;
}

static struct video take_video(struct lowering *lowering) {
  static const char *const names[] = {"vadd",  "vsub", "vabsdiff", "vmin", "vmax",
                                      "vavrg", "vset", "vshl",     "vshr"};
  struct video video = {0};
  while (!text_starts_with(lowering->statement->opcode, names[video.operation])) video.operation++;
  video.result_signed = take_signedness(lowering);
  if (video.operation == COMPARE) { // which names no type for its result
    video.a_signed = video.result_signed;
    video.relation = ISA_COMPARE_LT + require_choice(lowering, "lt eq le gt ne ge");
  } else {
    video.a_signed = take_signedness(lowering);
    video.saturates = take_suffix(lowering, "sat");
  }
  video.b_signed = take_signedness(lowering);
  return video;
}

static _Noreturn void refuse_selector(struct lowering *lowering, uint32_t index) {
  refuse_statement(lowering, "operand %u cannot take the selector .%.*s", index + 1,
                   TEXT_ARGUMENT(take_argument(lowering, index)->component));
}

// These two pass over an operand's selector, which their callers see to.
static struct operand selected_word_at(struct lowering *lowering, uint32_t index, bool may_negate) {
  struct argument argument = *take_argument(lowering, index);
  argument.component.length = 0;
  argument.minus &= !may_negate;
  return read_argument(lowering, &argument, U32).low;
}

static void set_selected_result(struct lowering *lowering, struct operand word) {
  struct argument argument = *take_argument(lowering, 0);
  argument.component.length = 0;
  write_argument(lowering, &argument, U32, wide_of(word));
}

// .b0 to .b3, .h0, .h1, or none for the whole word.
static struct field take_field(struct lowering *lowering, uint32_t index) {
  struct text selector = take_argument(lowering, index)->component;
  if (!selector.length) return (struct field){0, 32};
  unsigned bits = selector.start[0] == 'b' ? 8 : selector.start[0] == 'h' ? 16 : 0;
  unsigned number = (unsigned)selector.start[1] - '0';
  if (selector.length != 2 || !bits || number >= 32 / bits) refuse_selector(lowering, index);
  return (struct field){number * bits, bits};
}

static struct operand field_at(struct lowering *lowering, uint32_t index, bool is_signed) {
  struct field field = take_field(lowering, index);
  struct operand word = selected_word_at(lowering, index, opcode_is(lowering, "vmad"));
  return extract_field(&lowering->builder, word, field.first, field.bits, is_signed);
}

static struct wide extreme(struct builder *builder, struct wide a, struct wide b, struct type type,
                           bool greatest) {
  struct wide result = wide_extreme(builder, a, b, type, greatest);
  return type.bits == 64 ? result : extend_to_wide(builder, result.low, type.kind == TYPE_SIGNED);
}

// The exact result, in 64 bits. Both operands fit `type`, in which they are compared.
static struct wide operate(struct builder *builder, const struct video *video, struct wide a,
                           struct wide b, struct type type) {
  switch (video->operation) {
  case ADD: return wide_add(builder, a, b, 64);
  case SUBTRACT: return wide_subtract(builder, a, b, 64);
  case DISTANCE: {
    struct wide greater = extreme(builder, a, b, type, true);
    return wide_subtract(builder, greater, extreme(builder, a, b, type, false), 64);
  }
  case LEAST:
  case GREATEST: return extreme(builder, a, b, type, video->operation == GREATEST);
  case AVERAGE: { // of bytes or halves, rounded away from zero
    struct operand sum = binary(builder, ISA_OP_IADD, a.low, b.low);
    sum = binary(builder, ISA_OP_IADD, with_number(builder, ISA_OP_IADD, sum, 1),
                 sign_of(builder, sum));
    return extend_to_wide(builder, shift_right(builder, sum, immediate(1), true), true);
  }
  case COMPARE:
    return wide_of(choose(builder, wide_compare(builder, video->relation, a, b, type, false),
                          immediate(1), immediate(0)));
  case LEFT: return wide_shift_left(builder, a, b.low, 64);
  default: return wide_shift_right(builder, a, b.low, S64);
  }
}

static struct type integer_type(bool is_signed, unsigned bits) {
  return (struct type){is_signed ? TYPE_SIGNED : TYPE_UNSIGNED, bits};
}

// ---- One result ----

// H100: a byte or a half is clamped as if unsigned, so a negative result becomes the greatest, and
// a shift is clamped to a word whatever its destination. An unsigned word has no upper bound, but
// after vshl.
static struct wide clamp_scalar(struct builder *builder, const struct video *video,
                                struct wide value, unsigned bits) {
  if (bits < 32 && video->operation < LEFT)
    return wide_extreme(builder, value, wide_number((1U << (bits - video->result_signed)) - 1), U64,
                        false);
  if (video->operation == LEFT)
    value.high = extract_field(builder, value.high, 0, SHIFTED_BITS - 32, true);
  if (video->operation != LEFT && !video->result_signed)
    return wide_extreme(builder, value, wide_number(0), S64, true);
  return saturate_integer(builder, value, S64, integer_type(video->result_signed, 32));
}

// H100: a sum, a difference or a clamped shift is first cut to a signed word, and c's type decides
// how all 64 bits compare.
static struct operand apply_secondary(struct builder *builder, const struct video *video,
                                      enum secondary secondary, struct wide value,
                                      struct operand c) {
  if (secondary == THEN_ADD) return binary(builder, ISA_OP_IADD, value.low, c);
  if (video->operation <= SUBTRACT || (video->operation >= LEFT && video->saturates))
    value = extend_to_wide(builder, value.low, true);
  return wide_extreme(builder, value, extend_to_wide(builder, c, video->result_signed),
                      integer_type(video->result_signed, 64), secondary == THEN_GREATEST)
      .low;
}

// H100: .h1 takes the result's upper half, where a byte always takes its lowest.
static struct operand merge(struct builder *builder, struct operand c, struct field field,
                            struct operand result) {
  if (field.bits == 16) result = shift_right(builder, result, immediate(field.first), false);
  return insert_field(builder, c, field.first, field.bits, result);
}

static struct operand take_shift_amount(struct lowering *lowering, const struct video *video,
                                        struct operand amount) {
  if (video->b_signed) refuse_form(lowering);
  if (require_choice(lowering, "clamp wrap"))
    return with_number(&lowering->builder, ISA_OP_AND, amount, 31);
  return wide_extreme(&lowering->builder, wide_of(amount), wide_number(32), U32, false).low;
}

static void lower_scalar(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  struct video video = take_video(lowering);
  struct field destination = take_field(lowering, 0);
  enum secondary secondary = take_choice(lowering, "add min max");
  if (secondary != NO_SECONDARY && destination.bits < 32) refuse_selector(lowering, 0);
  struct operand a = field_at(lowering, 1, video.a_signed);
  struct operand b = field_at(lowering, 2, video.b_signed);
  if (video.operation >= LEFT) b = take_shift_amount(lowering, &video, b);
  bool has_c = secondary != NO_SECONDARY || destination.bits < 32 || has_argument(lowering, 3);
  struct operand c = has_c ? word_at(lowering, 3) : immediate(0);

  struct wide wide_a = extend_to_wide(builder, a, video.a_signed);
  struct wide result =
      operate(builder, &video, wide_a, extend_to_wide(builder, b, video.b_signed),
              video.a_signed == video.b_signed ? integer_type(video.a_signed, 32) : S64);
  if (video.saturates) result = clamp_scalar(builder, &video, result, destination.bits);
  set_selected_result(lowering, secondary == NO_SECONDARY
                                    ? merge(builder, c, destination, result.low)
                                    : apply_secondary(builder, &video, secondary, result, c));
}

// H100: all three words count as signed, whatever their types.
static void lower_multiply_add(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  take_signedness(lowering);
  bool a_signed = take_signedness(lowering);
  bool b_signed = take_signedness(lowering);
  bool negates_product = take_argument(lowering, 1)->minus != take_argument(lowering, 2)->minus;
  bool negates_c = take_argument(lowering, 3)->minus;
  bool plus_one = take_suffix(lowering, "po");
  if (negates_product + negates_c + plus_one > 1)
    refuse_statement(lowering, "vmad takes only one of .po, a negated product and a negated c");
  if (take_field(lowering, 3).bits < 32) refuse_selector(lowering, 3);
  bool is_signed = a_signed || b_signed || negates_product || negates_c;

  struct operand a = field_at(lowering, 1, a_signed);
  struct wide product = wide_product(builder, a, field_at(lowering, 2, b_signed), true);
  struct wide c = extend_to_wide(builder, field_at(lowering, 3, true), true);
  struct wide sum = negates_product ? wide_subtract(builder, c, product, 64)
                    : negates_c     ? wide_subtract(builder, product, c, 64)
                                    : wide_add(builder, product, c, 64);
  if (plus_one) sum = wide_add(builder, sum, wide_number(1), 64);
  int scale = take_choice(lowering, "shr7 shr15");
  if (scale >= 0)
    sum = wide_shift_right(builder, sum, immediate(scale ? 15 : 7), integer_type(is_signed, 64));
  if (take_suffix(lowering, "sat"))
    sum = saturate_integer(builder, sum, S64, integer_type(is_signed, 32));
  set_word_result(lowering, sum.low);
}

// ---- Two or four results ----

// The digits of a selector such as .b7654, which name lanes from the last to the first.
static struct text take_digits(struct lowering *lowering, uint32_t index, unsigned lanes,
                               unsigned limit) {
  struct text selector = take_argument(lowering, index)->component;
  if (!selector.length) return selector;
  if (selector.length < 2 || selector.start[0] != (lanes == 2 ? 'h' : 'b'))
    refuse_selector(lowering, index);
  for (uint32_t i = 1; i < selector.length; i++)
    if ((unsigned)selector.start[i] - '0' >= limit) refuse_selector(lowering, index);
  return (struct text){selector.start + 1, selector.length - 1};
}

// A bit for each lane that the destination's selector names.
static unsigned take_lane_mask(struct lowering *lowering, unsigned lanes) {
  struct text digits = take_digits(lowering, 0, lanes, lanes);
  unsigned mask = digits.length ? 0 : (1U << lanes) - 1;
  for (uint32_t i = 0; i < digits.length; i++) {
    if (i && digits.start[i] >= digits.start[i - 1]) refuse_selector(lowering, 0);
    mask |= 1U << (digits.start[i] - '0');
  }
  return mask;
}

// Either operand's selector counts the lanes of a, and then those of b.
static struct wide lane_at(struct lowering *lowering, uint32_t index, unsigned lanes, unsigned lane,
                           bool is_signed) {
  struct text digits = take_digits(lowering, index, lanes, 2 * lanes);
  if (digits.length && digits.length != lanes) refuse_selector(lowering, index);
  unsigned source =
      digits.length ? (unsigned)digits.start[lanes - 1 - lane] - '0' : (index - 1) * lanes + lane;
  unsigned bits = 32 / lanes;
  struct operand word = selected_word_at(lowering, 1 + source / lanes, false);
  return wide_of(extract_field(&lowering->builder, word, source % lanes * bits, bits, is_signed));
}

static void lower_lanes(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  struct text opcode = lowering->statement->opcode;
  unsigned lanes = opcode.start[opcode.length - 1] == '2' ? 2 : 4;
  unsigned bits = 32 / lanes;
  struct video video = take_video(lowering);
  bool accumulates = !video.saturates && take_suffix(lowering, "add");
  unsigned mask = take_lane_mask(lowering, lanes);
  struct operand result = word_at(lowering, 3);
  for (unsigned lane = 0; lane < lanes; lane++) {
    if (!(mask >> lane & 1)) continue;
    struct wide a = lane_at(lowering, 1, lanes, lane, video.a_signed);
    struct wide b = lane_at(lowering, 2, lanes, lane, video.b_signed);
    struct wide value = operate(builder, &video, a, b, S32);
    if (video.saturates)
      value = saturate_integer(builder, value, S32, integer_type(video.result_signed, bits));
    result = accumulates ? binary(builder, ISA_OP_IADD, result, value.low)
                         : insert_field(builder, result, lane * bits, bits, value.low);
  }
  set_selected_result(lowering, result);
}

bool lower_integer_pair(struct lowering *lowering) {
  int is_signed = take_choice(lowering, "u16x2 s16x2");
  if (is_signed < 0) return false;
  struct builder *builder = &lowering->builder;
  struct video video = {.operation = opcode_is(lowering, "add")   ? ADD
                                     : opcode_is(lowering, "min") ? LEAST
                                                                  : GREATEST};
  bool rectifies = is_signed && video.operation != ADD && take_suffix(lowering, "relu");
  struct operand result = immediate(0);
  for (unsigned bit = 0; bit < 32; bit += 16) {
    struct wide a = wide_of(extract_field(builder, word_at(lowering, 1), bit, 16, is_signed));
    struct wide b = wide_of(extract_field(builder, word_at(lowering, 2), bit, 16, is_signed));
    struct operand value = operate(builder, &video, a, b, S32).low;
    if (rectifies) value = with_number(builder, ISA_OP_IMAX, value, 0);
    result = insert_field(builder, result, bit, 16, value);
  }
  set_word_result(lowering, result);
  return true;
}

const struct rule video_rules[] = {
    {"vadd", lower_scalar},     {"vadd2", lower_lanes},     {"vadd4", lower_lanes},
    {"vsub", lower_scalar},     {"vsub2", lower_lanes},     {"vsub4", lower_lanes},
    {"vabsdiff", lower_scalar}, {"vabsdiff2", lower_lanes}, {"vabsdiff4", lower_lanes},
    {"vmin", lower_scalar},     {"vmin2", lower_lanes},     {"vmin4", lower_lanes},
    {"vmax", lower_scalar},     {"vmax2", lower_lanes},     {"vmax4", lower_lanes},
    {"vset", lower_scalar},     {"vset2", lower_lanes},     {"vset4", lower_lanes},
    {"vshl", lower_scalar},     {"vshr", lower_scalar},     {"vmad", lower_multiply_add},
    {"vavrg2", lower_lanes},    {"vavrg4", lower_lanes},    {0}};
