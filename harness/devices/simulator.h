// The Verilated RTL as C sees it. Each configuration's is a shared object with one function.
#pragma once
#include "harness/devices/retirement.h"

// Takes text in pieces that may end anywhere.
typedef void vcd_sink(void *context, const char *text, size_t size);

// The ports of rtl/heddle_gpu.sv, in place.
struct simulator {
  uint8_t *reset, *host_write, *observe;
  uint16_t *host_address;
  uint32_t *host_data_in;
  const uint32_t *host_data_out;
  const uint8_t *running;
  struct isa_host_in_record *link_in;
  const struct isa_host_out_record *link_out;
  struct isa_dram_in_record *dram_in;
  const struct isa_dram_out_record *dram_out;
  struct retirement retirement;

  const char *failure; // NULL until an assertion fails; then its file, line, instance and text

  void (*tick)(struct simulator *);             // one clock cycle
  void (*check_assertions)(struct simulator *); // from now on, if it was built with them
  // Gives the signals that changed since the last call as VCD; the first call gives a header too.
  // NULL unless the simulator was built with every signal.
  void (*dump_signals)(struct simulator *, vcd_sink *, void *context);
  void (*close)(struct simulator *);
};

typedef struct simulator *simulator_opener(void); // NULL if memory runs out
#define SIMULATOR_OPENER "heddle_simulator_open"
