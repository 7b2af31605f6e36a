// Each of these declarations becomes one that clang accepts, under another name, and a constant
// reference to that with the first name.
#include "harness/cc/mend/mend.h"

struct declaration {
  struct source *source;
  const struct token *first, *shared, *external, *semicolon; // `external` may be NULL
  struct words names;
  const struct token *last_name;
};

// A name ends a declarator, but for its dimensions. A template's arguments hold commas too.
static bool read_declaration(struct declaration *declaration) {
  int angles = 0;
  const struct token *token = declaration->first, *name = NULL;
  for (; token->kind && !token->directive && !is(token, "="); token++) {
    if (is(token, "__shared__")) declaration->shared = token;
    if (is(token, "extern")) declaration->external = token;
    if (token->kind == TOKEN_NAME && !is(token + 1, "(")) name = token;
    angles += is(token, "<") - is(token, ">") - 2 * is(token, ">>");
    if (is_one_of(token, "( [ {") && partner(token)->kind) token = partner(token);
    if (name && !angles && is_one_of(token, ", ;")) words_add(&declaration->names, name->text);
    if (is(token, ";")) break;
  }
  declaration->semicolon = token;
  declaration->last_name = name;
  return is(token, ";") && declaration->shared && declaration->names.count;
}

static const char *reference(const char *name, const char *target) {
  return formatted(" static constexpr auto &%s = %s;", name, target);
}

// The variables become members of a struct, which lies in a union that constructs nothing.
static void leave_unconstructed(const struct declaration *declaration) {
  struct source *source = declaration->source;
  const char *stem = formatted("__heddle_%s", declaration->names.at[0]);
  insert_before(source, declaration->first, formatted("struct %s_type { ", stem));
  for (const struct token *token = declaration->first; token < declaration->semicolon; token++)
    if (is_one_of(token, "__shared__ __device__ static")) replace(source, token, token, "");
  const char *rest = formatted(" }; __HEDDLE_UNCONSTRUCTED(%s);", stem);
  for (size_t i = 0; i < declaration->names.count; i++) {
    const char *name = declaration->names.at[i];
    rest = formatted("%s%s", rest, reference(name, formatted("%s.value.%s", stem, name)));
  }
  insert_after(source, declaration->semicolon, rest);
}

static void mend_external(const struct declaration *declaration) {
  struct source *source = declaration->source;
  const struct token *name = declaration->last_name;
  if (is(name + 1, "[")) {
    if (!is(name + 2, "]")) replace(source, declaration->external, declaration->external, "");
  } else if (declaration->names.count == 1) {
    replace(source, name, name, formatted("__heddle_%s[]", name->text));
    insert_after(source, declaration->semicolon,
                 reference(name->text, formatted("*__heddle_%s", name->text)));
  }
}

void mend_shared_variable(const struct error *error) {
  const struct token *first = start_of_statement(error->place.token);
  // The braces in `__shared__ struct { ... } name` end no statement.
  if (first == error->place.token && is(first - 1, "}") && partner(first - 1)->kind)
    first = start_of_statement(partner(first - 1));
  struct declaration declaration = {.source = error->place.source, .first = first};
  if (!read_declaration(&declaration)) return;
  if (declaration.external) {
    if (says(error, "cannot be 'extern'")) mend_external(&declaration);
  } else if (says(error, "constructor") || says(error, "initialization is not") ||
             says(error, "reference to __host__ function")) {
    leave_unconstructed(&declaration);
  }
}
