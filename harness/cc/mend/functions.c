// Functions that are declared for the wrong side, and names that are declared twice. host_defines.h
// has the macros that mark them.
#include "harness/cc/mend/mend.h"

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

static void mend_conflict(const struct error *error, struct place previous, struct words *flags) {
  if (previous.source) {
    if (!says(error, "cannot overload") || says(error, "__global__")) return;
    mark_function(previous, "__HEDDLE_ON_BOTH_SIDES");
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

// Running an empty constructor or destructor on the device too can change nothing.
static void share_empty_constructor(const struct place *place) {
  const struct token *name = place ? place->token : NULL;
  if (name && is(name, "~")) name++;
  if (name && is(name + 1, "(") && is(name + 2, ")") && is(name + 3, "{") && is(name + 4, "}"))
    mark_function(*place, "__HEDDLE_ON_BOTH_SIDES");
}

void mend_function(const struct error *error, struct words *flags) {
  const struct place *previous = noted(error, "previous de");
  if (previous) mend_conflict(error, *previous, flags);
  if (says(error, "out-of-line definition")) mark_function(error->place, "__HEDDLE_ON_DEVICE");
  if (says(error, "no matching constructor"))
    share_empty_constructor(noted(error, "constructor not viable: call to __host__ function"));
  if (says(error, "reference to __host__ function '~"))
    share_empty_constructor(noted(error, "declared here"));
  if (says(error, "reference to __host__ function") &&
      says(error, "in __host__ __device__ function"))
    excuse_host_call(error->place);
}
