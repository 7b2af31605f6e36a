// The `rtl` device: clocks the Verilated GPU and the DRAM model, and drives the host port.
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "harness/devices/dram.h"
#include "harness/devices/simulator.h"
#include "harness/devices/simulator_cache.h"

enum { RESET_CYCLES = 8, HOST_PORT_LATENCY = 4, CYCLES_A_RUN = 20000 };

struct rtl_device {
  struct device device;
  struct simulator *simulator;
  struct dram *dram;
  uint8_t *bytes;
  size_t size;
  retirement_observer *observer;
  void *observer_context;
  struct port_tap *tap;
  uint64_t cycle; // of the launch
};

static struct rtl_device *rtl_of(struct device *device) { return (struct rtl_device *)device; }

static bool is_tapped(const struct rtl_device *rtl) { return rtl->tap && rtl->tap->observer; }

static bool tick(struct rtl_device *rtl, struct diagnostic *why) {
  struct simulator *gpu = rtl->simulator;
  gpu->tick(gpu);
  if (!dram_tick(rtl->dram, gpu->dram_out, gpu->dram_in))
    return diagnose(why, "the RTL broke DRAM's rules: %s", dram_error(rtl->dram));
  if (!*gpu->busy) {
    rtl->cycle = 0;
    return true;
  }
  rtl->cycle++;
  // The tap goes first, so that a recording holds the cycle at which lockstep stops.
  if (is_tapped(rtl) && !rtl->tap->observer(rtl->tap->context, &gpu->retirement, rtl->cycle, why))
    return false;
  return !rtl->observer || rtl->observer(rtl->observer_context, &gpu->retirement, rtl->cycle, why);
}

static bool let_port_settle(struct rtl_device *rtl, struct diagnostic *why) {
  for (int i = 0; i < HOST_PORT_LATENCY; i++)
    if (!tick(rtl, why)) return false;
  return true;
}

static bool write_registers(struct device *device, uint32_t first, const uint32_t *values,
                            size_t count, struct diagnostic *why) {
  struct rtl_device *rtl = rtl_of(device);
  struct simulator *gpu = rtl->simulator;
  bool sound = true;
  *gpu->observe = rtl->observer || is_tapped(rtl); // in time for a launch, which a write starts
  *gpu->host_write = 1;
  for (size_t i = 0; sound && i < count; i++) {
    *gpu->host_address = (uint16_t)(first + i);
    *gpu->host_data_in = values[i];
    sound = tick(rtl, why);
  }
  *gpu->host_write = 0;
  return sound && let_port_settle(rtl, why);
}

static bool read_registers(struct device *device, uint32_t first, uint32_t *values, size_t count,
                           struct diagnostic *why) {
  struct rtl_device *rtl = rtl_of(device);
  for (size_t i = 0; i < count; i++) {
    *rtl->simulator->host_address = (uint16_t)(first + i);
    if (!let_port_settle(rtl, why)) return false;
    values[i] = *rtl->simulator->host_data_out;
  }
  return true;
}

static bool is_in_dram(const struct rtl_device *rtl, uint32_t address, size_t size,
                       struct diagnostic *why) {
  return (address <= rtl->size && size <= rtl->size - address) ||
         diagnose(why, "%zu bytes at %#x do not lie in DRAM", size, address);
}

static bool write_memory(struct device *device, uint32_t address, const void *bytes, size_t size,
                         struct diagnostic *why) {
  if (!is_in_dram(rtl_of(device), address, size, why)) return false;
  memmove(rtl_of(device)->bytes + address, bytes, size);
  return true;
}

static bool read_memory(struct device *device, uint32_t address, void *bytes, size_t size,
                        struct diagnostic *why) {
  if (!is_in_dram(rtl_of(device), address, size, why)) return false;
  memmove(bytes, rtl_of(device)->bytes + address, size);
  return true;
}

static bool run(struct device *device, bool *busy, struct diagnostic *why) {
  struct rtl_device *rtl = rtl_of(device);
  struct simulator *gpu = rtl->simulator;
  for (int i = 0; i < CYCLES_A_RUN && *gpu->busy; i++)
    if (!tick(rtl, why)) return false;
  *busy = *gpu->busy;
  return true;
}

static void close_device(struct device *device) {
  struct rtl_device *rtl = rtl_of(device);
  // Verilator's tracer cannot be closed once its static data is gone, as it is when a program
  // exits.
  if (rtl->simulator && !rtl->simulator->dump_signals) rtl->simulator->close(rtl->simulator);
  if (rtl->dram) dram_close(rtl->dram);
  free(rtl);
}

// The library stays loaded: Verilator keeps state for each thread, which would outlive it.
static struct simulator *open_simulator(const struct device_options *options,
                                        struct diagnostic *why) {
  bool every_signal = options->tap && options->tap->wants_every_signal;
  char *path = simulator_cache_find(&options->config, every_signal, why);
  if (!path) return NULL;
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  simulator_opener *opener = library ? (simulator_opener *)dlsym(library, SIMULATOR_OPENER) : NULL;
  struct simulator *simulator = opener ? opener() : NULL;
  if (!opener)
    diagnose(why, "cannot load the simulator (%s): remove %s to build it again", dlerror(), path);
  else if (!simulator)
    diagnose(why, "the host has no memory for the simulator");
  free(path);
  return simulator;
}

struct device *rtl_device_open(const struct device_options *options, struct diagnostic *why) {
  struct rtl_device *rtl = calloc(1, sizeof *rtl);
  if (rtl) rtl->dram = dram_open(options->dram, &options->config);
  if (!rtl || !rtl->dram) {
    free(rtl);
    diagnose(why, "the host is out of memory");
    return NULL;
  }
  rtl->device = (struct device){.write_registers = write_registers,
                                .read_registers = read_registers,
                                .write_memory = write_memory,
                                .read_memory = read_memory,
                                .run = run,
                                .close = close_device};
  dram_vary(rtl->dram, options->delay_seed);
  rtl->bytes = options->dram;
  rtl->size = isa_dram_bytes(&options->config);
  rtl->simulator = open_simulator(options, why);
  if (!rtl->simulator) {
    close_device(&rtl->device);
    return NULL;
  }
  rtl->tap = options->tap;
  if (rtl->tap) rtl->tap->simulator = rtl->simulator;
  *rtl->simulator->host_write = 0;
  memset(rtl->simulator->dram_in, 0,
         options->config.dram_channels * sizeof *rtl->simulator->dram_in);
  *rtl->simulator->reset = 1;
  for (int i = 0; i < RESET_CYCLES; i++) rtl->simulator->tick(rtl->simulator);
  *rtl->simulator->reset = 0;
  if (let_port_settle(rtl, why)) return &rtl->device;
  close_device(&rtl->device);
  return NULL;
}

void rtl_device_observe(struct device *device, retirement_observer *observer, void *context) {
  struct rtl_device *rtl = rtl_of(device);
  rtl->observer = observer;
  rtl->observer_context = context;
}
