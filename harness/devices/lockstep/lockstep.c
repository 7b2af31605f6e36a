// The `lockstep` device: the RTL, with the model checking it. Every answer is the RTL's.
#include "harness/devices/lockstep/lockstep.h"

#include <stdlib.h>

#include "harness/devices/lockstep/checker.h"
#include "harness/model/ieee.h"

struct lockstep {
  struct device device;
  struct device *rtl;
  struct checker *checker;
  struct diagnostic difference; // once there is one, the device stays stopped at it
};

static struct lockstep *self_of(struct device *device) { return (struct lockstep *)device; }

bool lockstep_observe(void *context, const struct retirement *port, uint64_t cycle,
                      struct diagnostic *diagnostic) {
  struct lockstep *self = context;
  if (!*self->difference.text && checker_observe(self->checker, port, cycle, &self->difference))
    return true;
  *diagnostic = self->difference;
  return false;
}

static bool write_to_model(struct checker *checker, uint32_t number, uint32_t value,
                           struct diagnostic *diagnostic) {
  if (number != ISA_HOST_COMMAND)
    return model_write_register(checker->model, number, value, diagnostic);
  // The model's launch ends when the RTL's does, so it needs no other command.
  if (value != ISA_COMMAND_START || checker->phase == PHASE_RUNNING) return true;
  if (!check_unread_ending(checker, diagnostic) ||
      !model_write_register(checker->model, number, value, diagnostic))
    return false;
  checker_start_launch(checker);
  return true;
}

static bool write_registers(struct device *device, uint32_t first, const uint32_t *values,
                            size_t count, struct diagnostic *diagnostic) {
  struct lockstep *self = self_of(device);
  for (uint32_t i = 0; i < count; i++)
    if (!write_to_model(self->checker, first + i, values[i], diagnostic)) return false;
  fenv_t environment = enter_ieee_environment(); // the RTL's clock runs during any access
  bool written = self->rtl->write_registers(self->rtl, first, values, count, diagnostic);
  fesetenv(&environment);
  return written;
}

static bool read_registers(struct device *device, uint32_t first, uint32_t *values, size_t count,
                           struct diagnostic *diagnostic) {
  struct lockstep *self = self_of(device);
  fenv_t environment = enter_ieee_environment();
  bool read = self->rtl->read_registers(self->rtl, first, values, count, diagnostic);
  fesetenv(&environment);
  return read && check_answers(self->checker, first, values, count, diagnostic);
}

static bool run(struct device *device, bool *busy, struct diagnostic *diagnostic) {
  struct lockstep *self = self_of(device);
  fenv_t environment = enter_ieee_environment();
  bool ran = self->rtl->run(self->rtl, busy, diagnostic);
  fesetenv(&environment);
  if (!ran || *busy || self->checker->phase != PHASE_RUNNING) return ran;
  return check_ending(self->checker, diagnostic);
}

static void close_device(struct device *device) {
  struct lockstep *self = self_of(device);
  self->rtl->close(self->rtl);
  checker_destroy(self->checker);
  free(self);
}

struct device *lockstep_device_wrap(struct device *rtl, const struct device_options *options,
                                    struct diagnostic *diagnostic) {
  struct lockstep *self = calloc(1, sizeof *self);
  if (!self) diagnose(diagnostic, "the host has no memory for lockstep");
  if (self) self->checker = checker_create(options, diagnostic);
  if (!self || !self->checker) {
    free(self);
    rtl->close(rtl);
    return NULL;
  }
  self->device = (struct device){.write_registers = write_registers,
                                 .read_registers = read_registers,
                                 .run = run,
                                 .close = close_device};
  device_use_host_dram(&self->device, options);
  self->rtl = rtl;
  rtl_device_observe(rtl, lockstep_observe, self);
  return &self->device;
}

struct device *lockstep_device_open(const struct device_options *options,
                                    struct diagnostic *diagnostic) {
  struct device *rtl = rtl_device_open(options, diagnostic);
  return rtl ? lockstep_device_wrap(rtl, options, diagnostic) : NULL;
}
