// Turns the PARAMETER=VALUE words of a command line into a kernel's arguments.
#pragma once
#include "harness/cli/run.h"

struct argument {
  const heddle_parameter *parameter;
  const char *text;     // NULL until it is given
  struct buffer buffer; // the value itself, or what the pointer names
  bool is_buffer;
  void *address; // of a buffer, on the device
};

struct arguments {
  const heddle_kernel *kernel;
  struct argument *at;
  size_t count;
};

bool arguments_read(const heddle_kernel *kernel, const struct kernel_request *request,
                    struct arguments *arguments, struct diagnostic *diagnostic);
// Reads the elements of binary files, which may wait until the device has room for them.
bool arguments_load(struct arguments *arguments, struct diagnostic *diagnostic);
void arguments_clear(struct arguments *arguments);

// The argument that the text names, up to any '=', by name or by position.
struct argument *arguments_find(const struct arguments *arguments, const char *text,
                                struct diagnostic *diagnostic);

// The file that a value names, or NULL.
const char *file_of_value(const char *text);

// Reads FILE, TYPE:FILE or TYPE:COUNT. The buffer is still to be loaded.
bool read_buffer_value(const char *text, struct read_options options, struct buffer *buffer,
                       struct diagnostic *diagnostic);
