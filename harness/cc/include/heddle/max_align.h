// A type must be laid out alike on both sides. clang takes the greatest alignment from long double,
// which on the device is a double, so here the host's stands in for it.
#pragma once

#undef __BIGGEST_ALIGNMENT__
#define __BIGGEST_ALIGNMENT__ 16

#if defined(__CUDA_ARCH__) && !defined(__CLANG_MAX_ALIGN_T_DEFINED)
#define __CLANG_MAX_ALIGN_T_DEFINED
typedef struct {
  alignas(__BIGGEST_ALIGNMENT__) long long __words[4];
} max_align_t;
#endif
