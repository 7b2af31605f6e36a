// What an atomic leaves in memory.
#pragma once
#include "harness/model/ieee.h"

static inline uint32_t atomic_sum(uint32_t old, uint32_t c, bool flush) {
  if (!flush) return f32_bits(f32_value(old) + f32_value(c));
  return f32_flushed(f32_bits(f32_value(f32_flushed(old)) + f32_value(f32_flushed(c))));
}

// `swap` is the second half of a cas's operand.
static inline uint64_t atomic_result(enum isa_atomic atomic, bool wide, bool is_global,
                                     uint64_t old, uint64_t c, uint64_t swap) {
  uint64_t sign = UINT64_C(1) << (wide ? 63 : 31);
  switch (atomic) {
  case ISA_ATOMIC_ADD: return old + c;
  case ISA_ATOMIC_SMIN: return (c ^ sign) < (old ^ sign) ? c : old;
  case ISA_ATOMIC_SMAX: return (c ^ sign) > (old ^ sign) ? c : old;
  case ISA_ATOMIC_UMIN: return c < old ? c : old;
  case ISA_ATOMIC_UMAX: return c > old ? c : old;
  case ISA_ATOMIC_AND: return old & c;
  case ISA_ATOMIC_OR: return old | c;
  case ISA_ATOMIC_XOR: return old ^ c;
  case ISA_ATOMIC_EXCH: return c;
  case ISA_ATOMIC_CAS: return old == c ? swap : old;
  case ISA_ATOMIC_INC: return old >= c ? 0 : old + 1;
  case ISA_ATOMIC_DEC: return old == 0 || old > c ? c : old - 1;
  default: return atomic_sum((uint32_t)old, (uint32_t)c, is_global);
  }
}
