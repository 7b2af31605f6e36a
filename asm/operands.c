// Reads an instruction's operands, as its row of the table lists them.
#include "asm/base/array.h"
#include "asm/parser.h"

static struct symbol next_symbol(const struct parser *parser) {
  return parser_lookup(parser, parser->lexer.token);
}

// Notes that the text names a register or predicate by its number.
static bool claim_numbered(struct parser *parser, struct token at, uint8_t *claim) {
  if (*claim == CLAIM_CHOSEN)
    return parser_fail(parser, at, "a name has taken '%.*s'; use the name, or declare it with '='",
                       TOKEN_TEXT(at));
  *claim = CLAIM_NUMBERED;
  return true;
}

bool parse_register(struct parser *parser, unsigned words, uint32_t *number) {
  struct symbol symbol = next_symbol(parser);
  if (symbol.kind != SYMBOL_REGISTER) return parser_expected(parser, "a register");
  struct token at = lexer_take(&parser->lexer);
  uint32_t element = 0;
  if (lexer_accept(&parser->lexer, "[") &&
      !(parse_integer(parser, ISA_MAX_REGISTERS, &element) && parser_expect(parser, "]")))
    return false;
  *number = symbol.number;
  if (symbol.number == ISA_RZ) return true;
  if ((uint64_t)symbol.number + element + words > ISA_MAX_REGISTERS)
    return parser_fail(parser, at, "the last register is r254");
  *number += element;
  if (symbol.size && element + words > symbol.size)
    return parser_fail(parser, at, "this needs %u registers of '%.*s', which has %u",
                       element + words, TOKEN_TEXT(at), symbol.size);
  if (*number % words)
    return parser_fail(parser, at, "%u registers must start at a multiple of %u, not at r%u", words,
                       words, *number);
  for (unsigned i = 0; i < words && !symbol.size && parser->procedure; i++)
    if (!claim_numbered(parser, at, &parser->procedure->register_claims[*number + i])) return false;
  return true;
}

bool parse_predicate(struct parser *parser, uint32_t *number, uint32_t *inverted) {
  if (inverted) *inverted = lexer_accept(&parser->lexer, "!");
  struct symbol symbol = next_symbol(parser);
  if (symbol.kind != SYMBOL_PREDICATE) return parser_expected(parser, "a predicate");
  struct token at = lexer_take(&parser->lexer);
  *number = symbol.number;
  if (*number > ISA_PT) return parser_fail(parser, at, "the last predicate is p6");
  if (*number == ISA_PT || symbol.size || !parser->procedure) return true;
  return claim_numbered(parser, at, &parser->procedure->predicate_claims[*number]);
}

static bool starts_bank_index(const struct lexer *lexer) {
  return token_is(lexer->token, "c") && token_is(lexer_peek(lexer), "[");
}

static bool starts_constant(const struct parser *parser, const struct lexer *lexer) {
  enum symbol_kind kind = parser_lookup(parser, lexer->token).kind;
  return kind == SYMBOL_BANK || (kind != SYMBOL_REGISTER && starts_bank_index(lexer));
}

static bool starts_forced_form(const struct lexer *lexer) {
  return (token_is(lexer->token, "short") || token_is(lexer->token, "wide")) &&
         token_is(lexer_peek(lexer), "(");
}

// Reads c[offset], a parameter or a bank word's name, and gives the index of its word.
static bool parse_constant_operand(struct parser *parser, unsigned words, uint32_t *index) {
  struct symbol symbol = next_symbol(parser);
  bool indexed = starts_bank_index(&parser->lexer);
  struct token at = lexer_take(&parser->lexer);
  uint32_t offset = symbol.number;
  if (indexed) {
    lexer_take(&parser->lexer);
    parser->inside_bank = true;
    bool parsed = parse_integer(parser, ISA_BANK_BYTES - 4, &offset);
    parser->inside_bank = false;
    if (!parsed || !parser_expect(parser, "]")) return false;
  } else if (symbol.size < 4 * words) {
    return parser_fail(parser, at,
                       "this operand takes %u bytes, but '%.*s' has %u; use ld.constant", 4 * words,
                       TOKEN_TEXT(at), symbol.size);
  }
  *index = offset / 4;
  if (offset % (4 * words) == 0) return true;
  return parser_fail(parser, at, "this constant must be aligned to %u bytes", 4 * words);
}

