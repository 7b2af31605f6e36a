#include "harness/cli/sweep/key.h"

#include <dirent.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "asm/base/command/system.h"
#include "asm/base/hash.h"
#include "harness/devices/cache/simulator_cache.h"
#include "harness/devices/config.h"
#include "harness/devices/own_module.h"

const char *const point_variables[] = {"HEDDLE_DEVICE",
                                       "HEDDLE_MAX_CYCLES",
                                       "HEDDLE_SEED",
                                       "HEDDLE_COLD",
                                       "HEDDLE_CHECK",
                                       "HEDDLE_MEASURE_KERNEL",
                                       "HEDDLE_MEASURE_LAUNCH",
                                       "HEDDLE_MEASURE_BLOCKS",
                                       "HEDDLE_SIMULATOR_MAKEFILE",
                                       NULL};

static void mix_text(uint64_t *hash, const char *text) { hash_mix(hash, text, strlen(text) + 1); }

static void mix_file(uint64_t *hash, const char *path) {
  json_int_t key = file_key(path);
  hash_mix(hash, &key, sizeof key);
}

// A sum, so that the names' order does not matter.
static uint64_t hash_of_names(const char *path) {
  uint64_t sum = 0;
  DIR *folder = opendir(path);
  for (const struct dirent *entry; folder && (entry = readdir(folder));) {
    uint64_t hash = EMPTY_HASH;
    mix_text(&hash, entry->d_name);
    sum += hash;
  }
  if (folder) closedir(folder);
  return sum;
}

json_int_t file_key(const char *path) {
  static json_t *known;
  if (!known) known = kept(json_object());
  if (!json_object_get(known, path)) {
    uint64_t hash = EMPTY_HASH + hash_of_names(path);
    char chunk[1 << 16];
    FILE *file = fopen(path, "rbe");
    while (file && !feof(file) && !ferror(file))
      hash_mix(&hash, chunk, fread(chunk, 1, sizeof chunk, file));
    if (file) fclose(file);
    json_object_set_new_nocheck(known, path, json_integer(file ? (json_int_t)(hash >> 1) : -1));
  }
  return json_integer_value(json_object_get(known, path));
}

// Adds the file once, if it exists, and then what it includes.
static void add_source(struct words *sources, const char *path) {
  char *absolute = realpath(path, NULL);
  if (!absolute || words_contain(sources, kept(absolute))) return;
  words_add(sources, absolute);
  const char *folder = dirname(formatted("%s", path));
  for (char *rest = read_whole_file(path); rest;) {
    char name[256];
    const char *directive = strchr(strsep(&rest, "\r\n"), '#');
    if (directive && sscanf(directive, "# include \"%255[^\"]", name) == 1)
      add_source(sources, *name == '/' ? name : formatted("%s/%s", folder, name));
  }
}

const char *program_key(const char *path) {
  static json_t *known;
  if (!known) known = kept(json_object());
  if (!json_object_get(known, path)) {
    struct words files = {0};
    if (ends_with(path, ".cu")) add_source(&files, path);
    WORDS_ADD(&files, path, THIS_PROGRAM);
    uint64_t hash = EMPTY_HASH;
    for (size_t i = 0; i < files.count; i++) mix_file(&hash, files.at[i]);
    json_object_set_new_nocheck(known, path, json_sprintf("%016" PRIx64, hash));
  }
  return json_string_value(json_object_get(known, path));
}

const char *point_key(const struct workload *workload, const struct machine *machine) {
  static uint64_t rtl_hash; // without the RTL, the points that need it will say so
  if (!rtl_hash) simulator_source_hash(&rtl_hash, &(struct diagnostic){0});
  uint64_t hash = rtl_hash;
  mix_text(&hash, program_key(workload->command.at[0]));
  for (const char **word = workload->command.at; *word; word++) mix_text(&hash, *word);
  mix_text(&hash, machine->settings);
  for (size_t i = 0; i < ISA_SETTING_COUNT; i++) {
    const char *module = config_module(&machine->config, &isa_settings[i]);
    if (module) own_module_hash(&hash, module, &(struct diagnostic){0}); // or the point says why
  }
  for (const char *const *name = point_variables; *name; name++) {
    const char *value = getenv(*name);
    mix_text(&hash, value ? value : "");
  }
  return formatted("%016" PRIx64, hash);
}
