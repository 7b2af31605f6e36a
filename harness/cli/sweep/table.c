// A sweep's CSV tables.
#include <string.h>

#include "harness/cli/sweep/sweep.h"

enum { RATIO_DIGITS = 6, COUNT_DIGITS = 15 };

// A row stays on one line.
static void write_text(FILE *file, const char *text, char ending) {
  const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
  fputs(quote, file);
  for (; *text; text++) {
    if (*text == '"') fputc('"', file);
    fputc(*text == '\n' || *text == '\r' ? ' ' : *text, file);
  }
  fprintf(file, "%s%c", quote, ending);
}

static void write_number(FILE *file, bool is_known, int digits, double number) {
  if (is_known) fprintf(file, "%.*g", digits, number);
  fputc(',', file);
}

static void write_parameter_names(const struct suite *suite, FILE *file) {
  struct words taken = {0};
  WORDS_ADD(&taken, "program", "configuration", "speedup", "error");
  words_add_list(&taken, summed_statistics().at);
  for (size_t i = 0; i < suite->parameters.count; i++) {
    const char *name = suite->parameters.at[i];
    fprintf(file, "%s%s,", name, words_contain(&taken, name) ? "_parameter" : "");
  }
}

static void write_row(const struct sweep *sweep, size_t index, FILE *file) {
  const struct point *point = &sweep->points[index];
  const struct variant *workload = &point->workload->is, *machine = &point->machine->is;
  write_text(file, workload->name, ',');
  write_text(file, machine->name, ',');
  for (size_t i = 0; i < sweep->suite.parameters.count; i++) {
    const char *value = workload->values[i] ? workload->values[i] : machine->values[i];
    write_text(file, value ? value : "", ',');
  }
  size_t machines = sweep->suite.machine_count;
  double ratio = speedup(sweep, index / machines, index % machines);
  write_number(file, ratio > 0, RATIO_DIGITS, ratio);
  const char *error = point_error(sweep, point);
  for (const char **name = summed_statistics().at; *name; name++)
    write_number(file, !error, COUNT_DIGITS, point_statistic(sweep, point, *name));
  write_text(file, error ? error : "", '\n');
}

void write_table(const struct sweep *sweep, FILE *file) {
  fputs("program,configuration,", file);
  write_parameter_names(&sweep->suite, file);
  fputs("speedup,", file);
  for (const char **name = summed_statistics().at; *name; name++) write_text(file, *name, ',');
  fputs("error\n", file);
  for (size_t i = 0; i < sweep->point_count; i++) write_row(sweep, i, file);
}

void write_means(const struct sweep *sweep, FILE *file) {
  struct means means = geometric_means(sweep);
  fputs("configuration,geometric_mean,programs\n", file);
  for (size_t m = 0; m < sweep->suite.machine_count; m++) {
    double mean = means.of_machine[m];
    write_text(file, sweep->suite.machines[m].is.label, ',');
    write_number(file, mean > 0, RATIO_DIGITS, mean);
    fprintf(file, "%zu\n", mean > 0 ? means.workload_count : 0);
  }
}
