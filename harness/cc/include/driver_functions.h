// The make_ functions of the runtime's own small structs. For C and C++.
#pragma once
#include "driver_types.h"
#include "vector_functions.h"

#ifndef __cplusplus
typedef struct cudaExtent cudaExtent;
typedef struct cudaPitchedPtr cudaPitchedPtr;
typedef struct cudaPos cudaPos;
#endif

__HEDDLE_MAKE(cudaExtent, (size_t width, size_t height, size_t depth), width, height, depth)
__HEDDLE_MAKE(cudaPitchedPtr, (void *start, size_t pitch, size_t width, size_t height), start,
              pitch, width, height)
__HEDDLE_MAKE(cudaPos, (size_t x, size_t y, size_t z), x, y, z)
