// Reads a function's body into statements, and ties each name in them to its declaration.
#include "asm/ptx/parse/syntax.h"

enum { MAX_SUFFIXES = 32, MAX_LIST_DEPTH = 2 };

struct parser {
  struct lexer lexer;
  struct body *body;
  uint32_t scope;
  const char *own_file; // the first that a .loc named
  const char *file;
  uint32_t line;
  struct statement unread; // room for the one whose syntax is being checked
};

struct register_range {
  struct symbol *pattern;
  uint32_t count;
};

static void declare(struct body *body, uint32_t scope, struct symbol *symbol) {
  if (names_find(&body->names, scope, symbol->name))
    refuse(body->workspace, symbol->place, "'%.*s' is declared twice", TEXT_ARGUMENT(symbol->name));
  symbol->in_body = true;
  symbol->index = body->symbol_count++;
  names_set(body->workspace, &body->names, scope, symbol->name, symbol);
}

static void parse_declaration(struct parser *parser, const struct symbol *pattern) {
  struct lexer *lexer = &parser->lexer;
  if (pattern->kind == SYMBOL_GLOBAL || pattern->kind == SYMBOL_CONSTANT)
    refuse(lexer->workspace, lexer->place,
           "declare .global and .const variables outside functions");
  do {
    struct symbol *symbol = parse_declarator(lexer, pattern);
    if (lexer_accept_mark(lexer, '<')) {
      struct register_range *range = NEW(lexer->workspace, struct register_range, 1);
      *range = (struct register_range){symbol, lexer_count(lexer)};
      names_set(lexer->workspace, &parser->body->ranges, parser->scope, symbol->name, range);
      lexer_expect(lexer, '>');
    } else {
      declare(parser->body, parser->scope, symbol);
    }
  } while (lexer_accept_mark(lexer, ','));
  lexer_expect(lexer, ';');
}

static const char *parse_position(struct parser *parser, uint32_t *line) {
  const char *file =
      names_find(&parser->body->unit->files, lexer_count(&parser->lexer), text_of(""));
  *line = lexer_count(&parser->lexer);
  lexer_count(&parser->lexer); // the column
  return file;
}

static bool is_toolkit_header(const struct parser *parser, const char *file) {
  return file && file != parser->own_file && strstr(file, "/include/");
}

// Code inlined from a header, such as atomicAdd, is put down to the line that called it.
static void parse_location(struct parser *parser) {
  struct lexer *lexer = &parser->lexer;
  uint32_t line = 0;
  const char *file = parse_position(parser, &line);
  if (!parser->own_file) parser->own_file = file;
  while (lexer_accept_mark(lexer, ',')) {
    if (text_is(lexer_name(lexer), "inlined_at")) {
      uint32_t caller_line = 0;
      const char *caller = parse_position(parser, &caller_line);
      if (!is_toolkit_header(parser, file)) continue;
      file = is_toolkit_header(parser, caller) ? NULL : caller;
      line = caller_line;
    } else {
      lexer_advance(lexer); // the function's name
      if (lexer_at(lexer, '+')) lexer_expression(lexer);
    }
  }
  if (!file || !line) return;
  parser->file = file;
  parser->line = line;
}

static struct argument parse_argument(struct lexer *lexer, bool in_call, unsigned depth);

static void parse_items(struct lexer *lexer, struct argument *list, char closer, unsigned depth) {
  if (depth >= MAX_LIST_DEPTH) lexer_expected(lexer, "fewer brackets");
  if (lexer_accept_mark(lexer, closer)) return;
  do {
    struct argument item = parse_argument(lexer, false, depth + 1);
    PUSH(lexer->workspace, list->items, item);
  } while (lexer_accept_mark(lexer, ','));
  lexer_expect(lexer, closer);
}

static struct argument parse_scalar(struct lexer *lexer) {
  struct argument argument = {.negated = lexer_accept_mark(lexer, '!')};
  if (lexer_at_expression(lexer)) {
    argument.kind = ARGUMENT_NUMBER;
    argument.number = lexer_expression(lexer);
    return argument;
  }
  if (lexer->kind != TOKEN_NAME) lexer_expected(lexer, "an operand");
  argument.name = lexer_name(lexer);
  argument.kind = text_is(argument.name, "_") ? ARGUMENT_SINK : ARGUMENT_NAME;
  if (lexer->kind == TOKEN_DOTTED) {
    argument.component = lexer->text;
    lexer_advance(lexer);
  }
  if (lexer_at(lexer, '+') || lexer_at(lexer, '-')) argument.number = lexer_expression(lexer);
  return argument;
}

