// Runs one kernel on the user's data. Everything that can be checked is, before the launch.
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "asm/base/output.h"
#include "asm/base/text.h"
#include "harness/cli/arguments.h"
#include "harness/cli/commands.h"
#include "harness/cli/precheck.h"

// A buffer to write, or to compare.
struct result {
  const struct argument *argument;
  const char *path;
  struct buffer expected;
};

struct run {
  const struct kernel_request *request;
  heddle_gpu *gpu;
  heddle_kernel *kernel;
  struct arguments arguments;
  struct result *results; // one for each of the request's
  void **values;          // what the launch takes for each argument
};

static int exit_status_of(heddle_status status) {
  static const int statuses[] = {
      [HEDDLE_WRONG_CALL] = STATUS_WRONG_CALL,
      [HEDDLE_BAD_MODULE] = STATUS_BAD_KERNEL,
      [HEDDLE_UNSUPPORTED] = STATUS_DOES_NOT_FIT,
      [HEDDLE_NO_ROOM] = STATUS_DOES_NOT_FIT,
      [HEDDLE_OUT_OF_MEMORY] = STATUS_DOES_NOT_FIT,
      [HEDDLE_FAULT] = STATUS_FAULT,
      [HEDDLE_TIMEOUT] = STATUS_TIMEOUT,
      [HEDDLE_DEVICE_ERROR] = STATUS_DEVICE_ERROR,
  };
  return status == HEDDLE_OK ? STATUS_OK : tell(statuses[status], "%s", heddle_error());
}

static heddle_status load_kernel(struct run *run) {
  heddle_module *module = NULL;
  heddle_status status = heddle_open(&run->gpu, NULL);
  if (!status) status = heddle_load(run->gpu, run->request->path, &module);
  if (!status) status = heddle_find_kernel(module, run->request->kernel, &run->kernel);
  return status ? status : heddle_prepare(run->kernel);
}

static bool prepare_result(struct run *run, struct result_option option, struct result *result,
                           struct diagnostic *diagnostic) {
  result->argument = arguments_find(&run->arguments, option.text, diagnostic);
  if (!result->argument) return false;
  const char *name = result->argument->parameter->name;
  const struct buffer *buffer = &result->argument->buffer;
  if (!result->argument->is_buffer) return diagnose(diagnostic, "%s is no buffer", name);
  result->path = strchr(option.text, '=') ? strchr(option.text, '=') + 1 : "-";
  if (!option.is_expectation) return output_check(result->path, diagnostic);

  struct read_options options = {buffer->type, run->request->decimal, buffer->count,
                                 run->request->quiet};
  if (!read_buffer_value(result->path, options, &result->expected, diagnostic)) return false;
  if (result->expected.count == buffer->count) return true;
  return diagnose(diagnostic, "%s has %zu elements, and buffer %s has %zu", result->path,
                  result->expected.count, name, buffer->count);
}

static int prepare_data(struct run *run) {
  const struct kernel_request *request = run->request;
  struct diagnostic diagnostic;
  if (!arguments_read(run->kernel, request, &run->arguments, &diagnostic))
    return tell(STATUS_WRONG_CALL, "%s", diagnostic.text);
  run->results = calloc(request->result_count + 1, sizeof *run->results);
  run->values = (void **)calloc(run->arguments.count + 1, sizeof *run->values);
  if (!run->results || !run->values) return tell(STATUS_DOES_NOT_FIT, "out of memory");
  for (size_t i = 0; i < request->result_count; i++) {
    struct result_option option = request->results[i];
    if (!prepare_result(run, option, &run->results[i], &diagnostic))
      return tell(STATUS_WRONG_CALL, "--%s %s: %s", option.is_expectation ? "expect" : "out",
                  option.text, diagnostic.text);
  }
  return STATUS_OK;
}

static heddle_status allocate_buffers(struct run *run) {
  heddle_status status = HEDDLE_OK;
  for (size_t i = 0; i < run->arguments.count && !status; i++) {
    struct argument *argument = &run->arguments.at[i];
    size_t size = buffer_bytes(&argument->buffer);
    if (argument->is_buffer && size) status = heddle_allocate(run->gpu, &argument->address, size);
  }
  return status;
}

