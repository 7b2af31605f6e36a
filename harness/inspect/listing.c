#include "harness/inspect/listing.h"

#include <stdlib.h>
#include <string.h>

bool listing_make(struct listing *listing, const struct kernel *kernel) {
  size_t length = kernel->code_length;
  *listing = (struct listing){.symbol = strdup(kernel->name),
                              .words = calloc(length + 1, sizeof *listing->words),
                              .code = calloc(length + 1, sizeof *listing->code)};
  if (!listing->symbol || !listing->words || !listing->code) return false;
  listing->length = (uint32_t)length;
  for (size_t pc = 0; pc < length; pc++) {
    listing->words[pc] = kernel->code[pc];
    if (isa_decode(kernel->code[pc], &listing->code[pc])) listing->code[pc] = isa_blank(ISA_OP_NOP);
  }
  return true;
}

void listing_clear(struct listing *listing) {
  free(listing->symbol);
  free(listing->words);
  free(listing->code);
  *listing = (struct listing){0};
}

bool listing_is_of(const struct listing *listing, const struct kernel *kernel) {
  return listing->length == kernel->code_length && !strcmp(listing->symbol, kernel->name) &&
         !memcmp(listing->words, kernel->code, listing->length * sizeof *listing->words);
}