static struct argument parse_argument(struct lexer *lexer, bool in_call, unsigned depth) {
  struct argument argument = {.kind = ARGUMENT_LIST};
  if (lexer_accept_mark(lexer, '{')) {
    parse_items(lexer, &argument, '}', depth);
  } else if (in_call && lexer_accept_mark(lexer, '(')) {
    parse_items(lexer, &argument, ')', depth);
  } else if (lexer_accept_mark(lexer, '[')) {
    argument = parse_scalar(lexer);
    argument.bracketed = true;
    if (lexer_accept_mark(lexer, ','))
      parse_items(lexer, &argument, ']', depth);
    else
      lexer_expect(lexer, ']');
  } else {
    argument = parse_scalar(lexer);
  }
  if (lexer_accept_mark(lexer, '|')) {
    argument.second = NEW(lexer->workspace, struct argument, 1);
    *argument.second = parse_scalar(lexer);
  }
  return argument;
}

// Gives NULL for the name of a prototype.
static const struct symbol *parse_label(struct parser *parser, struct text name,
                                        struct place place) {
  struct lexer *lexer = &parser->lexer;
  if (lexer_accept_dotted(lexer, "callprototype") || lexer_accept_dotted(lexer, "calltargets")) {
    lexer_skip_statement(lexer); // a call's own operands say as much
    return NULL;
  }
  struct symbol *label = NEW(lexer->workspace, struct symbol, 1);
  *label = (struct symbol){name, place, SYMBOL_LABEL, .defined = true};
  if (lexer_accept_dotted(lexer, "branchtargets")) {
    label->kind = SYMBOL_BRANCH_TARGETS;
    label->targets = NEW(lexer->workspace, struct argument, 1);
    parse_items(lexer, label->targets, ';', 0);
  }
  declare(parser->body, parser->scope, label);
  return label;
}

static void parse_instruction(struct lexer *lexer, struct statement *statement) {
  statement->guard = NULL;
  statement->suffixes.count = statement->arguments.count = 0;
  if (lexer_accept_mark(lexer, '@')) {
    statement->guard = NEW(lexer->workspace, struct argument, 1);
    *statement->guard = parse_scalar(lexer);
  }
  if (lexer->kind != TOKEN_NAME) lexer_expected(lexer, "an instruction or a declaration");
  statement->opcode = lexer_name(lexer);
  for (; lexer->kind == TOKEN_DOTTED && statement->suffixes.count < MAX_SUFFIXES;
       lexer_advance(lexer))
    PUSH(lexer->workspace, statement->suffixes, lexer->text);
  if (!lexer_at(lexer, ';')) do {
      struct argument argument = parse_argument(lexer, text_is(statement->opcode, "call"), 0);
      PUSH(lexer->workspace, statement->arguments, argument);
    } while (lexer_accept_mark(lexer, ','));
  lexer_expect(lexer, ';');
}

static void mark_statement(struct parser *parser) {
  struct lexer *lexer = &parser->lexer;
  const struct lexer first = *lexer;
  struct statement_mark mark = {first.text.start, NULL,         parser->file, parser->line,
                                first.place.line, parser->scope};
  lexer_advance(lexer);
  if (first.kind == TOKEN_NAME && lexer_accept_mark(lexer, ':')) {
    mark.label = parse_label(parser, first.text, first.place);
    if (!mark.label) return;
  } else {
    *lexer = first;
    parse_instruction(lexer, &parser->unread);
  }
  PUSH(lexer->workspace, parser->body->statements, mark);
}

// A register of a range gets its symbol when it is first named.
static struct symbol *find_in_range(struct body *body, uint32_t scope, struct text name) {
  struct text stem = name;
  uint64_t number = 0;
  for (uint64_t weight = 1; stem.length > 1 && weight <= UINT32_MAX; weight *= 10) {
    char digit = stem.start[--stem.length];
    if (digit < '0' || digit > '9') break;
    number += weight * (uint64_t)(digit - '0');
    const struct register_range *range = names_find(&body->ranges, scope, stem);
    if (!range || number >= range->count) continue;
    struct symbol *symbol = NEW(body->workspace, struct symbol, 1);
    *symbol = *range->pattern;
    symbol->name = name;
    declare(body, scope, symbol);
    return symbol;
  }
  return NULL;
}

static const struct symbol *look_up(struct body *body, uint32_t scope, struct text name) {
  for (;; scope = body->parents.at[scope]) {
    const struct symbol *symbol = names_find(&body->names, scope, name);
    if (!symbol) symbol = find_in_range(body, scope, name);
    if (symbol) return symbol;
    if (!scope) return names_find(&body->program->names, body->unit->scope, name);
  }
}

