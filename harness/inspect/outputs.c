#include "harness/inspect/outputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "asm/base/array.h"
#include "asm/base/ending.h"
#include "asm/base/output.h"
#include "asm/base/text.h"

#define EACH_OUTPUT(name, outputs)                                                                 \
  for (const struct named_output *(name) = (outputs)->at; (name) < (outputs)->at + OUTPUT_COUNT;   \
       (name)++)                                                                                   \
    if ((name)->path)

struct outputs outputs_of(const struct inspection_options *options, const char *statistics) {
  return (struct outputs){{[OUTPUT_STATISTICS] = {"HEDDLE_STATS", statistics},
                           {"HEDDLE_REPORT", options->report},
                           {"HEDDLE_WAVES", options->waves},
                           {"HEDDLE_TRACE", options->trace},
                           {"HEDDLE_TEXT_TRACE", options->text_trace}}};
}

struct outputs outputs_from_variables(void) {
  struct outputs outputs = outputs_of(&(struct inspection_options){0}, NULL);
  for (size_t i = 0; i < OUTPUT_COUNT; i++) {
    const char *path = getenv(outputs.at[i].variable);
    outputs.at[i].path = path && *path ? path : NULL;
  }
  return outputs;
}

static bool refuse(const struct named_output *output, const char *role, struct diagnostic *why) {
  return diagnose(why, "%s=%s would replace %s: give it another name", output->variable,
                  output->path, role);
}

bool outputs_spare(const struct outputs *outputs, const char *path, const char *role,
                   struct diagnostic *why) {
  EACH_OUTPUT(output, outputs) {
    if (would_replace(output->path, path)) return refuse(output, role, why);
  }
  return true;
}

bool outputs_spare_argument(const struct outputs *outputs, const char *word,
                            struct diagnostic *why) {
  for (const char *path = word; *path; path += *path != '\0') {
    if (!outputs_spare(outputs, path, "a file that the program is given", why)) return false;
    path += strcspn(path, "=:");
  }
  return true;
}

// A program that names an output itself may well have that name from its command line, and the
// heddle command knows which of its own words are inputs.
static bool spare_own_arguments(struct outputs outputs, struct diagnostic *why) {
  enum { MOST_BYTES = 16 << 20 };
  bool any = false;
  for (struct named_output *output = outputs.at; output < outputs.at + OUTPUT_COUNT; output++) {
    if (output->path != getenv(output->variable)) output->path = NULL;
    any |= output->path != NULL;
  }
  if (!any || !strcmp(program_invocation_short_name, "heddle")) return true;
  size_t size = 0;
  char *words = load_file("/proc/self/cmdline", MOST_BYTES, &size, why);
  bool spared = true;
  for (size_t at = 0; words && spared && at < size; at += strlen(words + at) + 1)
    spared = outputs_spare_argument(&outputs, words + at, why);
  free(words);
  return spared;
}

// The statistics are written in place, so their folder may be closed to new files.
static bool can_write(const struct named_output *output, bool in_place, struct diagnostic *why) {
  struct stat status;
  if (in_place && stat(output->path, &status) == 0 && S_ISREG(status.st_mode) &&
      access(output->path, W_OK) == 0)
    return true;
  return output_check(output->path, why) || diagnose(why, "%s: %s", output->variable, why->text);
}

bool outputs_check(const struct outputs *outputs, const char *config, struct diagnostic *why) {
  const struct {
    const char *path, *role;
  } used[] = {{"/proc/self/exe", "the program"},
              {"/dev/stdin", "the standard input"},
              {"/dev/stdout", "the standard output"},
              {"/dev/stderr", "the standard error"},
              {config && access(config, F_OK) == 0 ? config : NULL, "the configuration"}};
  for (size_t i = 0; i < COUNT_OF(used); i++)
    if (used[i].path && !outputs_spare(outputs, used[i].path, used[i].role, why)) return false;
  EACH_OUTPUT(output, outputs) {
    if (!can_write(output, output == &outputs->at[OUTPUT_STATISTICS], why)) return false;
    EACH_OUTPUT(other, outputs) {
      if (other < output && would_replace(output->path, other->path))
        return refuse(output, other->variable, why);
    }
  }
  return spare_own_arguments(*outputs, why);
}

void outputs_give_up(void) {
  static const char *const variables[] = {
      "HEDDLE_STATS",
#define OPTION(name, variable, flag, value, help) variable,
#include "harness/inspect/options.def"
#undef OPTION
  };
  for (size_t i = 0; i < COUNT_OF(variables); i++) {
    const char *value = getenv(variables[i]);
    if (value && *value) fail_at_exit(LOST_OUTPUT_STATUS);
  }
}
