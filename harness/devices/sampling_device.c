// Runs a corner of each launch's grid on the RTL, and then the rest on the model. Both work in the
// same DRAM. Counters are the RTL's alone, unless it had no part in the launch.
#include <stdlib.h>
#include <string.h>

#include "harness/devices/device.h"

struct sampling_device {
  struct device device;
  struct device *rtl, *model;
  struct device *current; // the one that is running, or that ran last
  uint32_t sample[3];
  bool has_rest;
  bool is_cached;         // the RTL has run since its L2 was emptied
  uint32_t sample_blocks; // once they are done and the model has taken over
};

static struct sampling_device *self_of(struct device *device) {
  return (struct sampling_device *)device;
}

static bool sweep(struct device *device, struct span span, bool drops, struct diagnostic *why) {
  struct sampling_device *self = self_of(device);
  return !self->is_cached || self->rtl->sweep(self->rtl, span, drops, why);
}

// The model both reads and writes DRAM behind the L2.
static bool start(struct sampling_device *self, struct diagnostic *why) {
  const struct span all = {0, self->device.dram_bytes};
  if (self->current == self->model &&
      !(sweep(&self->device, all, false, why) && sweep(&self->device, all, true, why)))
    return false;
  self->is_cached = self->current == self->rtl;
  return self->current->write_registers(self->current, ISA_HOST_COMMAND,
                                        &(uint32_t){ISA_COMMAND_START}, 1, why);
}

// A kernel reads the grid's size from the bank, so it does not see the smaller one.
bool sampling_device_choose(struct device *device, const uint32_t sample[3], bool has_rest,
                            struct diagnostic *why) {
  struct sampling_device *self = self_of(device);
  memcpy(self->sample, sample, sizeof self->sample);
  model_device_skip(self->model, sample);
  self->has_rest = has_rest && sample[0];
  self->current = sample[0] ? self->rtl : self->model;
  self->sample_blocks = 0;
  return !self->has_rest || self->rtl->write_registers(self->rtl, ISA_HOST_GRID_X, sample, 3, why);
}

static bool write_registers(struct device *device, uint32_t first, const uint32_t *values,
                            size_t count, struct diagnostic *why) {
  struct sampling_device *self = self_of(device);
  if (first == ISA_HOST_COMMAND && values[0] == ISA_COMMAND_START) return start(self, why);
  if (first == ISA_HOST_COMMAND)
    return self->current->write_registers(self->current, first, values, count, why);
  return self->rtl->write_registers(self->rtl, first, values, count, why) &&
         self->model->write_registers(self->model, first, values, count, why);
}

static bool read_registers(struct device *device, uint32_t first, uint32_t *values, size_t count,
                           struct diagnostic *why) {
  struct sampling_device *self = self_of(device);
  struct device *from =
      first >= ISA_HOST_SM_COUNTERS && self->sample[0] ? self->rtl : self->current;
  if (!from->read_registers(from, first, values, count, why)) return false;
  if (first == ISA_HOST_BLOCKS_DONE) values[0] += self->sample_blocks;
  return true;
}

// The clock is the RTL's. A slice of the model's counts as one of those.
static bool run(struct device *device, uint64_t cycles, uint32_t *running, struct diagnostic *why) {
  struct sampling_device *self = self_of(device);
  struct device *current = self->current;
  const uint64_t scale = current->slice_cycles / device->slice_cycles, before = current->clock;
  if (!current->run(current, cycles * scale, running, why)) return false;
  device->clock += (current->clock - before) / scale;
  if (*running || !self->has_rest) return true;
  self->has_rest = false;
  uint32_t fault;
  if (!self->rtl->read_registers(self->rtl, ISA_HOST_FAULT, &fault, 1, why)) return false;
  if (fault != ISA_FAULT_NONE) return true;
  self->sample_blocks = self->sample[0] * self->sample[1] * self->sample[2];
  self->current = self->model;
  *running = 1;
  return start(self, why);
}

static void close_device(struct device *device) {
  struct sampling_device *self = self_of(device);
  self->rtl->close(self->rtl);
  if (self->model) self->model->close(self->model);
  free(self);
}

struct device *sampling_device_wrap(struct device *rtl, const struct device_options *options,
                                    struct diagnostic *why) {
  struct sampling_device *self = malloc(sizeof *self);
  if (!self) {
    rtl->close(rtl);
    diagnose(why, "the host is out of memory");
    return NULL;
  }
  *self = (struct sampling_device){.device = {.write_registers = write_registers,
                                              .read_registers = read_registers,
                                              .run = run,
                                              .close = close_device,
                                              .slots = 1,
                                              .slice_cycles = rtl->slice_cycles,
                                              .sweep = sweep},
                                   .rtl = rtl,
                                   .model = model_device_open(options, why),
                                   .current = rtl};
  device_use_host_dram(&self->device, options);
  if (self->model) return &self->device;
  close_device(&self->device);
  return NULL;
}
