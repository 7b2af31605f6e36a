// The launches that are on the device, each in a slot, and the simulated time that they make.
#pragma once
#include "asm/base/progress.h"
#include "harness/driver/work.h"
#include "isa/isa.h"

// Where a launch's own things lie, at the top of DRAM.
struct placement {
  struct span all;
  uint64_t code, local;
  uint64_t constants; // its module's, or a copy, where another launch has its bank in those
};

// A launch in its slot. It stays there once it has ended, until the slot's next.
struct run {
  struct launch launch;
  struct command *command; // the host's, of which it may be a descendant
  const uint8_t *parameters;
  uint32_t slot, stream, rank;
  uint64_t number; // from 1
  struct placement placement;
  heddle_dim3 measured; // the corner of the grid that is not left to the model
  uint64_t start_cycle, cycles;
  uint32_t neighbours; // launches that were on the chip beside it
  double host_seconds;
  bool is_stopped;

  // What the last look found.
  uint32_t blocks_done, sms, read_bytes;
  uint32_t quiet_looks; // since it finished a block or read much DRAM, or other work ended
  bool has_explained;
};

struct chip {
  struct run runs[ISA_MAX_LAUNCHES];
  uint32_t running;   // a bit for each slot
  uint32_t selected;  // the slot that the registers concern
  uint32_t started;   // launches, since none was running
  uint64_t origin;    // while some are, the simulated time is this plus the device's clock
  uint64_t free_from; // the latest end of any
  uint64_t next_look; // on the device's clock
  bool must_stop;
  struct progress progress;
  const struct kernel *resident_code; // what lies at the very top of DRAM
};

// ---- chip.c ----

uint32_t chip_slots(const heddle_gpu *);
uint64_t chip_now(const heddle_gpu *); // while a launch runs
heddle_status chip_select(heddle_gpu *, const struct run *);

// The slot in which this launch could start now, or NULL.
struct run *chip_find_slot(heddle_gpu *, const struct launch *);

// Starts a launch that has been described, no earlier than its start_cycle.
heddle_status chip_begin(heddle_gpu *, struct run *);

// Runs for a slice, but not past that time. Returns a bit for each launch that has ended; chip_end
// must follow for those. Other threads may queue more work meanwhile.
uint32_t chip_run(heddle_gpu *, uint64_t until, bool host_may_run);
void chip_end(heddle_gpu *, struct run *);
void chip_forget(heddle_gpu *); // in a forked child

// ---- stall.c ----

heddle_status stall_look(heddle_gpu *); // after each slice's worth of cycles
void stall_forget(heddle_gpu *);        // something has happened that a launch may have waited for

// Every launch polls or has no SM, and none has got anywhere for a moment; or for long.
bool chip_is_spinning(const heddle_gpu *);
bool chip_has_stalled(const heddle_gpu *);
void stall_explain(heddle_gpu *, const struct work *kept_waiting); // which may be NULL

// ---- placement.c ----

heddle_status placement_check(heddle_gpu *, const struct launch *); // with the chip to itself
bool placement_fits(const heddle_gpu *, const struct launch *);     // beside those that run
heddle_status placement_make(heddle_gpu *, struct run *);           // and writes its code there
bool placement_is_free(const heddle_gpu *, struct span); // of the running launches' things

// ---- launch.c and bank.c ----

heddle_status launch_start(heddle_gpu *, struct run *, const struct work *, uint64_t earliest);
void launch_announce(heddle_gpu *, const struct run *);
heddle_status bank_write(heddle_gpu *, const struct run *);
