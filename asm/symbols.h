// What names stand for in assembly: the built-in ones, and those that a file defines.
#pragma once
#include "asm/lexer.h"
#include "isa/isa.h"

// The value of an expression.
struct value {
  int64_t integer;
  double real;
  float single;    // rounded straight from the text, where the value is one number
  bool is_float;   // else `integer` holds it, and the floats approximate it
  bool is_bits;    // written in hexadecimal or binary, so a float operand takes it as raw bits
  bool is_negated; // such bits have been through a minus, which does not negate a float
};

enum symbol_kind {
  SYMBOL_NONE,
  SYMBOL_VALUE,
  SYMBOL_REGISTER,
  SYMBOL_PREDICATE,
  SYMBOL_SPECIAL,
  SYMBOL_BANK,     // a parameter, or a word such as %ntid.x
  SYMBOL_VARIABLE, // its number is its offset in its space
  SYMBOL_LABEL,
  SYMBOL_FUNCTION,
  SYMBOL_MACRO,
};

struct symbol {
  struct token name;
  enum symbol_kind kind;
  uint32_t number;
  uint32_t size;        // registers of a group that the assembler chose, or a parameter's bytes
  bool is_pointer;      // of a parameter
  enum isa_space space; // of a variable
  struct value value;
};

struct symbol_table {
  void *tree;
};

// The table keeps a copy of the symbol, but not of its name's text. NULL when memory runs out.
struct symbol *symbol_add(struct symbol_table *table, struct symbol symbol);
struct symbol *symbol_find(const struct symbol_table *table, struct token name);
void symbol_remove(struct symbol_table *table, struct token name);
void symbol_table_clear(struct symbol_table *table);

// A register, predicate, special register, bank word, inf or nan; else SYMBOL_NONE.
struct symbol symbol_builtin(struct token name);

// The built-in name of the bank's word at this byte offset, or NULL.
const char *symbol_bank_name(uint32_t offset);

// A label with such a name is left out of the module.
bool symbol_is_temporary(struct token name);
