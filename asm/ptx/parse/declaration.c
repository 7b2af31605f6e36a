// Declarations of registers, variables and parameters.
#include "asm/base/array.h"
#include "asm/ptx/parse/syntax.h"

enum { MAX_VARIABLE_BYTES = 0x7f000000, MAX_ALIGNMENT = 1 << 20, MAX_VECTOR_BITS = 128 };

struct type type_named(struct text name) {
  static const struct {
    const char *name;
    struct type type;
  } types[] = {
      {"b8", {TYPE_BITS, 8}},          {"b16", {TYPE_BITS, 16}},      {"b32", {TYPE_BITS, 32}},
      {"b64", {TYPE_BITS, 64}},        {"u8", {TYPE_UNSIGNED, 8}},    {"u16", {TYPE_UNSIGNED, 16}},
      {"u32", {TYPE_UNSIGNED, 32}},    {"u64", {TYPE_UNSIGNED, 64}},  {"s8", {TYPE_SIGNED, 8}},
      {"s16", {TYPE_SIGNED, 16}},      {"s32", {TYPE_SIGNED, 32}},    {"s64", {TYPE_SIGNED, 64}},
      {"f16", {TYPE_FLOAT, 16}},       {"f32", {TYPE_FLOAT, 32}},     {"f64", {TYPE_FLOAT, 64}},
      {"f16x2", {TYPE_HALF_PAIR, 32}}, {"pred", {TYPE_PREDICATE, 1}}, {"b128", {TYPE_BITS, 128}},
  };
  for (size_t i = 0; i < COUNT_OF(types); i++)
    if (text_is(name, types[i].name)) return types[i].type;
  return (struct type){TYPE_NONE, 0};
}

