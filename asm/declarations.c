// The directives that declare names: values, registers, parameters and variables.
#include <stdlib.h>
#include <string.h>

#include "asm/base/array.h"
#include "asm/module_check.h"
#include "asm/numbers.h"
#include "asm/parser.h"

static bool parse_bare_name(struct parser *parser, struct token *name) {
  if (parser->lexer.token.kind != TOKEN_NAME) return parser_expected(parser, "a name");
  *name = lexer_take(&parser->lexer);
  return true;
}

bool parse_equ(struct parser *parser) {
  struct symbol symbol = {.kind = SYMBOL_VALUE};
  return parse_bare_name(parser, &symbol.name) &&
         (lexer_accept(&parser->lexer, ",") || parser_expect(parser, "=")) &&
         parse_expression(parser, &symbol.value) && parser_define(parser, symbol);
}

// Gives the symbol the first free run of its size, aligned so that it can be a pair or four.
static bool choose_number(struct parser *parser, struct symbol *symbol) {
  struct procedure *procedure = parser->procedure;
  if (!procedure || !procedure->is_kernel)
    return parser_fail(parser, symbol->name,
                       "outside a kernel, say which one this names, as in '%.*s = %c0'",
                       TOKEN_TEXT(symbol->name), symbol->kind == SYMBOL_REGISTER ? 'r' : 'p');
  bool is_register = symbol->kind == SYMBOL_REGISTER;
  uint8_t *claims = is_register ? procedure->register_claims : procedure->predicate_claims;
  uint32_t count = is_register ? ISA_MAX_REGISTERS : ISA_PT;
  uint32_t alignment = symbol->size > 2 ? 4 : symbol->size;
  for (uint32_t first = 0; first + symbol->size <= count; first += alignment) {
    uint32_t free_count = 0;
    while (free_count < symbol->size && claims[first + free_count] == CLAIM_FREE) free_count++;
    if (free_count < symbol->size) continue;
    memset(claims + first, CLAIM_CHOSEN, symbol->size);
    symbol->number = first;
    return true;
  }
  return parser_fail(parser, symbol->name, "a thread has only %u %s", count,
                     is_register ? "registers" : "predicates");
}

static bool parse_alias(struct parser *parser, struct symbol *symbol) {
  struct symbol original = parser_lookup(parser, parser->lexer.token);
  bool parsed = symbol->kind == SYMBOL_REGISTER ? parse_register(parser, 1, &symbol->number)
                                                : parse_predicate(parser, &symbol->number, NULL);
  symbol->size = original.size ? original.number + original.size - symbol->number : 0;
  return parsed;
}

static bool parse_named_storage(struct parser *parser, enum symbol_kind kind) {
  do {
    struct symbol symbol = {.kind = kind, .size = 1};
    if (!parse_bare_name(parser, &symbol.name)) return false;
    if (kind == SYMBOL_REGISTER && lexer_accept(&parser->lexer, "[") &&
        !(parse_integer(parser, ISA_MAX_REGISTERS, &symbol.size) && parser_expect(parser, "]")))
      return false;
    if (!symbol.size) return parser_fail(parser, symbol.name, "a group needs a register or more");
    bool numbered = lexer_accept(&parser->lexer, "=") ? parse_alias(parser, &symbol)
                                                      : choose_number(parser, &symbol);
    if (!numbered || !parser_define(parser, symbol)) return false;
  } while (lexer_accept(&parser->lexer, ","));
  return true;
}

bool parse_reg(struct parser *parser) { return parse_named_storage(parser, SYMBOL_REGISTER); }

bool parse_pred(struct parser *parser) { return parse_named_storage(parser, SYMBOL_PREDICATE); }

// TYPE [*] NAME [[COUNT]] [align N] [at OFFSET]
struct declaration {
  struct token name;
  enum parameter_type type;
  bool is_pointer, is_unsized;
  uint32_t size, offset;
};

