// Reads the top level of one PTX text into the program, joining names that several texts share.
#include <stdlib.h>

#include "asm/ptx/parse/syntax.h"
#include "isa/isa.h"

enum { SHARED_SCOPE = 0, MAX_PARAMETER_BYTES = ISA_BANK_LITERALS - ISA_BANK_PARAMETERS };

enum linkage { LINKAGE_PRIVATE, LINKAGE_VISIBLE, LINKAGE_WEAK, LINKAGE_EXTERNAL };

struct parser {
  struct lexer lexer;
  struct ptx_program *program;
  struct text_unit *unit;
};

static enum linkage parse_linkage(struct lexer *lexer) {
  if (lexer_accept_dotted(lexer, "visible")) return LINKAGE_VISIBLE;
  if (lexer_accept_dotted(lexer, "extern")) return LINKAGE_EXTERNAL;
  if (lexer_accept_dotted(lexer, "weak") || lexer_accept_dotted(lexer, "common"))
    return LINKAGE_WEAK;
  return LINKAGE_PRIVATE;
}

// Gives the one symbol that stands for every declaration of the name.
static struct symbol *find_or_declare(struct parser *parser, const struct symbol *declared,
                                      enum linkage linkage) {
  struct ptx_program *program = parser->program;
  struct workspace *workspace = &program->workspace;
  struct symbol *symbol = names_find(&program->names, parser->unit->scope, declared->name);
  struct symbol *shared = names_find(&program->names, SHARED_SCOPE, declared->name);
  if (!symbol && linkage != LINKAGE_PRIVATE) symbol = shared;
  if (!symbol) {
    symbol = NEW(workspace, struct symbol, 1);
    *symbol = *declared;
    symbol->defined = false;
    symbol_list *list = symbol->kind == SYMBOL_FUNCTION ? &program->functions : &program->variables;
    symbol->index = list->count;
    PUSH(workspace, *list, symbol);
  }
  if (symbol->kind != declared->kind)
    refuse(workspace, declared->place, "'%.*s' was declared as something else at %s:%u",
           TEXT_ARGUMENT(symbol->name), symbol->place.source->name, symbol->place.line);
  names_set(workspace, &program->names, parser->unit->scope, symbol->name, symbol);
  if (linkage != LINKAGE_PRIVATE && !shared)
    names_set(workspace, &program->names, SHARED_SCOPE, symbol->name, symbol);
  return symbol;
}

static void define(struct parser *parser, struct symbol *symbol, const struct symbol *declared,
                   enum linkage linkage) {
  if (symbol->defined && linkage == LINKAGE_WEAK) return;
  if (symbol->defined && !symbol->weak)
    refuse(parser->lexer.workspace, declared->place, "'%.*s' is already defined at %s:%u",
           TEXT_ARGUMENT(symbol->name), symbol->place.source->name, symbol->place.line);
  uint32_t index = symbol->index;
  *symbol = *declared;
  symbol->index = index;
  symbol->defined = true;
  symbol->weak = linkage == LINKAGE_WEAK;
}

static void parse_variables(struct parser *parser, const struct symbol *pattern,
                            enum linkage linkage) {
  struct lexer *lexer = &parser->lexer;
  if (pattern->kind < SYMBOL_GLOBAL || pattern->kind > SYMBOL_SHARED)
    refuse(lexer->workspace, lexer->place,
           "outside a function, a variable must be .global, .const or .shared");
  do {
    struct symbol *declared = parse_declarator(lexer, pattern);
    struct symbol *symbol = find_or_declare(parser, declared, linkage);
    if (pattern->kind != SYMBOL_SHARED && lexer_accept_mark(lexer, '='))
      parse_initializer(lexer, parser->program, parser->unit, declared);
    if (linkage != LINKAGE_EXTERNAL) define(parser, symbol, declared, linkage);
  } while (lexer_accept_mark(lexer, ','));
  lexer_expect(lexer, ';');
}

