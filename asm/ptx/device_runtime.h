// What device_runtime.ptx and the driver agree on, for launches from a kernel.
#pragma once
#include <stdint.h>

// A module has its own launch buffer, aligned to 64, at the
// address in this variable. It holds the header, error texts from byte 64 on, bounds, and records.
#define LAUNCH_BUFFER_VARIABLE "__heddle_launch_buffer"
enum { LAUNCH_BUFFER_ALIGNMENT = 64 };

// The host writes it before each launch, with the counts at 0.
struct launch_header {
  _Alignas(LAUNCH_BUFFER_ALIGNMENT) uint32_t taken; // records asked for; may exceed room
  uint32_t room;                                    // in records
  uint32_t submitted;
  uint32_t misshapen; // launches that were refused for their configuration
  uint32_t handles;   // of streams and events
  uint32_t unused;
  uint32_t record_stride, first_record; // in bytes; the second from the buffer's start
  uint32_t first_bounds, last_address;  // bounds go by a kernel's address, up to this one
};

struct error_texts {
  int32_t code; // -1 in the last, which stands for every other
  char name[44], description[112];
};

struct launch_bounds {
  uint32_t block_threads, dynamic_bytes;
};

enum child_kind { CHILD_LAUNCH, CHILD_COPY, CHILD_FILL };
enum { TAIL_LAUNCH_STREAM = 3 };

// A launch's parameters follow it.
struct child_record {
  _Alignas(LAUNCH_BUFFER_ALIGNMENT) uint32_t turn; // among those submitted, from 1; or else 0
  uint32_t kind;
  uint64_t stream;
  union {
    struct {
      uint64_t kernel;
      uint32_t grid[3], block[3], dynamic_bytes;
    } launch;
    struct {
      uint64_t to, from, bytes; // for a fill, `from` is the byte
    } copy;
  };
};
