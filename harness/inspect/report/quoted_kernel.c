#include "harness/inspect/report/quoted_kernel.h"

#include <stdlib.h>
#include <string.h>

#include "asm/base/json.h"
#include "asm/base/text.h"
#include "harness/inspect/code_text.h"

enum { LINES_BEFORE = 5, LINES_AFTER = 1, MAX_LINE_BYTES = 400, CONDITION_REACH = 200 };

// ---- Lines ----

// One number that sorts as lines are listed; those with no line come last.
static uint64_t key_at(const struct kernel *kernel, size_t pc) {
  const struct source_line *at = kernel_line_at(kernel, (uint32_t)pc);
  return at && at->line ? (uint64_t)at->file << 32 | at->line : UINT64_MAX;
}

static int compare_keys(const void *a, const void *b) {
  return (*(const uint64_t *)a > *(const uint64_t *)b) -
         (*(const uint64_t *)a < *(const uint64_t *)b);
}

static bool find_lines(struct quoted_kernel *quoted, const struct kernel *kernel,
                       const json_t *files) {
  uint64_t *keys = calloc(quoted->listing.length, sizeof *keys);
  if (!keys) return false;
  for (size_t pc = 0; pc < quoted->listing.length; pc++) keys[pc] = key_at(kernel, pc);
  qsort(keys, quoted->listing.length, sizeof *keys, compare_keys);
  size_t count = 0;
  for (size_t i = 0; i < quoted->listing.length; i++) {
    if (count && keys[i] == keys[count - 1]) continue;
    keys[count] = keys[i];
    if (keys[i] != UINT64_MAX)
      quoted->lines[count] = (struct quoted_line){
          json_string_value(json_array_get(files, keys[i] >> 32)), (uint32_t)keys[i]};
    count++;
  }
  quoted->line_count = count;
  for (size_t pc = 0; pc < quoted->listing.length; pc++) {
    const uint64_t *key =
        bsearch(&(uint64_t){key_at(kernel, pc)}, keys, count, sizeof *keys, compare_keys);
    quoted->line_of[pc] = (uint32_t)(key - keys);
  }
  free(keys);
  return true;
}

static void quote_line(json_t *texts, const struct source *source, uint32_t line) {
  const char *text = source_line(source, line);
  if (!text) return;
  char number[16];
  (void)snprintf(number, sizeof number, "%u", line);
  json_object_set_new(texts, number, json_stringn(text, utf8_cut(text, MAX_LINE_BYTES)));
}

// Just the lines that have code, and a few around them.
static json_t *quote_file(const struct quoted_kernel *quoted, const struct source *source,
                          const char *name) {
  json_t *texts = json_object();
  for (size_t i = 0; i < quoted->line_count; i++) {
    if (quoted->lines[i].file != name) continue;
    for (int step = -LINES_BEFORE; step <= LINES_AFTER; step++)
      quote_line(texts, source, quoted->lines[i].line + (uint32_t)step);
  }
  return texts;
}

// ---- Instructions ----

// How it takes part in the source's decisions, or NULL.
static const char *decision_of(const struct isa_instruction *instruction) {
  bool guarded = instruction->guard != ISA_PT;
  if (instruction->op == ISA_OP_BRA || instruction->op == ISA_OP_CALL)
    return guarded || instruction->form == ISA_FORM_REGISTER ? "branch" : NULL;
  if (guarded) return instruction->op == ISA_OP_EXIT ? "exit" : "guarded";
  return instruction->op == ISA_OP_SEL ? "select" : NULL;
}

// The nearest comparison before it that sets its predicate, or failing that, itself.
static size_t condition_of(const struct quoted_kernel *quoted, size_t pc) {
  const struct isa_instruction *code = quoted->listing.code;
  uint32_t predicate = code[pc].guard != ISA_PT ? code[pc].guard : code[pc].ps;
  for (size_t at = pc; at-- > 0 && pc - at < CONDITION_REACH;)
    if (isa_find_operand(code[at].op, ISA_OPERAND_PD) && code[at].pd == predicate) return at;
  return pc;
}

static json_t *describe_instruction(const struct quoted_kernel *quoted, const char *text,
                                    size_t pc) {
  const char *decision = decision_of(&quoted->listing.code[pc]);
  json_t *json = json_pack("{so si ss*}", "text", json_text(text), "place",
                           (int)quoted->line_of[pc], "decision", decision);
  if (decision && strcmp(decision, "branch") != 0)
    json_object_set_new(json, "condition", json_integer((json_int_t)condition_of(quoted, pc)));
  return json;
}

static void describe(struct quoted_kernel *quoted, const struct kernel *kernel,
                     const json_t *files) {
  struct code_text text = {0};
  code_text_begin(&text, kernel);
  json_t *code = json_array();
  for (uint32_t pc = 0; pc < quoted->listing.length; pc++)
    json_array_append_new(code,
                          describe_instruction(quoted, code_text_at(&text, pc)->assembly, pc));
  json_t *sources = json_object();
  for (size_t i = 0; i < json_array_size(files); i++) {
    const char *name = json_string_value(json_array_get(files, i));
    json_object_set_new(sources, name,
                        quote_file(quoted, code_text_source(&text, kernel->files[i]), name));
  }
  code_text_clear(&text);
  json_t *places = json_array();
  for (size_t i = 0; i < quoted->line_count; i++)
    json_array_append_new(places, json_pack("{ss? sI}", "file", quoted->lines[i].file, "line",
                                            (json_int_t)quoted->lines[i].line));
  json_object_set_new(quoted->json, "sources", sources);
  json_object_set_new(quoted->json, "places", places);
  json_object_set_new(quoted->json, "code", code);
}

bool quoted_kernel_make(struct quoted_kernel *quoted, const struct kernel *kernel) {
  json_t *files = json_array();
  for (size_t i = 0; i < kernel->file_count; i++)
    json_array_append_new(files, json_text(kernel->files[i]));
  *quoted = (struct quoted_kernel){
      .line_of = calloc(kernel->code_length, sizeof *quoted->line_of),
      .lines = calloc(kernel->code_length, sizeof *quoted->lines),
      .json = json_pack("{so so so}", "name", json_text(readable_name(kernel->name).text), "symbol",
                        json_text(kernel->name), "files", files)};
  if (!quoted->line_of || !quoted->lines || !quoted->json ||
      !listing_make(&quoted->listing, kernel) || !find_lines(quoted, kernel, files))
    return false;
  describe(quoted, kernel, files);
  return true;
}

void quoted_kernel_clear(struct quoted_kernel *quoted) {
  listing_clear(&quoted->listing);
  free(quoted->line_of);
  free(quoted->lines);
  json_decref(quoted->json);
  *quoted = (struct quoted_kernel){0};
}
