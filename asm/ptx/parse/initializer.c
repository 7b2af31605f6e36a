// The initial values of global and constant variables.
#include "asm/ptx/parse/syntax.h"

// Reads `name` or `generic(name)`, and an offset.
static struct reference parse_reference(struct lexer *lexer) {
  struct reference reference = {.name = lexer_name(lexer)};
  if (text_is(reference.name, "generic") && lexer_accept_mark(lexer, '(')) {
    reference.generic = true;
    reference.name = lexer_name(lexer);
    lexer_expect(lexer, ')');
  }
  if (lexer_at(lexer, '+') || lexer_at(lexer, '-')) reference.addend = constant_integer(lexer);
  return reference;
}

static bool continues(const struct reference *earlier, const struct reference *later) {
  return earlier->offset + earlier->byte_count == later->offset &&
         earlier->first_byte + earlier->byte_count == later->first_byte &&
         text_equals(earlier->name, later->name) && earlier->addend == later->addend &&
         earlier->generic == later->generic;
}

// A packed struct gives an address a byte at a time. Those bytes become one reference again.
static void add_reference(struct lexer *lexer, struct initializer *initializer, uint32_t first_byte,
                          uint32_t byte_count) {
  struct reference reference = parse_reference(lexer);
  reference.offset = initializer->bytes.count;
  reference.first_byte = first_byte;
  reference.byte_count = byte_count;
  uint32_t count = initializer->references.count;
  if (count && continues(&initializer->references.at[count - 1], &reference))
    initializer->references.at[count - 1].byte_count += byte_count;
  else
    PUSH(lexer->workspace, initializer->references, reference);
}

// `0xff00(x)` is byte 1 of x, which may be a number or an address.
static uint64_t parse_masked(struct lexer *lexer, struct initializer *initializer, uint64_t mask) {
  uint32_t byte = mask ? (uint32_t)__builtin_ctzll(mask) / 8 : 0;
  if (mask != 0xffULL << 8 * byte)
    refuse(lexer->workspace, lexer->place, "a mask must pick one whole byte, as 0xff00 does");
  uint64_t bits = 0;
  if (constant_starts(lexer))
    bits = (constant_integer(lexer) & mask) >> 8 * byte;
  else
    add_reference(lexer, initializer, byte, 1);
  lexer_expect(lexer, ')');
  return bits;
}

// The bits of an element, with zeros where an address will go.
static uint64_t parse_element(struct lexer *lexer, const struct symbol *variable) {
  struct type type = variable->type;
  if (!constant_starts(lexer)) {
    if (lexer->kind != TOKEN_NAME || type.bits < 32 || type.bits > 64)
      lexer_expected(lexer, "a number");
    add_reference(lexer, variable->initializer, 0, type.bits / 8);
    return 0;
  }
  struct number number = constant_number(lexer);
  if (lexer_accept_mark(lexer, '(')) return parse_masked(lexer, variable->initializer, number.bits);
  if (number.kind == NUMBER_INTEGER && type.kind != TYPE_FLOAT) return number.bits;
  if (!holds_floats(type))
    refuse(lexer->workspace, lexer->place, "the initial value of '%.*s' has the wrong type",
           TEXT_ARGUMENT(variable->name));
  return number_as_float(number, type.bits);
}

// Reads one item at this depth of the variable's dimensions, and gives the number of its own items.
// PTX's manual pads a short row with zeros. NVIDIA's assembler, and so Heddle, starts the next row
// straight after it.
static uint32_t parse_item(struct lexer *lexer, const struct symbol *variable, uint32_t depth) {
  if (depth == variable->extents.count) {
    uint64_t bits = parse_element(lexer, variable);
    for (unsigned byte = 0; byte < variable->type.bits / 8; byte++, bits >>= 8)
      PUSH(lexer->workspace, variable->initializer->bytes, (uint8_t)bits);
    return 1;
  }
  uint32_t extent = variable->extents.at[depth];
  uint32_t count = 0;
  lexer_expect(lexer, '{');
  if (!lexer_at(lexer, '}')) do {
      if (++count > extent && extent)
        refuse(lexer->workspace, lexer->place, "'%.*s' has more than %u initial values in a row",
               TEXT_ARGUMENT(variable->name), extent);
      parse_item(lexer, variable, depth + 1);
    } while (lexer_accept_mark(lexer, ','));
  lexer_expect(lexer, '}');
  return count;
}

void parse_initializer(struct lexer *lexer, struct symbol *variable) {
  if (variable->kind != SYMBOL_GLOBAL && variable->kind != SYMBOL_CONSTANT)
    refuse(lexer->workspace, lexer->place,
           "only a .global or .const variable has an initial value");
  variable->initializer = NEW(lexer->workspace, struct initializer, 1);
  uint32_t count = parse_item(lexer, variable, 0);
  if (variable->size) return;
  variable->extents.at[0] = count;
  measure_variable(lexer->workspace, variable);
}

void resolve_initializer(struct workspace *workspace, const struct symbol *variable,
                         struct symbol *(*find)(void *context, struct text name), void *context) {
  for (uint32_t i = 0; variable->initializer && i < variable->initializer->references.count; i++) {
    struct reference *reference = &variable->initializer->references.at[i];
    reference->target = find(context, reference->name);
    if (!reference->target)
      refuse(workspace, variable->place, "'%.*s' is not declared", TEXT_ARGUMENT(reference->name));
  }
}
