// What the devices share: the bounds of DRAM, and the way to it where it is the host's own memory.
#include "harness/devices/device.h"

#include <inttypes.h>
#include <string.h>

bool device_check_range(const struct device *device, uint64_t address, size_t size,
                        struct diagnostic *why) {
  return (address <= device->dram_bytes && size <= device->dram_bytes - address) ||
         diagnose(why, "%zu bytes at %#" PRIx64 " do not lie in DRAM", size, address);
}

static bool write_memory(struct device *device, uint64_t address, const void *bytes, size_t size,
                         struct diagnostic *why) {
  if (!device_check_range(device, address, size, why)) return false;
  if (size) memcpy(device->dram + address, bytes, size);
  return true;
}

static bool read_memory(struct device *device, uint64_t address, void *bytes, size_t size,
                        struct diagnostic *why) {
  if (!device_check_range(device, address, size, why)) return false;
  if (size) memcpy(bytes, device->dram + address, size);
  return true;
}

void device_use_host_dram(struct device *device, const struct device_options *options) {
  device->dram = options->dram;
  device->dram_bytes = isa_dram_bytes(&options->config);
  device->write_memory = write_memory;
  device->read_memory = read_memory;
}
