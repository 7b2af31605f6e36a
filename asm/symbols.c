#include "asm/symbols.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "asm/base/array.h"

static const struct {
  const char *name;
  uint32_t offset;
} bank_words[] = {
    {"%ntid.x", ISA_BANK_NTID},
    {"%ntid.y", ISA_BANK_NTID + 4},
    {"%ntid.z", ISA_BANK_NTID + 8},
    {"%nctaid.x", ISA_BANK_NCTAID},
    {"%nctaid.y", ISA_BANK_NCTAID + 4},
    {"%nctaid.z", ISA_BANK_NCTAID + 8},
    {"%pointer_high", ISA_BANK_POINTER_HIGH},
    {"%local_bytes", ISA_BANK_LOCAL_BYTES},
    {"%dynamic_bytes", ISA_BANK_DYNAMIC_BYTES},
    {"%sms", ISA_BANK_SMS},
    {"%data", ISA_BANK_DATA},
    {"%print_buffer", ISA_BANK_PRINT_BUFFER},
    {"%heap", ISA_BANK_HEAP},
    {"%data_pointer", ISA_BANK_DATA_POINTER},
    {"%print_pointer", ISA_BANK_PRINT_POINTER},
    {"%heap_pointer", ISA_BANK_HEAP_POINTER},
};

static int compare_names(const void *left, const void *right) {
  const struct token *a = &((const struct symbol *)left)->name;
  const struct token *b = &((const struct symbol *)right)->name;
  if (a->length != b->length) return a->length < b->length ? -1 : 1;
  return memcmp(a->text, b->text, a->length);
}

struct symbol *symbol_add(struct symbol_table *table, struct symbol symbol) {
  struct symbol *copy = malloc(sizeof *copy);
  if (!copy) return NULL;
  *copy = symbol;
  struct symbol **node = (struct symbol **)tsearch(copy, &table->tree, compare_names);
  if (!node || *node != copy) free(copy);
  return node ? *node : NULL;
}

struct symbol *symbol_find(const struct symbol_table *table, struct token name) {
  struct symbol key = {.name = name};
  struct symbol **node = (struct symbol **)tfind(&key, &table->tree, compare_names);
  return node ? *node : NULL;
}

void symbol_remove(struct symbol_table *table, struct token name) {
  struct symbol *symbol = symbol_find(table, name);
  if (symbol) tdelete(symbol, &table->tree, compare_names);
  free(symbol);
}

void symbol_table_clear(struct symbol_table *table) {
  tdestroy(table->tree, free);
  table->tree = NULL;
}

// Whether the name is this letter and then digits. A huge number stays huge.
static bool is_numbered(struct token name, const char *letter, uint32_t *number) {
  if (name.length < 2 || strncasecmp(name.text, letter, 1) != 0) return false;
  if (strspn(name.text + 1, "0123456789") != name.length - 1) return false;
  *number = name.length > 9 ? UINT32_MAX : (uint32_t)strtoul(name.text + 1, NULL, 10);
  return true;
}

// r255 and p7 are not other names for rz and pt, so they get numbers that their users refuse.
struct symbol symbol_builtin(struct token name) {
  struct symbol found = {.name = name};
  if (name.kind != TOKEN_NAME) return found;
  if (token_is(name, "rz") || is_numbered(name, "r", &found.number)) {
    found.kind = SYMBOL_REGISTER;
    if (found.number == ISA_RZ) found.number = UINT32_MAX;
    if (token_is(name, "rz")) found.number = ISA_RZ;
  } else if (token_is(name, "pt") || is_numbered(name, "p", &found.number)) {
    found.kind = SYMBOL_PREDICATE;
    if (found.number == ISA_PT) found.number = UINT32_MAX;
    if (token_is(name, "pt")) found.number = ISA_PT;
  } else if (token_is(name, "inf") || token_is(name, "nan")) {
    float value = token_is(name, "inf") ? INFINITY : NAN;
    found.kind = SYMBOL_VALUE;
    found.value = (struct value){.real = value, .single = value, .is_float = true};
  }
  if (name.text[0] != '%') return found;

  struct token bare = {.text = name.text + 1, .length = name.length - 1};
  for (uint32_t i = 0; i < ISA_SPECIAL_COUNT; i++)
    if (token_is(bare, isa_special_names[i]))
      return (struct symbol){.name = name, .kind = SYMBOL_SPECIAL, .number = i};
  for (size_t i = 0; i < COUNT_OF(bank_words); i++)
    if (token_is(name, bank_words[i].name))
      return (struct symbol){.name = name,
                             .kind = SYMBOL_BANK,
                             .number = bank_words[i].offset,
                             .size = bank_words[i].offset < ISA_BANK_DATA_POINTER ? 4 : 8};
  return found;
}

const char *symbol_bank_name(uint32_t offset) {
  for (size_t i = 0; i < COUNT_OF(bank_words); i++)
    if (bank_words[i].offset == offset) return bank_words[i].name;
  return NULL;
}

bool symbol_is_temporary(struct token name) {
  return name.length > 2 && strncasecmp(name.text, ".L", 2) == 0;
}
