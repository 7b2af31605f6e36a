// A user's own policy, which a configuration names by its file: NAME.sv holds module NAME.
#pragma once
#include "asm/base/text.h"
#include "isa/isa.h"

// Whether a setting's value is meant as such a file.
bool is_own_module(const char *value);

// Finds the file, from the folder of the configuration that names it, and gives its absolute path.
// Refuses one that cannot be read, or that does not hold the module of its name.
bool own_module_find(const char *value, const char *config_path, char path[ISA_MAX_PATH],
                     struct diagnostic *);

struct phrase own_module_name(const char *path);

// Mixes in the file, and all that it includes.
bool own_module_hash(uint64_t *hash, const char *path, struct diagnostic *);
