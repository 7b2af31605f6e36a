#include "tests/runtime/fixture.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "asm/base/array.h"
#include "asm/base/text.h"

void check_holds(const char *whole, const char *part, const char *file, int line) {
  if (strstr(whole, part)) return;
  print_error("'%s' is not in: %s\n", part, whole);
  _fail(file, line);
}

void check_status(heddle_status got, heddle_status wanted, const char *text, const char *file,
                  int line) {
  if (got != wanted) {
    print_error("status %d, not %d; the last message: %s\n", got, wanted, heddle_error());
    _fail(file, line);
  }
  if (got != HEDDLE_OK) check_holds(heddle_error(), text, file, line);
}

heddle_gpu *open_with(const char *const *options) {
  heddle_gpu *gpu;
  assert_ok(heddle_open(&gpu, options));
  return gpu;
}

heddle_gpu *open_model(const char *config, const char *option, const char *value) {
  return open_with((const char *[]){"device", "model", "config", config, "stats", "", "waves", "",
                                    "max_cycles", "1000000", option, value, NULL});
}

double statistic(const heddle_gpu *gpu, const char *name) {
  double value;
  assert_ok(heddle_statistic(gpu, name, &value));
  return value;
}

heddle_kernel *load_kernel(heddle_gpu *gpu, const char *source) {
  heddle_module *module;
  heddle_kernel *kernel;
  assert_ok(heddle_load_bytes(gpu, "test.s", source, strlen(source), &module));
  assert_ok(heddle_find_kernel(module, NULL, &kernel));
  return kernel;
}

heddle_status run_kernel(heddle_kernel *kernel, heddle_gpu *gpu, uint32_t blocks, uint32_t threads,
                         void *pointer) {
  heddle_status status = heddle_launch(kernel, (heddle_dim3){blocks, 1, 1},
                                       (heddle_dim3){threads, 1, 1}, 0, (void *[]){&pointer}, 1);
  return status == HEDDLE_OK ? heddle_wait(gpu) : status;
}

static char *folder;
static char **kept;
static size_t kept_count;

static char *keep(char *text) {
  assert_true(text && ARRAY_APPEND(kept, kept_count, text));
  return text;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

static void remove_folder(void) { nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS); }

const char *scratch_path(const char *name) {
  if (!folder) {
    assert_true(
        asprintf(&folder, "%s/heddle-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir) > 0);
    assert_true(mkdtemp(folder) && atexit(remove_folder) == 0);
  }
  char *path = NULL;
  assert_true(asprintf(&path, "%s/%s", folder, name) > 0);
  return keep(path);
}

void write_bytes(const char *path, const void *bytes, size_t size) {
  FILE *file = fopen(path, "w");
  assert_true(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

const char *write_scratch(const char *name, const char *text) {
  const char *path = scratch_path(name);
  write_bytes(path, text, strlen(text));
  return path;
}

const char *read_scratch(const char *name) {
  struct diagnostic why;
  size_t size;
  return keep(load_file(scratch_path(name), 1 << 20, &size, &why));
}
