#include "harness/cli/sweep/suite_file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "asm/base/command/system.h"
#include "asm/base/source_text.h"
#include "asm/base/text.h"

enum { MAX_FILE_BYTES = 1 << 20, MAX_LINE_BYTES = 8192, MAX_ENTRIES = 1000 };

static const char BLANKS[] = " \t";
static const char HEADINGS[] = "[programs], [configurations] or [parameters]";
static const struct {
  const char *heading, *form;
} forms[SECTION_COUNT] = {
    [SECTION_PROGRAMS] = {"[programs]", "NAME = FILE [ARGUMENTS]"},
    [SECTION_CONFIGURATIONS] = {"[configurations]", "one configuration's name or file"},
    [SECTION_PARAMETERS] = {"[parameters]", "NAME = VALUES"},
};

// Quotes keep a word together, and a # that starts a word starts a comment. In a list, a comma may
// end a word. Returns false if a quote stays open.
static bool split(struct words *words, const char *text, bool is_list) {
  char *end = formatted("%s", text);
  while (text += strspn(text, BLANKS), *text && *text != '#') {
    char *word = end;
    char quote = 0;
    bool is_quoted = false;
    for (; *text && (quote || !strchr(BLANKS, *text)); text++) {
      bool is_last_comma = is_list && !quote && *text == ',' && strchr(BLANKS, text[1]);
      if (quote ? *text == quote : *text == '"' || *text == '\'') {
        quote = (char)(quote ? 0 : *text);
        is_quoted = true;
      } else if (!is_last_comma) {
        *end++ = *text;
      }
    }
    if (quote) return false;
    *end++ = '\0';
    if (*word || is_quoted) words_add(words, word);
  }
  return true;
}

static bool read_heading(const char *line, const char *place, enum section *section) {
  struct words words = {0};
  if (split(&words, line, false) && words.count == 1)
    for (*section = 0; *section < SECTION_COUNT; ++*section)
      if (!strcasecmp(words.at[0], forms[*section].heading)) return true;
  return complain("%s: a heading is %s, not '%.80s'", place, HEADINGS, line);
}

static bool read_entry(const char *line, enum section section, struct entry *entry) {
  const char *words = line;
  if (section != SECTION_CONFIGURATIONS) {
    size_t length = strcspn(line, "=");
    words += length + (line[length] == '=');
    while (length && strchr(BLANKS, line[length - 1])) length--;
    if (length) entry->name = formatted("%.*s", (int)length, line);
  }
  if (!split(&entry->words, words, section == SECTION_PARAMETERS))
    return complain("%s: a quote is not closed", entry->place);
  if (section == SECTION_CONFIGURATIONS && entry->words.count == 1)
    entry->name = entry->words.at[0];
  return (entry->name && entry->words.count) ||
         complain("%s: under %s, expected %s, not '%.80s'", entry->place, forms[section].heading,
                  forms[section].form, line);
}

static bool add_entry(struct entries *entries, struct entry entry) {
  for (size_t i = 0; i < entries->count; i++)
    if (!strcmp(entries->at[i].name, entry.name))
      return complain("%s: %.80s is there already, at %s", entry.place, entry.name,
                      entries->at[i].place);
  if (entries->count == MAX_ENTRIES)
    return complain("%s: a heading may have at most %d lines", entry.place, MAX_ENTRIES);
  entries->at[entries->count++] = entry;
  return true;
}

bool suite_file_read(const char *path, struct entries sections[SECTION_COUNT]) {
  struct diagnostic why;
  size_t size;
  char *bytes = load_file(path, MAX_FILE_BYTES, &size, &why);
  char *rest = bytes ? text_normalize(path, kept(bytes), size, &why) : NULL;
  if (!rest) return complain("%s", why.text);
  kept(rest);
  for (size_t i = 0; i < SECTION_COUNT; i++)
    sections[i] = (struct entries){.at = kept(calloc(MAX_ENTRIES, sizeof(struct entry)))};

  enum section section = SECTION_COUNT;
  for (unsigned number = 1; rest; number++) {
    const char *line = strsep(&rest, "\n");
    line += strspn(line, BLANKS);
    if (!*line || *line == '#') continue;
    struct entry entry = {.place = formatted("%s:%u", path, number)};
    if (strlen(line) > MAX_LINE_BYTES)
      return complain("%s: a line holds at most %d bytes", entry.place, MAX_LINE_BYTES);
    bool is_heading = *line == '[' || section == SECTION_COUNT;
    if (is_heading ? !read_heading(line, entry.place, &section)
                   : !read_entry(line, section, &entry) || !add_entry(&sections[section], entry))
      return false;
  }
  return true;
}
