// Finds the Verilated simulator of a configuration, and builds it on first use.
#pragma once
#include "asm/diagnostic.h"
#include "isa/isa.h"

// The path of the simulator's shared object, which the caller frees; or NULL.
char *simulator_cache_find(const struct isa_config *config, bool waves, struct diagnostic *);

// The same, for any processor of this architecture: what `make dist` puts in share/heddle/prebuilt.
char *simulator_cache_find_portable(const struct isa_config *config, struct diagnostic *);

// How to build a simulator. Paths start at the top of the sources, and lists end at a NULL.
struct simulator_recipe {
  const char *title, *makefile;
  const char *extra_makefile; // NULL, or the absolute path of one that make reads after that
  const char *variables[8];   // for make, as "NAME=value"
  struct {
    const char *folder, *prefix; // of the names of the files
  } sources[8];                  // besides those that every simulator has
  bool is_portable;              // it uses no instruction that only some processors have
};

char *simulator_cache_find_recipe(const struct isa_config *, const struct simulator_recipe *,
                                  struct diagnostic *);

// A hash of the RTL and its generated package, which is the same on any machine.
bool simulator_source_hash(uint64_t *hash, struct diagnostic *);
