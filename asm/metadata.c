// The directives that state a kernel's properties. Most are derived unless stated, and are here so
// that a disassembly can say everything that a module holds.
#include <stdlib.h>

#include "asm/base/array.h"
#include "asm/module_check.h"
#include "asm/parser.h"

// Reads a list, perhaps empty, of items with commas between them.
static bool parse_list(struct parser *parser,
                       bool (*parse_item)(struct parser *, struct kernel *)) {
  if (token_ends_line(parser->lexer.token)) return true;
  do {
    if (!parser_count(parser, parser->lexer.token, 1) ||
        !parse_item(parser, &parser->procedure->kernel))
      return false;
  } while (lexer_accept(&parser->lexer, ","));
  return true;
}

bool parse_max_threads(struct parser *parser) {
  return parse_integer(parser, UINT32_MAX, &parser->procedure->kernel.max_block_threads);
}

bool parse_registers(struct parser *parser) {
  parser->procedure->states_registers = true;
  return parse_integer(parser, MAX_STATED_REGISTERS, &parser->procedure->kernel.registers);
}

static bool parse_least_size(struct parser *parser, uint32_t most, uint32_t *size) {
  uint32_t stated;
  if (!parse_integer(parser, most, &stated)) return false;
  if (stated > *size) *size = stated;
  return true;
}

bool parse_shared_bytes(struct parser *parser) {
  return parse_least_size(parser, ISA_WINDOW_BYTES, &parser->procedure->kernel.shared_bytes);
}

bool parse_local_bytes(struct parser *parser) {
  return parse_least_size(parser, ISA_MAX_LOCAL_BYTES, &parser->procedure->kernel.local_bytes);
}

static bool parse_unit(struct parser *parser, struct kernel *kernel) {
  unsigned unit;
  if (!parse_choice(parser, isa_unit_names, ISA_UNIT_COUNT, &unit)) return false;
  kernel->units |= 1U << unit;
  return true;
}

bool parse_units(struct parser *parser) {
  parser->procedure->states_units = true;
  return parse_list(parser, parse_unit);
}

static bool parse_need(struct parser *parser, struct kernel *kernel) {
  static const char *const names[] = {"stack", "print_buffer", "heap"};
  bool *flags[] = {&kernel->needs_stack, &kernel->needs_print_buffer, &kernel->needs_heap};
  unsigned need;
  if (!parse_choice(parser, names, COUNT_OF(names), &need)) return false;
  *flags[need] = true;
  return true;
}

bool parse_needs(struct parser *parser) { return parse_list(parser, parse_need); }

static bool parse_narrowed_offset(struct parser *parser, struct kernel *kernel) {
  struct narrowed_pointer pointer;
  if (!parse_integer(parser, ISA_MAX_PARAMETER_BYTES - 8, &pointer.offset)) return false;
  return ARRAY_APPEND(kernel->narrowed, kernel->narrowed_count, pointer) ||
         parser_out_of_memory(parser);
}

bool parse_narrowed(struct parser *parser) {
  parser->procedure->states_narrowed = true;
  return parse_list(parser, parse_narrowed_offset);
}

static bool parse_literal(struct parser *parser, struct kernel *kernel) {
  struct token at = parser->lexer.token;
  uint64_t bits;
  if (!parse_typed_value(parser, PARAMETER_U32, &bits)) return false;
  if (kernel->literal_count == MAX_LITERALS)
    return parser_fail(parser, at, "a kernel has at most %d literals", MAX_LITERALS);
  return ARRAY_APPEND(kernel->literals, kernel->literal_count, (uint32_t)bits) ||
         parser_out_of_memory(parser);
}

bool parse_literals(struct parser *parser) { return parse_list(parser, parse_literal); }

static bool parse_file(struct parser *parser, struct kernel *kernel) {
  if (parser->lexer.token.kind != TOKEN_STRING) return parser_expected(parser, "a name in quotes");
  char *name = token_copy(lexer_take(&parser->lexer));
  if (name && ARRAY_APPEND(kernel->files, kernel->file_count, name)) return true;
  free(name);
  return parser_out_of_memory(parser);
}

bool parse_files(struct parser *parser) {
  if (parser->procedure->body.code_length)
    return parser_fail(parser, parser->lexer.token, ".files must come before the instructions");
  parser->procedure->states_lines = true;
  return parse_list(parser, parse_file);
}

bool parse_loc(struct parser *parser) {
  struct procedure *procedure = parser->procedure;
  struct token at = parser->lexer.token;
  struct source_line line = {.pc = (uint32_t)procedure->body.code_length};
  if (!parse_integer(parser, UINT32_MAX, &line.file) || !parser_expect(parser, ",") ||
      !parse_integer(parser, UINT32_MAX, &line.line))
    return false;
  if (!procedure->states_lines || (line.line && line.file >= procedure->kernel.file_count))
    return parser_fail(parser, at, "no .files has listed a file number %u", line.file);
  if (!ARRAY_APPEND(procedure->body.lines, procedure->body.line_count, line))
    return parser_out_of_memory(parser);
  return token_ends_line(parser->lexer.token) || parse_instruction(parser);
}
