#include <ctype.h>
#include <string.h>

#include "harness/cc/mend/mend.h"

// ---- Launches ----

const struct token *three_of(const struct token *token, char mark) {
  for (size_t count = 0; token->kind && !token->text[strspn(token->text, (char[]){mark, 0})];
       token++)
    if ((count += strlen(token->text)) == 3) return token;
  return NULL;
}

static void close_up(struct source *source, const struct token *first, const struct token *last) {
  char mark = *first->text;
  if (last->end - first->start != 3)
    replace(source, first, last, formatted("%c%c%c", mark, mark, mark));
}

static const struct token *past_brackets(const struct token *token) {
  return is_one_of(token, "( {") && partner(token)->kind ? partner(token) + 1 : token + 1;
}

const struct token *end_of_configuration(const struct token *token) {
  for (; token->kind && !is(token, ";"); token = past_brackets(token)) {
    // In `size<T> >>>`, the first mark is not yet part of the launch's end.
    const struct token *closing = three_of(token, '>');
    if (closing && *closing[1].text != '>') return token;
  }
  return NULL;
}

static void mend_launch(struct source *source, const struct token *opening) {
  const struct token *opened = is(opening - 1, "operator") ? NULL : three_of(opening, '<');
  if (!opened) return;
  close_up(source, opening, opened);
  const struct token *closing = end_of_configuration(opened + 1);
  if (!closing) return;
  close_up(source, closing, three_of(closing, '>'));
  for (const struct token *token = opened + 1; token < closing; token = past_brackets(token))
    if (is(token, "{") && (token - 1 == opened || is(token - 1, ",")))
      insert_before(source, token, "dim3");
}

// ---- Inline assembly ----

// Operands are written %0 or %[name], perhaps with a letter after the %.
static bool starts_register(const char *at) {
  return at[0] == '%' && isalpha((unsigned char)at[1]) && !isdigit((unsigned char)at[2]) &&
         at[2] != '[';
}

static void double_percents(struct source *source, const struct token *keyword) {
  const struct token *opening = keyword + 1;
  while (is_word(opening)) opening++;
  if (!is(opening, "(")) return;
  const struct token *end = opening, *closing = partner(opening);
  while (end < closing && !is_one_of(end, ": ::")) end++;
  if (end == closing) return; // with no operands, % means nothing to clang

  for (const struct token *token = opening; token < end; token++) {
    if (token->kind != TOKEN_LITERAL) continue;
    for (const char *at = token->text; *at; at += starts_with(at, "%%") ? 2 : 1) {
      size_t offset = token->start + (size_t)(at - token->text);
      if (starts_register(at)) replace_bytes(source, offset, offset, "%");
    }
  }
}

// ---- Declarations ----

// The first could otherwise be the end of a macro.
static bool are_neighbours(const struct token *token, const char *text, const char *next_text) {
  return is(token, text) && is(token + 1, next_text) && token->directive == token[1].directive;
}

// These are no uint3 to clang, but objects whose members read registers.
static bool copies_built_in_variable(const struct token *token) {
  return is(token, "auto") && token[1].kind == TOKEN_NAME && is(token + 2, "=") &&
         is_one_of(token + 3, "threadIdx blockIdx blockDim gridDim") && is(token + 4, ";");
}

void mend_spellings(struct source *source) {
  const struct token *previous = source->tokens - 1; // outside directives
  for (const struct token *token = source->tokens; token->kind; token++) {
    if (*token->text == '<') mend_launch(source, token);
    if (is_one_of(token, "asm __asm __asm__")) double_percents(source, token);
    if (are_neighbours(token, "__device__", "__shared__")) replace(source, token, token, "");
    if (are_neighbours(token, "__shared__", "__device__"))
      replace(source, token + 1, token + 1, "");
    if (copies_built_in_variable(token))
      replace(source, token, token, ends_with(token[3].text, "Idx") ? "uint3" : "dim3");
    if (token->directive) continue;
    if (are_neighbours(token, "main", "(") && (!previous->kind || is_one_of(previous, "; }")))
      insert_before(source, token, "int ");
    previous = token;
  }
}
