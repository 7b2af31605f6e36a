// Surfaces. `suld.b.2d.b32.trap r, [s, {x, y}]` reads the descriptor at `s`, checks x and y against
// its sizes, and is then a plain load from data + y * row_pitch + x. Along a row, x counts bytes.
#include <stddef.h>

#include "asm/ptx/device_library.h"
#include "asm/ptx/lower/lower.h"

enum boundary { BOUNDARY_TRAP, BOUNDARY_CLAMP, BOUNDARY_ZERO };

static struct operand load_field(struct builder *builder, struct wide descriptor, size_t offset) {
  struct address address = {ISA_SPACE_GLOBAL, descriptor, (int32_t)offset};
  return emit_load(builder, address, WITH(.size = ISA_SIZE_B32, .read_only = true))->results[0];
}
#define FIELD(builder, descriptor, name)                                                           \
  load_field(builder, descriptor, offsetof(struct surface_descriptor, name))

static void trap_unless(struct builder *builder, struct operand holds, enum surface_trap why) {
  struct block *failed = ir_new_block(builder->function);
  struct block *passed = ir_new_block(builder->function);
  ir_branch(builder, holds, passed, failed);
  builder->block = failed;
  EMIT(builder, ISA_OP_TRAP, PLAIN, immediate(why));
  builder->block = passed;
}

// Gives the nearest index below `size`, and clears `inside` if that is not the index itself.
static struct operand clamp_index(struct builder *builder, struct operand index, bool is_signed,
                                  struct operand size, struct operand *inside) {
  struct operand fits = compare_words(builder, ISA_COMPARE_LT, index, size, false);
  *inside = join_predicates(builder, ISA_COMBINE_AND, *inside, fits);
  struct operand before = compare_words(builder, ISA_COMPARE_LT, index, immediate(0), is_signed);
  struct operand last = with_number(builder, ISA_OP_ISUB, size, 1);
  return choose(builder, fits, index, choose(builder, before, immediate(0), last));
}

// Where an access goes, and whether it happens at all. A load that does not happen gives zeros.
struct target {
  struct address address;
  struct operand happens;
};

// As on an H100, a 2D access to a volume uses the first slice. Any other with the wrong axes does
// not happen, and nor does one that is wider than a row.
static struct target take_target(struct lowering *lowering, uint32_t index, uint32_t bytes) {
  struct builder *builder = &lowering->builder;
  enum boundary boundary = require_choice(lowering, "trap clamp zero");
  struct image_place place = take_image_place(lowering, index, U32);
  struct wide surface = place.descriptor;
  struct operand axes = FIELD(builder, surface, axes);
  struct operand suits = compare_words(builder, place.axes == 2 ? ISA_COMPARE_GE : ISA_COMPARE_EQ,
                                       axes, immediate(place.axes), false);
  struct operand is_volume = compare_words(builder, ISA_COMPARE_EQ, axes, immediate(3), false);
  struct operand z = place.axes == 3 ? place.coordinates[2]
                                     : choose(builder, is_volume, immediate(0), place.layer);

  struct operand x = place.coordinates[0];
  struct operand y = place.coordinates[1];
  struct operand height = FIELD(builder, surface, height);
  struct operand inside = truth(true);
  struct operand reach =
      with_number(builder, ISA_OP_AND, FIELD(builder, surface, row_bytes), -bytes);
  struct operand nearest_x = clamp_index(builder, x, true, reach, &inside);
  struct operand nearest_y =
      place.axes > 1 ? clamp_index(builder, y, true, height, &inside) : immediate(0);
  struct operand nearest_z =
      place.axes == 3 || place.layered
          ? clamp_index(builder, z, !place.layered, FIELD(builder, surface, slices), &inside)
          : immediate(0);
  if (boundary == BOUNDARY_TRAP)
    trap_unless(builder, join_predicates(builder, ISA_COMBINE_OR, inside, negated(suits)),
                TRAP_OUTSIDE_SURFACE);
  trap_unless(builder, is_zero(builder, with_number(builder, ISA_OP_AND, x, bytes - 1)),
              TRAP_MISALIGNED_IN_SURFACE);
  if (boundary == BOUNDARY_CLAMP) {
    x = with_number(builder, ISA_OP_AND, nearest_x, -bytes);
    y = nearest_y;
    z = nearest_z;
    suits = join_predicates(builder, ISA_COMBINE_AND, suits, negated(is_zero(builder, reach)));
  }

