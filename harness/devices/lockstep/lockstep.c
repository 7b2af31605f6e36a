// The `lockstep` device: the RTL, with a checker for each slot's launch. Every answer is the RTL's.
#include "harness/devices/lockstep/lockstep.h"

#include <stdlib.h>
#include <string.h>

#include "harness/devices/lockstep/checker.h"
#include "harness/model/ieee.h"

struct lockstep {
  struct device device;
  struct device *rtl;
  struct shadow *shadow;
  struct checker *checkers[ISA_MAX_LAUNCHES];
  struct checker *selected;
  struct span dropped;          // by the last sweep, so the host may be writing there
  struct diagnostic difference; // once there is one, the device stays stopped at it
  fenv_t callers_environment;
};

static struct lockstep *self_of(struct device *device) { return (struct lockstep *)device; }

bool lockstep_observe(void *context, const struct retirement *port, struct diagnostic *why) {
  struct lockstep *self = context;
  for (uint32_t slot = 0; slot < self->device.slots && !*self->difference.text; slot++)
    if (port->launches[slot].valid)
      (void)checker_observe(self->checkers[slot], port, &port->launches[slot], &self->difference);
  if (*self->difference.text) *why = self->difference;
  return !*self->difference.text;
}

// The RTL's clock runs during any call, and the model with it.
static struct device *enter_rtl(struct lockstep *self) {
  self->callers_environment = enter_ieee_environment();
  return self->rtl;
}

static bool leave_rtl(struct lockstep *self, bool is_sound) {
  fesetenv(&self->callers_environment);
  self->device.clock = self->rtl->clock;
  return is_sound;
}

static bool is_any_running(const struct lockstep *self) {
  for (uint32_t slot = 0; slot < self->device.slots; slot++)
    if (self->checkers[slot]->phase == PHASE_RUNNING) return true;
  return false;
}

// ---- What the host does to DRAM ----

static bool lacks_memory(struct diagnostic *why) {
  return diagnose(why, "the host has no memory for lockstep");
}

static bool take_host_writes(struct lockstep *self, struct diagnostic *why) {
  return shadow_take_host_writes(self->shadow, self->dropped) || lacks_memory(why);
}

static bool end_host_writes(struct lockstep *self, struct diagnostic *why) {
  const bool is_taken = take_host_writes(self, why);
  self->dropped = (struct span){0};
  return is_taken;
}

static bool sweep(struct device *device, struct span span, bool drops, struct diagnostic *why) {
  struct lockstep *self = self_of(device);
  if (!take_host_writes(self, why)) return false;
  struct device *rtl = enter_rtl(self);
  if (!leave_rtl(self, rtl->sweep(rtl, span, drops, why))) return false;
  if (!drops) return check_dram(self->selected, span, why);
  if (!is_any_running(self)) shadow_forget(self->shadow, span);
  self->dropped = span;
  return true;
}

// ---- Registers ----

static bool write_to_model(struct lockstep *self, uint32_t number, uint32_t value,
                           struct diagnostic *why) {
  if (number == ISA_HOST_LAUNCH_SELECT)
    self->selected = self->checkers[value < self->device.slots ? value : 0];
  struct checker *checker = self->selected;
  if (number != ISA_HOST_COMMAND) return model_write_register(checker->model, number, value, why);
  // The model's launch ends when the RTL's does, so it needs no other command.
  if (value != ISA_COMMAND_START || checker->phase == PHASE_RUNNING) return true;
  if (!check_unread_ending(checker, why) || !end_host_writes(self, why) ||
      !model_write_register(checker->model, number, value, why))
    return false;
  checker_start_launch(checker);
  return true;
}

static bool write_registers(struct device *device, uint32_t first, const uint32_t *values,
                            size_t count, struct diagnostic *why) {
  struct lockstep *self = self_of(device);
  for (uint32_t i = 0; i < count; i++)
    if (!write_to_model(self, first + i, values[i], why)) return false;
  struct device *rtl = enter_rtl(self);
  return leave_rtl(self, rtl->write_registers(rtl, first, values, count, why));
}

static bool read_registers(struct device *device, uint32_t first, uint32_t *values, size_t count,
                           struct diagnostic *why) {
  struct lockstep *self = self_of(device);
  struct device *rtl = enter_rtl(self);
  return leave_rtl(self, rtl->read_registers(rtl, first, values, count, why)) &&
         check_answers(self->selected, first, values, count, why);
}

// ---- Running ----

// A launch that does not keep the L2 has left everything in DRAM.
static bool end_launch(struct lockstep *self, struct checker *checker, struct diagnostic *why) {
  checker_end_launch(checker);
  if (checker->model->host[ISA_HOST_KEEPS_L2] || is_any_running(self)) return true;
  const struct span all = {0, self->device.dram_bytes};
  const bool is_same = check_dram(checker, all, why);
  shadow_forget(self->shadow, all);
  return is_same;
}

static bool run(struct device *device, uint64_t cycles, uint32_t *running, struct diagnostic *why) {
  struct lockstep *self = self_of(device);
  if (!end_host_writes(self, why)) return false;
  struct device *rtl = enter_rtl(self);
  if (!leave_rtl(self, rtl->run(rtl, cycles, running, why))) return false;
  for (uint32_t slot = 0; slot < device->slots; slot++) {
    struct checker *checker = self->checkers[slot];
    const bool has_ended = checker->phase == PHASE_RUNNING && !(*running >> slot & 1);
    if (has_ended && !end_launch(self, checker, why)) return false;
  }
  return true;
}

// ---- Opening and closing ----

static void close_device(struct device *device) {
  struct lockstep *self = self_of(device);
  self->rtl->close(self->rtl);
  for (uint32_t slot = 0; slot < device->slots; slot++) checker_destroy(self->checkers[slot]);
  shadow_destroy(self->shadow);
  free(self);
}

struct device *lockstep_device_wrap(struct device *rtl, const struct device_options *options,
                                    struct diagnostic *why) {
  struct lockstep *self = calloc(1, sizeof *self);
  if (!self) {
    rtl->close(rtl);
    lacks_memory(why);
    return NULL;
  }
  self->device = (struct device){.write_registers = write_registers,
                                 .read_registers = read_registers,
                                 .run = run,
                                 .close = close_device,
                                 .slots = rtl->slots,
                                 .clock = rtl->clock,
                                 .slice_cycles = rtl->slice_cycles,
                                 .sweep = sweep};
  device_use_host_dram(&self->device, options);
  self->rtl = rtl;
  self->shadow = shadow_create(&options->config, options->dram);
  bool is_whole = self->shadow || lacks_memory(why);
  for (uint32_t slot = 0; is_whole && slot < rtl->slots; slot++) {
    self->checkers[slot] = checker_create(options, self->shadow, why);
    is_whole = self->checkers[slot] != NULL;
  }
  if (!is_whole) {
    close_device(&self->device);
    return NULL;
  }
  self->selected = self->checkers[0];
  shadow_use_managed(self->shadow, options->managed);
  rtl_device_observe(rtl, lockstep_observe, self);
  return &self->device;
}

struct device *lockstep_device_open(const struct device_options *options, struct diagnostic *why) {
  struct device_options checked = *options;
  const char *wish = getenv("HEDDLE_ASSERTIONS");
  checked.checks_assertions = wish && *wish && strcmp(wish, "0") != 0;
  struct device *rtl = rtl_device_open(&checked, why);
  return rtl ? lockstep_device_wrap(rtl, options, why) : NULL;
}
