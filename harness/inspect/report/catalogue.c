#include "harness/inspect/report/catalogue.h"

#include <stdlib.h>

#include "harness/inspect/report/analysis.h"

enum {
  ROOMY_BYTES = 3 << 20, // beyond this, there is no detail, and one launch of each new kernel
  MOST_BYTES = 24 << 20, // beyond this, new kernels are left out

  // About what each takes as JSON.
  PROFILE_BYTES = 4000,
  LISTED_BYTES = 70,
  INSTRUCTION_BYTES = 200,
  LINE_BYTES = 800,
};

static void clear_kernel(struct catalogued_kernel *kernel) {
  quoted_kernel_clear(&kernel->quoted);
  profile_close(kernel->sum);
  for (size_t i = 0; i < kernel->kept_count; i++) profile_close(kernel->kept[i]);
  *kernel = (struct catalogued_kernel){0};
}

struct catalogued_kernel *catalogue_find(struct catalogue *catalogue, const struct kernel *code) {
  struct catalogued_kernel *kernel = catalogue->kernels;
  for (; kernel < catalogue->kernels + catalogue->kernel_count; kernel++)
    if (listing_is_of(&kernel->quoted.listing, code)) return kernel;
  if (catalogue->kernel_count == MAX_KERNELS || catalogue->bytes > MOST_BYTES) return NULL;
  kernel->sum = profile_open(code->code_length);
  if (!kernel->sum || !quoted_kernel_make(&kernel->quoted, code)) {
    clear_kernel(kernel);
    return NULL;
  }
  catalogue->kernel_count++;
  catalogue->bytes += code->code_length * LISTED_BYTES;
  return kernel;
}

size_t catalogue_history_budget(const struct catalogue *catalogue,
                                const struct catalogued_kernel *kernel) {
  size_t room = catalogue->bytes < ROOMY_BYTES ? ROOMY_BYTES - catalogue->bytes : 0;
  return room / (kernel->kept_count ? 24 : 6); // a kernel's first launch gets the largest share
}

static size_t weigh(const struct catalogued_kernel *kernel, const struct profile *profile) {
  size_t bytes = PROFILE_BYTES + kernel->quoted.line_count * LINE_BYTES;
  for (size_t pc = 0; pc < profile->length; pc++)
    if (profile->figures[pc].of[FIGURE_ISSUES]) bytes += INSTRUCTION_BYTES;
  return bytes + (profile->history ? history_bytes(profile->history) : 0);
}

void catalogue_add(struct catalogue *catalogue, struct catalogued_kernel *kernel,
                   struct profile *launch) {
  bool stands_out =
      launch->longest_cycles > kernel->sum->longest_cycles || launch->fault != ISA_FAULT_NONE;
  profile_add(kernel->sum, launch);
  if (kernel->sum->launches == 2) catalogue->bytes += weigh(kernel, kernel->sum);

  bool has_room =
      !kernel->kept_count || (kernel->kept_count < KEPT_LAUNCHES && catalogue->bytes < ROOMY_BYTES);
  if (!has_room && !stands_out) {
    profile_close(launch);
    return;
  }
  if (!has_room) {
    struct profile *replaced = kernel->kept[--kernel->kept_count];
    catalogue->bytes -= weigh(kernel, replaced);
    profile_close(replaced);
  }
  kernel->kept[kernel->kept_count++] = launch;
  catalogue->bytes += weigh(kernel, launch);
}

// The first profile is always of all the launches.
static json_t *describe_kernel(const struct catalogued_kernel *kernel,
                               const struct isa_config *config) {
  json_t *profiles = json_array();
  if (kernel->sum->launches > 1)
    json_array_append_new(profiles, describe_profile(config, &kernel->quoted, kernel->sum));
  for (size_t i = 0; i < kernel->kept_count; i++)
    json_array_append_new(profiles, describe_profile(config, &kernel->quoted, kernel->kept[i]));
  json_t *json = json_copy(kernel->quoted.json);
  json_object_set_new(json, "profiles", profiles);
  return json;
}

json_t *catalogue_describe(const struct catalogue *catalogue, const struct isa_config *config) {
  json_t *kernels = json_array();
  for (size_t i = 0; i < catalogue->kernel_count; i++)
    if (catalogue->kernels[i].kept_count)
      json_array_append_new(kernels, describe_kernel(&catalogue->kernels[i], config));
  return kernels;
}

void catalogue_clear(struct catalogue *catalogue) {
  for (size_t i = 0; i < catalogue->kernel_count; i++) clear_kernel(&catalogue->kernels[i]);
  catalogue->kernel_count = catalogue->bytes = 0;
}