static bool add_fixup(struct parser *parser, enum fixup_kind kind, uint64_t value) {
  struct function *body = &parser->procedure->body;
  struct fixup fixup = {kind, (uint32_t)body->code_length, value};
  return ARRAY_APPEND(body->fixups, body->fixup_count, fixup) || parser_out_of_memory(parser);
}

// A label or function. Its number is known later, so for now the immediate is zero.
static bool parse_code_address(struct parser *parser) {
  struct procedure *procedure = parser->procedure;
  struct symbol symbol = next_symbol(parser);
  struct label_use use = {lexer_take(&parser->lexer), procedure->body.fixup_count};
  if (symbol.kind == SYMBOL_FUNCTION) return add_fixup(parser, FIXUP_FUNCTION, symbol.number);
  if (!ARRAY_APPEND(procedure->label_uses, procedure->label_use_count, use))
    return parser_out_of_memory(parser);
  return add_fixup(parser, FIXUP_LABEL, 0);
}

static bool starts_code_address(const struct parser *parser) {
  enum symbol_kind kind = next_symbol(parser).kind;
  struct token after = lexer_peek(&parser->lexer);
  return parser->lexer.token.kind == TOKEN_NAME &&
         (kind == SYMBOL_NONE || kind == SYMBOL_LABEL || kind == SYMBOL_FUNCTION) &&
         (token_ends_line(after) || token_is(after, ",") || token_is(after, ")"));
}

static bool parse_immediate(struct parser *parser, const struct isa_instruction *instruction,
                            const struct isa_operand *operand, uint64_t *bits) {
  struct token at = parser->lexer.token;
  struct value value = {0};
  if (!parse_expression(parser, &value)) return false;
  bool is_pair = isa_width_words(instruction, operand->width) == 2;
  bool only_moves = instruction->op == ISA_OP_MOV || instruction->op == ISA_OP_SEL;
  enum parameter_type type = is_pair ? PARAMETER_U64 : PARAMETER_U32;
  if (operand->literal == ISA_LITERAL_F32 || (only_moves && value.is_float)) type = PARAMETER_F32;
  if (operand->literal == ISA_LITERAL_F64) type = PARAMETER_F64;
  return value_to_bits(parser, at, value, type, bits);
}

// short(x) or wide(x): an immediate in a stated form, which can take a sign or bars as a register
// can.
static bool parse_forced_form(struct parser *parser, struct isa_instruction *instruction,
                              const struct isa_operand *operand) {
  struct token at = lexer_take(&parser->lexer);
  lexer_take(&parser->lexer);
  instruction->form = token_is(at, "wide") ? ISA_FORM_WIDE : ISA_FORM_SHORT;
  uint64_t bits = 0;
  bool parsed = starts_code_address(parser) ? parse_code_address(parser)
                                            : parse_immediate(parser, instruction, operand, &bits);
  if (!parsed) return false;
  bool is_pair = isa_width_words(instruction, operand->width) == 2;
  if (is_pair && (uint32_t)bits)
    return parser_fail(parser, at, "an immediate holds only the upper half of a 64-bit operand");
  instruction->immediate = (uint32_t)(is_pair ? bits >> 32 : bits);
  return parser_expect(parser, ")");
}

// Operand b's immediate waits for the other operands, since they decide which forms can hold it.
// Where none can, a zero is rz, so it leaves operand c free to be a constant.
struct operands {
  struct isa_instruction *instruction;
  bool has_immediate;
  uint64_t immediate;
};

static bool set_form(struct parser *parser, struct token at, struct operands *operands,
                     enum isa_form form) {
  if (operands->instruction->form != ISA_FORM_REGISTER || operands->immediate != 0)
    return parser_fail(parser, at, "only one operand may be a constant or an immediate");
  operands->instruction->form = form;
  return true;
}

