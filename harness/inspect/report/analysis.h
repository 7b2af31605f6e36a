// What limits a kernel, and where. docs/report.md states the rule.
#pragma once
#include "harness/inspect/report/pipes.h"
#include "harness/inspect/report/profile.h"
#include "harness/inspect/report/quoted_kernel.h"

enum unit { UNIT_ISSUE, UNIT_LOAD_STORE, UNIT_CROSSBAR, UNIT_DRAM, UNIT_COUNT };

enum limiter {
  // Waste: work that the same result does not need.
  LIMITER_BANK_CONFLICTS,
  LIMITER_UNCOALESCED,
  LIMITER_DIVERGENCE,
  LIMITER_PARTIAL_WARPS,
  LIMITER_ATOMICS,
  LIMITER_LOCAL_MEMORY,
  // A unit that is nearly always busy, in the order of enum unit.
  LIMITER_ISSUE,
  LIMITER_LOAD_STORE,
  LIMITER_CROSSBAR,
  LIMITER_DRAM,
  // Latency that nothing hides.
  LIMITER_FEW_WARPS,
  LIMITER_BARRIERS,
  LIMITER_FETCH,
  LIMITER_MEMORY_LATENCY,
  LIMITER_DEPENDENCES,
  LIMITER_COUNT,
  WASTE_COUNT = LIMITER_ISSUE,
};

struct finding {
  enum limiter limiter;
  double share;  // of the time: that the waste takes, the unit is busy, or the warps wait
  uint32_t line; // the one most to blame, as an index into the quoted lines
  uint32_t pc;   // the instruction most to blame, on that line
};

struct analysis {
  const struct isa_config *config;
  const struct quoted_kernel *quoted;
  const struct profile *profile;

  struct figures total;
  struct figures *lines;   // as they are quoted
  uint64_t sm_cycles;      // of all SMs, less those that other launches held
  double sm_share;         // those, of the chip's
  double busy[UNIT_COUNT]; // shares of the time; for DRAM, no more than if every SM did the same
  enum pipe pipe;          // the busiest, which is what UNIT_ISSUE stands for
  double chip_dram;        // how busy all launches together keep it
  double occupancy;        // the share of those SMs' warp slots in use
  double queue_cycles;     // that warps lost to the load-store unit's backlog

  uint64_t changed_sectors; // by stores and atomics

  struct finding findings[WASTE_COUNT + 1]; // the first is the limiter
  size_t finding_count;                     // 0 if nothing issued
};

// The caller sets the first three members, and frees `lines`. False if memory runs out.
bool analyse(struct analysis *);

// The cycles for which an instruction occupied that pipe.
double issue_time(const struct analysis *, enum pipe, size_t pc);

// The finding in plain words (explain.c), and the kernel's roofline (roofline.c).
json_t *explain(const struct analysis *, const struct finding *);
json_t *describe_roofline(const struct analysis *);

// All that the report holds of one profile (describe.c). NULL if memory runs out.
json_t *describe_profile(const struct isa_config *, const struct quoted_kernel *,
                         const struct profile *);

static inline double ratio(uint64_t part, uint64_t whole) {
  return whole ? (double)part / (double)whole : 0;
}
