// The part of the C library that runs on the device. It comes before the host's headers, so that
// their `using ::printf` and the like bring these overloads into std too.
#pragma once
#include <stddef.h>

#include "../host_defines.h"

// The translator supplies these. clang turns printf into a call of vprintf.
extern "C" {
__device__ int printf(const char *format, ...);
__device__ int vprintf(const char *format, const char *arguments);
__device__ void *malloc(size_t bytes) __attribute__((nothrow, malloc));
__device__ void free(void *pointer) __attribute__((nothrow));
__device__ void __assertfail(const char *condition, const char *file, unsigned line,
                             const char *function, size_t character_size) __attribute__((noreturn));
}

// What a class's table holds in place of a pure virtual function.
extern "C" __device__ inline void __cxa_pure_virtual() { __builtin_trap(); }

// What the C library's assert macro calls.
__attribute__((noreturn)) __HEDDLE_DEVICE void
__assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
  __assertfail(condition, file, line, function, sizeof(char));
}

__HEDDLE_DEVICE void *memcpy(void *to, const void *from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}
__HEDDLE_DEVICE void *memset(void *to, int byte, size_t bytes) {
  return __builtin_memset(to, byte, bytes);
}

__HEDDLE_DEVICE long long clock64() {
  long long cycles;
  asm volatile("mov.u64 %0, %%clock64;" : "=l"(cycles)::"memory");
  return cycles;
}
__HEDDLE_DEVICE long clock() { return clock64(); }

__HEDDLE_DEVICE int abs(int x) { return __builtin_abs(x); }
__HEDDLE_DEVICE long abs(long x) { return __builtin_labs(x); }
__HEDDLE_DEVICE long long abs(long long x) { return __builtin_llabs(x); }
__HEDDLE_DEVICE long labs(long x) { return __builtin_labs(x); }
__HEDDLE_DEVICE long long llabs(long long x) { return __builtin_llabs(x); }