static bool parse_value_operand(struct parser *parser, struct operands *operands,
                                const struct isa_operand *operand, bool may_be_constant) {
  struct isa_instruction *instruction = operands->instruction;
  struct token at = parser->lexer.token;
  bool is_b = operand->kind == ISA_OPERAND_B;
  if (next_symbol(parser).kind == SYMBOL_SPECIAL)
    return parser_fail(parser, at, "only s2r can read '%.*s'", TOKEN_TEXT(at));
  if (token_ends_line(at) || (!may_be_constant && !token_is(at, "0")))
    return parser_expected(parser, "a register");
  if (is_b && starts_code_address(parser))
    return set_form(parser, at, operands, ISA_FORM_SHORT) && parse_code_address(parser);

  uint64_t bits = 0;
  if (!parse_immediate(parser, instruction, operand, &bits)) return false;
  bool other_is_constant = instruction->form != ISA_FORM_REGISTER;
  if (bits == 0 && (!is_b || other_is_constant)) return true; // it stays rz
  if (!may_be_constant) return parser_fail(parser, at, "expected a register");
  if (!set_form(parser, at, operands, is_b ? ISA_FORM_REGISTER : ISA_FORM_CONSTANT_C)) return false;
  if (is_b) {
    *operands = (struct operands){instruction, true, bits};
    return true;
  }
  instruction->c = ISA_BANK_LITERALS / 4;
  return add_fixup(parser, FIXUP_LITERAL, bits);
}

// The members of an instruction that describe one source.
struct source {
  uint32_t *number, *negated, *magnitude;
};

static struct source source_of(struct isa_instruction *instruction, enum isa_operand_kind kind) {
  switch (kind) {
  case ISA_OPERAND_A:
    return (struct source){&instruction->a, &instruction->neg_a, &instruction->abs_a};
  case ISA_OPERAND_B:
    return (struct source){&instruction->b, &instruction->neg_b, &instruction->abs_b};
  case ISA_OPERAND_C: return (struct source){&instruction->c, &instruction->neg_c, NULL};
  default: return (struct source){&instruction->d, NULL, NULL};
  }
}

static bool parse_source(struct parser *parser, struct operands *operands,
                         const struct isa_operand *operand) {
  struct isa_instruction *instruction = operands->instruction;
  bool is_b = operand->kind == ISA_OPERAND_B;
  bool may_be_constant = is_b || (operand->kind == ISA_OPERAND_C &&
                                  isa_operations[instruction->op].unit != ISA_UNIT_MEMORY);
  struct token first = parser->lexer.token;
  struct lexer inner = parser->lexer;
  bool negated = lexer_accept(&inner, "-");
  bool inverted = !negated && lexer_accept(&inner, "~");
  bool magnitude = lexer_accept(&inner, "|");
  bool is_register = parser_lookup(parser, inner.token).kind == SYMBOL_REGISTER;
  bool is_constant = starts_constant(parser, &inner);
  if (!is_register && !is_constant && !(is_b && starts_forced_form(&inner)))
    return parse_value_operand(parser, operands, operand, may_be_constant);

  if ((negated && !operand->may_negate) || (inverted && !operand->may_invert) ||
      (magnitude && !operand->may_take_magnitude))
    return parser_fail(parser, first, "this operand of %s cannot take that sign or those bars",
                       isa_operations[instruction->op].name);
  struct source source = source_of(instruction, operand->kind);
  if (source.negated) *source.negated = negated || inverted;
  if (source.magnitude) *source.magnitude = magnitude;
  parser->lexer = inner;
  unsigned words = isa_width_words(instruction, operand->width);
  bool parsed;
  if (is_register || !may_be_constant)
    parsed = parse_register(parser, words, source.number);
  else if (is_constant)
    parsed = set_form(parser, first, operands, is_b ? ISA_FORM_CONSTANT : ISA_FORM_CONSTANT_C) &&
             parse_constant_operand(parser, words, source.number);
  else
    parsed = set_form(parser, first, operands, ISA_FORM_SHORT) &&
             parse_forced_form(parser, instruction, operand);
  return parsed && (!magnitude || parser_expect(parser, "|"));
}

struct address {
  struct isa_instruction *instruction;
  bool has_base, has_index;
  uint64_t offset;
  struct lexer base; // where a register that is the base was written
};

static unsigned base_words(const struct address *address) {
  return isa_operand_words(address->instruction, ISA_OPERAND_B);
}

static bool add_register(struct parser *parser, struct token at, struct address *address,
                         uint32_t number, const struct value *scale) {
  struct isa_instruction *instruction = address->instruction;
  if (!scale && !address->has_base) {
    address->has_base = true;
    instruction->b = number;
    return true;
  }
  if (address->has_index)
    return parser_fail(parser, at, "an address has one base, and one register as its index");
  address->has_index = true;
  instruction->a = number;
  if (!scale) return true;
  for (instruction->scale = 0; instruction->scale <= 4; instruction->scale++)
    if (!scale->is_float && scale->integer == 1 << instruction->scale) return true;
  return parser_fail(parser, at, "an index is scaled by 1, 2, 4, 8 or 16");
}

