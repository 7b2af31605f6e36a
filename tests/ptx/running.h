// Runs PTX on the model. What goes wrong here fails the cmocka test.
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "harness/heddle.h"

#define PTX_HEADER ".version 7.0\n.target sm_75\n.address_size 64\n"

// Launches one block of the kernel `k`, whose only parameter points to a copy of `words`, and
// copies them back unless it fails. Several texts are linked. `config` may be NULL.
heddle_status run_ptx(const char *config, const char *const *texts, size_t text_count,
                      uint32_t threads, uint32_t *words, size_t word_count);

// A random number below the bound.
static inline uint32_t draw(uint64_t *state, uint32_t bound) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(*state >> 32) % bound;
}
