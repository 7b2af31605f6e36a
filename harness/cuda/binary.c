#include "harness/cuda/binary.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "asm/array.h"

static struct binary *binaries; // in the order of registration
static unsigned added_count;

struct binary *binary_add(const void *wrapper) {
  struct binary **last = &binaries;
  while (*last) last = &(*last)->next;
  *last = calloc(1, sizeof **last);
  if (*last) (*last)->wrapper = wrapper;
  added_count++;
  return *last;
}

static bool is_used(const heddle_module *module) {
  for (const struct binary *binary = binaries; binary; binary = binary->next)
    if (binary->module == module) return true;
  return false;
}

void binary_remove(struct binary *binary) {
  struct binary **link = &binaries;
  while (*link != binary) link = &(*link)->next;
  *link = binary->next;
  if (the_gpu && !is_used(binary->module)) heddle_unload(binary->module);
  ptx_texts_clear(&binary->ptx);
  free(binary->imports.items);
  free(binary->exports.items);
  free(binary->why_unreadable);
  free(binary);
}

void binaries_reset(void) {
  for (struct binary *binary = binaries; binary; binary = binary->next) binary->module = NULL;
}

// ---- The names that files share ----

static int compare_names(const void *left, const void *right) {
  const struct shared_name *a = left;
  const struct shared_name *b = right;
  if (a->length != b->length) return a->length < b->length ? -1 : 1;
  return memcmp(a->text, b->text, a->length);
}

static bool has_name(const struct names *names, const struct shared_name *name) {
  return names->count && bsearch(name, names->items, names->count, sizeof *name, compare_names);
}

static bool gather_names(const char *text, struct binary *binary) {
  for (const char *line = text; line; line = strchr(line, '\n')) {
    line += strspn(line, " \t\r\n");
    struct shared_name name = shared_name_of(line);
    struct names *names = name.linkage == LINKAGE_NEEDED ? &binary->imports : &binary->exports;
    if (name.linkage != LINKAGE_NONE && !ARRAY_APPEND(names->items, names->count, name))
      return false;
  }
  return true;
}

static void sort_names(struct names *names) {
  if (names->count) qsort(names->items, names->count, sizeof *names->items, compare_names);
}

static void read_binary(struct binary *binary) {
  if (binary->is_read) return;
  binary->is_read = true;
  struct diagnostic why = {"the host is out of memory"};
  bool sound = fat_binary_read(binary->wrapper, &binary->ptx, &why);
  for (size_t i = 0; sound && i < binary->ptx.count; i++)
    sound = gather_names(binary->ptx.texts[i], binary);
  if (sound) {
    sort_names(&binary->imports);
    sort_names(&binary->exports);
    return;
  }
  binary->imports.count = binary->exports.count = 0;
  ptx_texts_clear(&binary->ptx);
  binary->why_unreadable = malloc(sizeof why);
  if (binary->why_unreadable) *binary->why_unreadable = why;
}

static bool takes_from(const struct binary *user, const struct binary *source) {
  for (size_t i = 0; i < user->imports.count; i++) {
    const struct shared_name *name = &user->imports.items[i];
    if (has_name(&source->exports, name) && !has_name(&user->exports, name)) return true;
  }
  return false;
}

bool binary_is_incomplete(struct binary *binary) {
  read_binary(binary);
  for (size_t i = 0; i < binary->imports.count; i++) {
    struct binary *source = binaries;
    for (; source; source = source->next) {
      read_binary(source);
      if (has_name(&source->exports, &binary->imports.items[i])) break;
    }
    if (!source) return true;
  }
  return false;
}

// ---- Loading ----

static void add_to_group(struct binary *binary) {
  binary->in_group = true;
  for (struct binary *other = binaries; other; other = other->next)
    if (!other->in_group && (takes_from(binary, other) || takes_from(other, binary)))
      add_to_group(other);
}

static heddle_status link_group(heddle_module **module) {
  char name[256];
  (void)snprintf(name, sizeof name, "%s's PTX", program_invocation_short_name);
  const char **names = NULL;
  const char **texts = NULL;
  size_t name_count = 0;
  size_t count = 0;
  bool room = true;
  for (const struct binary *member = binaries; member; member = member->next)
    for (size_t i = 0; room && member->in_group && i < member->ptx.count; i++)
      room =
          ARRAY_APPEND(names, name_count, name) && ARRAY_APPEND(texts, count, member->ptx.texts[i]);
  heddle_status status =
      room ? heddle_link(the_gpu, names, texts, count, module) : HEDDLE_OUT_OF_MEMORY;
  free((void *)names);
  free((void *)texts);
  return status;
}

cudaError_t binary_load(struct binary *binary, void (*moved)(heddle_module *, heddle_module *)) {
  if (binary->module && binary->checked_at == added_count) return cudaSuccess;
  for (struct binary *other = binaries; other; other = other->next) {
    read_binary(other);
    other->in_group = false;
  }
  if (binary->ptx.count == 0)
    return raise_aloud(cudaErrorNoKernelImageForDevice, "cannot run %s: %s",
                       program_invocation_name,
                       binary->why_unreadable ? binary->why_unreadable->text : "out of memory");
  add_to_group(binary);

  heddle_module *module = binary->module;
  for (const struct binary *member = binaries; member; member = member->next)
    if (member->in_group && member->module != binary->module) module = NULL;
  if (!module) CHECK(from_status(link_group(&module)));

  for (struct binary *member = binaries; member; member = member->next) {
    if (!member->in_group) continue;
    heddle_module *old = member->module;
    member->module = module;
    member->checked_at = added_count;
    if (!old || is_used(old)) continue;
    moved(old, module);
    heddle_unload(old);
  }
  return cudaSuccess;
}

int binary_architecture(const struct binary *binary) {
  const char *target = strstr(binary->ptx.texts[0], ".target sm_");
  return target ? (int)strtol(target + strlen(".target sm_"), NULL, 10) : ARCHITECTURE;
}