  struct operand row = binary(builder, ISA_OP_IADD, wide_product(builder, z, height, false).low, y);
  struct wide data = {FIELD(builder, surface, data), FIELD(builder, surface, data_high)};
  struct wide row_start = wide_add(
      builder, data, wide_product(builder, row, FIELD(builder, surface, row_pitch), false), 64);
  return (struct target){
      {ISA_SPACE_GLOBAL, wide_add(builder, row_start, wide_of(x), 64), 0},
      boundary == BOUNDARY_ZERO ? join_predicates(builder, ISA_COMBINE_AND, suits, inside) : suits};
}

// What is emitted from here until the block that this gives is started runs only if `condition`.
static struct block *skip_unless(struct builder *builder, struct operand condition) {
  struct block *body = ir_new_block(builder->function);
  struct block *after = ir_new_block(builder->function);
  ir_branch(builder, condition, body, after);
  builder->block = body;
  return after;
}

static void lower_surface_load(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  require_choice(lowering, "b");
  struct transfer transfer = take_transfer(lowering, false);
  struct modifiers modifiers = take_load_modifiers(lowering, transfer, false);
  struct target target = take_target(lowering, 1, transfer.bytes);
  struct operand words[MAX_VALUE_WORDS];
  uint32_t count = (transfer.bytes + 3) / 4;
  for (uint32_t i = 0; i < count; i++) words[i] = ir_new_value(builder->function, false);
  assign_variables(builder, words, NULL, count);
  struct block *after = skip_unless(builder, target.happens);
  assign_variables(builder, words, emit_load(builder, target.address, modifiers)->results, count);
  start_block(lowering, after);
  write_loaded(lowering, transfer, words);
}

static void lower_surface_store(struct lowering *lowering) {
  require_choice(lowering, "b");
  struct transfer transfer = take_transfer(lowering, false);
  struct target target = take_target(lowering, 0, transfer.bytes);
  struct block *after = skip_unless(&lowering->builder, target.happens);
  store_operand(lowering, transfer, target.address, false);
  start_block(lowering, after);
}

static void lower_surface_reduction(struct lowering *lowering) {
  require_choice(lowering, "b");
  struct update update = take_update(lowering, 1);
  if (update.type.kind >= TYPE_FLOAT || update.type.bits < 32) refuse_form(lowering);
  struct target target = take_target(lowering, 0, update.type.bits / 8);
  struct block *after = skip_unless(&lowering->builder, target.happens);
  emit_atomic(&lowering->builder, target.address, &update, false);
  start_block(lowering, after);
}

static void lower_surface_query(struct lowering *lowering) {
  static const size_t fields[] = {offsetof(struct surface_descriptor, width),
                                  offsetof(struct surface_descriptor, rows),
                                  offsetof(struct surface_descriptor, depth)};
  size_t field = fields[require_choice(lowering, "width height depth")];
  take_type(lowering, BITS, 32);
  struct wide surface = read_address(lowering, take_argument(lowering, 1), ISA_SPACE_GLOBAL).base;
  set_word_result(lowering, load_field(&lowering->builder, surface, field));
}

const struct rule surface_rules[] = {{"suld", lower_surface_load},
                                     {"sust", lower_surface_store},
                                     {"sured", lower_surface_reduction},
                                     {"suq", lower_surface_query},
                                     {0}};
