// PTX as it is written: a program's declarations, and the statements of a function's body.
#pragma once
#include "asm/ptx/parse/lexer.h"

enum type_kind {
  TYPE_NONE,
  TYPE_BITS,
  TYPE_UNSIGNED,
  TYPE_SIGNED,
  TYPE_FLOAT,
  TYPE_HALF_PAIR,
  TYPE_PREDICATE
};

struct type {
  enum type_kind kind;
  unsigned bits;
};

enum symbol_kind {
  SYMBOL_REGISTER,
  SYMBOL_PARAMETER, // of a device function or a call, or a result
  SYMBOL_KERNEL_PARAMETER,
  SYMBOL_GLOBAL,
  SYMBOL_CONSTANT,
  SYMBOL_SHARED,
  SYMBOL_LOCAL,
  SYMBOL_FUNCTION,
  SYMBOL_LABEL,
  SYMBOL_BRANCH_TARGETS,
};

struct symbol {
  struct text name;
  struct place place;
  enum symbol_kind kind;
  bool defined; // an undefined shared variable is dynamic shared memory
  bool weak, managed, is_array;
  bool in_body;     // a function declares it, and `index` counts within that function
  uint32_t index;   // otherwise that counts among the program's functions
  struct type type; // of the value, or of an array's elements
  uint32_t size, alignment;
  uint32_t offset; // in its segment, or among a kernel's parameters
  struct initializer *initializer;
  struct definition *definition; // of a function
  struct argument *targets;      // of a .branchtargets, as a list
};

typedef LIST(struct symbol *) symbol_list;

// An address among a variable's first bytes.
struct reference {
  uint32_t offset;
  const struct symbol *target;
  uint32_t addend;
  bool generic;
};

struct initializer {
  LIST(uint8_t) bytes;
  LIST(struct reference) references;
};

// One PTX text.
struct text_unit {
  struct ptx_source source;
  uint32_t scope;  // of its names, in the program's table
  bool debug;      // built with -G
  bool is_library; // part of the translator
  uint32_t max_registers;
  struct names files; // paths, each in the scope of its .file number
};

struct definition {
  const struct text_unit *unit;
  bool is_kernel;
  symbol_list results, parameters;
  uint32_t max_threads, min_blocks, max_registers; // 0 where absent
  struct place body_place;
  const char *body; // at its opening brace
};

struct ptx_program {
  struct workspace workspace;
  struct text_unit *units; // the library is last
  size_t unit_count;
  struct names names; // scope 0 holds those that every text sees
  symbol_list functions, kernels, variables;
  struct module module;
};

// An operand of a statement.
struct argument {
  enum { ARGUMENT_NAME, ARGUMENT_NUMBER, ARGUMENT_LIST, ARGUMENT_SINK } kind;
  bool bracketed, negated;
  struct text name, component;
  const struct symbol *symbol; // NULL for a name that nothing declares, such as %tid
  struct number number;        // after a name, its offset
  LIST(struct argument) items; // of a list, or after the first comma in brackets
  struct argument *second;     // after a '|'
};

// What a first reading of a body notes of a statement. Its operands take far more room, so they are
// read only while it is lowered.
struct statement_mark {
  const char *start;
  const struct symbol *label; // a label's statement has nothing else
  const char *file;           // with `line`, from the last .loc; NULL for none
  uint32_t line;
  uint32_t text_line, scope;
};

struct statement {
  struct place place;
  const char *file;
  uint32_t line;
  const struct symbol *label;
  struct argument *guard;
  struct text opcode;
  LIST(struct text) suffixes;
  LIST(struct argument) arguments;
};

struct body {
  struct workspace *workspace;
  const struct ptx_program *program;
  const struct text_unit *unit;
  LIST(struct statement_mark) statements;
  struct names names;
  struct names ranges;    // `%r<9>` is under "%r"; its registers join `names` when first read
  LIST(uint32_t) parents; // of each scope
  uint32_t symbol_count;  // with the function's results and parameters, which come first
};

// A function has a slot in a jump table, which starts at instruction 1 of a kernel. Its pointer is
// twice that, since in C++ an odd pointer to a member function means a virtual one.
enum { FUNCTION_POINTER_SHIFT = 1 };
static inline uint32_t function_slot(const struct symbol *function) { return function->index + 1; }
static inline uint32_t function_pointer(const struct symbol *function) {
  return function_slot(function) << FUNCTION_POINTER_SHIFT;
}

// declaration.c
struct type type_named(struct text name); // of TYPE_NONE if there is none
bool parse_storage(struct lexer *lexer, struct symbol *pattern);
struct symbol *parse_declarator(struct lexer *lexer, const struct symbol *pattern);
void parse_signature_list(struct lexer *lexer, symbol_list *list);
void parse_initializer(struct lexer *lexer, const struct ptx_program *program,
                       const struct text_unit *unit, struct symbol *variable);

// top_level.c
void parse_text_unit(struct ptx_program *program, struct text_unit *unit);

// link.c
void lay_out_module(struct ptx_program *program);
void describe_kernel(struct workspace *workspace, const struct symbol *function,
                     struct kernel *kernel);

// body.c
struct body *parse_body(struct workspace *workspace, const struct ptx_program *program,
                        const struct definition *definition);
// Overwrites `statement`, which starts as all zeros, and reuses the room of its lists.
void read_statement(struct body *body, uint32_t index, struct statement *statement);
// A flag for each of the program's functions: whether any initialiser or body takes its address.
const bool *find_address_taken(struct workspace *workspace, const struct ptx_program *program);
