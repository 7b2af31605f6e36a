// Texture fetches, which the library does with loads and arithmetic.
#include "asm/ptx/lower/lower.h"

enum { CHANNELS = 4 };

static struct image_place read_place(struct lowering *lowering, uint32_t index, uint32_t axes,
                                     bool layered, struct type coordinate) {
  const struct argument *image = take_argument(lowering, index);
  const struct argument *list = image->items.count == 1 ? image->items.at : NULL;
  if (!list || (list->kind == ARGUMENT_LIST ? list->items.count : 1) < axes + layered)
    refuse_statement(lowering, "expected [object, {coordinates}]");
  const struct argument *items = list->kind == ARGUMENT_LIST ? list->items.at : list;

  struct image_place place = {.axes = axes, .layered = layered};
  place.descriptor = read_address(lowering, image, ISA_SPACE_GLOBAL).base;
  place.layer = layered ? read_argument(lowering, items++, U32).low : immediate(0);
  for (uint32_t i = 0; i < MAX_AXES; i++)
    place.coordinates[i] =
        i < axes ? read_argument(lowering, &items[i], coordinate).low : immediate(0);
  return place;
}

struct image_place take_image_place(struct lowering *lowering, uint32_t index,
                                    struct type coordinate) {
  unsigned geometry = require_choice(lowering, "1d 2d 3d a1d a2d");
  return read_place(lowering, index, geometry % MAX_AXES + 1, geometry >= MAX_AXES, coordinate);
}

static struct type take_channel_type(struct lowering *lowering) {
  require_choice(lowering, "v4");
  return take_type(lowering, INTEGERS | FLOATS, 32);
}

// Each routine takes the descriptor, x, y, z or the layer, and one more word.
static void fetch_with(struct lowering *lowering, const char *routine, struct type type,
                       const struct image_place *place, struct operand last) {
  struct operand arguments[] = {place->descriptor.low,
                                place->descriptor.high,
                                place->coordinates[0],
                                place->coordinates[1],
                                place->axes == MAX_AXES ? place->coordinates[2] : place->layer,
                                last};
  struct operand channels[CHANNELS];
  call_library(lowering, routine, arguments, channels);
  const struct argument *results = take_list(lowering, 0, CHANNELS);
  for (int i = 0; i < CHANNELS; i++)
    write_argument(lowering, &results[i], type, wide_of(channels[i]));
}

static void lower_texture_fetch(struct lowering *lowering) {
  int cube = take_choice(lowering, "cube acube");
  struct type type = take_channel_type(lowering);
  struct type coordinate = take_type(lowering, cube >= 0 ? FLOATS : FLOATS | 1 << TYPE_SIGNED, 32);
  if (cube >= 0) {
    struct image_place place = read_place(lowering, 1, MAX_AXES, cube == 1, coordinate);
    fetch_with(lowering, "sample_cube", type, &place, place.layer);
    return;
  }
  struct image_place place = take_image_place(lowering, 1, coordinate);
  fetch_with(lowering, coordinate.kind == TYPE_FLOAT ? "sample_texture" : "fetch_texel", type,
             &place, immediate(place.axes));
}

static void lower_gather(struct lowering *lowering) {
  unsigned channel = require_choice(lowering, "r g b a");
  bool layered = require_choice(lowering, "2d a2d");
  struct type type = take_channel_type(lowering);
  struct image_place place = read_place(lowering, 1, 2, layered, take_type(lowering, FLOATS, 32));
  fetch_with(lowering, "gather_texels", type, &place, immediate(channel));
}

const struct rule texture_rules[] = {{"tex", lower_texture_fetch}, {"tld4", lower_gather}, {0}};
