// Which names a file of PTX shares with others, read from its lines without parsing it.
#pragma once
#include <stddef.h>

enum linkage { LINKAGE_NONE, LINKAGE_NEEDED, LINKAGE_DEFINED, LINKAGE_WEAK };

struct shared_name {
  enum linkage linkage;
  const char *text; // within the line
  size_t length;
};

// What a line such as `.extern .func (.param .b32 result) name(` declares. The functions that the
// translator supplies have no linkage, nor has shared memory, where `.extern` means dynamic.
struct shared_name shared_name_of(const char *line);