// A register that was taken for the base becomes the index.
static bool add_constant_base(struct parser *parser, struct token at, struct address *address,
                              uint32_t index) {
  struct isa_instruction *instruction = address->instruction;
  if (instruction->form == ISA_FORM_CONSTANT)
    return parser_fail(parser, at, "an address can hold only one constant");
  if (address->has_base && !add_register(parser, at, address, instruction->b, NULL)) return false;
  address->has_base = true;
  instruction->form = ISA_FORM_CONSTANT;
  instruction->b = index;
  return true;
}

static bool check_variable(struct parser *parser, struct address *address, struct symbol variable) {
  struct token at = parser->lexer.token;
  enum isa_space space = isa_operations[address->instruction->op].space;
  bool is_global = variable.space == ISA_SPACE_GLOBAL;
  if (space != variable.space && !(is_global && space == ISA_SPACE_GENERIC))
    return parser_fail(parser, at, "'%.*s' is in %s memory, so the operation must say .%s",
                       TOKEN_TEXT(at), isa_space_names[variable.space],
                       isa_space_names[variable.space]);
  uint32_t data = base_words(address) == 2 ? ISA_BANK_DATA_POINTER : ISA_BANK_DATA;
  return !is_global || add_constant_base(parser, at, address, data / 4);
}

static bool parse_address_term(struct parser *parser, struct address *address, bool negative) {
  struct token at = parser->lexer.token;
  struct symbol symbol = next_symbol(parser);
  bool is_constant = starts_constant(parser, &parser->lexer);
  bool is_global = symbol.kind == SYMBOL_VARIABLE && symbol.space == ISA_SPACE_GLOBAL;
  if (negative && (symbol.kind == SYMBOL_REGISTER || is_constant || is_global))
    return parser_fail(parser, at, "an address can subtract only numbers");
  uint32_t number = 0;
  struct value value = {0};
  if (symbol.kind == SYMBOL_REGISTER) {
    if (!address->has_base) address->base = parser->lexer;
    if (!parse_register(parser, 1, &number)) return false;
    bool scaled = lexer_accept(&parser->lexer, "*");
    return (!scaled || parse_product(parser, &value)) &&
           add_register(parser, at, address, number, scaled ? &value : NULL);
  }
  if (is_constant && address->instruction->op == ISA_OP_LD_CONSTANT && !symbol.is_pointer &&
      !starts_bank_index(&parser->lexer)) {
    lexer_take(&parser->lexer); // the load reads the parameter itself
    address->offset += symbol.number;
    return true;
  }
  if (is_constant)
    return parse_constant_operand(parser, base_words(address), &number) &&
           add_constant_base(parser, at, address, number);
  if (symbol.kind == SYMBOL_VARIABLE && !check_variable(parser, address, symbol)) return false;
  if (!parse_product(parser, &value)) return false;
  if (value.is_float) return parser_fail(parser, at, "an offset is a whole number");
  address->offset += negative ? 0 - (uint64_t)value.integer : (uint64_t)value.integer;
  return true;
}

// Only the whole address shows which register is its base, so a pair is read a second time.
static bool check_base(struct parser *parser, const struct address *address) {
  struct isa_instruction *instruction = address->instruction;
  if (base_words(address) == 1 || !address->has_base || instruction->form != ISA_FORM_REGISTER)
    return true;
  struct lexer after = parser->lexer;
  parser->lexer = address->base;
  if (!parse_register(parser, 2, &instruction->b)) return false;
  parser->lexer = after;
  return true;
}

