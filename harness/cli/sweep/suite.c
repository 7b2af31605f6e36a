// A parameter that is a setting multiplies the configurations. Any other multiplies the programs
// that name it in braces.
#include "harness/cli/sweep/suite.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "asm/base/command/system.h"
#include "asm/base/text.h"
#include "harness/cli/commands.h"
#include "harness/cli/sweep/suite_file.h"
#include "harness/devices/config.h"

enum { MAX_VARIANTS = 1000, MAX_POINTS = 100000, MAX_PARAMETERS = 64, MAX_COMMAND_BYTES = 4096 };

static const char NAME_LETTERS[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

static uint64_t bit(size_t parameter) { return (uint64_t)1 << parameter; }

// The index-th way to give values to the parameters in `varied`, the last of them changing fastest.
// Returns false once there are no more.
static bool make_variant(struct variant *variant, const char *name,
                         const struct entries *parameters, uint64_t varied, size_t index) {
  const char **values = (const char **)kept(calloc(MAX_PARAMETERS, sizeof *values));
  for (size_t i = parameters->count; i-- > 0;) {
    if (!(varied & bit(i))) continue;
    const struct entry *parameter = &parameters->at[i];
    values[i] = parameter->words.at[index % parameter->words.count];
    index /= parameter->words.count;
  }
  struct diagnostic label; // which cuts a very long one short
  diagnose(&label, "%s", name);
  for (size_t i = 0; i < parameters->count; i++)
    if (values[i]) append(&label, " %s=%s", parameters->at[i].name, values[i]);
  *variant = (struct variant){name, values, formatted("%s", label.text)};
  return index == 0;
}

static bool check_parameter(const struct entry *parameter) {
  if (parameter->name[strspn(parameter->name, NAME_LETTERS)])
    return complain("%s: a parameter's name has only letters, digits and _, unlike '%.80s'",
                    parameter->place, parameter->name);
  if (parameter->words.count > MAX_VARIANTS)
    return complain("%s: a parameter has at most %d values", parameter->place, MAX_VARIANTS);
  for (struct words before = {parameter->words.at, 0}; before.count < parameter->words.count;
       before.count++)
    if (words_contain(&before, before.at[before.count]))
      return complain("%s: %.80s is there twice", parameter->place, before.at[before.count]);
  return true;
}

// ---- Machines ----

static bool add_machines(struct suite *suite, const struct entry *entry,
                         const struct entries *parameters, uint64_t settings) {
  struct diagnostic why;
  struct machine machine;
  if (!config_resolve(entry->name, &machine.config, &why))
    return complain("%s: %s", entry->place, why.text);
  for (size_t n = 0; make_variant(&machine.is, entry->name, parameters, settings, n); n++) {
    for (size_t i = 0; i < parameters->count; i++)
      if (machine.is.values[i] &&
          !config_set(&machine.config, config_find_setting(parameters->at[i].name),
                      machine.is.values[i], suite->path, &why))
        return complain("%s: %s", parameters->at[i].place, why.text);
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (stream) config_write(&machine.config, stream), fclose(stream);
    machine.settings = kept(text);
    if (suite->machine_count == MAX_VARIANTS)
      return complain("%s: with their settings, there are more than %d configurations",
                      entry->place, MAX_VARIANTS);
    suite->machines[suite->machine_count++] = machine;
  }
  return true;
}

// ---- Workloads ----

// The next {name} in a word: where it starts, and its length with both braces.
static const char *find_braces(const char *word, size_t *length) {
  for (; (word = strchr(word, '{')); word++) {
    *length = strspn(word + 1, NAME_LETTERS) + 2;
    if (*length > 2 && word[*length - 1] == '}') return word;
  }
  return NULL;
}

// The count of parameters, if the braces name none.
static size_t parameter_in(const struct suite *suite, const char *braces, size_t length) {
  for (size_t i = 0; i < suite->parameters.count; i++) {
    const char *name = suite->parameters.at[i];
    if (!strncmp(name, braces + 1, length - 2) && !name[length - 2]) return i;
  }
  return suite->parameters.count;
}

static bool find_named_parameters(const struct suite *suite, const struct entry *entry,
                                  uint64_t settings, uint64_t *named) {
  for (const char **word = entry->words.at; *word; word++) {
    size_t length;
    for (const char *at = *word; (at = find_braces(at, &length)); at += length) {
      size_t i = parameter_in(suite, at, length);
      if (i == suite->parameters.count)
        return complain("%s: %.*s is not under [parameters]", entry->place, (int)length, at);
      if (settings & bit(i))
        return complain("%s: %.*s is a setting of the GPU, and a program must be the same on each: "
                        "give its parameter another name",
                        entry->place, (int)length, at);
      *named |= bit(i);
    }
  }
  return true;
}

// NULL if it grows too long.
static const char *with_values(const struct suite *suite, const char *word, const char **values) {
  char text[MAX_COMMAND_BYTES];
  size_t used = 0;
  size_t length;
  for (const char *at; used < sizeof text && (at = find_braces(word, &length)); word = at + length)
    used += (size_t)snprintf(text + used, sizeof text - used, "%.*s%s", (int)(at - word), word,
                             values[parameter_in(suite, at, length)]);
  return used + strlen(word) < sizeof text ? formatted("%.*s%s", (int)used, text, word) : NULL;
}

static bool check_command(const struct words *command, const char *place) {
  const char *file = command->at[0];
  struct stat status;
  if (*file == '-') return complain("%s: the file goes first, and then %s", place, file);
  if (stat(file, &status) != 0 || access(file, R_OK) != 0)
    return complain("%s: cannot read %s: %s", place, file, strerror(errno));
  if (!S_ISREG(status.st_mode)) return complain("%s: %s is not a file", place, file);
  for (const char **word = command->at; has_kernel_extension(file) && *word; word++)
    if (starts_with(*word, "--config") || starts_with(*word, "--stats"))
      return complain("%s: the sweep sets %s itself", place, *word);
  return true;
}

static bool add_workloads(struct suite *suite, const struct entry *entry,
                          const struct entries *parameters, uint64_t named) {
  struct variant variant;
  for (size_t n = 0; make_variant(&variant, entry->name, parameters, named, n); n++) {
    struct workload workload = {.is = variant};
    size_t bytes = 0;
    for (const char **word = entry->words.at; *word; word++) {
      const char *whole = with_values(suite, *word, variant.values);
      if (!whole || (bytes += strlen(whole) + 1) > MAX_COMMAND_BYTES)
        return complain("%s: a command must be under %d bytes", entry->place, MAX_COMMAND_BYTES);
      words_add(&workload.command, whole);
    }
    if (!check_command(&workload.command, entry->place)) return false;
    if (suite->workload_count == MAX_VARIANTS)
      return complain("%s: with their parameters, there are more than %d programs", entry->place,
                      MAX_VARIANTS);
    suite->workloads[suite->workload_count++] = workload;
  }
  return true;
}

// ---- The whole ----

static bool expand(struct suite *suite, const struct entries sections[SECTION_COUNT]) {
  const struct entries *parameters = &sections[SECTION_PARAMETERS];
  uint64_t settings = 0;
  for (size_t i = 0; i < parameters->count; i++) {
    if (i == MAX_PARAMETERS)
      return complain("%s: a suite has at most %d parameters", parameters->at[i].place,
                      MAX_PARAMETERS);
    if (!check_parameter(&parameters->at[i])) return false;
    words_add(&suite->parameters, parameters->at[i].name);
    if (config_find_setting(parameters->at[i].name)) settings |= bit(i);
  }
  for (size_t i = 0; i < sections[SECTION_CONFIGURATIONS].count; i++)
    if (!add_machines(suite, &sections[SECTION_CONFIGURATIONS].at[i], parameters, settings))
      return false;
  uint64_t used = settings;
  for (size_t i = 0; i < sections[SECTION_PROGRAMS].count; i++) {
    const struct entry *program = &sections[SECTION_PROGRAMS].at[i];
    uint64_t named = 0;
    if (!find_named_parameters(suite, program, settings, &named) ||
        !add_workloads(suite, program, parameters, named))
      return false;
    used |= named;
  }
  for (size_t i = 0; i < parameters->count; i++) {
    if (used & bit(i)) continue;
    struct diagnostic why;
    config_refuse_key(parameters->at[i].name, &why);
    return complain("%s: no program has {%s}, and %s", parameters->at[i].place,
                    parameters->at[i].name, why.text);
  }
  return true;
}

bool suite_open(struct suite *suite, const char *path) {
  struct entries sections[SECTION_COUNT];
  if (!suite_file_read(path, sections)) return false;
  if (!sections[SECTION_PROGRAMS].count) return complain("%s has no line under [programs]", path);
  struct entries *configurations = &sections[SECTION_CONFIGURATIONS];
  if (!configurations->count)
    configurations->at[configurations->count++] = (struct entry){.place = path, .name = "default"};

  char *absolute = realpath(path, NULL);
  if (!absolute || chdir(dirname(formatted("%s", (char *)kept(absolute)))) != 0)
    return complain("cannot enter the folder of %s: %s", path, strerror(errno));
  *suite = (struct suite){.path = absolute,
                          .workloads = kept(calloc(MAX_VARIANTS, sizeof(struct workload))),
                          .machines = kept(calloc(MAX_VARIANTS, sizeof(struct machine)))};
  if (!expand(suite, sections)) return false;
  size_t points = suite->workload_count * suite->machine_count;
  return points <= MAX_POINTS ||
         complain("%s has %zu points, and the most is %d", path, points, MAX_POINTS);
}