static void resolve_names(struct body *body, uint32_t scope, struct argument *argument) {
  if (!argument) return;
  if (argument->name.length) argument->symbol = look_up(body, scope, argument->name);
  for (uint32_t i = 0; i < argument->items.count; i++)
    resolve_names(body, scope, &argument->items.at[i]);
  resolve_names(body, scope, argument->second);
}

static void parse_statements(struct parser *parser) {
  struct lexer *lexer = &parser->lexer;
  for (unsigned depth = 0;;) {
    struct symbol pattern;
    if (lexer_accept_mark(lexer, '{')) {
      if (++depth > MAX_PTX_SCOPE_DEPTH)
        refuse(lexer->workspace, lexer->place, "scopes nest too deeply: the limit is %d",
               MAX_PTX_SCOPE_DEPTH);
      PUSH(lexer->workspace, parser->body->parents, parser->scope);
      parser->scope = parser->body->parents.count - 1;
    } else if (lexer_accept_mark(lexer, '}')) {
      parser->scope = parser->body->parents.at[parser->scope];
      if (!--depth) return;
    } else if (lexer_accept_dotted(lexer, "loc")) {
      parse_location(parser);
    } else if (lexer_accept_dotted(lexer, "pragma")) {
      lexer_skip_statement(lexer);
    } else if (parse_storage(lexer, &pattern)) {
      parse_declaration(parser, &pattern);
    } else if (!lexer_accept_mark(lexer, ';')) {
      mark_statement(parser);
    }
  }
}

struct body *parse_body(struct workspace *workspace, const struct ptx_program *program,
                        const struct definition *definition) {
  struct body *body = NEW(workspace, struct body, 1);
  *body = (struct body){workspace, program, .unit = definition->unit};
  PUSH(workspace, body->parents, 0);
  const symbol_list *signature[] = {&definition->results, &definition->parameters};
  for (int list = 0; list < 2; list++)
    for (uint32_t i = 0; i < signature[list]->count; i++, body->symbol_count++)
      names_set(workspace, &body->names, 0, signature[list]->at[i]->name, signature[list]->at[i]);
  parse_statements(&(struct parser){lexer_open(workspace, definition->body_place, definition->body),
                                    .body = body});
  for (uint32_t i = 0; i < body->statements.count; i++) { // a table may name later labels
    const struct statement_mark *mark = &body->statements.at[i];
    if (mark->label) resolve_names(body, mark->scope, mark->label->targets);
  }
  return body;
}

void read_statement(struct body *body, uint32_t index, struct statement *statement) {
  const struct statement_mark *mark = &body->statements.at[index];
  statement->place = (struct place){&body->unit->source, mark->text_line};
  statement->file = mark->file;
  statement->line = mark->line;
  statement->label = mark->label;
  if (mark->label) return;
  struct lexer lexer = lexer_open(body->workspace, statement->place, mark->start);
  parse_instruction(&lexer, statement);
  resolve_names(body, mark->scope, statement->guard);
  for (uint32_t i = 0; i < statement->arguments.count; i++)
    resolve_names(body, mark->scope, &statement->arguments.at[i]);
}

// Marks each function that the body names outside a call.
static void scan_body(struct workspace *workspace, const struct ptx_program *program,
                      const struct definition *definition, bool *taken) {
  struct lexer lexer = lexer_open(workspace, definition->body_place, definition->body);
  size_t depth = 0;
  do {
    depth += lexer_at(&lexer, '{');
    depth -= lexer_at(&lexer, '}');
    if (lexer.kind == TOKEN_NAME && text_is(lexer.text, "call")) {
      lexer_skip_statement(&lexer);
      continue;
    }
    const struct symbol *symbol =
        lexer.kind == TOKEN_NAME ? names_find(&program->names, definition->unit->scope, lexer.text)
                                 : NULL;
    if (symbol && symbol->kind == SYMBOL_FUNCTION) taken[symbol->index] = true;
    lexer_advance(&lexer);
  } while (depth && lexer.kind != TOKEN_END);
}

const bool *find_address_taken(struct workspace *workspace, const struct ptx_program *program) {
  bool *taken = NEW(workspace, bool, program->functions.count);
  for (uint32_t i = 0; i < program->functions.count; i++)
    if (program->functions.at[i]->defined)
      scan_body(workspace, program, program->functions.at[i]->definition, taken);
  for (uint32_t i = 0; i < program->variables.count; i++) {
    const struct initializer *initializer = program->variables.at[i]->initializer;
    for (uint32_t j = 0; initializer && j < initializer->references.count; j++) {
      const struct symbol *target = initializer->references.at[j].target;
      if (target->kind == SYMBOL_FUNCTION) taken[target->index] = true;
    }
  }
  return taken;
}
