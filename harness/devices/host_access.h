// The host's side of the host port: performs a request on the host's own memory, in place.
#pragma once
#include "harness/model/host_memory.h"
#include "isa/isa.h"

enum { HOST_LINE_BYTES = 4 * ISA_WARP_SIZE }; // the longest

// Only the bytes that the request names have a meaning in the two lines.
struct host_outcome {
  uint64_t address;
  bool is_refused;
  uint8_t before[HOST_LINE_BYTES]; // the reply to a load or an atomic
  uint8_t after[HOST_LINE_BYTES];  // what a store or an atomic left
};

// Other threads of the host never see a part of a word, or of an aligned pair, and an atomic is
// atomic with theirs.
void host_access_perform(const struct host_memory *, const struct isa_host_out_record *,
                         struct host_outcome *);
