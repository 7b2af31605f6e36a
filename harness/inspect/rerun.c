#include "harness/inspect/rerun.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "asm/base/array.h"
#include "asm/base/text.h"
#include "harness/inspect/declarations.h"

void append_word(struct diagnostic *text, const char *word) {
  const char *c = word;
  while (*c && (isalnum((unsigned char)*c) || strchr("%+,-./:=@_", *c))) c++;
  if (*word && !*c) {
    append(text, " %s", word);
    return;
  }
  append(text, " '");
  for (c = word; *c; c++) append(text, *c == '\'' ? "'\\'%c" : "%c", *c);
  append(text, "'");
}

// What a program was given as variables, and would not run the same without.
static void append_variables(struct diagnostic *text) {
  static const char *const options[][2] = {{"HEDDLE_CONFIG", "--config"},
                                           {"HEDDLE_MAX_CYCLES", "--max-cycles"},
                                           {"HEDDLE_SEED", "--seed"}};
  for (size_t i = 0; i < COUNT_OF(options); i++) {
    const char *value = getenv(options[i][0]);
    if (!value || !*value) continue;
    append_word(text, options[i][1]);
    append_word(text, value);
  }
  const char *cold = getenv("HEDDLE_COLD");
  if (cold && !strcmp(cold, "1")) append_word(text, "--cold");
  if (getenv("HEDDLE_NVCC")) append_word(text, "--nvcc");
}

// `heddle run` runs a kernel's file itself. Its own words then follow ours, less the device.
static void append_command_line(struct diagnostic *text) {
  char words[1024] = "";
  FILE *file = fopen("/proc/self/cmdline", "re");
  size_t size = file ? fread(words, 1, sizeof words - 1, file) : 0;
  if (file) (void)fclose(file);
  const char *word = words;
  const char *second = words + strlen(words) + 1;
  bool is_heddle = second < words + size && !strcmp(second, "run") &&
                   !strcmp(program_invocation_short_name, "heddle");
  if (is_heddle)
    word = second + sizeof "run";
  else
    append_variables(text);
  for (const char *last = ""; word < words + size; last = word, word += strlen(word) + 1)
    if (!is_heddle || (strncmp(word, "--device", 8) != 0 && strcmp(last, "--device") != 0))
      append_word(text, word);
  if (size == 0 || size == sizeof words - 1) append(text, " ...");
}

// Launches are numbered as they start, and those of several streams may start in another order on
// the RTL than on this device.
static void append_choice(struct diagnostic *text, const struct observed_gpu *gpu,
                          uint64_t number) {
  const bool is_number_sure = !gpu->has_used_streams || gpu->has_rtl;
  if (is_number_sure) {
    if (number > 1) append(text, " --only-launch %" PRIu64, number);
    return;
  }
  EACH_BIT(slot, gpu->running) {
    if (gpu->launches[slot].number != number) continue;
    append_word(text, "--only-kernel");
    append_word(text, bare_name(gpu->launches[slot].code->name).text);
  }
}

void append_rerun(struct diagnostic *text, const struct observed_gpu *gpu, uint64_t launch,
                  uint64_t cycle) {
  enum { CYCLES_BEFORE = 50, ROUND = 100 };
  append(text, "\n  to see it: heddle");
  const char *waves = getenv("HEDDLE_WAVES");
  if (waves && *waves) {
    append_word(text, "waves");
    append_word(text, waves);
    return;
  }
  append(text, " run%s --waves fault.fst", gpu->has_rtl ? "" : " --device rtl");
  append_choice(text, gpu, launch);
  if (gpu->has_rtl && cycle >= CYCLES_BEFORE + ROUND)
    append(text, " --from-cycle %" PRIu64, (cycle - CYCLES_BEFORE) / ROUND * ROUND);
  append_command_line(text);
}
