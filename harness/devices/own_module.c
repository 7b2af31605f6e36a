#include "harness/devices/own_module.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "asm/base/hash.h"

enum { MAX_MODULE_BYTES = 1 << 20, MAX_NAME = 100, MAX_INCLUDES = 256 };

static const char ENDING[] = ".sv";

bool is_own_module(const char *value) {
  const char *ending = strrchr(value, '.');
  return ending && !strcmp(ending, ENDING);
}

struct phrase own_module_name(const char *path) {
  struct phrase name;
  const char *file = basename(path);
  (void)snprintf(name.text, sizeof name.text, "%.*s", (int)(strlen(file) - strlen(ENDING)), file);
  return name;
}

static size_t word_length(const char *text) {
  size_t length = 0;
  while (isalnum((unsigned char)text[length]) || text[length] == '_') length++;
  return length;
}

static bool declares(const char *text, const char *name) {
  for (const char *at = text; (at = strstr(at, "module"));) {
    at += strlen("module");
    at += strspn(at, " \t\r\n");
    if (word_length(at) == strlen(name) && !strncmp(at, name, strlen(name))) return true;
  }
  return false;
}

// Only the folder's links are followed, since the file's own name is its module's.
static bool locate(const char *value, const char *config_path, char path[ISA_MAX_PATH],
                   struct diagnostic *why) {
  int beside = *value == '/' ? 0 : (int)(basename(config_path) - config_path);
  char *folder = NULL;
  int within = (int)(basename(value) - value);
  if (asprintf(&folder, "%.*s%.*s.", beside, config_path, within, value) < 0)
    return diagnose(why, "the host is out of memory");
  char absolute[PATH_MAX];
  int error = realpath(folder, absolute) ? 0 : errno;
  free(folder);
  if (error) return diagnose(why, "cannot read %.200s: %s", value, strerror(error));
  return snprintf(path, ISA_MAX_PATH, "%s/%s", absolute, basename(value)) < (int)ISA_MAX_PATH ||
         diagnose(why, "the whole path of %.200s must be under %u bytes", value, ISA_MAX_PATH);
}

bool own_module_find(const char *value, const char *config_path, char path[ISA_MAX_PATH],
                     struct diagnostic *why) {
  struct phrase name = own_module_name(value);
  size_t length = strlen(name.text);
  if (!length || length > MAX_NAME || word_length(name.text) != length ||
      isdigit((unsigned char)*name.text))
    return diagnose(why,
                    "'%.80s' cannot name a module: use up to %d letters, digits and underscores, "
                    "and no digit first",
                    name.text, MAX_NAME);
  size_t size;
  char *text =
      locate(value, config_path, path, why) ? load_file(path, MAX_MODULE_BYTES, &size, why) : NULL;
  if (!text) return false;
  bool found = declares(text, name.text);
  free(text);
  return found ||
         diagnose(why, "%s has no module %s: name the file for its module", path, name.text);
}

// ---- The hash ----

struct files {
  char *paths[1 + MAX_INCLUDES];
  size_t count;
};

// Takes the path, and keeps it unless it is known. A missing file is for Verilator to judge, since
// its directive may be in a comment.
static bool add_file(struct files *files, char *path, struct diagnostic *why) {
  if (!path) return diagnose(why, "the host is out of memory");
  bool is_new = files->count == 0 || access(path, F_OK) == 0;
  for (size_t i = 0; i < files->count; i++) is_new &= strcmp(files->paths[i], path) != 0;
  if (is_new && files->count <= MAX_INCLUDES) {
    files->paths[files->count++] = path;
    return true;
  }
  free(path);
  return !is_new || diagnose(why, "%s includes more than %d files", files->paths[0], MAX_INCLUDES);
}

// A simulator is built in a folder of its own, so only an absolute path finds a user's file.
static bool add_includes(struct files *files, const char *path, const char *text,
                         struct diagnostic *why) {
  for (const char *at = text; (at = strstr(at, "`include"));) {
    at += strlen("`include");
    const char *name = at + strspn(at, " \t");
    if (name > at && *name == '`')
      return diagnose(why, "%s includes a file through a macro: write its path in quotes", path);
    if (*name != '"' && *name != '<') continue;
    if (name[1] == '/' && !add_file(files, strndup(name + 1, strcspn(name + 1, "\">\n")), why))
      return false;
  }
  return true;
}

bool own_module_hash(uint64_t *hash, const char *path, struct diagnostic *why) {
  struct files files = {0};
  bool sound = add_file(&files, strdup(path), why);
  for (size_t i = 0; sound && i < files.count; i++) {
    size_t size;
    char *text = load_file(files.paths[i], MAX_MODULE_BYTES, &size, why);
    sound = text && add_includes(&files, files.paths[i], text, why);
    if (sound) hash_mix(hash, text, size + 1);
    free(text);
  }
  for (size_t i = 0; i < files.count; i++) free(files.paths[i]);
  return sound;
}
