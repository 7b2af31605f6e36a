// The `model` device: the C reference model behind the device interface. With several host threads,
// each has a model of its own, and they take blocks from one grid.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "harness/devices/retirement.h"
#include "harness/model/model.h"

enum { CYCLES_A_RUN = 1 << 19 };

struct worker {
  struct model *model;
  pthread_t thread;
  bool has_thread;
};

struct model_device {
  struct device device;
  const struct port_tap *tap;
  uint32_t worker_count, working; // all, and those that share this launch
  struct model *shown;            // whose fault and warps the host reads
  _Atomic uint64_t next_block;
  struct worker workers[];
};

static struct model_device *self_of(struct device *device) { return (struct model_device *)device; }

// ---- Registers ----

// A listener needs one order of events.
static bool start(struct model_device *self, struct diagnostic *diagnostic) {
  struct model *first = self->shown = self->workers[0].model;
  first->listener = self->tap ? self->tap->listener : NULL;
  if (!model_write_register(first, ISA_HOST_COMMAND, ISA_COMMAND_START, diagnostic)) return false;
  self->working = first->listener ? 1 : self->worker_count;
  if (first->grid_blocks && first->grid_blocks < self->working)
    self->working = (uint32_t)first->grid_blocks;
  if (self->working == 1) return true;
  self->next_block = 0;
  for (uint32_t i = 0; i < self->working; i++) {
    struct model *model = self->workers[i].model;
    if (i && !model_write_register(model, ISA_HOST_COMMAND, ISA_COMMAND_START, diagnostic))
      return false;
    if (!model_share_launch(model, &self->next_block, self->working, diagnostic)) return false;
  }
  return true;
}

static bool is_busy(const struct model_device *self) {
  for (uint32_t i = 0; i < self->working; i++)
    if (self->workers[i].model->host[ISA_HOST_BUSY]) return true;
  return false;
}

// The first fault ends the launch for all.
static void spread_fault(struct model_device *self) {
  for (uint32_t i = self->working; i-- > 0;)
    if (self->workers[i].model->host[ISA_HOST_FAULT]) self->shown = self->workers[i].model;
  for (uint32_t i = 0; self->shown->host[ISA_HOST_FAULT] && i < self->working; i++)
    model_end_launch(self->workers[i].model, NULL, (struct fault){0});
}

static bool write_register(struct model_device *self, uint32_t number, uint32_t value,
                           struct diagnostic *diagnostic) {
  if (number == ISA_HOST_COMMAND && value == ISA_COMMAND_START)
    return is_busy(self) || start(self, diagnostic);
  for (uint32_t i = 0; i < self->worker_count; i++)
    if (!model_write_register(self->workers[i].model, number, value, diagnostic)) return false;
  if (number == ISA_HOST_COMMAND) spread_fault(self);
  return true;
}

static bool write_registers(struct device *device, uint32_t first, const uint32_t *values,
                            size_t count, struct diagnostic *diagnostic) {
  for (uint32_t i = 0; i < count; i++)
    if (!write_register(self_of(device), first + i, values[i], diagnostic)) return false;
  return true;
}

static uint32_t read_register(const struct model_device *self, uint32_t number) {
  if (number == ISA_HOST_BUSY) return is_busy(self);
  bool is_counter = number >= ISA_HOST_SM_COUNTERS; // of two words
  if (!is_counter && number != ISA_HOST_BLOCKS_DONE)
    return model_read_register(self->shown, number);
  uint64_t sum = 0;
  for (uint32_t i = 0; i < self->working; i++) {
    const struct model *model = self->workers[i].model;
    sum += model_read_register(model, is_counter ? number & ~1U : number);
    if (is_counter) sum += (uint64_t)model_read_register(model, number | 1) << 32;
  }
  return (uint32_t)(is_counter && number % 2 ? sum >> 32 : sum);
}

static bool read_registers(struct device *device, uint32_t first, uint32_t *values, size_t count,
                           struct diagnostic *diagnostic) {
  (void)diagnostic;
  for (uint32_t i = 0; i < count; i++) values[i] = read_register(self_of(device), first + i);
  return true;
}

void model_device_skip(struct device *device, const uint32_t blocks[3]) {
  struct model_device *self = self_of(device);
  for (uint32_t i = 0; i < self->worker_count; i++)
    memcpy(self->workers[i].model->skipped, blocks, sizeof self->workers[i].model->skipped);
}

// ---- Running ----

static void *work(void *model) {
  model_run(model, CYCLES_A_RUN);
  return NULL;
}

// No thread outlives the call. The caller's does the work of any that cannot be started.
static bool run(struct device *device, bool *busy, struct diagnostic *diagnostic) {
  (void)diagnostic;
  struct model_device *self = self_of(device);
  struct worker *end = self->workers + self->working;
  for (struct worker *worker = self->workers + 1; worker < end; worker++)
    worker->has_thread = worker->model->host[ISA_HOST_BUSY] &&
                         pthread_create(&worker->thread, NULL, work, worker->model) == 0;
  for (struct worker *worker = self->workers; worker < end; worker++)
    if (worker->has_thread)
      pthread_join(worker->thread, NULL);
    else
      work(worker->model);
  spread_fault(self);
  *busy = is_busy(self);
  return true;
}

static void close_device(struct device *device) {
  struct model_device *self = self_of(device);
  for (uint32_t i = 0; i < self->worker_count; i++) model_destroy(self->workers[i].model);
  free(self);
}

struct device *model_device_open(const struct device_options *options,
                                 struct diagnostic *diagnostic) {
  uint32_t count = options->threads ? options->threads : 1;
  struct model_device *self = calloc(1, sizeof *self + count * sizeof *self->workers);
  if (!self) {
    diagnose(diagnostic, "the host has no memory for the model");
    return NULL;
  }
  self->device = (struct device){.write_registers = write_registers,
                                 .read_registers = read_registers,
                                 .run = run,
                                 .close = close_device};
  device_use_host_dram(&self->device, options);
  self->tap = options->tap;
  self->worker_count = count;
  self->working = 1;
  for (uint32_t i = 0; i < count; i++) {
    self->workers[i].model =
        model_create(&options->config, options->dram, options->host_memory, diagnostic);
    if (self->workers[i].model) continue;
    close_device(&self->device);
    return NULL;
  }
  self->shown = self->workers[0].model;
  return &self->device;
}
