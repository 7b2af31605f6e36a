// The errors are known by their words, which are clang 19's.
#include <string.h>

#include "harness/cc/mend/mend.h"

static bool says(const struct error *error, const char *words) {
  return strstr(error->text, words) != NULL;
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
  for (size_t i = error->macro_count; i-- > 0;)
    if (move_attribute_to_front(error->macros[i])) return;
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

// ---- Functions and names that are declared twice ----

// From the > that ends a template's arguments to the template's name.
static const struct token *before_arguments(const struct token *token) {
  int depth = 0;
  do depth += is(token, ">") + 2 * is(token, ">>") - is(token, "<");
  while (token->kind && (--token)->kind && depth);
  return token;
}

// From a function's own name back over `Outer<T>::~`, to where an attribute may stand.
static const struct token *start_of_name(const struct token *name) {
  if (is(name - 1, "~")) name--;
  while (is(name - 1, "::")) {
    const struct token *scope = is_one_of(name - 2, "> >>") ? before_arguments(name - 2) : name - 2;
    if (scope->kind != TOKEN_NAME) return name - 1;
    name = scope;
  }
  return name;
}

// Only once, so that the rounds end if it does not help.
static void mark_function(struct place place, const char *macro) {
  if (!place.source) return;
  const struct token *name = start_of_name(place.token);
  if (!is(name - 1, macro)) insert_before(place.source, name, formatted(" %s ", macro));
}

// host_defines.h has the macros.
static void mend_conflict(const struct error *error, struct words *flags) {
  if (error->previous.source) {
    if (!says(error, "cannot overload") || says(error, "__global__")) return;
    mark_function(error->previous, "__HEDDLE_ON_BOTH_SIDES");
    mark_function(error->place, "__HEDDLE_ON_BOTH_SIDES");
  } else if (is(error->place.token, "warpSize")) {
    words_add(flags, "-D__HEDDLE_OWN_WARP_SIZE__");
  } else if (is(error->place.token + 1, "(")) {
    mark_function(error->place, "__HEDDLE_OWN");
    words_add(flags, "-D__HEDDLE_REPEATS_LIBRARY__");
  }
}

// The start of the definition of the outermost function around the token; or NULL.
static const struct token *enclosing_function(const struct token *token) {
  const struct token *outermost = NULL;
  for (; token->kind; token--) {
    if (is(token, "{")) {
      const struct token *head = start_of_statement(token), *parameters = head;
      while (parameters < token && !is_one_of(parameters, "( struct class union")) parameters++;
      if (is(parameters, "(")) outermost = head;
    }
    if (is(token, "}") && partner(token)->kind) token = partner(token);
  }
  return outermost;
}

// clang finds fault with an inline function only if a kernel reaches it.
static void excuse_host_call(struct place place) {
  static const char macro[] = "__HEDDLE_INLINE_ON_DEVICE";
  const struct token *head = enclosing_function(place.token);
  if (!head || is(head - 1, ":")) return; // in a class, and so inline already
  const struct token *word = is(head, "extern") && head[1].kind == TOKEN_LITERAL ? head + 2 : head;
  if (!is_one_of(word, "template [") && !is(word, macro))
    insert_before(place.source, word, formatted("%s ", macro));
}

void mend_error(const struct error *error, struct words *flags) {
  drop_unrolling(error);
  mend_shared_variable(error);
  if (error->has_previous) mend_conflict(error, flags);
  if (says(error, "attribute list cannot appear") || says(error, "misplaced attributes") ||
      says(error, "cannot be applied to types"))
    mend_attribute(error);
  if (says(error, "from pointer to smaller type"))
    mend_pointer_cast(error->macro_count ? error->macros[error->macro_count - 1] : error->place);
  if (says(error, "reference to __host__ function") &&
      says(error, "in __host__ __device__ function"))
    excuse_host_call(error->place);
}

// nvcc reads the body of a device template only when it instantiates it.
void mend_template(const struct error *error, struct words *flags) {
  const struct token *token = error->place.token;
  while (token->kind && !is(token, "template")) token--;
  if (token->kind && (says(error, "incomplete") || says(error, "neither visible")))
    WORDS_ADD(flags, "-fdelayed-template-parsing", "-Wno-delayed-template-parsing-in-cxx20");
}
