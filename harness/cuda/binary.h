// The device code of a program's files, and its loading. A file loads when it is first needed, in
// one module with every file that it shares a name with. With -rdc, that is the device link.
#pragma once
#include "harness/common/ptx_linkage.h"
#include "harness/cuda/cudart.h"
#include "harness/cuda/fat_binary.h"

struct names {
  struct shared_name *items; // sorted
  size_t count;
};

struct binary {
  const void *wrapper; // first, since a program takes its handle for the address of a pointer
  struct binary *next;

  bool is_read;
  struct ptx_texts ptx; // none if it could not be read
  struct diagnostic *why_unreadable;
  struct names imports, exports;

  heddle_module *module; // NULL until it is loaded; linked binaries share one
  unsigned checked_at;   // how many binaries had been added when its partners were last sought
  bool in_group;
};

struct binary *binary_add(const void *wrapper); // NULL if memory runs out
void binary_remove(struct binary *binary);
void binaries_reset(void);

// Makes `module` current. If a later file joins an earlier one's module, `moved` is called with
// both modules, and then the old one is unloaded.
cudaError_t binary_load(struct binary *binary, void (*moved)(heddle_module *, heddle_module *));

// Whether it needs a name that no file has offered yet.
bool binary_is_incomplete(struct binary *binary);

int binary_architecture(const struct binary *binary); // of a loaded one
