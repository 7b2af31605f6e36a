#include "tests/support/rig.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <cmocka.h>

#include "asm/assembler.h"
#include "asm/base/array.h"
#include "harness/devices/config.h"

enum {
  CODE_BASE = 0x1000,
  CONSTANT_BASE = 0x100000,
  LOCAL_BASE = RIG_GLOBAL_BYTES,
  AMPLE_CYCLES = 2000000,
};

static void require(struct rig *rig, bool succeeded) {
  if (!succeeded) fail_msg("%s", rig->diagnostic.text);
}

static size_t dram_bytes(const struct rig *rig) { return isa_dram_bytes(&rig->options.config); }

struct rig *rig_open(device_opener *open, const char *config) {
  struct rig *rig = calloc(1, sizeof *rig);
  if (!rig || setenv("HEDDLE_ASSERTIONS", "1", false) != 0) abort();
  require(rig, config_resolve(config, &rig->options.config, &rig->diagnostic));
  uint32_t *dram = mmap(NULL, dram_bytes(rig), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  assert_ptr_not_equal(dram, MAP_FAILED);
  rig->options.dram = (uint8_t *)dram;
  rig->data = dram + RIG_DATA / 4;
  rig->constants = dram + CONSTANT_BASE / 4;
  rig->host = aligned_alloc(HOST_PAGE_BYTES, RIG_HOST_BYTES);
  rig->host_span = (struct span){(uintptr_t)rig->host, RIG_HOST_BYTES};
  if (!rig->host || !host_memory_add(&rig->host_memory, &rig->host_span, true)) abort();
  memset(rig->host, 0, RIG_HOST_BYTES);
  rig->options.host_memory = &rig->host_memory;
  rig->device = open(&rig->options, &rig->diagnostic);
  require(rig, rig->device);
  return rig;
}

void rig_close(struct rig *rig) {
  rig->device->close(rig->device);
  munmap(rig->options.dram, dram_bytes(rig));
  host_memory_remove(&rig->host_memory, &rig->host_span);
  free(rig->host);
  free(rig);
}

int rig_tear_down(void **state) {
  if (*state) rig_close(*state);
  return 0;
}

void rig_load(struct rig *rig, const uint64_t *code, size_t length) {
  require(rig, rig->device->write_memory(rig->device, CODE_BASE, code, length * sizeof *code,
                                         &rig->diagnostic));
  rig->code_length = (uint32_t)length;
}

void rig_assemble(struct rig *rig, const char *body) {
  char *text = NULL;
  assert_true(asprintf(&text, ".kernel test\n.param u32 *data, u32 *host\n%s\n.end\n", body) > 0);
  struct module module;
  require(rig, assemble("test.s", text, strlen(text), &module, &rig->diagnostic));
  const struct kernel *kernel = &module.kernels[0];
  rig_load(rig, kernel->code, kernel->code_length);
  for (size_t i = 0; i < kernel->literal_count; i++)
    rig->constants[ISA_BANK_LITERALS / 4 + i] = kernel->literals[i];
  rig->registers = kernel->registers;
  module_clear(&module);
  free(text);
}

uint32_t rig_read(struct rig *rig, uint32_t number) {
  uint32_t value = 0;
  require(rig, rig->device->read_registers(rig->device, number, &value, 1, &rig->diagnostic));
  return value;
}

void rig_write(struct rig *rig, uint32_t number, uint32_t value) {
  require(rig, rig->device->write_registers(rig->device, number, &value, 1, &rig->diagnostic));
}

static uint32_t or_else(uint32_t value, uint32_t otherwise) { return value ? value : otherwise; }

void rig_start(struct rig *rig, struct rig_launch launch) {
  for (uint32_t axis = 0; axis < 3; axis++) {
    rig_write(rig, ISA_HOST_GRID_X + axis, or_else(launch.grid[axis], 1));
    rig_write(rig, ISA_HOST_BLOCK_X + axis, or_else(launch.block[axis], 1));
  }
  uint32_t registers = or_else(launch.registers, or_else(rig->registers, 1));
  rig_write(rig, ISA_HOST_REGISTERS, registers + registers % 2);
  rig_write(rig, ISA_HOST_SHARED_BYTES, launch.shared_bytes);
  rig_write(rig, ISA_HOST_LOCAL_BYTES, launch.local_bytes);
  rig_write(rig, ISA_HOST_LOCAL_BASE, LOCAL_BASE);
  rig_write(rig, ISA_HOST_CODE_BASE, CODE_BASE);
  rig_write(rig, ISA_HOST_CODE_LENGTH, rig->code_length);
  rig_write(rig, ISA_HOST_CONSTANT_BASE, CONSTANT_BASE);
  rig_write(rig, ISA_HOST_CONSTANT_BYTES, RIG_CONSTANT_BYTES);
  rig_write(rig, ISA_HOST_GLOBAL_BYTES, RIG_GLOBAL_BYTES);
  rig_write(rig, ISA_HOST_MAX_CYCLES, or_else(launch.max_cycles, AMPLE_CYCLES));
  rig_write(rig, ISA_HOST_MAX_CYCLES_HI, 0);
  rig_write(rig, ISA_HOST_SEED, launch.seed);
  rig_write(rig, ISA_HOST_HOST_PORT, launch.has_host_port);
  rig_write(rig, ISA_HOST_KEEPS_L2, rig->keeps_l2);

  const uint64_t pointers[] = {(uint64_t)RIG_POINTER_HIGH << 32 | (ISA_GLOBAL_WINDOW + RIG_DATA),
                               rig->host_span.start};
  memcpy(&rig->constants[ISA_BANK_PARAMETERS / 4], pointers, sizeof pointers);
  rig->constants[ISA_BANK_POINTER_HIGH / 4] = RIG_POINTER_HIGH;
  require(rig, rig->device->write_registers(rig->device, ISA_HOST_BANK, rig->constants,
                                            ISA_BANK_BYTES / 4, &rig->diagnostic));
  rig_write(rig, ISA_HOST_COMMAND, ISA_COMMAND_START);
}

// Lockstep checks the fault and the counters as they are read. SM 0 is left selected.
static bool reads_ending(struct rig *rig) {
  struct device *device = rig->device;
  struct diagnostic *why = &rig->diagnostic;
  uint32_t fault[ISA_HOST_FAULT_DETAIL_HI - ISA_HOST_FAULT + 1], counters[2 * ISA_SM_COUNTER_COUNT];
  bool sound = device->read_registers(device, ISA_HOST_FAULT, fault, COUNT_OF(fault), why);
  for (uint32_t sm = rig->options.config.sms; sound && sm--;)
    sound = device->write_registers(device, ISA_HOST_WARP_SELECT, &(uint32_t){sm * ISA_SM_STRIDE},
                                    1, why) &&
            device->read_registers(device, ISA_HOST_SM_COUNTERS, counters, COUNT_OF(counters), why);
  return sound;
}

static bool finishes(struct rig *rig) {
  struct device *device = rig->device;
  for (uint32_t running = 1; running;)
    if (!device->run(device, device->slice_cycles, &running, &rig->diagnostic)) return false;
  return reads_ending(rig);
}

void rig_wait(struct rig *rig) { require(rig, finishes(rig)); }

bool rig_try(struct rig *rig, struct rig_launch launch) {
  rig_start(rig, launch);
  return finishes(rig);
}

enum isa_fault rig_run(struct rig *rig, struct rig_launch launch) {
  require(rig, rig_try(rig, launch));
  return rig_read(rig, ISA_HOST_FAULT);
}