static bool parse_space(struct lexer *lexer, enum symbol_kind *kind) {
  static const char *const names[] = {
      [SYMBOL_REGISTER] = "reg",   [SYMBOL_PARAMETER] = "param", [SYMBOL_GLOBAL] = "global",
      [SYMBOL_CONSTANT] = "const", [SYMBOL_SHARED] = "shared",   [SYMBOL_LOCAL] = "local"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (names[i] && lexer_accept_dotted(lexer, names[i])) {
      *kind = (enum symbol_kind)i;
      return true;
    }
  return false;
}

static uint32_t parse_alignment(struct lexer *lexer) {
  struct place place = lexer->place;
  uint32_t alignment = constant_count(lexer);
  if (!is_power_of_two(alignment) || alignment > MAX_ALIGNMENT)
    refuse(lexer->workspace, place, "an alignment must be a power of two, up to %d", MAX_ALIGNMENT);
  return alignment;
}

// Reads what comes before the names in a declaration. Returns false if none starts here.
bool parse_storage(struct lexer *lexer, struct symbol *pattern) {
  *pattern = (struct symbol){.defined = true, .lanes = 1};
  if (!parse_space(lexer, &pattern->kind)) return false;
  while (lexer->kind == TOKEN_DOTTED) {
    if (lexer_accept_dotted(lexer, "align")) {
      pattern->alignment = parse_alignment(lexer);
    } else if (lexer_accept_dotted(lexer, "ptr")) { // what follows describes the pointee
      enum symbol_kind pointee = SYMBOL_GLOBAL;
      parse_space(lexer, &pointee);
      if (lexer_accept_dotted(lexer, "align")) parse_alignment(lexer);
    } else if (lexer_accept_dotted(lexer, "attribute")) {
      lexer_expect(lexer, '(');
      pattern->managed = lexer_accept_dotted(lexer, "managed");
      lexer_expect(lexer, ')');
    } else if (text_is(lexer->text, "v2") || text_is(lexer->text, "v4")) {
      pattern->lanes = (uint8_t)(lexer->text.start[1] - '0');
      lexer_advance(lexer);
    } else {
      pattern->type = type_named(lexer->text);
      if (!pattern->type.kind)
        refuse(lexer->workspace, lexer->place, "'.%.*s' is not supported in a declaration",
               TEXT_ARGUMENT(lexer->text));
      lexer_advance(lexer);
    }
  }
  if (!pattern->type.kind) lexer_expected(lexer, "a type");
  if (pattern->type.kind == TYPE_PREDICATE &&
      (pattern->kind != SYMBOL_REGISTER || pattern->lanes > 1))
    refuse(lexer->workspace, lexer->place, "only a plain register can be a predicate");
  if (pattern->lanes * pattern->type.bits > MAX_VECTOR_BITS)
    refuse(lexer->workspace, lexer->place, "a vector may have %d bits at most", MAX_VECTOR_BITS);
  pattern->size = (pattern->type.bits + 7) / 8;
  if (pattern->kind == SYMBOL_REGISTER && pattern->lanes > 1)
    pattern->size = align_up(pattern->size, 4);
  pattern->size *= pattern->lanes;
  pattern->alignment = larger(pattern->alignment, pattern->size);
  return true;
}

void measure_variable(struct workspace *workspace, struct symbol *variable) {
  uint64_t size = variable->type.bits / 8;
  for (uint32_t i = 0; i < variable->extents.count; i++) {
    size *= variable->extents.at[i];
    if (size > MAX_VARIABLE_BYTES)
      refuse(workspace, variable->place, "'%.*s' is larger than a variable may be, %d bytes",
             TEXT_ARGUMENT(variable->name), MAX_VARIABLE_BYTES);
  }
  variable->size = (uint32_t)size;
}

// Reads a name and its dimensions. An array of unstated length has size 0.
struct symbol *parse_declarator(struct lexer *lexer, const struct symbol *pattern) {
  struct symbol *symbol = NEW(lexer->workspace, struct symbol, 1);
  *symbol = *pattern;
  symbol->place = lexer->place;
  symbol->name = lexer_name(lexer);
  if (symbol->kind == SYMBOL_REGISTER) return symbol;
  while (symbol->extents.count < MAX_NESTING && lexer_accept_mark(lexer, '[')) {
    uint32_t extent = lexer_at(lexer, ']') ? 0 : constant_count(lexer);
    if (!extent && symbol->extents.count) lexer_expected(lexer, "the length of a row");
    PUSH(lexer->workspace, symbol->extents, extent);
    lexer_expect(lexer, ']');
  }
  if (symbol->lanes > 1) PUSH(lexer->workspace, symbol->extents, symbol->lanes);
  measure_variable(lexer->workspace, symbol);
  return symbol;
}

bool parse_range(struct lexer *lexer, uint32_t *count) {
  if (!lexer_accept_mark(lexer, '<')) return false;
  *count = constant_range_count(lexer);
  lexer_expect(lexer, '>');
  return true;
}

void parse_signature_list(struct lexer *lexer, symbol_list *list) {
  if (!lexer_accept_mark(lexer, '(') || lexer_accept_mark(lexer, ')')) return;
  do {
    struct symbol pattern;
    if (!parse_storage(lexer, &pattern) || pattern.kind > SYMBOL_PARAMETER)
      lexer_expected(lexer, "a .param or a .reg");
    struct symbol *parameter = parse_declarator(lexer, &pattern);
    PUSH(lexer->workspace, *list, parameter);
  } while (lexer_accept_mark(lexer, ','));
  lexer_expect(lexer, ')');
}

void check_usable(struct workspace *workspace, const struct symbol *symbol) {
  if (symbol->refusal)
    refuse(workspace, symbol->refusal->place, "'%.*s' cannot be used: %s",
           TEXT_ARGUMENT(symbol->name), symbol->refusal->text);
}

bool parse_pragma(struct lexer *lexer) {
  bool forbids_unrolling = false;
  while (lexer->kind == TOKEN_STRING || lexer_at(lexer, ',')) {
    forbids_unrolling |= text_is(lexer->text, "nounroll");
    lexer_advance(lexer);
  }
  lexer_skip_statement(lexer);
  return forbids_unrolling;
}
