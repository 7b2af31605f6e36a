#include "asm/ptx/target.h"

#include <stdlib.h>

#include "asm/ptx/parse/lexer.h"

static unsigned find_target(struct workspace *workspace, const struct ptx_source *source) {
  struct lexer lexer = lexer_open(workspace, (struct place){source, 1}, source->text);
  while (lexer.kind != TOKEN_END && !lexer_accept_dotted(&lexer, "target")) lexer_advance(&lexer);
  do {
    struct text name = lexer_name(&lexer);
    if (!strncmp(name.start, "sm_", 3)) return (unsigned)strtoul(name.start + 3, NULL, 10);
  } while (lexer_accept_mark(&lexer, ','));
  return 0;
}

static unsigned read_target(struct workspace *workspace, const struct ptx_source *source) {
  if (setjmp(workspace->escape)) return 0;
  return find_target(workspace, source);
}

unsigned ptx_target(const char *text) {
  struct workspace workspace = {.diagnostic = &(struct diagnostic){""}};
  unsigned target = read_target(&workspace, &(struct ptx_source){"PTX", text, strlen(text)});
  workspace_release(&workspace);
  return target;
}
