// PTX's constant expressions.
#pragma once
#include "asm/ptx/parse/lexer.h"

bool constant_starts(const struct lexer *lexer);
struct number constant_number(struct lexer *lexer);
uint64_t constant_integer(struct lexer *lexer);
uint32_t constant_count(struct lexer *lexer);       // a size, a line or the like
uint32_t constant_range_count(struct lexer *lexer); // the same, but a '>' ends it

// The number's bits as an FP32 or an FP64 value.
uint64_t number_as_float(struct number number, unsigned bits);