static uint32_t parse_thread_count(struct lexer *lexer) {
  uint64_t threads = 1;
  do {
    threads *= lexer_count(lexer);
    if (threads > ISA_MAX_BLOCK_THREADS) threads = ISA_MAX_BLOCK_THREADS;
  } while (lexer_accept_mark(lexer, ','));
  return (uint32_t)threads;
}

static void parse_tuning(struct lexer *lexer, struct definition *definition) {
  while (lexer->kind == TOKEN_DOTTED) {
    if (lexer_accept_dotted(lexer, "maxntid") || lexer_accept_dotted(lexer, "reqntid"))
      definition->max_threads = parse_thread_count(lexer);
    else if (lexer_accept_dotted(lexer, "minnctapersm"))
      definition->min_blocks = lexer_count(lexer);
    else if (lexer_accept_dotted(lexer, "maxnreg"))
      definition->max_registers = lexer_count(lexer);
    else if (lexer_accept_dotted(lexer, "pragma"))
      lexer_skip_statement(lexer);
    else if (!lexer_accept_dotted(lexer, "noreturn"))
      refuse(lexer->workspace, lexer->place, "the directive '.%.*s' is not supported",
             TEXT_ARGUMENT(lexer->text));
  }
}

static void number_parameters(struct workspace *workspace, struct definition *definition) {
  for (uint32_t i = 0; i < definition->results.count; i++) definition->results.at[i]->index = i;
  uint32_t end = 0;
  for (uint32_t i = 0; i < definition->parameters.count; i++) {
    struct symbol *parameter = definition->parameters.at[i];
    parameter->index = definition->results.count + i;
    if (!definition->is_kernel) continue;
    parameter->kind = SYMBOL_KERNEL_PARAMETER;
    parameter->offset = align_up(end, parameter->alignment);
    end = parameter->offset + parameter->size;
    if (end > MAX_PARAMETER_BYTES)
      refuse(workspace, parameter->place,
             "a kernel's parameters may take %d bytes at most; pass a pointer instead",
             MAX_PARAMETER_BYTES);
  }
}

static void parse_function(struct parser *parser, bool is_kernel, enum linkage linkage) {
  struct lexer *lexer = &parser->lexer;
  struct definition *definition = NEW(lexer->workspace, struct definition, 1);
  *definition = (struct definition){.unit = parser->unit, .is_kernel = is_kernel};
  if (!is_kernel) parse_signature_list(lexer, &definition->results);
  struct symbol declared = {.kind = SYMBOL_FUNCTION, .place = lexer->place};
  declared.name = lexer_name(lexer);
  parse_signature_list(lexer, &definition->parameters);
  parse_tuning(lexer, definition);
  struct symbol *symbol = find_or_declare(parser, &declared, linkage);
  if (lexer_accept_mark(lexer, ';')) return;

  number_parameters(lexer->workspace, definition);
  definition->body_place = lexer->place;
  definition->body = lexer->text.start;
  lexer_skip_braces(lexer);
  if (symbol->defined && symbol->definition->is_kernel != is_kernel)
    refuse(lexer->workspace, declared.place, "'%.*s' is defined both as a kernel and as a function",
           TEXT_ARGUMENT(symbol->name));
  declared.definition = definition;
  if (is_kernel && !symbol->defined) PUSH(lexer->workspace, parser->program->kernels, symbol);
  define(parser, symbol, &declared, linkage);
}

// Compilers write a path's unusual bytes as a backslash and three octal digits.
static char *unescape(struct workspace *workspace, struct text text) {
  char *string = text_to_string(workspace, text);
  char *out = string;
  for (const char *in = string; *in; in++) {
    if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
      *out++ = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
      in += 3;
    } else {
      in += in[0] == '\\' && in[1];
      *out++ = *in;
    }
  }
  *out = '\0';
  return string;
}

