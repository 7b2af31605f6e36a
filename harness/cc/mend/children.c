// Launches in device code. heddle/child_launch.h has what they become:
//
//   scale<int><<<4, 32>>>(data)   __heddle_launch(__HEDDLE_KERNEL(scale<int>), 4, 32)(data)
//
// The launch and the kernel's name each have an error of their own.
#include <string.h>

#include "harness/cc/mend/mend.h"

// ---- Names ----

// From a name, or a closing bracket, back to the start of `outer::table[i].kernel<T>` or
// `(*kernel)`.
static const struct token *start_of_operand(const struct token *token) {
  for (;;) {
    if (is_one_of(token, "> >> >>>")) {
      token = before_arguments(token);
    } else if (is_one_of(token, ") ]")) {
      token = partner(token);
      if (!token->kind || (token[-1].kind != TOKEN_NAME && !is(token - 1, "]"))) return token;
      token--;
    } else if (is_one_of(token - 1, ":: . ->")) {
      if (token[-2].kind != TOKEN_NAME && !is_one_of(token - 2, "] this")) return token - 1;
      token -= 2;
    } else {
      return token;
    }
    if (!token->kind) return token;
  }
}

// The name itself, or the end of its template's arguments.
static const struct token *end_of_name(const struct token *token) {
  if (!is(token + 1, "<") || three_of(token + 1, '<')) return token;
  for (size_t depth = 0; (++token)->kind;) {
    if (is(token, "(")) token = partner(token);
    if (!token->kind) break;
    depth += is(token, "<");
    if (!is_one_of(token, "> >> >>>")) continue;
    if (strlen(token->text) >= depth) break;
    depth -= strlen(token->text);
  }
  return token;
}

static void mend_kernel_name(struct place place) {
  const struct token *name = place.token;
  while (is(name, "::") || (name->kind && is(name + 1, "::"))) name++;
  const struct token *first = start_of_operand(name), *last = end_of_name(name);
  if (name->kind != TOKEN_NAME || !first->kind || !last->kind) return;
  if (is(last + 1, "(") || is(first - 2, "__HEDDLE_KERNEL")) return; // a call; or it did not help
  if (is(first - 1, "&")) replace(place.source, first - 1, first - 1, "");
  insert_before(place.source, first, "__HEDDLE_KERNEL(");
  insert_after(place.source, last, ")");
}

// ---- Launches ----

static void mend_child_launch(struct place place) {
  const struct token *opening = place.token, *opened = three_of(opening, '<');
  const struct token *closing = opened ? end_of_configuration(opened + 1) : NULL;
  const struct token *first = closing ? start_of_operand(opening - 1) : NULL;
  if (!first || !first->kind) return;
  insert_before(place.source, first, "__heddle_launch(");
  replace(place.source, opening, opened, ", ");
  replace(place.source, closing, three_of(closing, '>'), ")");
}

void mend_child(const struct error *error) {
  if (says(error, "reference to __host__ function '__cudaPushCallConfiguration'"))
    mend_child_launch(error->place);
  if (says(error, "reference to __global__ function")) mend_kernel_name(error->place);
}
