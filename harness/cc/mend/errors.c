// The errors are known by their words, which are clang 19's.
#include <string.h>

#include "harness/cc/mend/mend.h"

// How many of the first notes say where the error is within a macro, from the outermost inward.
static size_t macro_depth(const struct error *error) {
  size_t depth = 0;
  while (depth < error->note_count && starts_with(error->notes[depth].text, "expanded from"))
    depth++;
  return depth;
}

// ---- Unrolling ----

static bool is_unroll_directive(const struct token *hash) {
  return hash && is(hash + 1, "pragma") && is_one_of(hash + 2, "unroll nounroll");
}

// An unrolling changes no result, so one that is at an error, or just before it, can go.
static void drop_unrolling(const struct error *error) {
  struct source *source = error->place.source;
  const struct token *token = error->place.token, *before = token - 1;
  const struct token *hash = token->directive ? token->directive : before->directive;
  if (is_unroll_directive(hash)) {
    const struct token *last = hash;
    while (last[1].directive == hash) last++;
    replace(source, hash, last, "");
  } else if (says(error, "loop to follow")) { // by _Pragma, or by a macro that holds one
    const struct token *first = is(before, ")") ? partner(before) - 1 : before;
    if (partner(before)->kind && first->kind == TOKEN_NAME) replace(source, first, before, "");
  }
}

// ---- Attributes ----

// The first of the words before this token, with any arguments of theirs: `static __align__(16)`.
static const struct token *start_of_words(const struct token *token) {
  const struct token *hash = token->directive, *limit = NULL;
  if (hash && is(hash + 1, "define")) // the macro's name, or the end of its parameters
    limit = is(hash + 3, "(") && hash[3].start == hash[2].end ? partner(hash + 3) : hash + 2;
  for (;;) {
    const struct token *word = token - 1;
    if (word == limit || word->directive != hash) return token;
    if (is(word, ")") && partner(word)->kind) word = partner(word) - 1;
    if (!is_word(word) || word == limit) return token;
    token = word;
  }
}

// The token may also be a macro that stands for the attribute.
static bool move_attribute_to_front(struct place place) {
  const struct token *first = place.token;
  if (!place.source) return false;
  while (!is(first, "[") && is_one_of(first - 1, "[ ::")) first -= is(first - 1, "::") ? 2 : 1;
  if (is(first - 1, "[")) first--;
  const struct token *last = is(first, "[")       ? partner(first)
                             : is(first + 1, "(") ? partner(first + 1)
                                                  : first;
  const struct token *front = start_of_words(first);
  if (front == first || !first->kind || !last->kind) return false;
  const char *attribute = "";
  for (const struct token *token = first; token <= last; token++)
    attribute = formatted("%s%s ", attribute, token->text);
  insert_before(place.source, front, attribute);
  replace(place.source, first, last, "");
  return true;
}

static void mend_attribute(const struct error *error) {
  for (size_t i = macro_depth(error); i-- > 0;)
    if (move_attribute_to_front(error->notes[i].place)) return;
  move_attribute_to_front(error->place);
}

// ---- Casts ----

static void mend_pointer_cast(struct place place) {
  static const char by_way_of[] = "(__UINTPTR_TYPE__)";
  const struct token *token = place.token;
  if (!place.source) return;
  if (is(token, "(")) {
    insert_after(place.source, partner(token), by_way_of);
    return;
  }
  while (token->kind && !is(token, "("))
    token++; // in unsigned(p), or reinterpret_cast<unsigned>(p)
  if (is(place.token, "reinterpret_cast"))
    replace(place.source, place.token, place.token, "static_cast");
  insert_after(place.source, token, formatted("%s(", by_way_of));
  insert_before(place.source, partner(token), ")");
}

// ---- Jumps ----

// `int x = 1` becomes `int x; x = 1`, which a jump may pass.
static void split_initialiser(const struct place *place) {
  const struct token *name = place ? place->token : NULL;
  if (!name || !is(name + 1, "=")) return;
  for (const struct token *token = start_of_statement(name); token->kind && !is(token, ";");
       token++) {
    if (token < name && is_one_of(token, "const constexpr auto & && ( ,")) return;
    if (is(token, ",")) return;
    if (is_one_of(token, "( [ {") && partner(token)->kind) token = partner(token);
  }
  insert_after(place->source, name, formatted("; %s", name->text));
}

// ---- Errors ----

bool says(const struct error *error, const char *words) {
  return strstr(error->text, words) != NULL;
}

const struct place *noted(const struct error *error, const char *words) {
  for (size_t i = 0; i < error->note_count; i++)
    if (strstr(error->notes[i].text, words)) return &error->notes[i].place;
  return NULL;
}

void mend_error(const struct error *error, struct words *flags) {
  drop_unrolling(error);
  mend_shared_variable(error);
  mend_child(error);
  mend_function(error, flags);
  if (says(error, "attribute list cannot appear") || says(error, "misplaced attributes") ||
      says(error, "cannot be applied to types"))
    mend_attribute(error);
  if (says(error, "from pointer to smaller type"))
    mend_pointer_cast(macro_depth(error) ? error->notes[macro_depth(error) - 1].place
                                         : error->place);
  if (says(error, "cannot jump"))
    split_initialiser(noted(error, "bypasses variable initialization"));
}

// nvcc reads the body of a device template only when it instantiates it.
void mend_template(const struct error *error, struct words *flags) {
  const struct token *token = error->place.token;
  while (token->kind && !is(token, "template")) token--;
  if (token->kind && (says(error, "incomplete") || says(error, "neither visible")))
    WORDS_ADD(flags, "-fdelayed-template-parsing", "-Wno-delayed-template-parsing-in-cxx20");
}