static bool parse_address(struct parser *parser, struct isa_instruction *instruction,
                          bool has_offset) {
  struct token at = parser->lexer.token;
  struct address address = {.instruction = instruction};
  if (!parser_expect(parser, "[")) return false;
  bool negative = lexer_accept(&parser->lexer, "-");
  do {
    if (!parse_address_term(parser, &address, negative)) return false;
    negative = lexer_accept(&parser->lexer, "-");
  } while (negative || lexer_accept(&parser->lexer, "+"));
  if (!parser_expect(parser, "]") || !check_base(parser, &address)) return false;

  int64_t offset = (int64_t)address.offset;
  if (offset == 0 || (has_offset && offset >= INT16_MIN && offset <= INT16_MAX)) {
    instruction->offset = (int32_t)offset;
    return true;
  }
  // With no room for the offset, a literal that holds it can be the base.
  bool is_pair = base_words(&address) == 2;
  if (!is_pair && (offset < INT32_MIN || offset > UINT32_MAX))
    return parser_fail(parser, at, "an address has 32 bits, unless the operation says .a64");
  if (instruction->form == ISA_FORM_CONSTANT ||
      (address.has_base && (address.has_index || is_pair)))
    return parser_fail(parser, at, "%s; add it to a register first",
                       has_offset ? "an offset is from -32768 to 32767"
                                  : "an atomic's address has no offset");
  return add_constant_base(parser, at, &address, ISA_BANK_LITERALS / 4) &&
         add_fixup(parser, FIXUP_LITERAL, is_pair ? address.offset : (uint32_t)offset);
}

static bool parse_special(struct parser *parser, uint32_t *special) {
  struct symbol symbol = next_symbol(parser);
  if (symbol.kind == SYMBOL_BANK)
    return parser_fail(parser, parser->lexer.token, "this is a constant: read it with mov");
  if (symbol.kind != SYMBOL_SPECIAL)
    return parser_expected(parser, "a special register, such as %tid.x");
  lexer_take(&parser->lexer);
  *special = symbol.number;
  return true;
}

static bool parse_operand(struct parser *parser, struct operands *operands,
                          const struct isa_operand *operand) {
  struct isa_instruction *instruction = operands->instruction;
  switch (operand->kind) {
  case ISA_OPERAND_D:
    return parse_register(parser, isa_width_words(instruction, operand->width), &instruction->d);
  case ISA_OPERAND_ADDRESS: return parse_address(parser, instruction, true);
  case ISA_OPERAND_INDEX: return parse_address(parser, instruction, false);
  case ISA_OPERAND_PD: return parse_predicate(parser, &instruction->pd, NULL);
  case ISA_OPERAND_POUT: return parse_predicate(parser, &instruction->pout, NULL);
  case ISA_OPERAND_PA: return parse_predicate(parser, &instruction->pa, &instruction->pa_not);
  case ISA_OPERAND_PS: return parse_predicate(parser, &instruction->ps, &instruction->ps_not);
  case ISA_OPERAND_SHIFT: return parse_integer(parser, 31, &instruction->shift);
  case ISA_OPERAND_SPECIAL: return parse_special(parser, &instruction->special);
  default: return parse_source(parser, operands, operand);
  }
}

static bool is_left_out(const struct parser *parser, const struct isa_operand *operand) {
  if (!operand->optional) return false;
  if (operand->kind == ISA_OPERAND_D) return token_is(parser->lexer.token, "[");
  if (operand->kind == ISA_OPERAND_POUT)
    return parser_lookup(parser, lexer_peek(&parser->lexer)).kind != SYMBOL_PREDICATE;
  return token_ends_line(parser->lexer.token);
}

bool parse_operands(struct parser *parser, struct isa_instruction *instruction) {
  const struct isa_operation *operation = &isa_operations[instruction->op];
  struct operands operands = {.instruction = instruction};
  unsigned read = 0;
  for (unsigned i = 0; i < operation->operand_count; i++) {
    if (is_left_out(parser, &operation->operands[i])) continue;
    if (read && token_ends_line(parser->lexer.token))
      return parser_fail(parser, parser->lexer.token, "%s needs another operand", operation->name);
    if (read++ && !parser_expect(parser, ",")) return false;
    if (!parse_operand(parser, &operands, &operation->operands[i])) return false;
  }
  if (token_is(parser->lexer.token, ","))
    return parser_fail(parser, parser->lexer.token, "%s takes no more operands", operation->name);
  if (!operands.has_immediate || isa_set_immediate(instruction, operands.immediate)) return true;
  if (operands.immediate == 0) return true; // b stays rz
  instruction->form = ISA_FORM_CONSTANT;
  instruction->b = ISA_BANK_LITERALS / 4;
  return add_fixup(parser, FIXUP_LITERAL, operands.immediate);
}