static bool parse_declarator(struct parser *parser, uint32_t limit, struct declaration *declared) {
  struct lexer *lexer = &parser->lexer;
  if (!number_type_find(lexer->token.text, lexer->token.length, &declared->type))
    return parser_fail(parser, lexer->token,
                       "expected a type: u8, s8, u16, s16, u32, s32, u64, s64, f16, f32, f64 or "
                       "bytes");
  lexer_take(lexer);
  declared->is_pointer = lexer_accept(lexer, "*");
  declared->size = declared->is_pointer ? 8 : number_types[declared->type].size;
  if (!parse_name(parser, &declared->name)) return false;
  if (declared->is_pointer || !lexer_accept(lexer, "[")) return true;
  uint32_t count = 0;
  declared->is_unsized = token_is(lexer->token, "]");
  if (!declared->is_unsized && !parse_integer(parser, limit / declared->size, &count)) return false;
  declared->size *= count;
  return parser_expect(parser, "]");
}

// Places the declaration after the `used` bytes of a space that holds `limit`.
static bool parse_declaration(struct parser *parser, uint32_t *used, uint32_t limit,
                              struct declaration *declared) {
  if (!parse_declarator(parser, limit, declared)) return false;
  uint32_t alignment = declared->is_pointer ? 8 : number_types[declared->type].size;
  if (declared->is_unsized) alignment = 16;
  if (lexer_accept(&parser->lexer, "align")) {
    struct token at = parser->lexer.token;
    if (!parse_integer(parser, ISA_SHARED_GRANULE, &alignment)) return false;
    if (!alignment || alignment & (alignment - 1))
      return parser_fail(parser, at, "an alignment is a power of two");
  }
  declared->offset = (*used + alignment - 1) / alignment * alignment;
  if (lexer_accept(&parser->lexer, "at") && !parse_integer(parser, limit, &declared->offset))
    return false;
  uint64_t end = (uint64_t)declared->offset + declared->size;
  if (end > limit)
    return parser_fail(parser, declared->name, "this ends beyond the %u bytes that there can be",
                       limit);
  if (end > *used) *used = (uint32_t)end;
  return true;
}

static bool check_sized(struct parser *parser, const struct declaration *declared) {
  return !declared->is_unsized || parser_fail(parser, declared->name, "this array needs a size");
}

bool parse_param(struct parser *parser) {
  struct kernel *kernel = &parser->procedure->kernel;
  do {
    uint32_t used = 0;
    if (kernel->parameter_count) {
      const struct parameter *last = &kernel->parameters[kernel->parameter_count - 1];
      used = last->offset + last->size;
    }
    struct declaration declared = {0};
    if (!parse_declaration(parser, &used, ISA_MAX_PARAMETER_BYTES, &declared) ||
        !check_sized(parser, &declared))
      return false;
    struct parameter parameter = {NULL, declared.type, declared.is_pointer, declared.offset,
                                  declared.size};
    uint32_t start = parameter_is_in_bank(&parameter) ? ISA_BANK_PARAMETERS : ISA_LARGE_PARAMETERS;
    if (!parser_define(parser, (struct symbol){.name = declared.name,
                                               .kind = SYMBOL_BANK,
                                               .number = start + declared.offset,
                                               .size = declared.size,
                                               .is_pointer = declared.is_pointer}))
      return false;
    parameter.name = token_copy(declared.name);
    if (!parameter.name || !ARRAY_APPEND(kernel->parameters, kernel->parameter_count, parameter)) {
      free(parameter.name);
      return parser_out_of_memory(parser);
    }
  } while (lexer_accept(&parser->lexer, ","));
  return true;
}

static bool define_variable(struct parser *parser, const struct declaration *declared,
                            enum isa_space space) {
  uint32_t start = space == ISA_SPACE_CONSTANT ? ISA_BANK_BYTES : 0;
  return parser_define(parser, (struct symbol){.name = declared->name,
                                               .kind = SYMBOL_VARIABLE,
                                               .number = start + declared->offset,
                                               .space = space});
}

bool parse_shared(struct parser *parser) {
  struct procedure *procedure = parser->procedure;
  struct declaration declared = {0};
  if (!parse_declaration(parser, &procedure->kernel.shared_bytes, ISA_WINDOW_BYTES, &declared))
    return false;
  if (procedure->has_dynamic_shared && !declared.is_unsized)
    return parser_fail(parser, declared.name, "the shared array with no size must come last");
  procedure->has_dynamic_shared = declared.is_unsized;
  return define_variable(parser, &declared, ISA_SPACE_SHARED);
}

bool parse_local(struct parser *parser) {
  struct declaration declared = {0};
  return parse_declaration(parser, &parser->procedure->kernel.local_bytes, ISA_MAX_LOCAL_BYTES,
                           &declared) &&
         check_sized(parser, &declared) && define_variable(parser, &declared, ISA_SPACE_LOCAL);
}

