// The device code of a program's files, and its loading. A file loads when it is first needed. The
// relocatable files of one program or shared library load as one module: that is the device link.
#pragma once
#include "harness/api/cudart/cudart.h"
#include "harness/driver/fat_binary.h"

struct binary {
  const void *wrapper; // first, since a program takes its handle for the address of a pointer
  struct binary *next;
  heddle_module *module; // NULL until it is loaded; linked binaries share one
  int architecture;      // of its PTX, once it is loaded
  struct ptx_texts own;  // in place of a wrapper, for a module of the driver API
};

struct binary *binary_add(const void *wrapper); // NULL if memory runs out
void binary_remove(struct binary *binary);
void binaries_reset(void);

// Sets `module`, or says why it cannot.
cudaError_t binary_load(struct binary *binary);

// The same for a binary with texts of its own, but the reason is left in heddle_error.
heddle_status binary_link_own(struct binary *binary);
