// The `rtl` device: clocks the Verilated GPU with its DRAM and its link to the host, and drives its
// registers.
#include <stdlib.h>
#include <string.h>

#include "harness/devices/cache/simulator_cache.h"
#include "harness/devices/dram.h"
#include "harness/devices/host_link.h"
#include "harness/devices/simulator.h"

enum { RESET_CYCLES = 8, REGISTER_LATENCY = 4, CYCLES_A_RUN = 20000 };

struct rtl_device {
  struct device device;
  struct simulator *simulator;
  struct dram *dram;
  struct host_link link;
  retirement_observer *observer;
  void *observer_context;
  struct port_tap *tap;
  uint64_t cycle; // of the launch
};

static struct rtl_device *rtl_of(struct device *device) { return (struct rtl_device *)device; }

static bool is_tapped(const struct rtl_device *rtl) { return rtl->tap && rtl->tap->observer; }

static bool tick(struct rtl_device *rtl, struct diagnostic *why) {
  struct simulator *gpu = rtl->simulator;
  host_link_tick(&rtl->link, gpu->link_out, gpu->link_in);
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

static bool let_registers_settle(struct rtl_device *rtl, struct diagnostic *why) {
  for (int i = 0; i < REGISTER_LATENCY; i++)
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
  return sound && let_registers_settle(rtl, why);
}

static bool read_registers(struct device *device, uint32_t first, uint32_t *values, size_t count,
                           struct diagnostic *why) {
  struct rtl_device *rtl = rtl_of(device);
  for (size_t i = 0; i < count; i++) {
    *rtl->simulator->host_address = (uint16_t)(first + i);
    if (!let_registers_settle(rtl, why)) return false;
    values[i] = *rtl->simulator->host_data_out;
  }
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
  // A simulator with every signal is left open: as a program exits, its tracer's static data may
  // already be gone.
  if (rtl->simulator && !rtl->simulator->dump_signals) rtl->simulator->close(rtl->simulator);
  if (rtl->dram) dram_close(rtl->dram);
  free(rtl);
}

static struct simulator *open_simulator(const struct device_options *options,
                                        struct diagnostic *why) {
  bool every_signal = options->tap && options->tap->wants_every_signal;
  char *path = simulator_cache_find(&options->config, every_signal, why);
  simulator_opener *opener =
      path ? (simulator_opener *)simulator_load(path, SIMULATOR_OPENER, why) : NULL;
  free(path);
  struct simulator *simulator = opener ? opener() : NULL;
  if (opener && !simulator) diagnose(why, "the host has no memory for the simulator");
  return simulator;
}

static bool reset(struct rtl_device *rtl, uint32_t dram_channels, struct diagnostic *why) {
  struct simulator *gpu = rtl->simulator;
  *gpu->host_write = 0;
  *gpu->link_in = (struct isa_host_in_record){0};
  memset(gpu->dram_in, 0, dram_channels * sizeof *gpu->dram_in);
  *gpu->reset = 1;
  for (int i = 0; i < RESET_CYCLES; i++) gpu->tick(gpu);
  *gpu->reset = 0;
  return let_registers_settle(rtl, why);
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
                                .run = run,
                                .close = close_device};
  device_use_host_dram(&rtl->device, options);
  dram_vary(rtl->dram, options->delay_seed);
  rtl->simulator = open_simulator(options, why);
  if (!rtl->simulator) {
    close_device(&rtl->device);
    return NULL;
  }
  rtl->link.memory = options->host_memory;
  rtl->link.latency = options->config.host_link_latency;
  rtl->link.bytes_a_cycle = options->config.host_link_bytes;
  rtl->simulator->retirement.host_outcome = &rtl->link.last;
  rtl->tap = options->tap;
  if (rtl->tap) rtl->tap->simulator = rtl->simulator;
  if (reset(rtl, options->config.dram_channels, why)) return &rtl->device;
  close_device(&rtl->device);
  return NULL;
}

void rtl_device_observe(struct device *device, retirement_observer *observer, void *context) {
  struct rtl_device *rtl = rtl_of(device);
  rtl->observer = observer;
  rtl->observer_context = context;
}
