// The `model` device: the C reference model behind the device interface. Each slot's launch has a
// whole chip to itself, and they take turns.
#include <stdlib.h>
#include <sys/param.h>

#include "harness/devices/device.h"
#include "harness/devices/retirement.h"
#include "harness/model/team.h"

// Turns are short, since one launch may be waiting for another.
enum { SLICE_CYCLES = 1 << 19, TURN_CYCLES = 1 << 12 };

struct model_device {
  struct device device;
  struct device_options options;
  struct team *teams[ISA_MAX_LAUNCHES]; // each is NULL until its slot is first selected
  uint32_t slot;
};

static struct model_device *self_of(struct device *device) { return (struct model_device *)device; }

static uint32_t running_slots(const struct model_device *self) {
  uint32_t running = 0;
  for (uint32_t slot = 0; slot < self->device.slots; slot++)
    if (self->teams[slot] && team_is_busy(self->teams[slot])) running |= 1U << slot;
  return running;
}

// ---- Registers ----

static bool select_slot(struct model_device *self, uint32_t slot, struct diagnostic *why) {
  const struct device_options *options = &self->options;
  if (slot >= self->device.slots) slot = 0;
  if (!self->teams[slot])
    self->teams[slot] = team_create(MAX(options->threads, 1), &options->config, options->dram,
                                    options->host_memory, why);
  if (self->teams[slot]) self->slot = slot;
  return self->teams[slot] != NULL;
}

static bool write_register(struct model_device *self, uint32_t number, uint32_t value,
                           struct diagnostic *why) {
  struct team *team = self->teams[self->slot];
  const struct port_tap *tap = self->options.tap;
  if (number == ISA_HOST_LAUNCH_SELECT) return select_slot(self, value, why);
  if (number != ISA_HOST_COMMAND || value != ISA_COMMAND_START)
    return team_write_register(team, number, value, why);
  return team_is_busy(team) ||
         team_start(team, tap ? tap->listeners[self->slot] : NULL, self->device.clock, why);
}

static bool write_registers(struct device *device, uint32_t first, const uint32_t *values,
                            size_t count, struct diagnostic *why) {
  for (uint32_t i = 0; i < count; i++)
    if (!write_register(self_of(device), first + i, values[i], why)) return false;
  return true;
}

static uint32_t read_register(const struct model_device *self, uint32_t number) {
  if (number == ISA_HOST_BUSY) return running_slots(self) != 0;
  if (number == ISA_HOST_RUNNING) return running_slots(self);
  return team_read_register(self->teams[self->slot], number);
}

static bool read_registers(struct device *device, uint32_t first, uint32_t *values, size_t count,
                           struct diagnostic *why) {
  (void)why;
  for (uint32_t i = 0; i < count; i++) values[i] = read_register(self_of(device), first + i);
  return true;
}

void model_device_skip(struct device *device, const uint32_t blocks[3]) {
  team_skip(self_of(device)->teams[0], blocks);
}

// ---- Running ----

// Returns the cycles of the longest.
static uint64_t give_turns(struct model_device *self, uint32_t slots, uint64_t cycles) {
  uint64_t longest = 0;
  EACH_BIT(slot, slots) {
    const uint64_t taken = team_run(self->teams[slot], cycles);
    longest = MAX(longest, taken);
  }
  return longest;
}

static bool run(struct device *device, uint64_t cycles, uint32_t *running, struct diagnostic *why) {
  (void)why;
  struct model_device *self = self_of(device);
  const uint32_t slots = running_slots(self);
  const uint64_t until = device->clock + cycles,
                 turn = count_bits(slots) > 1 ? TURN_CYCLES : cycles;
  while (slots && running_slots(self) == slots && device->clock < until)
    device->clock += give_turns(self, slots, MIN(turn, until - device->clock));
  *running = running_slots(self);
  return true;
}

static void close_device(struct device *device) {
  for (uint32_t slot = 0; slot < device->slots; slot++) team_destroy(self_of(device)->teams[slot]);
  free(device);
}

struct device *model_device_open(const struct device_options *options, struct diagnostic *why) {
  struct model_device *self = calloc(1, sizeof *self);
  if (!self) {
    diagnose(why, "the host has no memory for the model");
    return NULL;
  }
  self->device = (struct device){.write_registers = write_registers,
                                 .read_registers = read_registers,
                                 .run = run,
                                 .close = close_device,
                                 .slots = isa_launch_slots(&options->config),
                                 .slice_cycles = SLICE_CYCLES};
  device_use_host_dram(&self->device, options);
  self->options = *options;
  if (select_slot(self, 0, why)) return &self->device;
  close_device(&self->device);
  return NULL;
}
