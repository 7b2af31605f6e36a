// What follows from the points' answers.
#include <math.h>
#include <stdlib.h>

#include "harness/cli/sweep/sweep.h"

struct words summed_statistics(void) {
  static struct words names;
  if (names.count) return names;
  for (size_t i = 0; i < ISA_CHIP_COUNTER_COUNT; i++) words_add(&names, isa_chip_counter_names[i]);
  for (size_t i = 0; i < ISA_SM_COUNTER_COUNT; i++) words_add(&names, isa_sm_counter_names[i]);
  words_add(&names, "host_seconds");
  return names;
}

double point_statistic(const struct sweep *sweep, const struct point *point, const char *name) {
  const json_t *answer = json_object_get(sweep->answers, point->key);
  if (json_object_get(answer, "error")) return 0;
  return json_number_value(json_object_get(json_object_get(answer, "counts"), name));
}

const char *point_error(const struct sweep *sweep, const struct point *point) {
  if (point_statistic(sweep, point, "cycles") > 0) return NULL;
  const json_t *error = json_object_get(json_object_get(sweep->answers, point->key), "error");
  return json_is_string(error) ? json_string_value(error) : "not run";
}

double speedup(const struct sweep *sweep, size_t workload, size_t machine) {
  const struct point *row = &sweep->points[workload * sweep->suite.machine_count];
  double cycles = point_statistic(sweep, &row[machine], "cycles");
  return cycles > 0 ? point_statistic(sweep, &row[sweep->baseline], "cycles") / cycles : 0;
}

struct means geometric_means(const struct sweep *sweep) {
  size_t workloads = sweep->suite.workload_count, machines = sweep->suite.machine_count;
  bool *ran_any = kept(calloc(machines, sizeof *ran_any));
  for (size_t w = 0; w < workloads; w++)
    for (size_t m = 0; m < machines; m++) ran_any[m] |= speedup(sweep, w, m) > 0;

  double *logs = kept(calloc(machines, sizeof *logs));
  size_t count = 0;
  for (size_t w = 0; w < workloads; w++) {
    bool ran_on_all = speedup(sweep, w, sweep->baseline) > 0;
    for (size_t m = 0; m < machines; m++) ran_on_all &= !ran_any[m] || speedup(sweep, w, m) > 0;
    for (size_t m = 0; ran_on_all && m < machines; m++) logs[m] += log(speedup(sweep, w, m));
    count += ran_on_all;
  }
  struct means means = {kept(calloc(machines, sizeof(double))), count};
  for (size_t m = 0; count && m < machines; m++)
    if (ran_any[m]) means.of_machine[m] = exp(logs[m] / (double)count);
  return means;
}
