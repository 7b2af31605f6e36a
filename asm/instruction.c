// Reads one instruction: a guard, an operation with its modifiers, and operands.
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "asm/assembler.h"
#include "asm/base/array.h"
#include "asm/parser.h"

static struct token slice(struct token token, size_t start, size_t length) {
  return (struct token){token.kind, token.text + start, length, token.line};
}

uint32_t operation_named(const char *mnemonic, size_t mnemonic_length) {
  uint32_t best = 0;
  size_t best_length = 0;
  for (uint32_t op = 0; op < ISA_OP_COUNT; op++) {
    const char *name = isa_operations[op].name;
    size_t length = name ? strlen(name) : 0;
    if (length <= best_length || length > mnemonic_length) continue;
    if (length < mnemonic_length && mnemonic[length] != '.') continue;
    if (strncasecmp(mnemonic, name, length) != 0) continue;
    best = op;
    best_length = length;
  }
  return best;
}

static void list_choices(const struct isa_field *field, char *list, size_t size) {
  bool is_flag = field->type == ISA_TYPE_FLAG;
  for (unsigned i = 0; i < (is_flag ? 1 : field->value_count); i++) {
    size_t used = strlen(list);
    (void)snprintf(list + used, size - used, " .%s", is_flag ? field->name : field->value_names[i]);
  }
}

static bool match_modifier(const struct isa_field *field, struct token word, uint32_t *value) {
  *value = 1;
  if (field->type == ISA_TYPE_FLAG) return token_is(word, field->name);
  for (*value = 0; *value < field->value_count; ++*value)
    if (token_is(word, field->value_names[*value])) return true;
  return false;
}

// Gives the word to the first modifier that can take it and is not yet in `given`.
static bool apply_modifier(struct parser *parser, struct isa_instruction *instruction,
                           struct token word, unsigned *given) {
  const struct isa_operation *operation = &isa_operations[instruction->op];
  for (unsigned i = 0; i < operation->modifier_count; i++) {
    enum isa_field_id field = operation->modifiers[i].field;
    uint32_t value;
    if (*given >> i & 1 || !match_modifier(&isa_fields[field], word, &value)) continue;
    isa_set_field(instruction, field, value);
    *given |= 1U << i;
    return true;
  }
  char choices[512] = "";
  for (unsigned i = 0; i < operation->modifier_count; i++)
    if (!(*given >> i & 1))
      list_choices(&isa_fields[operation->modifiers[i].field], choices, sizeof choices);
  return parser_fail(parser, word, "%s cannot take .%.*s here%s%s", operation->name,
                     TOKEN_TEXT(word), choices[0] ? "; it can take" : "", choices);
}

static bool parse_modifiers(struct parser *parser, struct token mnemonic,
                            struct isa_instruction *instruction) {
  const struct isa_operation *operation = &isa_operations[instruction->op];
  unsigned given = 0;
  for (size_t dot = strlen(operation->name); dot < mnemonic.length;) {
    size_t end = dot + 1;
    while (end < mnemonic.length && mnemonic.text[end] != '.') end++;
    if (!apply_modifier(parser, instruction, slice(mnemonic, dot + 1, end - dot - 1), &given))
      return false;
    dot = end;
  }
  for (unsigned i = 0; i < operation->modifier_count; i++) {
    if (!operation->modifiers[i].required || given >> i & 1) continue;
    char choices[256] = "";
    list_choices(&isa_fields[operation->modifiers[i].field], choices, sizeof choices);
    return parser_fail(parser, slice(mnemonic, mnemonic.length, 0), "%s needs one of%s",
                       operation->name, choices);
  }
  return true;
}

bool parser_emit(struct parser *parser, struct token at, uint64_t word) {
  struct function *body = &parser->procedure->body;
  if (body->code_length == MAX_CODE_LENGTH)
    return parser_fail(parser, at, "a kernel holds at most %d instructions", MAX_CODE_LENGTH);
  struct source_line line = {.pc = (uint32_t)body->code_length, .line = at.line};
  if (!parser->procedure->states_lines && !ARRAY_APPEND(body->lines, body->line_count, line))
    return parser_out_of_memory(parser);
  return ARRAY_APPEND(body->code, body->code_length, word) || parser_out_of_memory(parser);
}

bool parse_instruction(struct parser *parser) {
  if (!parser->procedure)
    return parser_expected(parser, "a directive, such as '.kernel NAME', before any instruction");
  uint32_t guard = ISA_PT;
  uint32_t guard_not = 0;
  if (lexer_accept(&parser->lexer, "@") && !parse_predicate(parser, &guard, &guard_not))
    return false;
  if (parser->lexer.token.kind != TOKEN_NAME) return parser_expected(parser, "an instruction");
  struct token mnemonic = lexer_take(&parser->lexer);
  uint32_t op = operation_named(mnemonic.text, mnemonic.length);
  if (!op)
    return parser_fail(parser, mnemonic, "unknown instruction '%.*s'; docs/isa.md lists them",
                       TOKEN_TEXT(mnemonic));

  struct isa_instruction instruction = isa_blank(op);
  instruction.guard = guard;
  instruction.guard_not = guard_not;
  if (!parse_modifiers(parser, mnemonic, &instruction)) return false;
  uint64_t word;
  // The modifiers decide the operands' widths, so they must make sense first. A call has none,
  // and cannot be encoded while its link and its target are both rz.
  const char *problem = op == ISA_OP_CALL ? NULL : isa_encode(&instruction, &word);
  if (!problem && !parse_operands(parser, &instruction)) return false;
  if (!problem) problem = isa_encode(&instruction, &word);
  if (problem) return parser_fail(parser, mnemonic, "%s", problem);
  return parser_emit(parser, mnemonic, word);
}
