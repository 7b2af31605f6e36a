#include "harness/cli/precheck.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "asm/base/command/system.h"
#include "asm/base/output.h"
#include "harness/cli/arguments.h"
#include "harness/inspect/outputs.h"

// ---- One kernel ----

// What follows the '=' of NAME=VALUE, or NULL.
static const char *value_of(const char *word) {
  const char *equals = strchr(word, '=');
  return equals ? equals + 1 : NULL;
}

// No output would replace the file, of those that variables name and the first `count` results.
static bool is_spared(const struct kernel_request *request, size_t count, const char *path,
                      const char *role) {
  struct outputs outputs = outputs_from_variables();
  struct diagnostic why;
  if (!path) return true;
  if (!outputs_spare(&outputs, path, role, &why)) return complain("%s", why.text);
  for (const struct result_option *out = request->results; out < request->results + count; out++)
    if (!out->is_expectation && value_of(out->text) && would_replace(value_of(out->text), path))
      return complain("--out %s would replace %s: give it another name", out->text, role);
  return true;
}

static bool is_input_spared(const struct kernel_request *request, const char *word) {
  const char *value = value_of(word);
  const char *path = value ? file_of_value(value) : NULL;
  return is_spared(request, request->result_count, path, formatted("the input %s", word));
}

bool check_kernel_files(const struct kernel_request *request) {
  size_t all = request->result_count;
  const char *config = getenv("HEDDLE_CONFIG");
  bool spared =
      is_spared(request, all, request->path, "the kernel's file") &&
      is_spared(request, all, "/dev/stdin", "the standard input") &&
      is_spared(request, all, config && file_exists(config) ? config : NULL, "the configuration");
  for (size_t i = 0; spared && i < request->argument_count; i++)
    spared = is_input_spared(request, request->arguments[i]);
  for (size_t i = 0; spared && i < all; i++) {
    const char *text = request->results[i].text;
    spared = request->results[i].is_expectation
                 ? is_input_spared(request, text)
                 : is_spared(request, i, value_of(text), formatted("--out %s", text));
  }
  return spared;
}

// ---- A program ----

// A child opens a GPU as the program will, and leaves without closing it, so nothing is written.
static int try_options(void) {
  pid_t child = fork();
  if (child == 0) {
    heddle_gpu *gpu;
    heddle_status status = heddle_open(&gpu, (const char *const[]){"stats", "", NULL});
    _exit(status == HEDDLE_WRONG_CALL ? tell(STATUS_WRONG_CALL, "%s", heddle_error()) : STATUS_OK);
  }
  int status = 0;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_OK;
}

int check_program_options(char **argv) {
  struct outputs outputs = outputs_from_variables();
  struct diagnostic why;
  const char *config = getenv("HEDDLE_CONFIG");
  const char *program = file_exists(argv[0]) ? argv[0] : find_on_path(argv[0]);
  bool spared = (!program || outputs_spare(&outputs, program, "the program", &why)) &&
                outputs_check(&outputs, config, &why);
  for (char **word = argv + 1; spared && *word; word++)
    spared = outputs_spare_argument(&outputs, *word, &why);
  if (!spared) return tell(STATUS_WRONG_CALL, "%s", why.text);
  return config && is_stream(config) ? STATUS_OK : try_options(); // a pipe can be read only once
}
