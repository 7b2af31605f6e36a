// Writes the Trace Event Format that Perfetto reads: a process for the host, one for each SM, with
// a thread for each of its block slots, and one for memory. Its microsecond is 1,000 cycles.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "asm/base/array.h"
#include "asm/base/json.h"
#include "asm/base/text.h"
#include "harness/inspect/recording.h"
#include "harness/inspect/records.h"
#include "harness/inspect/selection.h"
#include "harness/inspect/trace/trace.h"

enum { HOST = 1, MEMORY = 2, FIRST_SM = 3 }; // processes
enum { LAUNCHES = 1, COPIES = 2 };           // the host's threads, for the legacy stream
enum { FIRST_STREAM = 100000 };              // and for the others, beyond any SM's
enum { MOST_SLOTS = 32 };                    // an SM's threads

// Counters are means over a window. Windows double as a launch goes on, so the file stays small.
enum { FIRST_WINDOW = 64, WINDOWS_OF_A_LENGTH = 256 };

struct resident_block {
  bool is_resident, is_named;
  uint32_t index[3];
  uint64_t since;
};

struct sm_timeline {
  struct resident_block slots[MOST_SLOTS];
  uint64_t warp_cycles[ISA_WARP_STATE_COUNT]; // in this window
};

struct timeline {
  struct observer observer;
  const struct observed_gpu *gpu;
  struct recording file;
  bool has_begun;
  uint32_t named_streams;
  uint64_t launch_count;
  bool is_chosen;
  uint64_t launch_time, last_cycle;
  uint64_t window_start, window, window_count;
  uint64_t gains[ISA_CHIP_COUNTER_COUNT]; // in this window
  struct sm_timeline sms[];
};

// ---- Events ----

// No two processes may have a thread of the same number.
static uint32_t thread_id(uint32_t process, uint32_t thread) { return 100 * process + thread; }

static void add_name(struct timeline *self, const char *of, uint32_t process, uint32_t thread,
                     const char *name) {
  bytes_print(
      &self->file.pending,
      ",\n{\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"name\":\"%s_name\",\"args\":{\"name\":\"%s\"}}",
      process, thread, of, name);
}

static void begin_file(struct timeline *self) {
  self->has_begun = true;
  bytes_print(&self->file.pending,
              "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
              "{\"ph\":\"M\",\"pid\":%u,\"name\":\"process_name\",\"args\":{\"name\":\"Host\"}}",
              HOST);
  add_name(self, "thread", HOST, thread_id(HOST, LAUNCHES), "Launches");
  add_name(self, "thread", HOST, thread_id(HOST, COPIES), "Copies");
  if (!self->gpu->has_rtl) return;
  add_name(self, "process", MEMORY, 0, "Memory");
  struct range sms = self->gpu->selection->sms;
  for (uint32_t sm = (uint32_t)sms.first; sm <= sms.last; sm++) {
    char name[16];
    (void)snprintf(name, sizeof name, "SM %u", sm);
    add_name(self, "process", FIRST_SM + sm, 0, name);
  }
}

static void add_time(struct timeline *self, const char *name, uint64_t cycles) {
  bytes_print(&self->file.pending, ",\"%s\":%" PRIu64 ".%03" PRIu64, name, cycles / 1000,
              cycles % 1000);
}

// The caller adds the name, and closes the event.
static void begin_span(struct timeline *self, uint32_t process, uint32_t thread, uint64_t start,
                       uint64_t cycles) {
  if (!self->has_begun) begin_file(self);
  recording_pause(&self->file);
  bytes_print(&self->file.pending, ",\n{\"ph\":\"X\",\"pid\":%u,\"tid\":%u", process,
              thread_id(process, thread));
  add_time(self, "ts", start);
  add_time(self, "dur", cycles);
}

// Takes the reference to the value.
static void add_json(struct timeline *self, const char *name, json_t *value) {
  char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
  bytes_print(&self->file.pending, ",\"%s\":%s", name, text ? text : "null");
  free(text);
  json_decref(value);
}

static void add_counter(struct timeline *self, uint32_t process, const char *group,
                        const char *name, double value) {
  recording_pause(&self->file);
  bytes_print(&self->file.pending, ",\n{\"ph\":\"C\",\"pid\":%u", process);
  add_time(self, "ts", self->launch_time + self->window_start);
  uint64_t hundredths = (uint64_t)(value * 100 + 0.5); // %f would follow the program's locale
  bytes_print(&self->file.pending, ",\"name\":\"%s\",\"args\":{\"%s\":%" PRIu64 ".%02" PRIu64 "}}",
              group, name, hundredths / 100, hundredths % 100);
}

