// Prints a line of statistics for people to read. Figures that the launch lacks are left out.
#include <jansson.h>

#include "asm/base/array.h"
#include "harness/driver/gpu.h"

enum form { COUNT, RATIO, SHARE };

struct figure {
  const char *heading; // starts a row
  const char *key;
  enum form form;
  const char *words;
};

static const struct figure figures[] = {
    {"time", "cycles", COUNT, "cycles"},
    {NULL, "warp_instructions", COUNT, "warp instructions"},
    {NULL, "instructions_per_cycle", RATIO, "a cycle"},
    {"threads", "registers", COUNT, "registers each"},
    {NULL, "active_lanes", RATIO, "of 32 active"},
    {NULL, "divergent_branches", COUNT, "divergent branches"},
    {"occupancy", "occupancy", SHARE, "achieved"},
    {NULL, "occupancy_limit", SHARE, "possible"},
    {NULL, "resident_blocks", COUNT, "blocks an SM"},
    {"shared", "bank_conflicts", COUNT, "bank conflicts"},
    {NULL, "passes_per_request", RATIO, "passes a request"},
    {"global", "sectors_per_request", RATIO, "sectors a request"},
    {NULL, "l1_hit_rate", SHARE, "L1 hits"},
    {NULL, "l2_hit_rate", SHARE, "L2 hits"},
    {NULL, "l3_hit_rate", SHARE, "L3 hits"},
    {"DRAM", "dram_read_bytes", COUNT, "bytes read"},
    {NULL, "dram_write_bytes", COUNT, "written"},
    {NULL, "dram_utilization", SHARE, "of its peak"},
    {NULL, "dram_row_hit_rate", SHARE, "row hits"},
    {"copies before", "copied_in_bytes", COUNT, "bytes in"},
    {NULL, "copied_out_bytes", COUNT, "out"},
    {NULL, "copy_cycles", COUNT, "cycles"},
};

static double number(const json_t *line, const char *key) {
  return json_number_value(json_object_get(line, key));
}

static void append_figures(struct diagnostic *text, const json_t *line) {
  const char *heading = NULL; // not printed yet
  for (const struct figure *f = figures; f < figures + COUNT_OF(figures); f++) {
    if (f->heading) heading = f->heading;
    double value = number(line, f->key);
    if (f->form == COUNT ? value == 0 : !json_is_number(json_object_get(line, f->key))) continue;
    append(text, heading ? "\n  %-14s" : ", ", heading);
    heading = NULL;
    if (f->form == COUNT) append(text, "%s %s", with_commas((uint64_t)value).text, f->words);
    if (f->form == RATIO) append(text, "%.2f %s", value, f->words);
    if (f->form == SHARE) append(text, "%.0f%% %s", 100 * value, f->words);
  }
}

static void append_stalls(struct diagnostic *text, const json_t *line) {
  double whole = number(line, "warp_cycles");
  if (whole == 0) return;
  append(text, "\n  %-14s%.0f%% issuing", "warps' time",
         100 * number(line, "warp_instructions") / whole);
  for (size_t i = 0; i < ISA_SM_COUNTER_COUNT; i++) {
    double share = 100 * number(line, isa_sm_counter_names[i]) / whole;
    if (stall_cause(i) && share >= 0.5) append(text, ", %.0f%% %s", share, stall_cause(i));
  }
}

void summary_print(const heddle_gpu *gpu, const struct run *run) {
  const struct launch *launch = &run->launch;
  struct diagnostic text;
  diagnose(&text, "%s, grid (%u,%u,%u), block (%u,%u,%u), on %s",
           readable_name(launch->code->name).text, launch->grid.x, launch->grid.y, launch->grid.z,
           launch->block.x, launch->block.y, launch->block.z,
           json_string_value(json_object_get(gpu->statistics, "device")));
  uint64_t measured = block_count(run->measured), all = block_count(launch->grid);
  if (measured && measured < all)
    append(&text, "\n  %-14s%s of %s blocks, which suggests %s cycles for all", "measured",
           with_commas(measured).text, with_commas(all).text,
           with_commas((uint64_t)number(gpu->statistics, "estimated_cycles")).text);
  if (run->neighbours)
    append(&text, "\n  %-14s%u other launch%s, whose traffic counts in DRAM's figures", "beside",
           run->neighbours, run->neighbours == 1 ? "" : "es");
  append_figures(&text, gpu->statistics);
  append_stalls(&text, gpu->statistics);
  (void)fflush(stdout);
  (void)fprintf(stderr, "heddle: %s\n", text.text);
}