static bool store_initial(struct segment *segment, uint32_t offset, uint64_t bits, uint32_t size) {
  if (offset + size > segment->initial_size) {
    size_t extra = offset + size - segment->initial_size;
    if (!array_reserve((void *)&segment->initial, segment->initial_size, extra, 1)) return false;
    memset(segment->initial + segment->initial_size, 0, extra);
    segment->initial_size = offset + size;
  }
  for (uint32_t i = 0; i < size; i++) segment->initial[offset + i] = (uint8_t)(bits >> 8 * i);
  return true;
}

// Reads values into the segment from `offset` up to `end`. A line may break after a comma.
static bool parse_initial_values(struct parser *parser, struct segment *segment,
                                 enum parameter_type type, uint32_t offset, uint32_t end) {
  uint32_t size = number_types[type].size;
  do {
    while (parser->lexer.token.kind == TOKEN_END_OF_LINE) lexer_take(&parser->lexer);
    struct token at = parser->lexer.token;
    uint64_t bits;
    if (!parse_typed_value(parser, type, &bits)) return false;
    if (offset + size > end) return parser_fail(parser, at, "there is no room for this value");
    if (offset + size > MAX_INITIAL_BYTES)
      return parser_fail(
          parser, at,
          "initial values must lie in the first %d MiB of variables; put this one earlier",
          MAX_INITIAL_BYTES >> 20);
    if (!store_initial(segment, offset, bits, size)) return parser_out_of_memory(parser);
    offset += size;
  } while (lexer_accept(&parser->lexer, ","));
  return true;
}

static bool parse_variable(struct parser *parser, enum segment_id id, enum isa_space space) {
  struct module *module = parser->module;
  struct segment *segment = &module->segments[id];
  struct declaration declared = {0};
  if (!parse_declaration(parser, &segment->size, segment_limit(id), &declared) ||
      !check_sized(parser, &declared) || !define_variable(parser, &declared, space))
    return false;
  struct variable variable = {token_copy(declared.name), id, declared.offset, declared.size,
                              lexer_accept(&parser->lexer, "managed")};
  if (!variable.name || !ARRAY_APPEND(module->variables, module->variable_count, variable)) {
    free(variable.name);
    return parser_out_of_memory(parser);
  }
  return !lexer_accept(&parser->lexer, "=") ||
         parse_initial_values(parser, segment, declared.is_pointer ? PARAMETER_U64 : declared.type,
                              declared.offset, declared.offset + declared.size);
}

bool parse_global(struct parser *parser) {
  return parse_variable(parser, SEGMENT_GLOBAL, ISA_SPACE_GLOBAL);
}

bool parse_constant(struct parser *parser) {
  return parse_variable(parser, SEGMENT_CONSTANT, ISA_SPACE_CONSTANT);
}

// A segment's name, and an offset in it.
static bool parse_place(struct parser *parser, enum segment_id *id, uint32_t *offset) {
  unsigned choice;
  if (!parse_choice(parser, segment_names, SEGMENT_COUNT, &choice)) return false;
  *id = choice;
  return parse_integer(parser, segment_limit(*id), offset);
}

bool parse_segment(struct parser *parser) {
  enum segment_id id;
  uint32_t size;
  if (!parse_place(parser, &id, &size)) return false;
  if (size > parser->module->segments[id].size) parser->module->segments[id].size = size;
  return true;
}

bool parse_data(struct parser *parser) {
  enum segment_id id;
  uint32_t offset;
  if (!parse_place(parser, &id, &offset) || !parser_expect(parser, "=")) return false;
  struct segment *segment = &parser->module->segments[id];
  return parse_initial_values(parser, segment, PARAMETER_U8, offset, segment->size);
}

bool parse_pointer(struct parser *parser) {
  struct module *module = parser->module;
  struct relocation relocation;
  if (!parse_place(parser, &relocation.segment, &relocation.offset) || !parser_expect(parser, "="))
    return false;
  unsigned target;
  if (!parse_choice(parser, segment_names, SEGMENT_COUNT, &target) ||
      !parse_integer(parser, UINT32_MAX, &relocation.target_offset))
    return false;
  relocation.target = target;
  return ARRAY_APPEND(module->relocations, module->relocation_count, relocation) ||
         parser_out_of_memory(parser);
}
