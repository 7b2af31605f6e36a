// What the runtime's suites share: a GPU on the model, scratch files, and checks of messages.
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "harness/heddle.h"

#define assert_ok(call) assert_status(call, HEDDLE_OK, "")

// The call gives that status, and unless it succeeds, a message that holds the text.
#define assert_status(call, status, text) check_status((call), (status), (text), __FILE__, __LINE__)
#define assert_holds(whole, part) check_holds((whole), (part), __FILE__, __LINE__)
void check_status(heddle_status got, heddle_status wanted, const char *text, const char *file,
                  int line);
void check_holds(const char *whole, const char *part, const char *file, int line);

// Takes names and values. The configuration is `default` unless they name another.
#define OPEN(...) open_with((const char *[]){"config", "default", __VA_ARGS__, NULL})
heddle_gpu *open_with(const char *const *options);

// One more option may be given, or NULL.
heddle_gpu *open_model(const char *config, const char *option, const char *value);

double statistic(const heddle_gpu *gpu, const char *name); // of the last launch

heddle_kernel *load_kernel(heddle_gpu *gpu, const char *source); // as "test.s"

// Launches blocks along x with one pointer argument, and waits.
heddle_status run_kernel(heddle_kernel *kernel, heddle_gpu *gpu, uint32_t blocks, uint32_t threads,
                         void *pointer);

void write_bytes(const char *path, const void *bytes, size_t size);

// A path in a folder that is removed at exit. It lasts until then.
const char *scratch_path(const char *name);
const char *write_scratch(const char *name, const char *text);
const char *read_scratch(const char *name);
