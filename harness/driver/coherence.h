// Keeps DRAM and the L2 in step. The driver reads and writes DRAM directly, so the L2 must first
// write back what it holds there, or drop it. The host uses managed memory unseen, so that changes
// hands: it is the device's while cycles run, and the host's in between.
//
// Addresses are generic. A call that returns false has set the error's text.
#pragma once
#include "asm/base/span.h"
#include "harness/heddle.h"

struct coherence {
  struct span clean, dropped; // by the last sweep of each kind, since when no launch has run
  struct span managed;        // from its lowest byte to its highest
  bool is_hosts;
  uint8_t *snapshot; // of all that as the host got it; NULL if there is too much
};

enum intent { TO_READ, TO_WRITE };

// Comes before the driver uses a range of DRAM. It costs nothing within the last such range.
bool coherence_take(heddle_gpu *, struct span, enum intent);

void coherence_note_launch(heddle_gpu *); // the L2 may hold anything from now on

bool coherence_add_managed(heddle_gpu *, struct span);
void coherence_forget_managed(heddle_gpu *); // none is left

// Each does nothing if that side has managed memory already.
bool managed_to_device(heddle_gpu *);
bool managed_to_host(heddle_gpu *);
