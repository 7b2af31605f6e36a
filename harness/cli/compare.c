// heddle compare: sets two reports side by side.
#include <stdio.h>
#include <string.h>

#include "asm/base/json.h"
#include "asm/base/output.h"
#include "asm/base/text.h"
#include "harness/cli/commands.h"
#include "harness/inspect/report/document.h"

static const char help[] =
    "Usage: heddle compare BEFORE AFTER [-o BOTH.html]\n\n"
    "Prints each kernel's cycles and limiter in two reports from 'heddle run --report'.\n\n"
    "  -o FILE  Also write one report that shows AFTER against BEFORE, line by line\n";

static const char *name_of(const json_t *kernel) {
  return json_string_value(json_object_get(kernel, "name"));
}

// The kernel of that name; or where each run has just one, that one.
static const json_t *counterpart(const json_t *kernel, const json_t *own, const json_t *others) {
  if (json_array_size(own) == 1 && json_array_size(others) == 1) return json_array_get(others, 0);
  for (size_t i = 0; i < json_array_size(others); i++)
    if (!strcmp(name_of(json_array_get(others, i)), name_of(kernel)))
      return json_array_get(others, i);
  return NULL;
}

static void print_side(const char *side, const json_t *kernel) {
  if (kernel)
    (void)printf("  %-6s %13s cycles, %s\n", side,
                 with_commas((uint64_t)document_cycles(kernel)).text,
                 document_verdict(kernel).text);
  else
    (void)printf("  %-6s not launched\n", side);
}

static void print_pair(const json_t *before, const json_t *after) {
  (void)printf("%s", name_of(after ? after : before));
  if (before && after && document_cycles(after))
    (void)printf(": %.2f times as fast",
                 (double)document_cycles(before) / (double)document_cycles(after));
  (void)putchar('\n');
  print_side("before", before);
  print_side("after", after);
}

static void print_comparison(const json_t *before_run, const json_t *after_run) {
  const json_t *before = json_object_get(before_run, "kernels");
  const json_t *after = json_object_get(after_run, "kernels");
  for (size_t i = 0; i < json_array_size(after); i++)
    print_pair(counterpart(json_array_get(after, i), after, before), json_array_get(after, i));
  for (size_t i = 0; i < json_array_size(before); i++)
    if (!counterpart(json_array_get(before, i), before, after))
      print_pair(json_array_get(before, i), NULL);
}

// Puts the file's own run first, under the file's name.
static bool prepend_run(json_t *runs, const char *path, struct diagnostic *why) {
  json_t *read = document_read(path, why);
  if (!read) return false;
  json_object_set_new(json_array_get(read, 0), "name", json_text(path));
  json_array_insert(runs, 0, json_array_get(read, 0));
  json_decref(read);
  return true;
}

int command_compare(int argc, char **argv) {
  static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
  const char *out = NULL;
  for (int option; (option = next_option(argc, argv, ":ho:", options)) != -1;) {
    if (option == 'h') return print_help(help);
    if (option == '?') return STATUS_WRONG_CALL;
    out = optarg;
  }
  if (argc - optind != 2)
    return tell(STATUS_WRONG_CALL, "compare takes two reports; see 'heddle compare --help'");
  const char *before = argv[optind];
  const char *after = argv[optind + 1];
  if (out && (is_same_file(out, before) || is_same_file(out, after)))
    return tell(STATUS_WRONG_CALL, "%s is one of the reports: give the output another name", out);

  struct diagnostic why;
  json_t *runs = json_array();
  bool done = prepend_run(runs, before, &why) && prepend_run(runs, after, &why) &&
              (!out || document_write(out, runs, &why));
  if (done) print_comparison(json_array_get(runs, 1), json_array_get(runs, 0));
  json_decref(runs);
  return done ? finish_standard_output() : tell(STATUS_WRONG_CALL, "%s", why.text);
}