// ---- Counters ----

static void end_window(struct timeline *self, uint64_t cycle) {
  static const struct {
    enum isa_chip_counter counter;
    const char *group, *name;
  } rates[] = {
      {ISA_CHIP_COUNTER_L1_HITS, "L1", "hits a cycle"},
      {ISA_CHIP_COUNTER_L1_MISSES, "L1", "misses a cycle"},
      {ISA_CHIP_COUNTER_L2_HITS, "L2", "hits a cycle"},
      {ISA_CHIP_COUNTER_L2_MISSES, "L2", "misses a cycle"},
      {ISA_CHIP_COUNTER_DRAM_READ_BYTES, "DRAM", "bytes read a cycle"},
      {ISA_CHIP_COUNTER_DRAM_WRITE_BYTES, "DRAM", "bytes written a cycle"},
  };
  double cycles = cycle > self->window_start ? (double)(cycle - self->window_start) : 1;
  for (size_t i = 0; i < COUNT_OF(rates); i++)
    add_counter(self, MEMORY, rates[i].group, rates[i].name,
                (double)self->gains[rates[i].counter] / cycles);
  memset(self->gains, 0, sizeof self->gains);

  struct range sms = self->gpu->selection->sms;
  for (uint32_t sm = (uint32_t)sms.first; sm <= sms.last; sm++) {
    uint64_t *sums = self->sms[sm].warp_cycles;
    uint64_t resident = 0;
    for (size_t state = ISA_WARP_STATE_ISSUING; state < ISA_WARP_STATE_COUNT; state++) {
      bool is_stall = state > ISA_WARP_STATE_READY;
      if (state != ISA_WARP_STATE_STUCK)
        add_counter(self, FIRST_SM + sm, is_stall ? "warps stalled:" : "warps",
                    isa_warp_state_names[state], (double)sums[state] / cycles);
      resident += sums[state];
      sums[state] = 0;
    }
    add_counter(self, FIRST_SM + sm, "warps", "resident", (double)resident / cycles);
  }
  self->window_start = cycle;
  if (++self->window_count % WINDOWS_OF_A_LENGTH == 0) self->window *= 2;
}

static void count_warps(struct sm_timeline *sm, const struct isa_schedule_record *schedule) {
  for (size_t state = ISA_WARP_STATE_ISSUING; state < ISA_WARP_STATE_COUNT; state++) {
    uint64_t mask = warps_in_state(schedule, state);
    if (!mask) continue;
    size_t counted_as = state == ISA_WARP_STATE_STUCK ? ISA_WARP_STATE_BARRIER : state;
    if (state == ISA_WARP_STATE_ISSUING && schedule->joins) counted_as = ISA_WARP_STATE_BRANCH;
    sm->warp_cycles[counted_as] += (uint64_t)__builtin_popcountll(mask);
  }
}

// ---- Blocks ----

static void end_block(struct timeline *self, uint32_t sm, uint32_t slot, uint64_t cycle) {
  struct resident_block *block = &self->sms[sm].slots[slot];
  if (!block->is_resident) return;
  block->is_resident = false;
  if (!block->is_named) {
    char name[16];
    (void)snprintf(name, sizeof name, "Block slot %u", slot);
    add_name(self, "thread", FIRST_SM + sm, thread_id(FIRST_SM + sm, slot), name);
    block->is_named = true;
  }
  begin_span(self, FIRST_SM + sm, slot, self->launch_time + block->since, cycle - block->since);
  bytes_print(&self->file.pending, ",\"name\":\"block (%u,%u,%u)\"}", block->index[0],
              block->index[1], block->index[2]);
}

static void follow_cycle(struct observer *observer, const struct retirement *port, uint64_t cycle) {
  struct timeline *self = (struct timeline *)observer;
  uint32_t schedulers = self->gpu->config->schedulers;
  struct range sms = self->gpu->selection->sms;
  for (uint32_t sm = (uint32_t)sms.first; sm <= sms.last; sm++) {
    const struct isa_start_record *start = &port->starts[sm];
    if (port->finishes[sm].valid) end_block(self, sm, port->finishes[sm].block_slot, cycle);
    if (start->valid && start->index == 0) {
      struct resident_block *block = &self->sms[sm].slots[start->block_slot];
      block->is_resident = true;
      block->since = cycle;
      memcpy(block->index, start->block, sizeof block->index);
    }
    for (uint32_t i = 0; i < schedulers && port->schedules->valid; i++)
      count_warps(&self->sms[sm], &port->schedules[sm * schedulers + i]);
  }
  for (size_t i = 0; port->traffic->valid && i < ISA_CHIP_COUNTER_COUNT; i++)
    self->gains[i] += port->traffic->gains[i];
  if (cycle >= self->window_start + self->window) end_window(self, cycle);
  self->last_cycle = cycle;
}