static int load_data(struct run *run) {
  struct diagnostic diagnostic;
  if (!arguments_load(&run->arguments, &diagnostic))
    return tell(STATUS_WRONG_CALL, "%s", diagnostic.text);
  for (size_t i = 0; i < run->request->result_count; i++)
    if (!buffer_load(&run->results[i].expected, &diagnostic))
      return tell(STATUS_WRONG_CALL, "--expect %s: %s", run->request->results[i].text,
                  diagnostic.text);
  return STATUS_OK;
}

static heddle_status launch(struct run *run) {
  const struct kernel_request *request = run->request;
  heddle_status status = HEDDLE_OK;
  for (size_t i = 0; i < run->arguments.count && !status; i++) {
    struct argument *argument = &run->arguments.at[i];
    run->values[i] = argument->is_buffer ? (void *)&argument->address : argument->buffer.data;
    if (argument->address)
      status = heddle_copy_to_device(run->gpu, argument->address, argument->buffer.data,
                                     buffer_bytes(&argument->buffer));
  }
  if (!status)
    status = heddle_launch(run->kernel, request->grid, request->block, request->shared_bytes,
                           run->values, run->arguments.count);
  if (!status) status = heddle_wait(run->gpu);
  for (size_t i = 0; i < request->result_count && !status; i++) {
    const struct argument *argument = run->results[i].argument;
    if (argument->address)
      status = heddle_copy_to_host(run->gpu, argument->buffer.data, argument->address,
                                   buffer_bytes(&argument->buffer));
  }
  return status;
}

static void summarize(const struct run *run) {
  double cycles = 0;
  double instructions = 0;
  if (heddle_statistic(run->gpu, "cycles", &cycles) ||
      heddle_statistic(run->gpu, "warp_instructions", &instructions))
    return;
  tell(STATUS_OK, "%s took %s cycles, for %s warp instructions (%.2f a cycle)",
       readable_name(heddle_kernel_name(run->kernel)).text, with_commas((uint64_t)cycles).text,
       with_commas((uint64_t)instructions).text, cycles > 0 ? instructions / cycles : 0);
}

// A wrong result does not keep the others from being written or compared.
static int deliver_results(const struct run *run) {
  const struct kernel_request *request = run->request;
  int status = STATUS_OK;
  for (size_t i = 0; i < request->result_count; i++) {
    const struct result *result = &run->results[i];
    const struct buffer *buffer = &result->argument->buffer;
    const char *name = result->argument->parameter->name;
    struct diagnostic diagnostic;
    if (!request->results[i].is_expectation) {
      if (!buffer_write_file(result->path, buffer, &diagnostic))
        status = tell(STATUS_WRONG_CALL, "%s", diagnostic.text);
    } else if (!buffer_compare(name, buffer, &result->expected, request->tolerance, &diagnostic)) {
      status = tell(status ? status : STATUS_WRONG_RESULT, "wrong result against %s: %s",
                    result->path, diagnostic.text);
    } else if (!request->quiet) {
      tell(STATUS_OK, "all %s elements of %s match %s", with_commas(buffer->count).text, name,
           result->path);
    }
  }
  return status;
}

int run_kernel(const struct kernel_request *request) {
  if (access(request->path, R_OK) != 0)
    return tell(STATUS_WRONG_CALL, "cannot read %s: %s", request->path, strerror(errno));
  if (!check_kernel_files(request)) return STATUS_WRONG_CALL;
  struct run run = {.request = request};
  int status = exit_status_of(load_kernel(&run));
  if (status == STATUS_OK) status = prepare_data(&run);
  if (status == STATUS_OK) status = exit_status_of(allocate_buffers(&run));
  if (status == STATUS_OK) status = load_data(&run);
  if (status == STATUS_OK) status = exit_status_of(launch(&run));
  if (status == STATUS_OK && !request->quiet) summarize(&run);
  if (status == STATUS_OK) status = deliver_results(&run);

  for (size_t i = 0; run.results && i < request->result_count; i++)
    buffer_clear(&run.results[i].expected);
  free(run.results);
  free((void *)run.values);
  for (size_t i = 0; i < run.arguments.count; i++)
    (void)heddle_free(run.gpu, run.arguments.at[i].address);
  arguments_clear(&run.arguments);
  heddle_close(run.gpu);
  return status;
}
