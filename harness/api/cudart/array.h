// CUDA arrays. With no texture hardware to suit, an array is plain rows in device memory.
#pragma once
#include "harness/api/cudart/cudart.h"
#include "harness/api/cudart/table.h"

enum {
  MAX_ARRAY_WIDTH = 131072,
  MAX_ARRAY_HEIGHT = 65536,
  MAX_ARRAY_DEPTH = 16384,
  MAX_LINEAR_TEXELS = 1 << 28
};
enum { TEXTURE_ALIGNMENT = 256, TEXTURE_PITCH_ALIGNMENT = 32 };
enum { CUBE_FACES = 6 };

struct cudaArray {
  struct table_entry entry;
  struct cudaChannelFormatDesc format;
  struct cudaExtent declared; // with 0 for an absent dimension
  struct cudaExtent size;     // with 1 for one
  unsigned flags;
  struct cudaPitchedPtr rows; // xsize bytes each, padded so that any access to a surface is aligned
};

cudaError_t check_array(cudaArray_const_t array);
cudaError_t check_format(const struct cudaChannelFormatDesc *format);
cudaArray_t array_with_rows(const void *start); // or NULL

// The array's rows, once a box in bytes is known to lie within them.
cudaError_t rows_of(cudaArray_const_t array, struct cudaPos at, struct cudaExtent box,
                    struct cudaPitchedPtr *rows);

// Gives each end of a copy that is an array its rows, and turns texels into bytes.
cudaError_t count_in_bytes(struct cudaMemcpy3DParms *copy);

static inline size_t texel_bytes(struct cudaChannelFormatDesc format) {
  return (size_t)(format.x + format.y + format.z + format.w) / 8;
}
