// The assembler's state, shared by its parts. Functions here return false once they have reported
// an error. Only asm/*.c include this.
#pragma once
#include "asm/functions.h"
#include "asm/limits.h"
#include "asm/module_check.h"
#include "asm/symbols.h"

// How a register or predicate came to be used, so that chosen and numbered ones never collide.
enum claim { CLAIM_FREE, CLAIM_NUMBERED, CLAIM_CHOSEN };

// A use of a label, which may not be defined yet.
struct label_use {
  struct token name;
  size_t fixup;
};

// A kernel or a function. A kernel is finished at the end of the file, when every function is
// known.
struct procedure {
  struct token name;
  bool is_kernel;
  struct function body;
  struct kernel kernel;
  struct label_use *label_uses;
  size_t label_use_count;
  uint8_t register_claims[ISA_MAX_REGISTERS], predicate_claims[ISA_PT];
  bool has_dynamic_shared;
  bool states_lines, states_registers, states_units, states_narrowed; // so they are not derived
};

struct parser {
  const char *path, *text;
  struct lexer lexer;
  struct diagnostic *diagnostic;
  struct module *module; // NULL where the file may hold only functions
  struct function_library *library;
  struct symbol_table file_symbols, procedure_symbols, kernel_names;
  const struct symbol_table *macro_arguments; // of the macro being read, or NULL
  struct procedure *procedure;                // the open one, or NULL
  struct procedure *kernels;
  size_t kernel_count;
  unsigned depth;   // of parentheses, repeats and macros
  size_t repeated;  // bytes of text that repeats and macros have read again
  size_t items;     // toward MAX_ASSEMBLY_ITEMS
  bool inside_bank; // within c[...], where a parameter stands for its offset
};

// parser.c
__attribute__((format(printf, 3, 4))) bool parser_fail(struct parser *parser, struct token at,
                                                       const char *format, ...);
bool parser_expected(struct parser *parser, const char *what);
bool parser_expect(struct parser *parser, const char *punctuation);
bool parser_out_of_memory(struct parser *parser);
bool parser_count(struct parser *parser, struct token at, size_t items);
bool parser_descend(struct parser *parser, struct token at); // the caller lowers `depth` again
struct symbol parser_lookup(const struct parser *parser, struct token name);
bool parser_define(struct parser *parser, struct symbol symbol);
bool parse_name(struct parser *parser, struct token *name); // bare, or in quotes
bool parse_choice(struct parser *parser, const char *const *words, unsigned count,
                  unsigned *choice);

// assembler.c
bool parse_statement(struct parser *parser);

// expansion.c
bool parse_repeat(struct parser *parser);
bool parse_macro(struct parser *parser);
bool parse_macro_use(struct parser *parser);

// expression.c
bool parse_expression(struct parser *parser, struct value *value);
bool parse_product(struct parser *parser, struct value *value); // stops at + and -
bool parse_integer(struct parser *parser, uint32_t most, uint32_t *number);
bool parse_typed_value(struct parser *parser, enum parameter_type type, uint64_t *bits);
bool value_to_bits(struct parser *parser, struct token at, struct value value,
                   enum parameter_type type, uint64_t *bits);

// operands.c
bool parse_register(struct parser *parser, unsigned words, uint32_t *number);
bool parse_predicate(struct parser *parser, uint32_t *number, uint32_t *inverted); // NULL: no '!'
bool parse_operands(struct parser *parser, struct isa_instruction *instruction);

// instruction.c
bool parse_instruction(struct parser *parser);
bool parser_emit(struct parser *parser, struct token at, uint64_t word);

// declarations.c: each reads what follows its directive.
bool parse_equ(struct parser *parser);
bool parse_reg(struct parser *parser);
bool parse_pred(struct parser *parser);
bool parse_param(struct parser *parser);
bool parse_shared(struct parser *parser);
bool parse_local(struct parser *parser);
bool parse_global(struct parser *parser);
bool parse_constant(struct parser *parser);
bool parse_segment(struct parser *parser);
bool parse_data(struct parser *parser);
bool parse_pointer(struct parser *parser);

// metadata.c: likewise.
bool parse_max_threads(struct parser *parser);
bool parse_registers(struct parser *parser);
bool parse_shared_bytes(struct parser *parser);
bool parse_local_bytes(struct parser *parser);
bool parse_units(struct parser *parser);
bool parse_needs(struct parser *parser);
bool parse_narrowed(struct parser *parser);
bool parse_literals(struct parser *parser);
bool parse_files(struct parser *parser);
bool parse_loc(struct parser *parser);

// procedure.c
bool declare_functions(struct parser *parser);
bool check_functions_defined(struct parser *parser);
bool parse_kernel(struct parser *parser);
bool parse_func(struct parser *parser);
bool parse_end(struct parser *parser);
bool parse_label(struct parser *parser);
bool finish_kernels(struct parser *parser);
void procedure_clear(struct procedure *procedure);

// The arguments of "%.*s" for a token, cut short where it is absurdly long.
#define TOKEN_TEXT(token) (int)((token).length < 200 ? (token).length : 200), (token).text
