// Keeps DRAM and the L2 in step. The driver reads and writes DRAM directly, so the L2 must first
// write back what it holds there, or drop it. The host uses managed memory unseen, so that changes
// hands: it is the device's while cycles run, and the host's in between. Even in the device's turn,
// another thread may write the parts that no kernel is using.
//
// Addresses are generic. A call that returns false has set the error's text.
#pragma once
#include "harness/devices/dram.h"
#include "harness/heddle.h"

struct coherence {
  struct span clean, dropped; // by the last sweep of each kind, since when no launch has run
  struct dram_mirror managed; // from its lowest stripe to its highest, by offsets in DRAM
  bool is_hosts;              // the L2 has none of it dirty, and the SMs are held
};

enum intent { TO_READ, TO_WRITE };

// Comes before the driver uses a range of DRAM. It costs nothing within the last such range.
bool coherence_take(heddle_gpu *, struct span, enum intent);

void coherence_note_launch(heddle_gpu *); // the L2 may hold anything from now on

bool coherence_add_managed(heddle_gpu *, struct span);
void coherence_forget_managed(heddle_gpu *); // none is left

bool managed_to_device(
    heddle_gpu *);                  // before cycles run: drops the lines that the host has changed
bool managed_to_host(heddle_gpu *); // writes back those that kernels have
