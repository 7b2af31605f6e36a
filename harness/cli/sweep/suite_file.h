// The lines of a suite file, split into words but not yet understood.
#pragma once
#include "asm/base/command/words.h"

enum section { SECTION_PROGRAMS, SECTION_CONFIGURATIONS, SECTION_PARAMETERS, SECTION_COUNT };

// NAME = WORDS
struct entry {
  const char *place; // FILE:LINE
  const char *name;
  struct words words; // at least one
};

struct entries {
  struct entry *at;
  size_t count;
};

// Says why if it fails.
bool suite_file_read(const char *path, struct entries sections[SECTION_COUNT]);
