// Finds a buffer by the name that its program gives it.
#pragma once
#include "harness/inspect/code_text.h"
#include "harness/inspect/observer.h"

struct element_type {
  const char *name;
  enum parameter_type type;
  uint32_t size;
};

// Such as f32, or NULL.
const struct element_type *element_type_named(const char *name);

struct named_buffer {
  uint64_t address;                   // generic
  const struct element_type *element; // NULL if that is not known
};

// The name is that of a pointer parameter, or its position from 0, or that of a global variable.
// PTX keeps neither parameters' names nor types, so those come from the kernel's source file, if it
// can be read, and from its mangled name. The code's text must be of this launch.
bool find_buffer(const struct observed_gpu *, const struct observed_launch *, struct code_text *,
                 const char *name, struct named_buffer *);
