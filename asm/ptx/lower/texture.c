// Texture fetches, which the library does with loads and arithmetic.
#include "asm/ptx/lower/lower.h"

enum { CHANNELS = 4, MAX_AXES = 3 };

static void lower_texture_fetch(struct lowering *lowering) {
  unsigned geometry = require_choice(lowering, "1d 2d 3d a1d a2d");
  bool layered = geometry >= MAX_AXES;
  uint32_t axes = geometry % MAX_AXES + 1;
  require_choice(lowering, "v4");
  struct type type = take_type(lowering, INTEGERS | FLOATS, 32);
  struct type coordinate = take_type(lowering, FLOATS | 1 << TYPE_SIGNED, 32);
  const struct argument *texture = take_argument(lowering, 1);
  const struct argument *list = texture->items.count == 1 ? texture->items.at : NULL;
  if (!list || (list->kind == ARGUMENT_LIST ? list->items.count : 1) < axes + layered)
    refuse_statement(lowering, "expected [texture, {coordinates}]");
  const struct argument *items = list->kind == ARGUMENT_LIST ? list->items.at : list;

  enum { X = 2, Z = X + 2 }; // the descriptor's two words, x, y, z or the layer, and the axes
  struct wide descriptor = read_address(lowering, texture, ISA_SPACE_GLOBAL).base;
  struct operand arguments[] = {descriptor.low, descriptor.high, immediate(0),
                                immediate(0),   immediate(0),    immediate(axes)};
  if (layered) arguments[Z] = read_argument(lowering, items++, U32).low;
  for (uint32_t i = 0; i < axes; i++)
    arguments[X + i] = read_argument(lowering, &items[i], coordinate).low;
  struct operand channels[CHANNELS];
  call_library(lowering, coordinate.kind == TYPE_FLOAT ? "sample_texture" : "fetch_texel",
               arguments, channels);
  const struct argument *results = take_list(lowering, 0, CHANNELS);
  for (int i = 0; i < CHANNELS; i++)
    write_argument(lowering, &results[i], type, wide_of(channels[i]));
}

const struct rule texture_rules[] = {{"tex", lower_texture_fetch}, {0}};