static void parse_file(struct parser *parser) {
  struct lexer *lexer = &parser->lexer;
  uint32_t number = lexer_count(lexer);
  if (lexer->kind != TOKEN_STRING) lexer_expected(lexer, "a path in quotes");
  for (; lexer->kind == TOKEN_STRING; lexer_advance(lexer)) // a folder may come first
    names_set(lexer->workspace, &parser->unit->files, number, text_of(""),
              unescape(lexer->workspace, lexer->text));
  while (lexer_accept_mark(lexer, ',')) lexer_expression(lexer);
}

// .alias new, old;
static void parse_alias(struct parser *parser) {
  struct lexer *lexer = &parser->lexer;
  struct symbol *functions[2];
  for (int i = 0; i < 2; i++) {
    functions[i] = names_find(&parser->program->names, parser->unit->scope, lexer->text);
    if (!functions[i] || functions[i]->kind != SYMBOL_FUNCTION) lexer_expected(lexer, "a function");
    lexer_advance(lexer);
    lexer_expect(lexer, i ? ';' : ',');
  }
  if (functions[0]->defined) return;
  functions[0]->definition = functions[1]->definition;
  functions[0]->defined = functions[1]->defined;
}

static bool parse_directive(struct parser *parser) {
  struct lexer *lexer = &parser->lexer;
  struct place place = lexer->place;
  if (lexer_accept_dotted(lexer, "version")) {
    lexer_expression(lexer);
  } else if (lexer_accept_dotted(lexer, "target")) {
    do parser->unit->debug |= text_is(lexer_name(lexer), "debug");
    while (lexer_accept_mark(lexer, ','));
  } else if (lexer_accept_dotted(lexer, "address_size")) {
    if (lexer_count(lexer) != 64)
      refuse(lexer->workspace, place, "only 64-bit addresses are supported; build with -m64");
  } else if (lexer_accept_dotted(lexer, "file")) {
    parse_file(parser);
  } else if (lexer_accept_dotted(lexer, "section")) {
    lexer_advance(lexer);
    lexer_skip_braces(lexer);
  } else if (lexer_accept_dotted(lexer, "alias")) {
    parse_alias(parser);
  } else if (lexer_accept_dotted(lexer, "pragma")) {
    lexer_skip_statement(lexer);
  } else {
    return false;
  }
  return true;
}

// PTX cannot carry -maxrregcount, so `heddle cc` puts it in a comment near the top.
static uint32_t find_register_limit(const struct ptx_source *source) {
  static const char marker[] = "// heddle-maxrregcount ";
  const char *found = memmem(source->text, source->length, marker, sizeof marker - 1);
  return found ? (uint32_t)strtoul(found + sizeof marker - 1, NULL, 10) : 0;
}

void parse_text_unit(struct ptx_program *program, struct text_unit *unit) {
  const char *start = unit->source.text;
  if (!strncmp(start, "\xef\xbb\xbf", 3)) start += 3;
  struct parser parser = {lexer_open(&program->workspace, (struct place){&unit->source, 1}, start),
                          program, unit};
  struct lexer *lexer = &parser.lexer;
  if (lexer->kind != TOKEN_DOTTED || !text_is(lexer->text, "version"))
    lexer_expected(lexer, "'.version', which opens PTX");
  unit->max_registers = find_register_limit(&unit->source);
  while (lexer->kind != TOKEN_END) {
    if (!unit->is_library) program->workspace.subject = lexer->place;
    if (parse_directive(&parser)) continue;
    enum linkage linkage = parse_linkage(lexer);
    struct symbol pattern;
    if (lexer_accept_dotted(lexer, "entry"))
      parse_function(&parser, true, linkage);
    else if (lexer_accept_dotted(lexer, "func"))
      parse_function(&parser, false, linkage);
    else if (parse_storage(lexer, &pattern))
      parse_variables(&parser, &pattern, linkage);
    else
      lexer_expected(lexer, "a function, a variable or a supported directive");
  }
}
