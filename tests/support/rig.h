// A bare device with a fixed memory map, for tests that need its registers and faults.
// What goes wrong here fails the cmocka test.
#pragma once
#include "harness/devices/device.h"
#include "harness/model/host_memory.h"

// A kernel finds the generic address of the data in c[0x100], its first parameter, and that of the
// host's memory in its second.
enum {
  RIG_POINTER_HIGH = 7,
  RIG_HOST_BYTES = 2 * HOST_PAGE_BYTES,
  RIG_DATA = 0x200000, // in DRAM
  RIG_DATA_WORDS = 0x10000,
  RIG_GLOBAL_BYTES = 3 * ISA_GLOBAL_GRANULE,
  RIG_CONSTANT_BYTES = ISA_BANK_BYTES + 0x400,
};

// A size of zero is one.
struct rig_launch {
  uint32_t grid[3], block[3];
  uint32_t registers; // zero for as many as the assembler counted
  uint32_t shared_bytes, local_bytes;
  uint32_t max_cycles; // zero for ample
  uint32_t seed;       // of the order of blocks and warps
  bool has_host_port;
};

struct rig {
  struct device *device;
  struct device_options options;
  uint32_t *data;      // in DRAM
  uint32_t *constants; // in DRAM; the bank is written from their start
  uint32_t *host;      // in the host, which lets kernels reach just these bytes
  struct span host_span;
  struct host_memory host_memory;
  uint32_t code_length, registers;
  bool keeps_l2; // so that DRAM is right only after a sweep
  struct diagnostic diagnostic;
};

typedef struct device *device_opener(const struct device_options *, struct diagnostic *);

struct rig *rig_open(device_opener *, const char *config);
void rig_close(struct rig *);
int rig_tear_down(void **state); // for a cmocka group whose state is a rig

void rig_load(struct rig *, const uint64_t *code, size_t length);

// Assembles and loads a kernel's body, in which `data` and `host` are the parameters.
void rig_assemble(struct rig *, const char *body);

// Launches, and waits. Returns false, with the rig's diagnostic, if the device fails.
bool rig_try(struct rig *, struct rig_launch);

// Launches, and returns the fault.
enum isa_fault rig_run(struct rig *, struct rig_launch);

void rig_start(struct rig *, struct rig_launch);
void rig_wait(struct rig *);
uint32_t rig_read(struct rig *, uint32_t number);
void rig_write(struct rig *, uint32_t number, uint32_t value);
