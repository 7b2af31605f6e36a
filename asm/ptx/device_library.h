// What translated code and the runtime agree on: the print buffer, the heap, textures and surfaces.
// The device's side is PTX, in asm/ptx/library/, linked into the kernels that call it.
#pragma once
#include <stdint.h>

// The print buffer, at ISA_BANK_PRINT_POINTER and aligned to 8, is this header and then records.
// Before a launch the host sets `capacity` and zeroes the rest of the header.
struct print_header {
  uint32_t used;         // bytes of records that threads have reserved; may exceed capacity
  uint32_t capacity;     // bytes for records, after this header
  uint32_t dropped;      // records that did not fit
  uint32_t grid_barrier; // not for printing: it is here to be zeroed for each launch
};

// A record is whole only once its kind is set, so the host zeroes the bytes that a launch used
// before the next one. It reads records until it reaches min(used, capacity) or a size of 0, and
// skips those of kind PRINT_UNFINISHED, which a fault cut short.
enum print_kind { PRINT_UNFINISHED, PRINT_FORMAT, PRINT_ASSERTION };

// Items follow, each padded to a multiple of 8 bytes. A string holds its text and a NUL.
//   PRINT_FORMAT: the format, then an item for each `*` and each conversion but %%. That of %s is a
//     string ("(null)" for a null pointer). Any other is 8 bytes: a double for aAeEfFgG; 64 bits
//     for %p and after l, ll, j, z or t; otherwise an int, with zeros above it.
//   PRINT_ASSERTION: the strings of the condition, the file and the function, then seven words: the
//     line, the block's x, y and z, and the thread's x, y and z.
struct print_record {
  uint32_t size; // in bytes, with this header; a multiple of 8
  uint32_t kind;
};

// The heap, at ISA_BANK_HEAP_POINTER and aligned to 16, lasts from launch to launch. When it makes
// one, the host zeroes the first HEAP_HEADER_BYTES, then writes the heap's whole size in the first
// word.
enum { HEAP_HEADER_BYTES = 256 };

// A texture object is a device pointer to one of these, aligned to 16. Enums have CUDA's values.
struct texture_descriptor {
  uint32_t data;            // the low word of a pointer to the first texel
  uint32_t size[3];         // in texels; 1 for an absent dimension. Layers count as depth
  uint32_t row_bytes;       // from one row to the next
  uint32_t slice_bytes;     // from one slice or layer to the next
  uint32_t channels;        // 1, 2 or 4
  uint32_t channel_bytes;   // 1, 2 or 4
  uint32_t channel_kind;    // 0 signed, 1 unsigned, 2 float
  uint32_t read_normalized; // integers read as floats in [0, 1] or [-1, 1]
  uint32_t linear_filter;
  uint32_t normalized_coordinates;
  uint32_t address_mode[3]; // 0 wrap, 1 clamp, 2 mirror, 3 border
  uint32_t data_high;       // that pointer's upper word
  uint8_t border[16];       // the texel that lies outside, in the texture's own format
};

// A surface object is a device pointer to one of these.
struct surface_descriptor {
  uint32_t data, data_high;    // a pointer to the first row
  uint32_t row_bytes;          // of texels
  uint32_t row_pitch;          // from one row to the next: a multiple of the widest access
  uint32_t height, slices;     // 1 for an absent dimension. Layers and faces count as slices
  uint32_t axes;               // 1, 2 or 3, leaving out layers and faces
  uint32_t width, rows, depth; // what suq tells: layers count as the next axis, and 0 is none
};

// The operands of the traps that end a bad access to a surface, far from those of enum isa_trap.
enum surface_trap { TRAP_OUTSIDE_SURFACE = 0x5f00, TRAP_MISALIGNED_IN_SURFACE };
