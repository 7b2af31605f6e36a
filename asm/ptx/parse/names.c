// The table of names, which is hashed with linear probing and kept at most half full.
#include "asm/ptx/parse/names.h"

struct name_entry {
  struct text name;
  uint32_t scope;
  void *meaning; // NULL in a free entry
};

char *text_to_string(struct workspace *workspace, struct text text) {
  return memcpy(NEW(workspace, char, text.length + 1), text.start, text.length);
}

struct text numbered_name(struct workspace *workspace, struct text stem, uint32_t number) {
  size_t size = stem.length + sizeof "4294967295";
  char *name = NEW(workspace, char, size);
  (void)snprintf(name, size, "%.*s%u", TEXT_ARGUMENT(stem), number);
  return text_of(name);
}

// The name's entry, or the free one where it belongs.
static struct name_entry *probe(const struct names *names, uint32_t scope, struct text name) {
  uint32_t hash = scope * 0x9e3779b1U;
  for (uint32_t i = 0; i < name.length; i++) hash = (hash ^ (uint8_t)name.start[i]) * 0x01000193U;
  for (hash ^= hash >> 15;; hash++) {
    struct name_entry *entry = &names->entries[hash & (names->capacity - 1)];
    if (!entry->meaning || (entry->scope == scope && text_equals(entry->name, name))) return entry;
  }
}

void *names_find(const struct names *names, uint32_t scope, struct text name) {
  return names->count ? probe(names, scope, name)->meaning : NULL;
}

void names_set(struct workspace *workspace, struct names *names, uint32_t scope, struct text name,
               void *meaning) {
  if (2 * names->count >= names->capacity) {
    struct names old = *names;
    names->capacity = larger(32, 2 * old.capacity);
    names->entries = NEW(workspace, struct name_entry, names->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
      if (old.entries[i].meaning)
        *probe(names, old.entries[i].scope, old.entries[i].name) = old.entries[i];
  }
  struct name_entry *entry = probe(names, scope, name);
  names->count += !entry->meaning;
  *entry = (struct name_entry){name, scope, meaning};
}