// ---- The host ----

static uint32_t row_of(struct timeline *self, uint32_t stream, uint32_t legacy_row) {
  if (!self->has_begun) begin_file(self);
  while (self->named_streams < stream) {
    char name[24];
    (void)snprintf(name, sizeof name, "Stream %u", ++self->named_streams);
    add_name(self, "thread", HOST, thread_id(HOST, FIRST_STREAM + self->named_streams), name);
  }
  return stream ? FIRST_STREAM + stream : legacy_row;
}

static void copied(struct observer *observer, const struct observed_copy *copy) {
  static const char *const names[] = {[COPY_TO_DEVICE] = "copy to device",
                                      [COPY_TO_HOST] = "copy to host",
                                      [COPY_ON_DEVICE] = "copy on device",
                                      [COPY_FILL] = "fill"};
  struct timeline *self = (struct timeline *)observer;
  if (copy->cycles == 0) return; // from the host to itself
  begin_span(self, HOST, row_of(self, copy->stream, COPIES), copy->start_cycle, copy->cycles);
  bytes_print(&self->file.pending, ",\"name\":\"%s\",\"args\":{\"bytes\":%zu}}", names[copy->kind],
              copy->width * copy->rows);
  recording_flush(&self->file);
}

static bool launch_begins(struct observer *observer, const struct observed_launch *launch) {
  struct timeline *self = (struct timeline *)observer;
  self->is_chosen = selects_launch(self->gpu->selection, launch, &self->launch_count);
  if (!self->is_chosen) return false;
  if (!self->has_begun) begin_file(self);
  self->launch_time = launch->start_cycle;
  self->last_cycle = self->window_start = self->window_count = 0;
  self->window = FIRST_WINDOW;
  return !self->file.has_failed;
}

static void end_cycles(struct timeline *self) {
  for (uint32_t sm = 0; sm < self->gpu->config->sms; sm++)
    for (uint32_t slot = 0; slot < MOST_SLOTS; slot++) end_block(self, sm, slot, self->last_cycle);
  if (self->last_cycle > self->window_start) end_window(self, self->last_cycle);
  end_window(self, self->last_cycle); // an empty one, so that counters fall to zero
}

static void launch_ends(struct observer *observer, const struct observed_launch *launch,
                        const struct observed_ending *ending) {
  struct timeline *self = (struct timeline *)observer;
  if (!self->is_chosen) return;
  if (self->last_cycle) end_cycles(self);
  json_t *figures = ending->statistics ? json_copy(ending->statistics) : json_object();
  json_object_del(figures, "config");
  set_count(figures, "launch", launch->number);
  if (ending->message) json_object_set_new(figures, "message", json_text(ending->message));
  begin_span(self, HOST, row_of(self, launch->stream, LAUNCHES), launch->start_cycle,
             ending->statistics ? ending->cycles : self->last_cycle);
  add_json(self, "name", json_text(readable_name(launch->code->name).text));
  add_json(self, "args", figures);
  bytes_add_text(&self->file.pending, "}");
  recording_flush(&self->file);
}

static void close_timeline(struct observer *observer) {
  recording_close(&((struct timeline *)observer)->file);
  free(observer);
}

struct observer *timeline_open(const struct observed_gpu *gpu, const char *path,
                               struct diagnostic *why) {
  struct timeline *self = calloc(1, sizeof *self + gpu->config->sms * sizeof *self->sms);
  if (self) {
    self->observer = (struct observer){.copied = copied,
                                       .launch_begins = launch_begins,
                                       .cycle = follow_cycle,
                                       .launch_ends = launch_ends,
                                       .close = close_timeline};
    self->gpu = gpu;
    bool is_ready = recording_init(&self->file, gpu->selection, path, "the timeline");
    self->file.trailer = "\n]}\n";
    if (is_ready) return &self->observer;
    close_timeline(&self->observer);
  }
  diagnose(why, "the host is out of memory");
  return NULL;
}
